//! Evidence from one list. It is a single decision, so its rows are what is sampled.

use datasets::Scenario;

use crate::{Account, Estimate};

/// What one of each row of a list costs.
#[derive(Debug, Clone)]
pub(crate) struct Rows(Vec<f64>);

impl Rows {
    /// None unless `scenarios` are one list.
    pub(crate) fn of(scenarios: &[Scenario]) -> Option<Self> {
        let [Scenario { instance, truth, .. }] = scenarios else { return None };
        let problem = truth.tasks().first().filter(|_| instance.is_list())?.problem();
        Some(Self(
            truth
                .costs()
                .iter()
                .enumerate()
                .map(|(item, cost)| cost / problem.amount(item, 1.0))
                .collect(),
        ))
    }

    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    /// How much more of each row `other` takes than the `model`. Chance takes as much of every row.
    pub(crate) fn differences(&self, model: &Account, other: &Account) -> Vec<f64> {
        let ours = model.taken.concat();
        let even = ours.iter().map(|taken| taken.1).sum::<f64>() / self.count() as f64;
        let mut more = vec![if other.taken.is_empty() { even } else { 0.0 }; self.count()];
        other.taken.iter().flatten().for_each(|&(item, amount)| more[item] += amount);
        ours.into_iter().for_each(|(item, amount)| more[item] -= amount);
        more
    }

    /// What the `model` saves against `other` on the whole list.
    pub(crate) fn saving(&self, model: &Account, other: &Account) -> Estimate {
        let more = self.differences(model, other);
        let [net, gross] = [more.iter().sum::<f64>(), more.iter().map(|more| more * more).sum()];
        // Where both take as many rows, what those have in common cancels.
        let shared =
            more.iter().zip(&self.0).map(|(more, cost)| more * more * cost).sum::<f64>() / gross;
        let shared = if gross > 0.0 && net * net <= 1e-9 * gross { shared } else { 0.0 };
        let savings: Vec<f64> =
            more.iter().zip(&self.0).map(|(more, cost)| more * (cost - shared)).collect();
        Estimate::of_sum(&savings).centred_on(other.total() - model.total())
    }
}
