use atgp_loss::Recipe;
use pto_losses::{Output, Setup};
use pto_train::PredictorSpec;
use serde::{Deserialize, Serialize};

/// A loss, and the predictor and learning rate to train it with.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Candidate {
    /// The loss.
    pub recipe: Recipe,
    /// Adam's step size, or the trees' shrinkage.
    pub learning_rate: f64,
    /// The predictor, where it is not the study's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub predictor: Option<PredictorSpec>,
    /// Its share of the blend that a search found.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub share: Option<f64>,
}

impl Candidate {
    /// `recipe` at `learning_rate`.
    pub fn new(recipe: Recipe, learning_rate: f64) -> Self {
        Self { recipe, learning_rate, predictor: None, share: None }
    }

    /// The same loss and learning rate for another `predictor`.
    pub fn with_predictor(self, predictor: PredictorSpec) -> Self {
        Self { predictor: Some(predictor), ..self }
    }

    /// Whether it trains forecasts of the target, not just scores that decide well.
    pub(crate) fn forecasts(&self) -> bool {
        self.recipe.build(&Setup::new(0)).is_ok_and(|loss| loss.output() == Output::Forecasts)
    }
}

/// One training. With a [`crate::Study`] it settles the result to the last bit, on any thread.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trial {
    /// What to train with.
    pub candidate: Candidate,
    /// Seeds the starting weights, the batches and the loss's draws.
    pub seed: u64,
    /// The most gradient steps.
    pub steps: usize,
    /// Which instances are held out to stop and score it. Fold 0 is the validation data, and each
    /// further one is the next older block of that size. With none, it learns from them all.
    pub fold: Option<usize>,
    /// With none, it asks the real solver throughout.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) pool: Option<PoolUse>,
    /// In a back-test, the window whose study it belongs to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub window: Option<usize>,
}

impl Trial {
    /// `steps` steps on the training data, scored on the validation data.
    pub fn new(candidate: Candidate, seed: u64, steps: usize) -> Self {
        Self { candidate, seed, steps, fold: Some(0), pool: None, window: None }
    }

    /// Whether its regret is that of the best decision in a pool, in place of the solver's.
    pub fn is_screened(&self) -> bool {
        self.pool.is_some_and(|pool| !pool.exact)
    }

    pub(crate) fn against(self, pool: Option<PoolUse>) -> Self {
        Self { pool, ..self }
    }

    /// The same trial, with or without the real solver's score if it has a pool.
    pub(crate) fn scored_exactly(self, exact: bool) -> Self {
        Self { pool: self.pool.map(|pool| PoolUse { exact, ..pool }), ..self }
    }

    pub(crate) fn on(self, fold: Option<usize>) -> Self {
        Self { fold, ..self }
    }
}

/// How one trial uses the pool.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct PoolUse {
    /// The rounds of growth that it sees. With none, there is nothing to stop early on.
    pub(crate) rounds: usize,
    /// Whether the real solver scores its final weights.
    pub(crate) exact: bool,
}

/// The independent random streams of a run.
#[derive(Clone, Copy)]
pub(crate) enum Stream {
    Weights = 1,
    Batches,
    Draws,
    Policy,
    Space,
    Round,
    Rung,
    Final,
    Tuning,
    Pool = 11,
}

impl Stream {
    /// The `index`-th seed of this stream: SplitMix64's mixing, so near inputs give far outputs.
    pub(crate) fn seed(self, seed: u64, index: usize) -> u64 {
        [self as u64, index as u64].into_iter().fold(seed, |state, word| {
            let z = state.wrapping_add(word.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15));
            let z = (z ^ (z >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
            let z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
            z ^ (z >> 31)
        })
    }
}
