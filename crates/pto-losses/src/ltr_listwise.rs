use crate::Kind;
use crate::cached::{Cached, Gap, SOLVES};
use crate::softmax::{exp, log_sum_exp};

pub(crate) const KIND: Kind =
    Kind::new("ltr-listwise", |tau, _| Box::new(Cached::new(listwise, tau)))
        .with_parameter("tau", 0.1, &[0.01, 0.1, 0.5, 2.0])
        .with_solves(SOLVES);

/// Listwise learning to rank (Mandi et al. 2022): `KL(p ‖ p̂)` over the cached solutions, where
/// `p(z) ∝ exp(−c · z / τ)` and `p̂(z) ∝ exp(−ĉ · z / τ)`.
///
/// That is their cross-entropy less the entropy of `p`, so a perfect forecast scores 0.
fn listwise(tau: f64, gaps: &mut [Gap]) -> f64 {
    let actual_normaliser = log_sum_exp(gaps.iter().map(|gap| -gap.actual / tau));
    let predicted_normaliser = log_sum_exp(gaps.iter().map(|gap| -gap.predicted / tau));
    let mut divergence = 0.0;
    for gap in gaps {
        let log_actual = -gap.actual / tau - actual_normaliser;
        let log_predicted = -gap.predicted / tau - predicted_normaliser;
        let actual = exp(log_actual);
        divergence += actual * (log_actual - log_predicted);
        gap.slope = (actual - exp(log_predicted)) / tau;
    }
    divergence
}
