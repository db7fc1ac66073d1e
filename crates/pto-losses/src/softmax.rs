/// `eˣ` for `x ≤ 0`, or 0 where it would vanish beside 1. Most terms of a sharp softmax do.
pub(crate) fn exp(x: f64) -> f64 {
    if x > -37.0 { x.exp() } else { 0.0 }
}

/// `ln Σ eˣ`, without overflow.
pub(crate) fn log_sum_exp(logits: impl Iterator<Item = f64> + Clone) -> f64 {
    let top = logits.clone().fold(f64::NEG_INFINITY, f64::max);
    top + logits.map(|logit| exp(logit - top)).sum::<f64>().ln()
}
