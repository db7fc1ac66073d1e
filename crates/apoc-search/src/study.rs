use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use atgp_loss::Recipe;
use datasets::{Encoding, EncodingOptions, Scenario};
use pto_losses::Setup;
use pto_train::{Architecture, Fit, Fused, Member, Model, Sample};

use crate::budget::Budget;
use crate::trial::Stream;
use crate::{Error, Executor, Local, ModelKind, ModelOptions, Result, TrainOptions, Trial};

/// An instance passes through the network whole.
const MAX_ACTIVATIONS: usize = 100_000_000;
/// The most weights in a final model, which keeps its file under 512 MB.
const MAX_MODEL_WEIGHTS: usize = 100_000_000;

/// The data and settings that all trials share. It never sees the test data.
#[derive(Debug, Clone)]
pub struct Study {
    pub(crate) encoding: Encoding,
    pub(crate) architecture: Architecture,
    pub(crate) budget: Budget,
    pub(crate) options: TrainOptions,
    pub(crate) ordered: bool,
    /// The validation data in the target's units, for reporting.
    pub(crate) validation: Vec<Scenario>,
    /// The training samples, then the validation samples.
    pool: Vec<Sample>,
    /// Whether both parts have the same instances, with different trips.
    by_trip: bool,
    /// How many different blocks can be held out.
    pub(crate) folds: usize,
    pub(crate) executor: Arc<dyn Executor>,
    stop: Arc<AtomicBool>,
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
        options.check()?;
        if validation.is_empty() {
            return Err(Error::Invalid("there is no validation data; change data.split".into()));
        }
        let mut inputs = EncodingOptions::default();
        inputs.context = model.context.unwrap_or(model.kind == ModelKind::Mlp);
        inputs.ordered = ordered;
        inputs.per_item = model.per_item;
        let encoding = Encoding::fit(train, inputs)?;
        let architecture = Architecture::new(&encoding, &model.hidden())?;
        let mut pool = Sample::encode(&encoding, train)?;
        let budget = Budget::new(&pool, &architecture, options);
        let weights = budget.models * architecture.weight_count();
        if weights > MAX_MODEL_WEIGHTS {
            return Err(Error::Invalid(format!(
                "the averaged networks have {weights} weights and the limit is \
                 {MAX_MODEL_WEIGHTS}; lower train.models or model.hidden"
            )));
        }
        pool.extend(Sample::encode(&encoding, validation)?);
        let rows = pool.iter().map(|sample| sample.input.rows()).max().unwrap_or(0);
        let units: usize = architecture.hidden().iter().sum();
        if rows * units > MAX_ACTIVATIONS {
            return Err(Error::Invalid(format!(
                "an instance of {rows} items in a network of {units} units passes the limit of \
                 {MAX_ACTIVATIONS} for their product; use smaller layers in model.hidden"
            )));
        }
        // After a split by trip, holding out a block of samples would not hold out its trips.
        let by_trip =
            train.iter().any(|scenario| Arc::ptr_eq(&scenario.instance, &validation[0].instance));
        let folds = if by_trip { 1 } else { (pool.len() / validation.len()).max(1) };
        let (options, validation) = (options.clone(), validation.to_vec());
        Ok(Self {
            encoding,
            architecture,
            budget,
            options,
            ordered,
            validation,
            pool,
            by_trip,
            folds,
            executor: Arc::new(Local),
            stop: Arc::default(),
        })
    }

    /// The same study, with its searches' trials going to `executor`.
    pub fn with_executor(self, executor: Arc<dyn Executor>) -> Self {
        Self { executor, ..self }
    }

    /// The same study, whose jobs end with [`Error::Interrupted`] soon after `stop` is set.
    pub fn with_stop_flag(self, stop: Arc<AtomicBool>) -> Self {
        Self { stop, ..self }
    }

    /// Whether its stop flag is set.
    pub fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    /// Fails, with the reason, if `recipe` cannot train for these problems.
    pub fn check(&self, recipe: &Recipe) -> Result<()> {
        let first = self.pool.iter().flat_map(|sample| sample.truth.tasks()).take(1);
        Ok(first.into_iter().try_for_each(|task| recipe.check(task.problem()))?)
    }

    /// The steps of a full training with `recipe`.
    pub fn steps(&self, recipe: &Recipe) -> usize {
        self.budget.steps(recipe)
    }

    /// The learning rate that was set, or the default for this kind of predictor.
    pub fn learning_rate(&self) -> f64 {
        // A linear model has few weights, which each have further to go.
        let default = if self.architecture.hidden().is_empty() { 0.02 } else { 0.002 };
        self.options.learning_rate.unwrap_or(default)
    }

    /// Trains one predictor. `progress` gets the steps taken, and can end the training early.
    pub fn run(
        &self,
        trial: &Trial,
        progress: impl FnMut(usize) -> ControlFlow<()>,
    ) -> Result<Fit> {
        let held_out = match trial.fold {
            Some(fold) => {
                let end = self.pool.len() - fold % self.folds * self.validation.len();
                end - self.validation.len()..end
            }
            None => 0..0,
        };
        let train = [&self.pool[..held_out.start], &self.pool[held_out.end..]].concat();
        let setup =
            Setup::new(Stream::Draws.seed(trial.seed, 0)).with_mean_cost(self.encoding.mean_cost());
        let mut loss = trial.candidate.recipe.build(&setup)?;
        let weights = self.architecture.initial_weights(Stream::Weights.seed(trial.seed, 0));
        let mut network = Fused::new(&self.architecture, weights)?;
        let mut settings = self.budget.settings.clone();
        settings.steps = trial.steps;
        settings.learning_rate = trial.candidate.learning_rate;
        settings.seed = Stream::Batches.seed(trial.seed, 0);
        Ok(pto_train::train(
            &mut network,
            &mut *loss,
            &train,
            &self.pool[held_out],
            &settings,
            progress,
        )?)
    }

    /// The model that averages `members`.
    pub fn model(&self, members: Vec<Member>) -> Result<Model> {
        Ok(Model::new(self.encoding.clone(), self.architecture.hidden(), members)?)
    }

    /// The most items in an instance.
    pub(crate) fn items(&self) -> usize {
        self.pool.iter().map(|sample| sample.input.items()).max().unwrap_or(0)
    }

    /// Every training and validation target, as a cost in the encoding's unit.
    pub(crate) fn costs(&self) -> impl Iterator<Item = f64> {
        self.pool.iter().flat_map(|sample| sample.truth.costs()).copied()
    }

    /// How much longer an epoch is once the validation data joins the training data.
    pub(crate) fn refit_growth(&self) -> f64 {
        if self.by_trip {
            return 1.0;
        }
        self.pool.len() as f64 / (self.pool.len() - self.validation.len()) as f64
    }
}
