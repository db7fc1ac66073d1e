use crate::Kind;
use crate::cached::{Cached, Gap, SOLVES};

/// A solution this close to the optimum ties with it, and has no place in the ranking.
const TIE: f64 = 1e-9;

pub(crate) const KIND: Kind =
    Kind::new("ltr-pairwise", |margin, _| Box::new(Cached::new(pairwise, margin)))
        .with_parameter("margin", 0.3, &[0.03, 0.3, 3.0, 20.0])
        .with_solves(SOLVES);

/// Pairwise learning to rank (Mandi et al. 2022), best against the rest: the mean of
/// `max(0, margin + ĉ · (z* − z))` over the cached solutions that are truly worse than `z*`.
fn pairwise(margin: f64, gaps: &mut [Gap]) -> f64 {
    let share = 1.0 / gaps.iter().filter(|gap| gap.actual > TIE).count().max(1) as f64;
    let mut sum = 0.0;
    for gap in gaps.iter_mut().filter(|gap| gap.actual > TIE && gap.predicted < margin) {
        sum += margin - gap.predicted;
        gap.slope = -share;
    }
    share * sum
}
