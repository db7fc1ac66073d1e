//! How a model's predictions are bent before a decision is made from them.
//!
//! The distribution that decides best is often not the true one. Errors go together through a day,
//! which a wider one makes up for. Stock that stays makes a surplus dearer, which a lower one does.

use pto_solvers::{LEVELS, Quantity};
use serde::{Deserialize, Serialize};

/// The positions of the levels 0.1, 0.5 and 0.9.
const LOW: usize = 2;
const MEDIAN: usize = 6;
const HIGH: usize = 10;

/// A change of each distribution's spread and level, or of the spread of an instance's single values.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Hedge {
    /// The factor on each quantile's distance from the median, or on each value's from the mean.
    pub spread: f64,
    /// How far it moves in the way of its [caution](Quantity::caution), in widths of its 80% interval.
    pub shift: f64,
}

impl Default for Hedge {
    fn default() -> Self {
        Self { spread: 1.0, shift: 0.0 }
    }
}

impl Hedge {
    /// Whether it changes nothing.
    pub fn is_none(&self) -> bool {
        *self == Self::default()
    }

    /// The one that undoes it.
    pub(super) fn inverse(self) -> Self {
        Self { spread: 1.0 / self.spread, shift: -self.shift / self.spread }
    }

    /// Bends what was `predicted` for one instance, as values or as costs: the quantiles of these `quantities`, or
    /// without any a value for each item.
    pub fn apply(self, quantities: &[Quantity], predicted: &mut [f64]) {
        if self.is_none() {
            return;
        }
        if quantities.is_empty() {
            let mean = predicted.iter().sum::<f64>() / predicted.len() as f64;
            return predicted
                .iter_mut()
                .for_each(|value| *value = mean + self.spread * (*value - mean));
        }
        let distributions = predicted.as_chunks_mut::<{ LEVELS.len() }>().0.iter_mut();
        for (quantiles, quantity) in distributions.zip(quantities.iter().cycle()) {
            let (median, width) = (quantiles[MEDIAN], quantiles[HIGH] - quantiles[LOW]);
            let moved = median + self.shift * f64::from(quantity.caution) * width;
            *quantiles = quantiles.map(|quantile| moved + self.spread * (quantile - median));
        }
    }
}
