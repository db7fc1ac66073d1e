//! What all trials share: the data, the predictors, the pool, and when to stop.

mod budget;
mod clock;
mod executor;
mod folds;
mod grow;
mod learners;
mod outlook;
mod pool_size;
mod score;

use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use atgp_loss::Recipe;
use datasets::{Encoding, Scenario};
use pto_train::{Fit, Member, Model, PredictorSpec, Sample};

pub(crate) use self::budget::Budget;
use self::clock::cores;
pub use self::executor::{Executor, Local};
use self::folds::Folds;
use self::learners::{Learner, Learners};
use crate::halt::Halt;
use crate::pool::PoolState;
use crate::{Candidate, ModelKind, ModelOptions, PoolStore, Result, TrainOptions, Trial};

/// The data and settings that all trials share. It never sees the test data.
#[derive(Debug, Clone)]
pub struct Study {
    pub(crate) folds: Arc<Folds>,
    pub(crate) learners: Arc<Learners>,
    pub(crate) pool: PoolState,
    pub(crate) executor: Arc<dyn Executor>,
    pub(crate) halt: Halt,
    solve_time: Arc<OnceLock<Duration>>,
}

impl Study {
    /// Fits the scaling on `train` and encodes both parts. `ordered` says that items form a sequence.
    pub fn new(
        train: &[Scenario],
        validation: &[Scenario],
        ordered: bool,
        model: &ModelOptions,
        options: &TrainOptions,
    ) -> Result<Self> {
        let folds = Folds::new(train, validation, ordered)?;
        let mut learners = Learners::new(&folds, model.predictor(), options)?;
        // Where only their own outputs tell items apart, the network is the one that can.
        let has_choice = !folds.by_trip && learners.base.data.encoding.heads() == 1;
        learners.open = (has_choice && model.kind == ModelKind::Auto).then(|| model.clone());
        Ok(Self::of(folds, learners))
    }

    /// [`Self::new`] for one `predictor`, such as a network of your own. A search keeps to it, and
    /// chooses only the loss and the learning rate.
    pub fn around(
        train: &[Scenario],
        validation: &[Scenario],
        ordered: bool,
        predictor: PredictorSpec,
        options: &TrainOptions,
    ) -> Result<Self> {
        let folds = Folds::new(train, validation, ordered)?;
        let learners = Learners::new(&folds, predictor, options)?;
        Ok(Self::of(folds, learners))
    }

    fn of(folds: Folds, learners: Learners) -> Self {
        let usage = pool_size::plan(&learners.base.budget, folds.tasks(), learners.options.pool);
        Self {
            pool: PoolState::new(usage.filter(|_| folds.is_linear())),
            folds: Arc::new(folds),
            learners: Arc::new(learners),
            executor: Arc::new(Local),
            halt: Halt::default(),
            solve_time: Arc::default(),
        }
    }

    /// The same study, with its searches' trials going to `executor`.
    pub fn with_executor(self, executor: Arc<dyn Executor>) -> Self {
        Self { executor, ..self }
    }

    /// The same study, with its pool's decisions kept in `store` and taken from there.
    pub fn with_pool_store(mut self, store: Arc<dyn PoolStore>) -> Self {
        self.pool.store = Some(store);
        self
    }

    /// The same study, whose jobs end with [`crate::Error::Interrupted`] soon after `stop` is set.
    pub fn with_stop_flag(self, stop: Arc<AtomicBool>) -> Self {
        Self { halt: Halt { stop, ..self.halt }, ..self }
    }

    /// Whether its stop flag is set.
    pub fn is_stopped(&self) -> bool {
        self.halt.is_stopped()
    }

    /// Fails, with the reason, if `recipe` cannot train for these problems.
    pub fn check(&self, recipe: &Recipe) -> Result<()> {
        Ok(recipe.check(self.folds.scenarios[0].truth.tasks()[0].problem())?)
    }

    /// The steps of a full training with `recipe`.
    pub fn steps(&self, recipe: &Recipe) -> usize {
        self.budget().steps(recipe)
    }

    /// The learning rate that was set, or the default for this kind of predictor.
    pub fn learning_rate(&self) -> f64 {
        self.options().learning_rate.unwrap_or(self.learners.base.predictor.learning_rate())
    }

    /// Trains one predictor. `progress` gets the steps taken, and can end the training early. So
    /// do the stop flag and the deadline, at the next solve.
    pub fn run(
        &self,
        trial: &Trial,
        mut progress: impl FnMut(usize) -> ControlFlow<()>,
    ) -> Result<Fit> {
        let learner = self.learner(&trial.candidate)?;
        let held_out = trial.fold.map_or(0..0, |fold| self.folds.block(fold));
        let view = trial.pool.map(|pool| self.pool_view(pool.rounds)).transpose()?;
        let (view, halt) = (view.as_deref(), &self.halt);
        let rest = (0..held_out.start).chain(held_out.end..self.samples().len());
        let train = learner.samples(view.map(|view| &*view.train), rest, halt);
        let is_blind = trial.pool.is_some_and(|pool| pool.rounds == 0);
        let checked = held_out.clone().filter(|_| !is_blind);
        let checked = learner.samples(view.map(|view| &*view.held_out), checked, halt);
        let mut fit = learner.fit(trial, &train, &checked, &mut progress)?;
        if trial.pool.is_some_and(|pool| pool.exact) {
            learner.rescore(&mut fit, &learner.samples(None, held_out, halt))?;
        }
        Ok(fit)
    }

    /// Whether a stored `fit` of `trial` is for this study's inputs. An earlier release may have made others of the same table.
    pub fn can_reuse(&self, trial: &Trial, fit: &Fit) -> bool {
        match fit.member.encoding() {
            Some(encoding) => self
                .learner(&trial.candidate)
                .is_ok_and(|learner| *learner.data.encoding == *encoding),
            None => self.model(vec![fit.member.clone()]).is_ok(),
        }
    }

    /// The model that averages `members`. One that names no predictor is of the study's own.
    pub fn model(&self, members: Vec<Member>) -> Result<Model> {
        self.blend(members.into_iter().map(|member| (1.0, member)))
    }

    pub(crate) fn blend(&self, weighted: impl IntoIterator<Item = (f64, Member)>) -> Result<Model> {
        let Learner { spec, data, .. } = &*self.learners.base;
        let adopt = |(weight, member): (f64, Member)| match member.predictor() {
            // A fit that an executor has stored or sent has lost the code that builds its network.
            Some(named) if !(named.is_own() && spec.is_own()) => (weight, member),
            _ => (weight, member.trained_as(spec.clone(), data.encoding.clone())),
        };
        Ok(Model::blend(weighted.into_iter().map(adopt))?)
    }

    /// `share` of a full training with `candidate`, against the pool if there is one.
    pub(crate) fn trial(&self, candidate: &Candidate, seed: u64, share: f64) -> Trial {
        let steps = self.budget_of(candidate).steps(&candidate.recipe) as f64 * share;
        let candidate = Candidate { share: None, ..candidate.clone() };
        Trial::new(candidate, seed, steps.ceil() as usize).against(self.pool.usage)
    }

    pub(crate) fn learner(&self, candidate: &Candidate) -> Result<Arc<Learner>> {
        self.learners.get(&self.folds, candidate.predictor.as_ref())
    }

    pub(crate) fn options(&self) -> &TrainOptions {
        &self.learners.options
    }

    /// The budget of the study's own predictor.
    pub(crate) fn budget(&self) -> Budget {
        self.learners.base.budget.against(self.pool.usage)
    }

    /// That of `candidate`'s. One that cannot be built fails in its trial, whatever its budget.
    pub(crate) fn budget_of(&self, candidate: &Candidate) -> Budget {
        let learner = self.learner(candidate).unwrap_or_else(|_| self.learners.base.clone());
        learner.budget.against(self.pool.usage)
    }

    /// Whether a loss can ask a solver or a pool for the best decision under some costs.
    pub(crate) fn can_solve(&self) -> bool {
        self.folds.is_linear() && !self.pool.is_empty()
    }

    /// The scaling of the costs, which all predictors share.
    pub(crate) fn encoding(&self) -> &Encoding {
        &self.learners.base.data.encoding
    }

    /// The training samples, then the validation samples.
    pub(crate) fn samples(&self) -> &[Sample] {
        &self.learners.base.data.samples
    }
}
