//! Predicted costs below zero, counted as zero.

use std::borrow::Cow;

/// The weight of the tie-break among floored costs, against the costs themselves.
const TIE_BREAK: f64 = 1e-9;
/// Twice a cost no lower than this is still finite.
const LOWEST: f64 = -1e300;

/// `max(cost, 0)`, plus a tiny toll that halves as the cost falls to the `least`, which is negative.
///
/// Without the toll, the order of the items would choose among the many decisions that cost nothing.
pub(crate) fn floor(cost: f64, least: f64) -> f64 {
    let positive = if cost > 0.0 { cost } else { 0.0 };
    positive + TIE_BREAK * (cost - positive - 2.0 * least)
}

/// Each of `costs` through [`floor`], if any is negative. If any is not finite, they stay as they
/// are for the solver to refuse.
pub(crate) fn floored(costs: &[f64]) -> Cow<'_, [f64]> {
    let least = costs.iter().copied().fold(0.0, f64::min).max(LOWEST);
    if least == 0.0 || !costs.iter().all(|cost| cost.is_finite()) {
        return costs.into();
    }
    costs.iter().map(|cost| floor(cost.max(least), least)).collect()
}
