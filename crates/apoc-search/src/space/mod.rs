//! Search spaces: each turns a point, a vector of numbers, into a candidate.

mod mixed;
mod paper;

pub(crate) use mixed::Mixed;
pub(crate) use paper::{Paper, filter_recipes};

use atgp_loss::Filter;

use crate::policy::Axis;
use crate::{Candidate, SearchOptions};

pub(crate) trait Space {
    /// The distribution that the policy starts from.
    fn axes(&self) -> Vec<Axis>;

    fn candidate(&self, point: &[f64]) -> Candidate;
}

/// The filters that a search starts from, and their reception field. The default filters are
/// those of the paper's Figure 3. Its field of 40 would leave only nine rows in a day of 48 slots.
fn starting_bank(options: &SearchOptions) -> (Vec<Filter>, usize) {
    let default = || [(1.0, 1.0), (3.0, 1.0), (5.0, 7.0)].map(Filter::from).to_vec();
    (options.filters.clone().unwrap_or_else(default), options.field.unwrap_or(16))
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
