//! What a model's decisions earned or cost, beside what the user would have done without it.

pub(crate) mod baselines;
pub(crate) mod course;
pub(crate) mod ledger;
pub(crate) mod play;
mod sentences;

use apoc_search::Estimate;
use pto_solvers::Sense;
use serde::{Deserialize, Serialize};

use crate::RegretSummary;

/// The model's name among the methods.
pub(crate) const APOC: &str = "apoc";
/// No gain is claimed from fewer decisions than this, or where fewer than half as many differ.
pub(crate) const FEWEST_DECISIONS: usize = 12;

/// The model beside its baselines on the same decisions, in the target's units.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evidence {
    /// Whether objectives are costs or earnings.
    pub sense: Sense,
    /// How many decisions each method made.
    pub decisions: usize,
    /// The mean objective of the best decisions in hindsight.
    pub hindsight: f64,
    /// The mean objective of deciding at random, if that was needed to judge a baseline.
    pub chance: Option<f64>,
    /// The model, then its baselines.
    pub methods: Vec<Outcome>,
    /// The baseline that the conclusion is drawn against: the best of the rule and the user's
    /// forecasts, or l2 if none of those beats chance.
    pub against: Option<String>,
    /// Where the model fell furthest behind that baseline, if it ever did.
    pub worst_stretch: Option<Stretch>,
}

/// What came of deciding by one method.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// `apoc`, `l2`, `rule`, or a forecast's column.
    pub name: String,
    /// What kind of method it is.
    pub kind: MethodKind,
    /// Which rule it is, in words.
    pub about: Option<String>,
    /// What a decision earned or cost on average.
    pub objective: f64,
    /// What they all did.
    pub total: f64,
    /// Its regret.
    pub test: RegretSummary,
    /// Its mean regret less the model's, paired by decision: what the model saves against it.
    pub saving: Estimate,
    /// What that saving shows; none for the model itself.
    pub verdict: Option<Verdict>,
}

/// The kinds of method.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum MethodKind {
    /// The model.
    Model,
    /// A predictor that was trained for squared error.
    L2,
    /// The best simple rule.
    Rule,
    /// A column of the user's own forecasts.
    Forecast,
}

/// What the saving against one baseline shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// Its 95% interval is above 0.
    Gain,
    /// Its interval is below 0.
    Loss,
    /// Its interval includes 0.
    Unclear,
    /// There are too few decisions to tell.
    TooFew,
    /// The model is ahead, but the baseline is worse than chance or hardly trained.
    PoorBaseline,
    /// The model is ahead, but on instances that it learned from.
    Learned,
}

/// Some decisions in a row.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stretch {
    /// The first instance's id.
    pub first: String,
    /// The last one's.
    pub last: String,
    /// How many.
    pub decisions: usize,
    /// What the model lost over them against the baseline.
    pub loss: f64,
}

impl Evidence {
    /// The method that [`Self::against`] names.
    pub fn baseline(&self) -> Option<&Outcome> {
        self.methods.iter().find(|own| Some(&own.name) == self.against.as_ref())
    }
}

impl Verdict {
    /// What the interval of `saving` shows, from this many `decisions`.
    pub(crate) fn of(saving: &Estimate, decisions: usize) -> Self {
        match saving.interval {
            _ if decisions < FEWEST_DECISIONS => Self::TooFew,
            [low, _] if low > 0.0 => Self::Gain,
            [_, high] if high < 0.0 => Self::Loss,
            _ => Self::Unclear,
        }
    }
}
