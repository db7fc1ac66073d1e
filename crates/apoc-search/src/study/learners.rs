//! The predictors that a study has built, each with its encoded data and its budget.

use std::ops::{ControlFlow, Range};
use std::sync::{Arc, Mutex, PoisonError};

use datasets::{Encoding, EncodingOptions, Scenario};
use pto_losses::Setup;
use pto_solvers::Truth;
use pto_train::{Criterion, Fit, Predictor, PredictorSpec, Sample, Validator};

use super::{Budget, Folds};
use crate::halt::Halt;
use crate::trial::Stream;
use crate::{Error, ModelOptions, Result, TrainOptions, Trial};

/// The most weights in a final model, which keeps its file under 512 MB.
const MAX_MODEL_WEIGHTS: usize = 100_000_000;
/// A change in the order of the items says about as much as a change in regret this many times its size.
const QUIET: f64 = 5.0;

#[derive(Debug)]
pub(crate) struct Learners {
    /// The study's own predictor, for every candidate that names none.
    pub(crate) base: Arc<Learner>,
    /// What any other predictor must keep to; none if a search may try no other.
    pub(crate) open: Option<ModelOptions>,
    pub(crate) options: TrainOptions,
    /// Those that candidates have named so far.
    others: Mutex<Vec<Arc<Learner>>>,
}

impl Learners {
    pub(super) fn new(folds: &Folds, base: PredictorSpec, options: &TrainOptions) -> Result<Self> {
        options.check()?;
        let data =
            Encoded::new(&folds.scenarios, folds.train, base.encoding_options(folds.ordered)?)?;
        let base = Arc::new(Learner::new(base, Arc::new(data), options)?);
        Ok(Self { base, open: None, options: options.clone(), others: Mutex::default() })
    }

    /// The one that `spec` describes. Those that read the same inputs share one copy of the data.
    pub(super) fn get(&self, folds: &Folds, spec: Option<&PredictorSpec>) -> Result<Arc<Learner>> {
        let Some(spec) = spec else { return Ok(self.base.clone()) };
        let mut others = self.others.lock().unwrap_or_else(PoisonError::into_inner);
        let known = || others.iter().chain([&self.base]);
        if let Some(learner) = known().find(|learner| learner.spec == *spec) {
            return Ok(learner.clone());
        }
        let inputs = spec.encoding_options(folds.ordered)?;
        let data = match known().find(|learner| learner.data.options == inputs) {
            Some(learner) => learner.data.clone(),
            None => Arc::new(Encoded::new(&folds.scenarios, folds.train, inputs)?),
        };
        let learner = Arc::new(Learner::new(spec.clone(), data, &self.options)?);
        others.push(learner.clone());
        Ok(learner)
    }
}

/// A study's data under one choice of inputs.
#[derive(Debug)]
pub(crate) struct Encoded {
    pub(crate) options: EncodingOptions,
    pub(crate) encoding: Arc<Encoding>,
    /// The training samples, then the validation samples.
    pub(crate) samples: Vec<Sample>,
    /// How many of them are for training.
    train: usize,
}

impl Encoded {
    /// Fits the scaling on the first `train` of `scenarios`, and encodes them all.
    pub(crate) fn new(
        scenarios: &[Scenario],
        train: usize,
        options: EncodingOptions,
    ) -> Result<Self> {
        let encoding = Arc::new(Encoding::fit(&scenarios[..train], options)?);
        let mut samples = Sample::encode_training(&encoding, &scenarios[..train])?;
        samples.extend(Sample::encode(&encoding, &scenarios[train..])?);
        Ok(Self { options, samples, encoding, train })
    }
}

/// An untrained predictor, with its data and its budget.
#[derive(Debug)]
pub(crate) struct Learner {
    pub(crate) spec: PredictorSpec,
    pub(crate) predictor: Box<dyn Predictor>,
    pub(crate) data: Arc<Encoded>,
    pub(crate) budget: Budget,
    has_set_patience: bool,
}

impl Learner {
    pub(crate) fn new(
        spec: PredictorSpec,
        data: Arc<Encoded>,
        options: &TrainOptions,
    ) -> Result<Self> {
        let mut predictor = spec.build(&data.encoding)?;
        let (train, validation) = data.samples.split_at(data.train);
        predictor.prepare(train, validation)?;
        let mut budget = Budget::new(train, &*predictor, options);
        // Autograd is slow beside the built-in kernels, however short the training.
        budget.heavy |= spec.is_own();
        let weights = budget.models * predictor.weight_count();
        if weights > MAX_MODEL_WEIGHTS {
            return Err(Error::Invalid(format!(
                "the averaged predictors have {weights} weights and the limit is \
                 {MAX_MODEL_WEIGHTS}; lower train.models or model.hidden"
            )));
        }
        data.samples.iter().try_for_each(|sample| predictor.check(&sample.input))?;
        Ok(Self { spec, predictor, data, budget, has_set_patience: options.patience.is_some() })
    }

    /// The samples at `positions`, with the solvers of `truths` if it is given, under `halt`.
    pub(crate) fn samples(
        &self,
        truths: Option<&[Truth]>,
        positions: impl Iterator<Item = usize>,
        halt: &Halt,
    ) -> Vec<Sample> {
        let one = |position: usize| {
            let mut sample = self.data.samples[position].clone();
            sample.truth = halt.guard(truths.map_or(&sample.truth, |truths| &truths[position]));
            sample
        };
        positions.map(one).collect()
    }

    /// Trains with the loss, rate, seed and steps of `trial`.
    pub(crate) fn fit(
        &self,
        trial: &Trial,
        train: &[Sample],
        held_out: &[Sample],
        progress: &mut dyn FnMut(usize) -> ControlFlow<()>,
    ) -> Result<Fit> {
        let encoding = &self.data.encoding;
        let setup =
            Setup::new(Stream::Draws.seed(trial.seed, 0)).with_mean_cost(encoding.mean_cost());
        let mut loss = trial.candidate.recipe.build(&setup)?;
        let mut settings = self.budget.settings.clone();
        settings.steps = trial.steps;
        settings.learning_rate = trial.candidate.learning_rate;
        settings.seed = Stream::Batches.seed(trial.seed, 0);
        settings.weights_seed = Stream::Weights.seed(trial.seed, 0);
        let mut validator = Validator::new(train, held_out, loss.output());
        // A study's own predictor keeps to regret, as the paper does.
        if trial.candidate.predictor.is_some() {
            validator = validator.watching_order();
        }
        let quiet = if validator.criterion() == Criterion::Order { QUIET } else { 1.0 };
        if quiet > 1.0 && !self.has_set_patience {
            settings.patience = settings.patience.div_ceil(2).max(5);
        }
        let mut fit = self.predictor.fit(&mut *loss, &validator, &settings, progress)?;
        // What stops on another score is still compared by its regret.
        let lowest = fit.curve.iter().copied().fold(f64::INFINITY, f64::min);
        if validator.criterion() != Criterion::Regret && lowest > 0.0 {
            let regret = fit.validation.mean();
            fit.curve
                .iter_mut()
                .for_each(|score| *score = regret + quiet * regret.abs() * (*score / lowest - 1.0));
        }
        fit.member = fit.member.trained_as(self.spec.clone(), encoding.clone());
        Ok(fit)
    }

    /// The cost that `fit` predicts for each item of the samples at `positions`.
    pub(crate) fn costs(&self, fit: &Fit, positions: Range<usize>) -> Result<Vec<f64>> {
        let mut predict = self.predictor.load(fit.member.weights())?;
        Ok(fit.member.costs(&mut *predict, &self.data.samples[positions])?)
    }

    /// Gives `fit` its regret on `held_out`, and moves its curve by as much as that changes it.
    pub(crate) fn rescore(&self, fit: &mut Fit, held_out: &[Sample]) -> Result<()> {
        let mut predict = self.predictor.load(fit.member.weights())?;
        let regret = fit.member.regret(&mut *predict, held_out)?;
        let change = regret.mean() - fit.validation.mean();
        fit.curve.iter_mut().for_each(|regret| *regret = (*regret + change).max(0.0));
        fit.validation = regret;
        Ok(())
    }
}
