use std::sync::Arc;

use datasets::{Encoding, EncodingOptions, Scenario};
use pto_train::{Predictor, PredictorSpec, Sample};

use crate::budget::Budget;
use crate::{Error, Result, TrainOptions};

/// The most weights in a final model, which keeps its file under 512 MB.
const MAX_MODEL_WEIGHTS: usize = 100_000_000;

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
        Ok(Self { options, samples: Sample::encode(&encoding, scenarios)?, encoding, train })
    }
}

/// An untrained predictor, with its data and its budget.
#[derive(Debug)]
pub(crate) struct Learner {
    pub(crate) spec: PredictorSpec,
    pub(crate) predictor: Box<dyn Predictor>,
    pub(crate) data: Arc<Encoded>,
    pub(crate) budget: Budget,
}

impl Learner {
    pub(crate) fn new(
        spec: PredictorSpec,
        data: Arc<Encoded>,
        options: &TrainOptions,
    ) -> Result<Self> {
        let predictor = spec.build(&data.encoding)?;
        let budget = Budget::new(&data.samples[..data.train], &*predictor, options);
        let weights = budget.models * predictor.weight_count();
        if weights > MAX_MODEL_WEIGHTS {
            return Err(Error::Invalid(format!(
                "the averaged predictors have {weights} weights and the limit is \
                 {MAX_MODEL_WEIGHTS}; lower train.models or model.hidden"
            )));
        }
        data.samples.iter().try_for_each(|sample| predictor.check(&sample.input))?;
        Ok(Self { spec, predictor, data, budget })
    }
}
