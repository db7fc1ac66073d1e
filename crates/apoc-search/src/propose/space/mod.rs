//! Search spaces: each turns a point, a vector of numbers, into a candidate.

mod focus;
mod mixed;
mod paper;

use focus::Focus;
pub(crate) use mixed::Mixed;
pub(crate) use paper::{GAMMAS, Paper};

use atgp_loss::Filter;

use crate::policy::Axis;
use crate::{Candidate, SearchOptions, Study};

pub(crate) trait Space {
    /// The distribution that the policy starts from.
    fn axes(&self) -> Vec<Axis>;

    fn candidate(&self, point: &[f64]) -> Candidate;
}

/// A space that any predictor can be searched in.
pub(crate) trait Open: Space {
    /// Points far apart, each best on some kind of data. The first is the best guess before any trial.
    fn starts(&self) -> Vec<Vec<f64>>;

    /// Moves the policy's starting distribution to `point`.
    fn centre_on(&mut self, point: &[f64]);

    /// Has its candidates take the predictor and the learning rate of `leader`, and moves the policy to its loss.
    fn follow(&mut self, leader: &Candidate);
}

/// The one that suits the problem of `study`.
pub(crate) fn open(study: &Study, options: &SearchOptions) -> Box<dyn Open> {
    match study.folds.has_distributions() {
        true => Box::new(Focus::new(study, options)),
        false => Box::new(Mixed::new(study, options)),
    }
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
