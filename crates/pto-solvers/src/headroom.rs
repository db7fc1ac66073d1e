//! Arithmetic for the solvers that add costs up: it keeps their sums finite, so none is NaN.

/// Costs up to this size can be multiplied by amounts of this size, and summed, without overflow.
pub(crate) const LARGEST: f64 = 1e100;

/// A factor that brings `costs` and a `fixed` cost within [`LARGEST`]. It is a power of two, so it
/// rounds nothing, and 1 unless they are huge.
pub(crate) fn factor(costs: &[f64], fixed: f64) -> f64 {
    let fits = costs.iter().fold(fixed <= LARGEST, |fits, cost| fits & (cost.abs() <= LARGEST));
    if fits { 1.0 } else { 2f64.powi(-700) }
}

/// Checks that a limit or a price lies between 0 and [`LARGEST`].
pub(crate) fn check_amount(name: &str, amount: f64) -> crate::Result<()> {
    if (0.0..=LARGEST).contains(&amount) {
        return Ok(());
    }
    let shown = if amount.abs() > LARGEST { format!("{amount:e}") } else { amount.to_string() };
    Err(crate::Error::Invalid(format!("{name} is {shown}; give a number from 0 to {LARGEST:e}")))
}

/// The lesser of two numbers. Unlike `f64::min`, which looks for NaN, this is one instruction.
pub(crate) fn least(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}
