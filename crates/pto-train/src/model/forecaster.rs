//! Forecasts in the target's units, with intervals from held-out errors.

use datasets::Instance;
use serde::{Deserialize, Serialize};

use crate::{Model, Result};

/// The share of the targets that an interval should hold.
const COVERAGE: f64 = 0.8;
/// Errors are told apart by the size of their forecast: in at most this many bands, of at least
/// this many errors.
const BANDS: (usize, usize) = (6, 200);

/// A model that forecasts the target, and how far off it was on data that it had not seen.
#[derive(Debug, Clone, PartialEq)]
pub struct Forecaster {
    pub(super) model: Model,
    pub(super) errors: Errors,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Errors {
    /// Each band's middle forecast and the margin there, by rising forecast.
    bands: Vec<[f64; 2]>,
    /// Whether no target was below 0.
    non_negative: bool,
}

/// A forecast and its 80% interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Interval {
    /// The expected target.
    pub forecast: f64,
    /// The interval's lower end.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
}

impl Forecaster {
    /// `held_out` has pairs of a forecast and the target that came true, from a model like this one
    /// that had not learned from them. With `non_negative`, nothing below 0 is forecast.
    #[doc(hidden)]
    pub fn new(model: Model, mut held_out: Vec<[f64; 2]>, non_negative: bool) -> Self {
        held_out.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let size = held_out.len().div_ceil((held_out.len() / BANDS.1).clamp(1, BANDS.0));
        // The margin is the same both ways: a bias in the held-out errors is mostly drift, which the
        // model has since learned.
        let band = |pairs: &[[f64; 2]]| {
            let mut errors: Vec<f64> = pairs.iter().map(|pair| (pair[1] - pair[0]).abs()).collect();
            errors.sort_by(f64::total_cmp);
            let rank = (COVERAGE * (errors.len() + 1) as f64).ceil() as usize;
            [pairs[pairs.len() / 2][0], errors[rank.min(errors.len()) - 1]]
        };
        let bands = held_out.chunks(size.max(1)).map(band).collect();
        Self { model, errors: Errors { bands, non_negative } }
    }

    /// One for each item of each instance.
    pub fn forecast<'a>(
        &self,
        instances: impl IntoIterator<Item = &'a Instance>,
    ) -> Result<Vec<Vec<Interval>>> {
        let around = |all: Vec<f64>| all.into_iter().map(|own| self.errors.around(own)).collect();
        Ok(self.model.predict(instances)?.into_iter().map(around).collect())
    }
}

impl Errors {
    fn around(&self, forecast: f64) -> Interval {
        let next = self.bands.partition_point(|band| band[0] <= forecast);
        let margin = match (self.bands[..next].last(), self.bands.get(next)) {
            (Some([from, low]), Some([to, high])) => {
                low + (high - low) * (forecast - from) / (to - from)
            }
            (one, other) => one.or(other).map_or(0.0, |band| band[1]),
        };
        let least = if self.non_negative { 0.0 } else { f64::NEG_INFINITY };
        let [forecast, low, high] = [0.0, -margin, margin].map(|step| (forecast + step).max(least));
        Interval { forecast, low, high }
    }
}
