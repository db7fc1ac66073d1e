//! Default budgets. They follow from counts of operations, never from a clock, so that a result
//! does not depend on the machine. One unit of work is roughly a nanosecond on a recent core.

use atgp_loss::{Component, Recipe};
use pto_losses::Kind;
use pto_train::{Predictor, Sample, Settings};

use crate::TrainOptions;
use crate::trial::PoolUse;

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
/// With nothing to stop early on, a training takes this share of its steps, or [`EPOCHS`] if more.
const UNCHECKED_SHARE: f64 = 0.4;
/// Estimating a solve above this much work may take a solve itself, so only this many samples do.
const COSTLY_ESTIMATE: (f64, usize) = (1e6, 8);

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
    epoch: usize,
    /// The pool that stands in for the solver.
    pool: Option<PoolUse>,
    /// The means over the training samples.
    predictor_work: f64,
    solve_work: f64,
    tasks: f64,
}

impl Budget {
    pub(crate) fn new(train: &[Sample], predictor: &dyn Predictor, options: &TrainOptions) -> Self {
        let mean =
            |of: &dyn Fn(&Sample) -> f64| train.iter().map(of).sum::<f64>() / train.len() as f64;
        let (mut settings, epoch) = match predictor.settings(train) {
            Some(mut settings) => {
                settings.steps = options.epochs.unwrap_or(settings.steps);
                settings.batch_size =
                    options.batch_size.unwrap_or(settings.batch_size).min(train.len());
                (settings, 1)
            }
            None => descent(train.len(), mean(&|sample| sample.input.rows() as f64), options),
        };
        settings.patience = options.patience.unwrap_or(settings.patience);
        settings.smoothing = options.smoothing.unwrap_or(true);
        let predictor_work = predictor.effort(train);
        let heavy = (settings.steps * settings.batch_size) as f64 * predictor_work > HEAVY_WORK;
        let solving = |sample: &Sample| -> f64 {
            sample.truth.tasks().iter().map(|task| task.problem().effort()).sum()
        };
        let is_costly = train[0].truth.tasks()[0].problem().effort() > COSTLY_ESTIMATE.0;
        let stride = if is_costly { train.len().div_ceil(COSTLY_ESTIMATE.1) } else { 1 };
        let estimated = train.iter().step_by(stride);
        let averaged = if heavy { MODELS.1 } else { MODELS.0 };
        Self {
            settings,
            models: options.models.unwrap_or(if options.averaged { averaged } else { 1 }),
            heavy,
            fixed: options.epochs.is_some(),

            epoch,
            pool: None,
            predictor_work,
            solve_work: estimated.clone().map(solving).sum::<f64>() / estimated.len() as f64,
            tasks: mean(&|sample| sample.truth.tasks().len() as f64),
        }
    }

    /// The same budget for trials that use `pool`, whose answers cost next to nothing.
    pub(crate) fn against(&self, pool: Option<PoolUse>) -> Self {
        Self { pool, ..self.clone() }
    }

    /// Whether trainings stop early.
    pub(crate) fn checks(&self) -> bool {
        self.settings.patience > 0 && self.pool.is_none_or(|pool| pool.rounds > 0)
    }

    /// The steps of a full training with `recipe`.
    pub(crate) fn steps(&self, recipe: &Recipe) -> usize {
        let steps = self.settings.steps;
        if self.fixed {
            return steps;
        }
        let affordable = ((TRAINING_WORK / self.step_work(recipe)) as usize).max(FEWEST_STEPS);
        let unchecked = (EPOCHS * self.epoch).max((UNCHECKED_SHARE * steps as f64) as usize);
        let is_blind = self.pool.is_some_and(|pool| pool.rounds == 0);
        steps.min(affordable).min(if is_blind { unchecked } else { steps })
    }

    /// The work in one real solve.
    pub(crate) fn work_per_solve(&self) -> f64 {
        self.solve_work / self.tasks
    }

    /// Whether solving a sample once is more work than the predictor's step on it.
    pub(crate) fn is_solver_bound(&self) -> bool {
        self.solve_work > self.predictor_work
    }

    /// The predictor's own work in a full training.
    pub(crate) fn predictor_training(&self) -> f64 {
        self.settings.steps as f64 * self.step_work_alone()
    }

    /// The work in a full training with `recipe`.
    pub(crate) fn work(&self, recipe: &Recipe) -> f64 {
        self.steps(recipe) as f64 * self.step_work(recipe)
    }

    /// The share of `draws` per example that can call the solver without it taking most of the time.
    pub(crate) fn solve_share(&self, draws: usize) -> f64 {
        // Cheap solves are always worth it, however small the predictor.
        let allowed = self.predictor_work.max(25_000.0);
        (allowed / (self.per_task(draws) * self.answer_work())).clamp(0.02, 1.0)
    }

    fn per_task(&self, draws: usize) -> f64 {
        (draws as f64 / self.tasks).ceil()
    }

    /// The work of answering a loss once for each of a sample's tasks.
    fn answer_work(&self) -> f64 {
        if self.pool.is_some() { 0.0 } else { self.solve_work }
    }

    /// The work in one step with `recipe`.
    pub(crate) fn step_work(&self, recipe: &Recipe) -> f64 {
        self.settings.batch_size as f64
            * (self.predictor_work + self.solves_per_task(recipe) * self.answer_work())
    }

    /// The predictor's own work in one step.
    pub(crate) fn step_work_alone(&self) -> f64 {
        self.settings.batch_size as f64 * self.predictor_work
    }

    /// The solves that one step with `recipe` asks for.
    pub(crate) fn step_solves(&self, recipe: &Recipe) -> f64 {
        self.settings.batch_size as f64 * self.tasks * self.solves_per_task(recipe)
    }

    fn solves_per_task(&self, recipe: &Recipe) -> f64 {
        let solves = recipe.terms.iter().map(|term| match &term.component {
            Component::Baseline { kind, .. } => Kind::named(kind).map_or(0.0, Kind::solves),
            &Component::Decisions { draws, solve_share, .. } => self.per_task(draws) * solve_share,
            _ => 0.0,
        });
        solves.sum()
    }
}

/// The settings of gradient descent on `instances` of this many `rows`, and the steps in an epoch.
fn descent(instances: usize, rows: f64, options: &TrainOptions) -> (Settings, usize) {
    let batch_size =
        options.batch_size.unwrap_or(((BATCH_ITEMS / rows) as usize).clamp(1, 16)).min(instances);
    let epoch = instances.div_ceil(batch_size);
    let steps =
        options.epochs.map_or((EPOCHS * epoch).clamp(STEPS.0, STEPS.1), |epochs| epochs * epoch);
    let mut settings = Settings::new(steps);
    settings.batch_size = batch_size;
    settings.check_every = epoch.clamp(CHECK_EVERY.0, CHECK_EVERY.1);
    settings.patience = PATIENCE.max(steps * 2 / 5 / settings.check_every);
    (settings, epoch)
}
