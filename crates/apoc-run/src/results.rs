//! What `search` and `train` report. These types are the JSON that the command prints.

use std::path::PathBuf;

use apoc_search::{Estimate, Part, Shortfall};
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
    /// How many of the decisions, over all seeds, rest on a solve that failed, ran out of time or
    /// proved nothing.
    #[serde(default)]
    pub unproven: usize,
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
            unproven: all.unproven,
        }
    }

    /// `shown`, followed by the count of unproven decisions if there are any.
    pub fn qualify(&self, shown: String) -> String {
        match self.unproven {
            0 => shown,
            count => format!("{shown} ({count} unproven)"),
        }
    }

    /// What [`Self::qualify`] means, if any of `regrets` has unproven decisions.
    pub fn footnote(regrets: impl IntoIterator<Item = Self>) -> Option<&'static str> {
        regrets.into_iter().any(|regret| regret.unproven > 0).then_some(
            "An unproven decision rests on a solve that failed, ran out of time or proved nothing, \
             so its regret may be too high or too low.",
        )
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
    /// After a search, the best predictor that was trained with l2.
    pub baseline: Option<Baseline>,
    /// What the model blends, largest share first, if the search chose its predictors.
    #[serde(default)]
    pub parts: Vec<Part>,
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
            false => {
                "the solver is slow, so set train.epochs, or train against a pool with train.pool"
            }
        };
        self.hardly_trained.map(|own| format!("The model hardly trained: it had {own}; {remedy}."))
    }

    /// Why a saving against the baseline shows no gain, if the baseline is too poor to measure one.
    pub fn baseline_fault(&self) -> Option<String> {
        let l2 = self.baseline.as_ref()?;
        let is_worse = |chance: &Chance| l2.test.is_some_and(|l2| l2.mean > chance.test.mean);
        match self.chance.as_ref().is_some_and(is_worse) {
            true => Some("did worse than deciding at random".into()),
            false => l2.hardly_trained.map(|own| format!("had only {own}")),
        }
    }

    /// Every regret in it.
    pub fn regrets(&self) -> impl Iterator<Item = RegretSummary> {
        let l2 = self.baseline.iter().flat_map(|l2| [Some(l2.validation), l2.test]);
        let chance = self.chance.as_ref().map(|own| own.test);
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
            [scenarios.first()?, scenarios.last()?].map(|own| own.instance.id().into());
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
