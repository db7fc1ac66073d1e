use crate::Kind;
use crate::cached::{Cached, Gap, SOLVES};
use crate::softmax::{exp, log_sum_exp};

pub(crate) const KIND: Kind = Kind::new("nce", |tau, _| Box::new(Cached::new(nce, tau)))
    .with_parameter("tau", 0.3, &[0.001, 0.3, 3.0, 1000.0])
    .with_solves(SOLVES);

/// The contrastive losses of Mulamba et al. (2021) in their `(ĉ − c)` form, which score each cached
/// solution by `(ĉ − c) · (z* − z)`.
///
/// The paper takes the mean of the scores (NCE) or their maximum (MAP). `τ ln mean exp(score / τ)`
/// is the first for large `τ` and the second for small `τ`, so one grid tries both.
fn nce(tau: f64, gaps: &mut [Gap]) -> f64 {
    let logit = |gap: &Gap| (gap.actual - gap.predicted) / tau;
    let normaliser = log_sum_exp(gaps.iter().map(logit));
    for gap in gaps.iter_mut() {
        gap.slope = -exp(logit(gap) - normaliser);
    }
    tau * (normaliser - (gaps.len() as f64).ln())
}
