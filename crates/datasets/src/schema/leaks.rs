//! Finds the features and the orders of rows that give the target away.

use crate::features::likeness::{Likeness, WIDEST, summands};
use crate::{Columns, Scenario, Schema};

/// Smaller instances, or fewer of them, are in order by chance.
const FEWEST: usize = 4;
/// The share of the instances that must be in order.
const SHARE: f64 = 0.9;

/// Whether in nearly all of `scenarios` the targets only rise with `key`, or only fall. It gives
/// an item's key from the item's position, or none to pass over the instance.
fn follows(scenarios: &[Scenario], key: impl Fn(&Scenario, usize) -> Option<f64>) -> bool {
    let (mut count, mut rising, mut falling) = (0.0, 0.0, 0.0);
    for scenario in scenarios {
        let pairs =
            scenario.first_costs().enumerate().map(|(at, cost)| Some((key(scenario, at)?, cost)));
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
    /// What would make the regret look better than the decisions will be.
    pub(crate) fn leaks(&self, train: &[Scenario]) -> Vec<String> {
        const UNLESS: &str = "unless it is known when the decision is made, remove it from \
                              data.features, or the regret will look far too good";
        let (Columns { item, period, target, .. }, mut found) = (&self.columns, Vec::new());
        if self.columns.reads_past() && item.is_none() && period.is_none() {
            found.push(
                "without data.item, a lag is the earlier target at the same position; name the items, \
                 or keep every instance's rows in one order"
                    .into(),
            );
        }
        let alike = self.lookalikes(train);
        found.extend(
            alike.iter().map(|name| format!("`{name}` all but equals the target; {UNLESS}")),
        );
        let ranks = self.ranks_of_target(train).into_iter().filter(|name| !alike.contains(name));
        found.extend(
            ranks.map(|name| format!("`{name}` ranks the items as the target does; {UNLESS}")),
        );
        if let Some([one, other]) = self.parts_of_target(train) {
            found.push(format!(
                "`{one}` and `{other}` add up to the target; unless they are known when the decision is \
                 made, remove them from data.features, or the regret will look far too good"
            ));
        }
        if self.is_sorted_by_target(train) {
            let remedy = match item {
                Some(item) => format!("if `{item}` is a rank, name the items by another column"),
                None => "name the items with data.item, or put the rows in an order that is known \
                         beforehand"
                    .into(),
            };
            found.push(format!(
                "the rows' order gives the target away, as each instance is sorted by `{target}`; \
                 {remedy}, or the regret will look far too good"
            ));
        }
        found
    }

    /// Two feature columns that add up to the target in the first thousand rows of `scenarios`.
    fn parts_of_target(&self, scenarios: &[Scenario]) -> Option<[&str; 2]> {
        let numbers: Vec<_> = self.number_features().take(WIDEST).collect();
        let rows = scenarios.iter().flat_map(|scenario @ Scenario { instance, truth, .. }| {
            let rows =
                instance.features().chunks(instance.width().max(1)).zip(scenario.first_costs());
            rows.map(|(row, cost)| {
                (numbers.iter().map(|number| row[number.0]).collect(), truth.sense().sign() * cost)
            })
        });
        Some(summands(&rows.take(1000).collect::<Vec<_>>())?.map(|at| numbers[at].1))
    }

    /// The feature columns that all but equal the target in `scenarios`, and so are unlikely to be
    /// known beforehand: they correlate with it by 0.995 or more, or match it in nine rows of ten.
    pub fn lookalikes(&self, scenarios: &[Scenario]) -> Vec<&str> {
        let numbers = self.number_features().map(|(at, name)| (at, name, Likeness::default()));
        let mut numbers: Vec<_> = numbers.collect();
        for scenario @ Scenario { instance, truth, .. } in scenarios {
            let rows = instance.features().chunks(instance.width().max(1));
            for (row, cost) in rows.zip(scenario.first_costs()) {
                for (at, _, likeness) in &mut numbers {
                    likeness.add(*row.get(*at).unwrap_or(&f64::NAN), truth.sense().sign() * cost);
                }
            }
        }
        numbers.into_iter().filter(|number| number.2.is_close()).map(|number| number.1).collect()
    }

    /// Whether the items of `scenarios` stand in the order of their targets. Slots of time are in
    /// an order of their own.
    fn is_sorted_by_target(&self, scenarios: &[Scenario]) -> bool {
        let has_times = self.timing.step.is_some();
        !has_times && follows(scenarios, |_, position| Some(position as f64))
    }

    /// The feature columns of whole numbers that rank the items as their targets do.
    fn ranks_of_target(&self, scenarios: &[Scenario]) -> Vec<&str> {
        let is_rank = |&(at, _): &(usize, &str)| {
            follows(scenarios, |Scenario { instance, .. }, item| {
                Some(instance.features()[item * instance.width() + at]).filter(|n| n.fract() == 0.0)
            })
        };
        self.number_features().filter(is_rank).map(|feature| feature.1).collect()
    }
}
