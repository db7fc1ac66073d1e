use std::fmt::Debug;

use serde::{Deserialize, Serialize};

use crate::floor::floored;
use crate::{Decision, Relaxation, Result};

/// Whether small or large objectives are better.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sense {
    /// The values are costs.
    Min,
    /// The values are profits.
    Max,
}

impl Sense {
    /// The factor that turns the user's *values* into *costs*, and back.
    ///
    /// Solvers, losses and predictors all minimise costs. This is the only branch on the sense.
    pub fn sign(self) -> f64 {
        match self {
            Self::Min => 1.0,
            Self::Max => -1.0,
        }
    }

    /// `values` as costs to minimise.
    pub fn costs(self, values: &[f64]) -> Vec<f64> {
        values.iter().map(|value| self.sign() * value).collect()
    }
}

/// The answer of [`Problem::solve`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Solution {
    /// The decision `z`.
    pub decision: Decision,
    /// `values · z` and any fixed part, in the problem's own sense.
    pub objective: f64,
    /// Whether the solver proved that no decision is better.
    pub proven: bool,
    /// The name and value of each variable that is not an item, where the problem has such.
    pub others: Vec<(String, f64)>,
}

impl Solution {
    pub(crate) fn new(decision: Decision, proven: bool, sense: Sense, costs: &[f64]) -> Self {
        // Adding zero turns −0 into 0.
        let objective = sense.sign() * decision.dot(costs) + 0.0;
        Self { decision, objective, proven, others: Vec::new() }
    }
}

/// One instance's constraints, and a solver for any linear objective over them.
///
/// Equal inputs give equal decisions, ties included.
pub trait Problem: Debug + Send + Sync {
    /// The number of items, which is the length of a cost vector.
    fn size(&self) -> usize;

    /// Whether the user's values are minimised or maximised.
    fn sense(&self) -> Sense;

    /// Overwrites `decision` with the feasible `z` of least [`Decision::dot`], whatever the problem's
    /// sense, and returns whether it is proven optimal.
    ///
    /// Training calls this with arbitrary finite costs. Where no optimum can be found for them,
    /// return a feasible decision and `false`, not an error.
    fn minimize(&self, costs: &[f64], decision: &mut Decision) -> Result<bool>;

    /// The best decision for `values`, in the problem's own sense.
    fn solve(&self, values: &[f64]) -> Result<Solution> {
        let (mut costs, mut decision) = (self.sense().costs(values), Decision::new());
        let proven = if self.is_non_negative() {
            let proven = self.minimize(&floored(&costs), &mut decision)?;
            costs.iter_mut().for_each(|cost| *cost = cost.max(0.0));
            proven
        } else {
            self.minimize(&costs, &mut decision)?
        };
        Ok(Solution::new(decision, proven, self.sense(), &costs))
    }

    /// How much of `item` a decision takes, given its `entry` in `z`. The two differ where `z`
    /// counts quantities.
    fn amount(&self, _item: usize, entry: f64) -> f64 {
        entry
    }

    /// Refuses costs that cannot be the true ones, because regret would be undefined under them.
    fn check_true_costs(&self, _costs: &[f64]) -> Result<()> {
        Ok(())
    }

    /// Whether no true cost is below zero. A predicted one that is then counts as zero in
    /// [`Self::solve`], in regret and in the losses. [`Self::minimize`] takes costs as they are.
    fn is_non_negative(&self) -> bool {
        false
    }

    /// Whether adding one constant to every cost leaves the best decision unchanged.
    fn ignores_offset(&self) -> bool {
        false
    }

    /// Whether multiplying every cost by one positive number leaves the best decision unchanged.
    ///
    /// That holds unless decisions differ in their [`Decision::fixed_cost`].
    fn ignores_scale(&self) -> bool {
        true
    }

    /// Roughly the nanoseconds that one solve takes.
    ///
    /// Default budgets follow from it, so it must depend on the constraints, never on a clock.
    fn effort(&self) -> f64 {
        100.0 * self.size() as f64
    }

    /// The linear relaxation, for the losses that differentiate through one.
    fn relaxation(&self) -> Option<Relaxation<'_>> {
        None
    }
}
