//! Finds tables that were sorted by their target, which is then known from a row's place.

use crate::{Scenario, Schema};

/// Smaller instances, or fewer of them, are in order by chance.
const FEWEST: usize = 4;
/// The share of the instances that must be in order.
const SHARE: f64 = 0.9;

/// Whether in nearly all of `scenarios` the targets only rise with `key`, or only fall. It gives
/// an item's key from the item's position, or none to pass over the instance.
fn follows(scenarios: &[Scenario], key: impl Fn(&Scenario, usize) -> Option<f64>) -> bool {
    let (mut count, mut rising, mut falling) = (0.0, 0.0, 0.0);
    for scenario in scenarios {
        let costs = scenario.truth.costs();
        let pairs = costs.iter().enumerate().map(|(at, &cost)| Some((key(scenario, at)?, cost)));
        let mut pairs: Vec<(f64, f64)> = pairs.collect::<Option<_>>().unwrap_or_default();
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        if pairs.chunk_by(|a, b| a.1 == b.1).count() >= FEWEST {
            let has_order = pairs.chunk_by(|a, b| a.0 == b.0).count() >= FEWEST;
            count += 1.0;
            rising += f64::from(has_order && pairs.is_sorted_by(|a, b| a.1 <= b.1));
            falling += f64::from(has_order && pairs.is_sorted_by(|a, b| a.1 >= b.1));
            if count - f64::max(rising, falling) > (1.0 - SHARE) * scenarios.len() as f64 {
                return false;
            }
        }
    }
    count >= FEWEST as f64 && f64::max(rising, falling) >= SHARE * count
}

impl Schema {
    /// Whether the items of `scenarios` stand in the order of their targets. Slots of time are in
    /// an order of their own.
    pub(crate) fn is_sorted_by_target(&self, scenarios: &[Scenario]) -> bool {
        let has_times = self.timing.step.is_some();
        !has_times && follows(scenarios, |_, position| Some(position as f64))
    }

    /// The feature columns of whole numbers that rank the items as their targets do.
    pub(crate) fn ranks_of_target(&self, scenarios: &[Scenario]) -> Vec<&str> {
        let is_rank = |&(at, _): &(usize, &str)| {
            follows(scenarios, |Scenario { instance, .. }, item| {
                Some(instance.features()[item * instance.width() + at]).filter(|n| n.fract() == 0.0)
            })
        };
        self.number_features().filter(is_rank).map(|feature| feature.1).collect()
    }
}
