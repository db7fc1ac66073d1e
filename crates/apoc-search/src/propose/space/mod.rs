//! Search spaces: each turns a point, a vector of numbers, into a candidate.

mod mixed;
mod paper;

pub(crate) use mixed::Mixed;
pub(crate) use paper::{GAMMAS, Paper};

use atgp_loss::Filter;

use crate::Candidate;
use crate::policy::Axis;

pub(crate) trait Space {
    /// The distribution that the policy starts from.
    fn axes(&self) -> Vec<Axis>;

    fn candidate(&self, point: &[f64]) -> Candidate;
}

/// The filters that a point's `[order, width, order, width, …]` stand for.
fn bank(point: &[f64]) -> Vec<Filter> {
    point.as_chunks().0.iter().map(|&[order, width]| Filter::new(order, width)).collect()
}

fn bank_axes(filters: &[Filter], sigma: f64) -> impl Iterator<Item = Axis> {
    filters
        .iter()
        .flat_map(|filter| [filter.order, filter.width])
        .map(move |theta| Axis::truncated(theta, sigma))
}
