use std::ops::{ControlFlow, Range};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use atgp_loss::Recipe;
use datasets::{Encoding, Scenario, TieBreak};
use pto_solvers::Truth;
use pto_train::{Fit, Member, Model, PredictorSpec};

use crate::budget::Budget;
use crate::halt::Halt;
use crate::learner::{Encoded, Learner};
use crate::pool::{self, Pool, PoolUse};
use crate::{
    Candidate, Error, Executor, Local, ModelOptions, PoolStore, Result, SearchOptions,
    TrainOptions, Trial,
};

/// The data and settings that all trials share. It never sees the test data.
#[derive(Debug, Clone)]
pub struct Study {
    /// The predictor of every candidate that names none.
    pub(crate) own: Arc<Learner>,
    /// Those that candidates have named so far.
    others: Arc<Mutex<Vec<Arc<Learner>>>>,
    pub(crate) options: TrainOptions,
    pub(crate) ordered: bool,
    /// The training data, then the validation data, in the target's units.
    scenarios: Arc<[Scenario]>,
    /// How many of them are for training.
    train: usize,
    /// Whether both parts have the same instances, with different trips.
    by_trip: bool,
    /// Whether a search may choose the predictor.
    is_open: bool,
    /// How many different blocks can be held out.
    pub(crate) folds: usize,
    pub(crate) executor: Arc<dyn Executor>,
    pub(crate) halt: Halt,
    pub(crate) solve_time: Arc<OnceLock<Duration>>,
    pub(crate) pool: Arc<Pool>,
    /// How the trials that screen candidates use the pool; none if they ask the solver.
    pub(crate) pool_use: Option<PoolUse>,
    pub(crate) pool_is_grown: bool,
    /// Whether a deadline left it fewer rounds than were planned.
    pub(crate) pool_is_short: bool,
    pub(crate) pool_store: Option<Arc<dyn PoolStore>>,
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
        let study = Self::around(train, validation, ordered, model.predictor(), options)?;
        // Where only their own outputs tell items apart, the network is the one that can.
        let is_open = model.leave_open(options) && !study.by_trip && study.encoding().heads() == 1;
        Ok(Self { is_open, ..study })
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
        options.check()?;
        if validation.is_empty() {
            return Err(Error::Invalid("there is no validation data; change data.split".into()));
        }
        let scenarios = [train, validation].concat();
        let data = Encoded::new(&scenarios, train.len(), predictor.encoding_options(ordered)?)?;
        // After a split by trip, holding out a block of samples would not hold out its trips.
        let by_trip =
            train.iter().any(|scenario| Arc::ptr_eq(&scenario.instance, &validation[0].instance));
        let own = Learner::new(predictor, Arc::new(data), options)?;
        Ok(Self {
            pool_use: pool::plan(&own.budget, tasks(&scenarios), options.pool),
            is_open: false,
            own: Arc::new(own),
            others: Arc::default(),
            options: options.clone(),
            ordered,
            folds: if by_trip { 1 } else { scenarios.len() / validation.len() },
            scenarios: scenarios.into(),
            train: train.len(),
            by_trip,
            executor: Arc::new(Local),
            halt: Halt::default(),
            solve_time: Arc::default(),
            pool: Arc::default(),
            pool_is_grown: false,
            pool_is_short: false,
            pool_store: None,
        })
    }

    /// The same study, with its searches' trials going to `executor`.
    pub fn with_executor(self, executor: Arc<dyn Executor>) -> Self {
        Self { executor, ..self }
    }

    /// The same study, with its pool's decisions kept in `store` and taken from there.
    pub fn with_pool_store(self, store: Arc<dyn PoolStore>) -> Self {
        Self { pool_store: Some(store), ..self }
    }

    /// The same study, whose jobs end with [`Error::Interrupted`] soon after `stop` is set.
    pub fn with_stop_flag(self, stop: Arc<AtomicBool>) -> Self {
        Self { halt: Halt { stop, ..self.halt }, ..self }
    }

    /// Whether its stop flag is set.
    pub fn is_stopped(&self) -> bool {
        self.halt.is_stopped()
    }

    /// Fails, with the reason, if `recipe` cannot train for these problems.
    pub fn check(&self, recipe: &Recipe) -> Result<()> {
        let first = self.own.data.samples.iter().flat_map(|sample| sample.truth.tasks()).take(1);
        Ok(first.into_iter().try_for_each(|task| recipe.check(task.problem()))?)
    }

    /// The steps of a full training with `recipe`.
    pub fn steps(&self, recipe: &Recipe) -> usize {
        self.budget().steps(recipe)
    }

    /// The learning rate that was set, or the default for this kind of predictor.
    pub fn learning_rate(&self) -> f64 {
        self.options.learning_rate.unwrap_or(self.own.predictor.learning_rate())
    }

    /// Trains one predictor. `progress` gets the steps taken, and can end the training early. So
    /// do the stop flag and the deadline, at the next solve.
    pub fn run(
        &self,
        trial: &Trial,
        mut progress: impl FnMut(usize) -> ControlFlow<()>,
    ) -> Result<Fit> {
        let learner = self.learner(&trial.candidate)?;
        let held_out = trial.fold.map_or(0..0, |fold| self.block(fold));
        let view = trial.pool.map(|pool| self.pool_view(pool.rounds)).transpose()?;
        let (view, halt) = (view.as_deref(), &self.halt);
        let rest = (0..held_out.start).chain(held_out.end..self.len());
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

    /// Whether [`crate::search`] with these `options` races predictors, and not losses alone.
    pub fn races_predictors(&self, options: &SearchOptions) -> bool {
        self.is_open && options.leave_open() && self.pool_use.is_none_or(|pool| pool.rounds > 0)
    }

    /// The positions that `fold` holds out.
    pub(crate) fn block(&self, fold: usize) -> Range<usize> {
        let size = self.validation().len();
        let end = self.scenarios.len() - fold % self.folds * size;
        end - size..end
    }

    /// What scores predictions for that block: by the pool, if there is one.
    pub(crate) fn held_out(&self, fold: usize) -> Result<Vec<(Truth, TieBreak)>> {
        let pool = self.pool_use.filter(|pool| pool.rounds > 0);
        let view = pool.map(|pool| self.pool_view(pool.rounds)).transpose()?;
        let one = |at: usize| {
            let truth =
                view.as_ref().map_or(&self.own.data.samples[at].truth, |view| &view.held_out[at]);
            (truth.clone(), self.scenarios[at].instance.tie_break())
        };
        Ok(self.block(fold).map(one).collect())
    }

    pub(crate) fn has_history(&self) -> bool {
        self.scenarios[0].instance.has_history()
    }

    /// `share` of a full training with `candidate`, against the pool if there is one.
    pub(crate) fn trial(&self, candidate: &Candidate, seed: u64, share: f64) -> Trial {
        let steps = self.budget_of(candidate).steps(&candidate.recipe) as f64 * share;
        Trial::new(candidate.clone(), seed, steps.ceil() as usize).against(self.pool_use)
    }

    /// The model that averages `members`. One that names no predictor is of the study's own.
    pub fn model(&self, members: Vec<Member>) -> Result<Model> {
        let Learner { spec, data, .. } = &*self.own;
        let equal = |member: Member| match member.predictor() {
            // A fit that an executor has stored or sent has lost the code that builds its network.
            Some(named) if !(named.is_own() && spec.is_own()) => (1.0, member),
            _ => (1.0, member.trained_as(spec.clone(), data.encoding.clone())),
        };
        Ok(Model::blend(members.into_iter().map(equal))?)
    }

    /// The predictor of `candidate`. Those that read the same inputs share one copy of the data.
    pub(crate) fn learner(&self, candidate: &Candidate) -> Result<Arc<Learner>> {
        let Some(spec) = &candidate.predictor else { return Ok(self.own.clone()) };
        let mut others = self.others.lock().unwrap_or_else(PoisonError::into_inner);
        let known = || others.iter().chain([&self.own]);
        if let Some(learner) = known().find(|learner| learner.spec == *spec) {
            return Ok(learner.clone());
        }
        let inputs = spec.encoding_options(self.ordered)?;
        let data = match known().find(|learner| learner.data.options == inputs) {
            Some(learner) => learner.data.clone(),
            None => Arc::new(Encoded::new(&self.scenarios, self.train, inputs)?),
        };
        let learner = Arc::new(Learner::new(spec.clone(), data, &self.options)?);
        others.push(learner.clone());
        Ok(learner)
    }

    /// The budget of the study's own predictor.
    pub(crate) fn budget(&self) -> Budget {
        self.own.budget.against(self.pool_use)
    }

    /// That of `candidate`'s. One that cannot be built fails in its trial, whatever its budget.
    pub(crate) fn budget_of(&self, candidate: &Candidate) -> Budget {
        let learner = self.learner(candidate).unwrap_or_else(|_| self.own.clone());
        learner.budget.against(self.pool_use)
    }

    /// The scaling of the costs, which all predictors share.
    pub(crate) fn encoding(&self) -> &Encoding {
        &self.own.data.encoding
    }

    pub(crate) fn validation(&self) -> &[Scenario] {
        &self.scenarios[self.train..]
    }

    /// The number of training and validation samples.
    pub(crate) fn len(&self) -> usize {
        self.scenarios.len()
    }

    /// The tasks in all the data, and in the validation data.
    pub(crate) fn tasks(&self) -> [usize; 2] {
        [&self.scenarios, self.validation()].map(tasks)
    }

    /// The most items in an instance.
    pub(crate) fn items(&self) -> usize {
        self.own.data.samples.iter().map(|sample| sample.input.items()).max().unwrap_or(0)
    }

    /// Every training and validation target, as a cost in the encoding's unit.
    pub(crate) fn costs(&self) -> impl Iterator<Item = f64> {
        self.own.data.samples.iter().flat_map(|sample| sample.truth.costs()).copied()
    }

    /// How much longer an epoch is once the validation data joins the training data.
    pub(crate) fn refit_growth(&self) -> f64 {
        if self.by_trip { 1.0 } else { self.scenarios.len() as f64 / self.train as f64 }
    }
}

fn tasks(scenarios: &[Scenario]) -> usize {
    scenarios.iter().map(|scenario| scenario.truth.tasks().len()).sum()
}
