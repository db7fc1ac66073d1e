//! Linear and MLP predictors.

pub(crate) mod architecture;
mod fused;

use std::ops::ControlFlow;

use datasets::{Encoding, Input};
use pto_losses::Loss;
use serde::Deserialize;

pub use architecture::Architecture;
pub use fused::Fused;

use crate::train::descend;
use crate::{
    Backend, Error, Fit, Predict, Predictor, PredictorSpec, Result, Sample, Settings, Validator,
};

pub(crate) const LINEAR: &str = "linear";
pub(crate) const MLP: &str = "mlp";
const HIDDEN: [usize; 2] = [64, 64];
/// An instance passes through the network whole.
const MAX_ACTIVATIONS: usize = 100_000_000;
/// A step takes three passes of about 0.025 ns per multiplication, and some time per item.
const EFFORT_PER_MULTIPLICATION: f64 = 0.075;
const EFFORT_PER_ITEM: f64 = 40.0;

pub(crate) fn linear(spec: &PredictorSpec, encoding: &Encoding) -> Result<Box<dyn Predictor>> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Shape {}

    let Shape {} = spec.parse_shape()?;
    Ok(Box::new(Architecture::new(encoding, &[])?))
}

pub(crate) fn mlp(spec: &PredictorSpec, encoding: &Encoding) -> Result<Box<dyn Predictor>> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Shape {
        hidden: Option<Vec<usize>>,
    }

    let Shape { hidden } = spec.parse_shape()?;
    Ok(Box::new(Architecture::new(encoding, hidden.as_deref().unwrap_or(&HIDDEN))?))
}

/// The network that has these `hidden` layers.
pub(crate) fn spec(hidden: &[usize]) -> PredictorSpec {
    match hidden {
        [] => PredictorSpec::new(LINEAR),
        _ => PredictorSpec::new(MLP).with("hidden", hidden),
    }
}

impl Predictor for Architecture {
    fn fit(
        &self,
        loss: &mut dyn Loss,
        validator: &Validator,
        settings: &Settings,
        progress: &mut dyn FnMut(usize) -> ControlFlow<()>,
    ) -> Result<Fit> {
        let mut network = Fused::new(self, self.initial_weights(settings.weights_seed))?;
        descend(&mut network, loss, validator, settings, progress)
    }

    fn load(&self, weights: &[f32]) -> Result<Box<Predict<'static>>> {
        let mut network = Fused::new(self, weights.to_vec())?;
        Ok(Box::new(move |inputs, outputs| network.predict(inputs, outputs)))
    }

    fn effort(&self, samples: &[Sample]) -> f64 {
        let mean = |of: &dyn Fn(&Input) -> usize| {
            samples.iter().map(|sample| of(&sample.input) as f64).sum::<f64>()
                / samples.len() as f64
        };
        EFFORT_PER_MULTIPLICATION * mean(&|input| self.multiplications(input))
            + EFFORT_PER_ITEM * mean(&|input| input.items() * input.quantiles().isqrt())
    }

    fn weight_count(&self) -> usize {
        Architecture::weight_count(self)
    }

    fn learning_rate(&self) -> f64 {
        // A linear model has few weights, which each have further to go.
        if self.hidden().is_empty() { 0.02 } else { 0.002 }
    }

    fn check(&self, input: &Input) -> Result<()> {
        let (rows, units) = (input.rows(), self.hidden().iter().sum::<usize>());
        if rows * units > MAX_ACTIVATIONS {
            return Err(Error::Invalid(format!(
                "an instance of {rows} items in a network of {units} units passes the limit of \
                 {MAX_ACTIVATIONS} for their product; use smaller layers in model.hidden"
            )));
        }
        Ok(())
    }
}
