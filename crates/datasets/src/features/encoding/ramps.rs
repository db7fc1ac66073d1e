//! A number as ramps between its quantiles, so that a network can bend anywhere along it.

use serde::{Deserialize, Serialize};

use crate::Scenario;

/// All numbers together get about this many ramps, and each one a count within `EACH`.
const ALL: usize = 96;
const EACH: (usize, usize) = (3, 24);
/// The quantiles are taken from about this many instances.
const SAMPLED: usize = 400;

/// Each ramp rises from 0 at one knot to 1 at the next (Gorishniy et al.'s piecewise-linear encoding).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Ramps {
    pub(super) source: usize,
    /// Stands in for a missing value.
    mean: f64,
    knots: Vec<f64>,
}

impl Ramps {
    /// The ramps of those `sources` that take over two values, each given with its mean.
    pub(super) fn fit(train: &[Scenario], sources: &[(usize, f64)]) -> Vec<Self> {
        let sorted = |&(source, mean): &(usize, f64)| {
            let some = train
                .iter()
                .step_by(train.len().div_ceil(SAMPLED) | 1)
                .map(|scenario| &scenario.instance);
            let values = some.flat_map(|instance| {
                instance.features().iter().skip(source).step_by(instance.width())
            });
            let mut values: Vec<f64> = values.copied().filter(|value| !value.is_nan()).collect();
            values.sort_unstable_by(f64::total_cmp);
            (values.chunk_by(|a, b| a == b).count() > 2).then_some((source, mean, values))
        };
        let numbers: Vec<_> = sources.iter().take(ALL).filter_map(sorted).collect();
        let count = (ALL / numbers.len().max(1)).clamp(EACH.0, EACH.1);
        let ramps = |(source, mean, mut values): (usize, f64, Vec<f64>)| {
            // Each of a few values, such as the hours of a day, gets a knot.
            if values.chunk_by(|a, b| a == b).count() > EACH.1 + 1 {
                values = (0..=count).map(|at| values[at * (values.len() - 1) / count]).collect();
            }
            values.dedup();
            Self { source, mean, knots: values }
        };
        numbers.into_iter().map(ramps).collect()
    }

    pub(super) fn width(&self) -> usize {
        self.knots.len().saturating_sub(1)
    }

    /// Appends its ramps, centred, for an item with these `raw` features.
    pub(super) fn append(&self, raw: &[f64], out: &mut Vec<f32>) {
        let value = if raw[self.source].is_nan() { self.mean } else { raw[self.source] };
        let ramp = |ends: &[f64]| ((value - ends[0]) / (ends[1] - ends[0])).clamp(0.0, 1.0) - 0.5;
        out.extend(self.knots.windows(2).map(|ends| ramp(ends) as f32));
    }

    pub(super) fn is_consistent(&self) -> bool {
        self.knots.is_sorted_by(|a, b| a < b)
    }
}
