use std::fmt::Debug;

use serde::{Deserialize, Serialize};

use crate::floor::floored;
use crate::{Decision, Error, Quantity, Relaxation, Result, Stake};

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

/// What an instance starts with, such as the stock of each item. Most problems have none.
pub type State = Vec<f64>;

/// Named columns, each with a number for every item.
pub type Details = Vec<(&'static str, Vec<f64>)>;

/// One instance's rules: how to decide from a prediction, and what a decision really costs.
///
/// A problem whose objective is `values · z` implements [`Self::minimize`], and gets the rest from
/// it. Any other returns `false` from [`Self::is_linear`], and implements [`Self::decide`] and
/// [`Self::realize`]. Equal inputs give equal decisions, ties included.
pub trait Problem: Debug + Send + Sync {
    /// The number of items.
    fn size(&self) -> usize;

    /// Whether the objective is minimised or maximised.
    fn sense(&self) -> Sense;

    /// The number of targets that each item has. Predictions and actual values list them item by item.
    fn targets(&self) -> usize {
        1
    }

    /// What it would have forecast as distributions; nothing if one value for each target will do.
    /// The first are its targets, in their order.
    ///
    /// [`Self::decide`] then also takes, item by item, each quantity's quantiles at [`crate::LEVELS`].
    fn quantities(&self) -> &[Quantity] {
        &[]
    }

    /// What a wrong forecast of `item` costs, if its decision turns on one quantile.
    fn stake(&self, _item: usize) -> Option<Stake> {
        None
    }

    /// The state before the first of a series of instances. It is empty only if nothing carries over.
    fn start(&self) -> State {
        State::new()
    }

    /// The state for a decision that is really due: the one that the user reports, or else what the
    /// plan for the instance before it is `expected` to leave.
    fn opening(&self, expected: Option<State>) -> Result<State> {
        Ok(expected.unwrap_or_else(|| self.start()))
    }

    /// `state` as columns of a plan. By default, one that is a single level is its `opening`.
    fn holdings(&self, state: &State) -> Details {
        match state[..] {
            [level] => vec![("opening", vec![level; self.size()])],
            _ => Vec::new(),
        }
    }

    /// The state that has these [holdings](Self::holdings).
    fn state_with(&self, holdings: &Details) -> State {
        holdings.iter().filter_map(|column| column.1.first().copied()).collect()
    }

    /// Overwrites `decision` with the best one from `state` if the targets are as `predicted`, and
    /// returns whether it is proven best.
    fn decide(&self, predicted: &[f64], _state: &State, decision: &mut Decision) -> Result<bool> {
        let costs = self.sense().costs(predicted);
        match self.is_non_negative() {
            true => self.minimize(&floored(&costs), decision),
            false => self.minimize(&costs, decision),
        }
    }

    /// The objective that `decision` has under the `actual` targets, in the problem's own sense.
    /// `state` becomes what they leave for the next instance.
    fn realize(&self, decision: &Decision, actual: &[f64], _state: &mut State) -> f64 {
        self.sense().sign() * decision.dot(&self.sense().costs(actual))
    }

    /// All that hindsight needs to know of this instance and those after it, when it decides the one
    /// before. `later` is what the next instance gave, and is empty for the last.
    fn foresee(&self, _actual: &[f64], _later: &[f64]) -> Vec<f64> {
        Vec::new()
    }

    /// The least cost from `state` on, apart from a constant, given what the instances from there
    /// [foresaw](Self::foresee). It lets training charge an instance for the state that it leaves.
    fn cost_ahead(&self, _foreseen: &[f64], _state: &State) -> f64 {
        0.0
    }

    /// [`Self::decide`] with the `actual` targets known, and what the `later` instances
    /// [foresaw](Self::foresee). With none, the instance stands alone.
    fn decide_in_hindsight(
        &self,
        actual: &[f64],
        _later: Option<&[f64]>,
        state: &State,
        decision: &mut Decision,
    ) -> Result<bool> {
        self.decide(actual, state, decision)
    }

    /// The decision of someone who took these `amounts` of the items, from `state`.
    fn adopt(&self, amounts: &[f64], _state: &State) -> Result<Decision> {
        Ok(Decision::of_amounts(amounts))
    }

    /// Gives such a `decision` the [`Self::settings`] that it was issued with. NaN is a missing one.
    fn adopt_settings(&self, _decision: &mut Decision, _settings: &Details) {}

    /// The ways of deciding that need no forecast, by name, each with its decision from `state`.
    fn fixed_policies(&self, _state: &State) -> Vec<(&'static str, Decision)> {
        Vec::new()
    }

    /// What it takes to follow `decision`, besides its amounts.
    fn settings(&self, _decision: &Decision) -> Details {
        Details::new()
    }

    /// What becomes of each item under `decision` and the `actual` targets, from `state`.
    fn outcome(&self, _decision: &Decision, _actual: &[f64], _state: &State) -> Details {
        Details::new()
    }

    /// Whether the objective is `values · z`, so that [`Self::minimize`] applies.
    /// SPO+ and the other losses that call a solver need this.
    fn is_linear(&self) -> bool {
        true
    }

    /// Overwrites `decision` with the feasible `z` of least [`Decision::dot`], whatever the problem's
    /// sense, and returns whether it is proven optimal.
    ///
    /// Training calls this with arbitrary finite costs. Where no optimum can be found for them,
    /// return a feasible decision and `false`, not an error.
    fn minimize(&self, _costs: &[f64], _decision: &mut Decision) -> Result<bool> {
        Err(Error::Invalid(
            "this problem has no solver for a linear objective; implement `minimize`, or return \
             false from `is_linear` and use a loss that calls no solver"
                .into(),
        ))
    }

    /// The best decision from [`Self::start`] if `values` are certain, in the problem's own sense.
    fn solve(&self, values: &[f64]) -> Result<Solution> {
        let (mut state, mut decision) = (self.start(), Decision::new());
        let proven = self.decide_in_hindsight(values, None, &state, &mut decision)?;
        let (sign, has_floor) = (self.sense().sign(), self.is_non_negative());
        let floor = |&value: &f64| if has_floor && sign * value < 0.0 { 0.0 } else { value };
        let values: Vec<f64> = values.iter().map(floor).collect();
        // Adding zero turns −0 into 0.
        let objective = self.realize(&decision, &values, &mut state) + 0.0;
        Ok(Solution { decision, objective, proven, others: Vec::new() })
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
    /// That holds for a linear objective, unless decisions differ in their [`Decision::fixed_cost`].
    fn ignores_scale(&self) -> bool {
        self.is_linear()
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
