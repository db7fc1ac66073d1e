//! What `search` and `train` report. These types are the JSON that the command prints.

use std::path::PathBuf;

use apoc_search::Estimate;
use datasets::Scenario;
use pto_solvers::Regret;
use serde::{Deserialize, Serialize};

/// Regret, in the target's units.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RegretSummary {
    /// Per instance, or per trip where there are trips.
    pub mean: f64,
    /// The sum.
    pub total: f64,
    /// The sum over that of the absolute optima; none if they are all 0 and the regret is not.
    pub normalized: Option<f64>,
}

impl RegretSummary {
    /// The mean over `seeds`, each of which made the same decisions.
    pub(crate) fn over(seeds: &[Regret]) -> Self {
        let mut all = Regret::default();
        seeds.iter().for_each(|regret| all.merge(regret));
        Self {
            mean: all.mean(),
            total: all.total / seeds.len().max(1) as f64,
            normalized: all.normalized(),
        }
    }
}

impl From<&Regret> for RegretSummary {
    fn from(regret: &Regret) -> Self {
        Self::over(std::slice::from_ref(regret))
    }
}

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
    /// After a search, the same network trained with l2.
    pub baseline: Option<Baseline>,
    /// The loss in words, a line per term.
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
    /// The saved model.
    pub model: Option<PathBuf>,
    /// The report, unless there is no run folder or it could not be written.
    pub report: Option<PathBuf>,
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
            [scenarios.first()?, scenarios.last()?].map(|own| own.instance.id().into());
        Some(Self { instances: scenarios.len(), first, last })
    }
}

/// The two-stage method, with a tuned learning rate and the same averaging as the searched loss.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Baseline {
    /// Its regret on the validation data.
    pub validation: RegretSummary,
    /// Its regret on the test data.
    pub test: Option<RegretSummary>,
    /// Its mean test regret less the searched loss's, paired by decision.
    pub saving: Option<Estimate>,
}
