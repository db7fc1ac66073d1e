//! Finds features that give the target away.

use crate::{Scenario, Schema};

/// Fewer pairs than this agree by chance.
const FEWEST: f64 = 10.0;
const CORRELATION: f64 = 0.995;
const EQUAL_SHARE: f64 = 0.9;

/// How closely a feature follows the target, gathered pair by pair (Welford's method).
#[derive(Clone, Default)]
pub(crate) struct Likeness {
    count: f64,
    means: [f64; 2],
    squares: [f64; 2],
    product: f64,
    non_zero: f64,
    equal: f64,
}

impl Likeness {
    pub(crate) fn add(&mut self, feature: f64, target: f64) {
        if feature.is_nan() || target.is_nan() {
            return;
        }
        self.count += 1.0;
        let steps = [feature - self.means[0], target - self.means[1]];
        self.means = [0, 1].map(|side| self.means[side] + steps[side] / self.count);
        self.squares[0] += steps[0] * (feature - self.means[0]);
        self.squares[1] += steps[1] * (target - self.means[1]);
        self.product += steps[0] * (target - self.means[1]);
        // Two sparse columns agree on their zeros whatever they mean.
        if feature != 0.0 || target != 0.0 {
            self.non_zero += 1.0;
            self.equal += f64::from((feature - target).abs() <= 1e-3 * target.abs());
        }
    }

    /// Whether it is the target in other units, or a copy in all but a few rows.
    pub(crate) fn is_close(&self) -> bool {
        let correlation = self.product / (self.squares[0].sqrt() * self.squares[1].sqrt());
        self.non_zero >= FEWEST
            && (correlation.abs() >= CORRELATION || self.equal >= EQUAL_SHARE * self.non_zero)
    }
}

impl Schema {
    /// The feature columns that all but equal the target in `scenarios`, and so are unlikely to be
    /// known beforehand: they correlate with it by 0.995 or more, or match it in nine rows of ten.
    pub fn lookalikes(&self, scenarios: &[Scenario]) -> Vec<&str> {
        let numbers = self.number_features().map(|(at, name)| (at, name, Likeness::default()));
        let mut numbers: Vec<_> = numbers.collect();
        for Scenario { instance, truth, .. } in scenarios {
            let rows = instance.features().chunks(instance.width().max(1));
            for (row, cost) in rows.zip(truth.costs()) {
                for (at, _, likeness) in &mut numbers {
                    likeness.add(*row.get(*at).unwrap_or(&f64::NAN), truth.sense().sign() * cost);
                }
            }
        }
        numbers.into_iter().filter(|number| number.2.is_close()).map(|number| number.1).collect()
    }
}
