//! The caller's own network as a predictor.
//!
//! Its weights end with the seed that it was built from. Whatever else the seed settled, such as a
//! fixed random projection, is then the same when it is built again to predict.

use std::ops::ControlFlow;

use datasets::Encoding;
use pto_losses::Loss;

use crate::builder::Builder;
use crate::train::descend;
use crate::{
    Backend, Error, Fit, Member, Predict, Predictor, PredictorSpec, Result, Sample, Settings,
    Validator,
};

/// Nothing tells how much work a network does, and a high guess would cut its training short.
/// This is about what a small one takes.
const EFFORT: f64 = 100_000.0;
const LEARNING_RATE: f64 = 0.002;

impl Member {
    /// The seed that its own network was built from, and that network's weights.
    #[doc(hidden)]
    pub fn seed_and_weights(&self) -> Result<(u64, &[f32])> {
        without_seed(&self.weights)
    }
}

/// `weights`, then the bytes of `seed`.
pub(crate) fn with_seed(mut weights: Vec<f32>, seed: u64) -> Vec<f32> {
    weights.extend(seed.to_le_bytes().map(f32::from));
    weights
}

fn without_seed(all: &[f32]) -> Result<(u64, &[f32])> {
    let missing = || Error::Invalid("these are not the weights of a network of your own".into());
    let (weights, seed) = all.split_last_chunk().ok_or_else(missing)?;
    Ok((u64::from_le_bytes(seed.map(|byte| byte as u8)), weights))
}

pub(crate) fn build(spec: &PredictorSpec, encoding: &Encoding) -> Result<Box<dyn Predictor>> {
    let Some(builder) = spec.builder.clone() else {
        return Err(Error::Invalid(
            "its predictor is a program's own network, which only that program can build; save \
             and open it with `candle::Network`"
                .into(),
        ));
    };
    Ok(Box::new(Own { builder, encoding: encoding.clone(), weight_count: 0 }))
}

#[derive(Debug)]
struct Own {
    builder: Builder,
    encoding: Encoding,
    /// Known once it is prepared.
    weight_count: usize,
}

impl Own {
    fn start(&self, seed: u64) -> Result<Box<dyn Backend>> {
        self.builder.build(&self.encoding, seed)
    }
}

impl Predictor for Own {
    /// A network that does not fit the data fails here, once, and not in every trial.
    fn prepare(&mut self, train: &[Sample], _validation: &[Sample]) -> Result<()> {
        let mut network = self.start(0)?;
        self.weight_count = network.weights()?.len();
        let inputs: Vec<_> = train.iter().take(2).map(|sample| &*sample.input).collect();
        network.predict(&inputs, &mut Vec::new())
    }

    fn fit(
        &self,
        loss: &mut dyn Loss,
        validator: &Validator,
        settings: &Settings,
        progress: &mut dyn FnMut(usize) -> ControlFlow<()>,
    ) -> Result<Fit> {
        let seed = settings.weights_seed;
        let mut fit = descend(&mut *self.start(seed)?, loss, validator, settings, progress)?;
        fit.member.weights = with_seed(fit.member.weights, seed);
        Ok(fit)
    }

    fn load(&self, weights: &[f32]) -> Result<Box<Predict<'static>>> {
        let (seed, weights) = without_seed(weights)?;
        let mut network = self.start(seed)?;
        network.set_weights(weights)?;
        Ok(Box::new(move |inputs, outputs| network.predict(inputs, outputs)))
    }

    fn effort(&self, _samples: &[Sample]) -> f64 {
        EFFORT
    }

    fn weight_count(&self) -> usize {
        self.weight_count
    }

    fn learning_rate(&self) -> f64 {
        LEARNING_RATE
    }
}
