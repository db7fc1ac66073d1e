//! What the jobs report. These types are the JSON that the command prints.

mod backtest;
mod comparison;
mod evaluation;

use std::path::PathBuf;

use apoc_search::{BlendPart, Shortfall};
use datasets::Scenario;
use pto_sim::{Estimate, RegretSummary};
use serde::{Deserialize, Serialize};

pub use backtest::Backtest;
pub(crate) use comparison::mean_over_seeds;
pub use comparison::{CompareSummary, MethodSummary};
pub use evaluation::{Evaluation, Forecast, Recent};

/// The result of `search` or `train`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Summary {
    /// Regret on the validation data, measured before any refitting on it.
    pub validation: RegretSummary,
    /// Regret on the test data, if there is any.
    pub test: Option<RegretSummary>,
    /// Which instances the test data has.
    #[serde(default)]
    pub tested_on: Option<Span>,
    /// The share of targets that were filled, if any was.
    #[serde(default)]
    pub filled: Option<crate::Filled>,
    /// After a search, the best predictor that was trained with l2.
    pub baseline: Option<Baseline>,
    /// What the model blends, largest share first, if a search raced for it.
    #[serde(default)]
    pub parts: Vec<BlendPart>,
    /// The loss in words, a line per term. In a blend, that of the largest part.
    pub loss: Vec<String>,
    /// Its learning rate.
    pub learning_rate: f64,
    /// How many losses the model's predictors share between them.
    pub losses: usize,
    /// How many predictors the model averages.
    pub models: usize,
    /// How many predictors were trained to find it.
    pub trials: usize,
    /// Whether `search.time_limit` ended the search early.
    pub timed_out: bool,
    /// There is one if the time limit or a slow solver left the model under a fifth of a training.
    #[serde(default)]
    pub hardly_trained: Option<Shortfall>,
    /// What the test decisions earned or cost, beside each baseline.
    #[serde(default)]
    pub evidence: Option<crate::Evidence>,
    /// The columns that they depend on, the weightiest first.
    #[serde(default)]
    pub importance: Vec<crate::Importance>,
    /// Deciding at random. It is tried only to check a gain over a baseline.
    #[serde(default)]
    pub chance: Option<Chance>,
    /// The saved model.
    pub model: Option<PathBuf>,
    /// The report, unless there is no run folder or it could not be written.
    pub report: Option<PathBuf>,
}

impl Summary {
    /// The sentence that says that the model hardly trained, if it did.
    pub fn shortfall(&self) -> Option<String> {
        let remedy = match self.timed_out {
            true => "raise search.time_limit",
            false => "the solver is slow, so raise train.pool, or ask for more with train.epochs",
        };
        self.hardly_trained
            .map(|steps| format!("The model hardly trained: it had {steps}; {remedy}."))
    }

    /// Every regret in it.
    pub fn regrets(&self) -> impl Iterator<Item = RegretSummary> {
        let l2 = self.baseline.iter().flat_map(|l2| [Some(l2.validation), l2.test]);
        let chance = self.chance.as_ref().map(|chance| chance.test);
        [Some(self.validation), self.test, chance].into_iter().chain(l2).flatten()
    }
}

/// Deciding by values that are drawn at random from the test data's own targets.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Chance {
    /// Its regret on the test data.
    pub test: RegretSummary,
    /// Its mean test regret less the model's, paired by decision.
    pub saving: Estimate,
}

/// Some instances in a row.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Span {
    /// How many.
    pub instances: usize,
    /// The id of the one that counts as oldest.
    pub first: String,
    /// That of the newest.
    pub last: String,
}

impl Span {
    pub(crate) fn of(scenarios: &[Scenario]) -> Option<Self> {
        let [first, last] =
            [scenarios.first()?, scenarios.last()?].map(|scenario| scenario.instance.id().into());
        Some(Self { instances: scenarios.len(), first, last })
    }
}

/// The two-stage method, with a tuned learning rate and the same averaging as the searched loss.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Baseline {
    /// Its predictor in words, if the search chose that.
    #[serde(default)]
    pub predictor: Option<String>,
    /// Its regret on the validation data.
    pub validation: RegretSummary,
    /// Its regret on the test data.
    pub test: Option<RegretSummary>,
    /// Its mean test regret less the searched loss's, paired by decision.
    pub saving: Option<Estimate>,
    /// There is one if the time limit left it under a fifth of a training.
    #[serde(default)]
    pub hardly_trained: Option<Shortfall>,
}
