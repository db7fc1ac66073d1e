//! Default budgets. They follow from counts of operations, never from a clock, so that a result
//! does not depend on the machine. One unit of work is roughly a nanosecond on a recent core.

use atgp_loss::{Component, Recipe};
use pto_losses::Kind;
use pto_train::{Predictor, Sample, Settings};

use crate::TrainOptions;

/// A batch has about this many items, and at most 16 instances.
const BATCH_ITEMS: f64 = 1024.0;
/// Training lasts this many epochs, within [`STEPS`].
const EPOCHS: usize = 30;
const STEPS: (usize, usize) = (1000, 6000);
/// Validation regret is checked once an epoch, within these counts of steps.
const CHECK_EVERY: (usize, usize) = (20, 300);
/// Training stops after two fifths of its steps, and at least this many checks, without a new best.
const PATIENCE: usize = 10;
/// A loss with slow solves takes fewer steps, to stay within this much work per training.
const TRAINING_WORK: f64 = 8e9;
/// Where the predictor alone takes more work than this per training, fewer are trained.
const HEAVY_WORK: f64 = 1.5e9;
/// Predictors in an average, and in a heavy one.
const MODELS: (usize, usize) = (4, 2);
const FEWEST_STEPS: usize = 50;

/// What one training costs on this data, and how long it lasts.
#[derive(Debug, Clone)]
pub(crate) struct Budget {
    /// The settings of a full training, less its learning rate and seed.
    pub(crate) settings: Settings,
    /// How many predictors the final model averages.
    pub(crate) models: usize,
    /// See [`HEAVY_WORK`].
    pub(crate) heavy: bool,
    /// Whether the user set the length, which then holds whatever it costs.
    fixed: bool,
    /// The means over the training samples.
    predictor_work: f64,
    solve_work: f64,
    tasks: f64,
}

impl Budget {
    pub(crate) fn new(train: &[Sample], predictor: &dyn Predictor, options: &TrainOptions) -> Self {
        let mean =
            |of: &dyn Fn(&Sample) -> f64| train.iter().map(of).sum::<f64>() / train.len() as f64;
        let rows = mean(&|sample| sample.input.rows() as f64);
        let batch_size = options
            .batch_size
            .unwrap_or(((BATCH_ITEMS / rows) as usize).clamp(1, 16))
            .min(train.len());
        let epoch = train.len().div_ceil(batch_size);
        let steps = options
            .epochs
            .map_or((EPOCHS * epoch).clamp(STEPS.0, STEPS.1), |epochs| epochs * epoch);
        let mut settings = Settings::new(steps);
        settings.batch_size = batch_size;
        settings.check_every = epoch.clamp(CHECK_EVERY.0, CHECK_EVERY.1);
        settings.patience =
            options.patience.unwrap_or(PATIENCE.max(steps * 2 / 5 / settings.check_every));
        settings.smoothing = options.smoothing.unwrap_or(true);
        let predictor_work = predictor.effort(train);
        let heavy = (steps * batch_size) as f64 * predictor_work > HEAVY_WORK;
        let averaged = if heavy { MODELS.1 } else { MODELS.0 };
        Self {
            settings,
            models: options.models.unwrap_or(if options.averaged { averaged } else { 1 }),
            heavy,
            fixed: options.epochs.is_some(),
            predictor_work,
            solve_work: mean(&|sample| {
                sample.truth.tasks().iter().map(|task| task.problem().effort()).sum()
            }),
            tasks: mean(&|sample| sample.truth.tasks().len() as f64),
        }
    }

    /// The steps of a full training with `recipe`.
    pub(crate) fn steps(&self, recipe: &Recipe) -> usize {
        if self.fixed {
            return self.settings.steps;
        }
        self.settings
            .steps
            .min(((TRAINING_WORK / self.step_work(recipe)) as usize).max(FEWEST_STEPS))
    }

    /// The work in a full training with `recipe`.
    pub(crate) fn work(&self, recipe: &Recipe) -> f64 {
        self.steps(recipe) as f64 * self.step_work(recipe)
    }

    /// The share of `draws` per example that can call the solver without it taking most of the time.
    pub(crate) fn solve_share(&self, draws: usize) -> f64 {
        // Cheap solves are always worth it, however small the predictor.
        let allowed = self.predictor_work.max(25_000.0);
        (allowed / (self.per_task(draws) * self.solve_work)).clamp(0.02, 1.0)
    }

    fn per_task(&self, draws: usize) -> f64 {
        (draws as f64 / self.tasks).ceil()
    }

    /// The work in one step with `recipe`.
    pub(crate) fn step_work(&self, recipe: &Recipe) -> f64 {
        let solves = recipe.terms.iter().map(|term| match &term.component {
            Component::Baseline { kind, .. } => Kind::named(kind).map_or(0.0, Kind::solves),
            &Component::Decisions { draws, solve_share, .. } => self.per_task(draws) * solve_share,
            _ => 0.0,
        });
        self.settings.batch_size as f64
            * (self.predictor_work + solves.sum::<f64>() * self.solve_work)
    }
}
