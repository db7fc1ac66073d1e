//! The `[model]`, `[train]` and `[search]` sections of a config. What is left out follows from the
//! problem's size.

use atgp_loss::Filter;
use pto_train::PredictorSpec;
use serde::{Deserialize, Serialize};

use crate::error::{require, require_count, require_positive};
use crate::{Error, Result, policy};

/// The predictor's family.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ModelKind {
    /// A network of ReLU layers.
    Mlp,
    /// One weight per feature.
    Linear,
    /// Gradient-boosted trees.
    Trees,
    /// A search races all of these and blends the best. Anything else takes it as [`Self::Mlp`].
    #[default]
    Auto,
}

/// The predictor and its inputs.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ModelOptions {
    /// Its family.
    pub kind: ModelKind,
    /// An MLP's hidden layers; two of 64 by default. A linear model ignores it.
    pub hidden: Option<Vec<usize>>,
    /// Gives each item its own output. By default, only when no feature tells the items apart.
    pub per_item: Option<bool>,
    /// Adds features that place an item within its instance. On for an MLP, off for a linear model.
    pub context: Option<bool>,
}

impl ModelOptions {
    /// The predictor that they describe.
    pub fn predictor(&self) -> PredictorSpec {
        let hidden = || self.hidden.clone().unwrap_or_else(|| vec![64, 64]);
        let mut spec = match self.kind {
            ModelKind::Mlp | ModelKind::Auto => PredictorSpec::new("mlp").with("hidden", hidden()),
            ModelKind::Linear => PredictorSpec::new("linear"),
            ModelKind::Trees => PredictorSpec::new("trees"),
        };
        (spec.inputs.context, spec.inputs.per_item) = (self.context, self.per_item);
        spec
    }
}

/// How each predictor is trained.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TrainOptions {
    /// The most passes over the training data.
    pub epochs: Option<usize>,
    /// Instances per step.
    pub batch_size: Option<usize>,
    /// Adam's step size. A search or a comparison also tries others around it.
    pub learning_rate: Option<f64>,
    /// Keeps a search or a comparison to that one learning rate.
    pub fixed_rate: bool,
    /// Validation checks without a new best before stopping; 0 turns early stopping off.
    pub patience: Option<usize>,
    /// Uses a running mean of the weights. On by default.
    pub smoothing: Option<bool>,
    /// How many predictors the final model averages.
    pub models: Option<usize>,
    /// Whether the final predictors also learn from the validation data.
    pub refit: Option<bool>,
    /// The solves per instance that fill a pool of decisions, which then stands in for the solver
    /// in training; 0 for no pool. By default only a slow solver has one.
    pub pool: Option<usize>,
    #[serde(skip)]
    pub(crate) averaged: bool,
}

impl TrainOptions {
    /// The same options, averaging and refitting as a default search does unless they say otherwise.
    pub fn averaged(self) -> Self {
        Self { averaged: true, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        require_count("train.epochs", self.epochs, 1, 100_000_000)?;
        require_count("train.batch_size", self.batch_size, 1, 1_000_000_000)?;
        require_count("train.models", self.models, 1, 100)?;
        require_count("train.pool", self.pool, 0, 1000)?;
        require_positive("train.learning_rate", self.learning_rate)
    }
}

/// The losses that a search chooses among.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum SpaceKind {
    /// Weighted sums of every row family and two anchors, and the learning rate.
    #[default]
    Mixed,
    /// The paper's bank of Derivative-of-Gaussian filters.
    Dog,
    /// The paper's ablation: every entry of a dense matrix.
    Dense,
}

/// How much a search tries.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Effort {
    /// A first look, from a few candidates on one fold.
    Quick,
    /// Every start, brief rounds of the policy, and the best on several folds.
    #[default]
    Normal,
    /// Also the policy's full rounds around the best network's loss, and more folds.
    Thorough,
}

/// The search's space, policy and budget.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SearchOptions {
    /// What to search.
    pub space: SpaceKind,
    /// How much to try.
    pub effort: Effort,
    /// `reinforce`, `ppo2` or `random`.
    pub policy: Option<String>,
    /// The paper's T.
    pub rounds: Option<usize>,
    /// The paper's M: trials per round.
    pub samples: Option<usize>,
    /// The paper's σ: how widely a round samples.
    pub sigma: Option<f64>,
    /// How far the policy moves per round: the paper's η, in units of σ².
    pub step_size: Option<f64>,
    /// PPO2's ε.
    pub clip: Option<f64>,
    /// The temperature γ of the `dog` and `dense` spaces; without it, a grid search chooses.
    pub gamma: Option<f64>,
    /// The paper's θ₀: the `[order, width]` of each filter that the search starts from.
    pub filters: Option<Vec<Filter>>,
    /// The filters' reception field, in items.
    pub field: Option<usize>,
    /// The share of the full training steps that a trial in a round gets.
    pub trial_share: Option<f64>,
    /// Seconds after which the best so far is kept. The result then depends on the machine.
    pub time_limit: Option<f64>,
}

impl SearchOptions {
    /// Whether they say anything of the space or the policy, and so ask for its rounds.
    pub(crate) fn steers_policy(&self) -> bool {
        *self != Self { effort: self.effort, time_limit: self.time_limit, ..Self::default() }
    }

    /// The filters that a search starts from, and their reception field.
    pub fn bank(&self) -> (Vec<Filter>, usize) {
        // Those of the paper's Figure 3. Its field of 40 would leave nine rows in a day of 48 slots.
        let default = || [(1.0, 1.0), (3.0, 1.0), (5.0, 7.0)].map(Filter::from).to_vec();
        (self.filters.clone().unwrap_or_else(default), self.field.unwrap_or(16))
    }

    pub(crate) fn check(&self) -> Result<()> {
        require_count("search.rounds", self.rounds, 0, 100_000)?;
        require_count("search.samples", self.samples, 2, 10_000)?;
        require_count("search.field", self.field, 1, 1_000_000)?;
        for (key, value) in [("search.sigma", self.sigma), ("search.step_size", self.step_size)] {
            require(
                key,
                value,
                |value| (1e-6..=1e3).contains(&value),
                "a number from 0.000001 to 1000",
            )?;
        }
        require_positive("search.clip", self.clip)?;
        require_positive("search.gamma", self.gamma)?;
        require(
            "search.time_limit",
            self.time_limit,
            |s| s > 0.0 && s < 1e9,
            "seconds, from above 0 to 1e9",
        )?;
        require(
            "search.trial_share",
            self.trial_share,
            |s| s > 0.0 && s <= 1.0,
            "a share above 0, at most 1",
        )?;
        let sound =
            |filter: &Filter| [filter.order, filter.width].iter().all(|x| (0.0..1e6).contains(x));
        if self.filters.as_ref().is_some_and(|bank| bank.is_empty() || !bank.iter().all(sound)) {
            return Err(Error::Invalid(
                "search.filters needs at least one [order, width], neither negative, like [[1, 2.0]]".into(),
            ));
        }
        self.policy.as_deref().map_or(Ok(()), |name| policy::named(name).map(drop))
    }
}
