//! The tuned back end for linear and MLP predictors.

mod adam;
mod flips;
mod kernels;
mod network;
mod product;

use datasets::Input;
use pto_losses::Loss;

use super::architecture::{Architecture, check_weight_count};
use crate::backend::{evaluate, sample};
use crate::{Backend, Result, Sample};
use adam::Adam;
use network::Passes;

/// A batch goes through the network in chunks of whole instances with about this many rows: enough
/// for efficient matrix products, and few enough for the activations to stay in cache.
const CHUNK_ROWS: usize = 400;

/// Forward pass, loss, backward pass and Adam on one thread, with no allocation once warm.
#[derive(Debug, Clone)]
pub struct Fused {
    architecture: Architecture,
    weights: Vec<f32>,
    gradient: Vec<f32>,
    adam: Adam,
    network: Passes,
    outputs: Vec<f64>,
    slopes: Vec<f32>,
    loss_gradient: Vec<f64>,
}

impl Fused {
    /// A network of this shape, starting from `weights`.
    pub fn new(architecture: &Architecture, weights: Vec<f32>) -> Result<Self> {
        check_weight_count(architecture.weight_count(), &weights)?;
        let mut hidden = architecture.layers();
        let head = hidden.remove(architecture.hidden().len());
        Ok(Self {
            architecture: architecture.clone(),
            weights,
            gradient: Vec::new(),
            adam: Adam::default(),
            network: Passes::new(hidden, head),
            outputs: Vec::new(),
            slopes: Vec::new(),
            loss_gradient: Vec::new(),
        })
    }

    /// The mean of `loss` over the batch, and its gradient in the weights, without taking a step.
    pub fn gradient(
        &mut self,
        samples: &[Sample],
        batch: &[usize],
        loss: &mut dyn Loss,
    ) -> Result<(f64, Vec<f32>)> {
        let value = self.accumulate(samples, batch, loss)?;
        Ok((value, std::mem::take(&mut self.gradient)))
    }

    fn accumulate(
        &mut self,
        samples: &[Sample],
        batch: &[usize],
        loss: &mut dyn Loss,
    ) -> Result<f64> {
        for &position in batch {
            self.architecture.check_input(&sample(samples, position)?.input)?;
        }
        self.gradient.resize(self.weights.len(), 0.0);
        let share = 1.0 / batch.len().max(1) as f64;
        let mut sum = 0.0;
        for chunk in chunks(batch, |&position| samples[position].input.rows()) {
            let inputs = chunk.iter().map(|&position| &*samples[position].input);
            self.outputs.clear();
            self.network.forward(&self.weights, inputs.clone(), &mut self.outputs);
            // After a failure, the next step must not inherit half a batch.
            sum += self
                .apply_loss(samples, chunk, loss, share)
                .inspect_err(|_| self.gradient.clear())?;
            self.network.backward(&self.weights, inputs, &self.slopes, &mut self.gradient);
        }
        Ok(share * sum)
    }

    /// Sums `loss` over the chunk whose outputs are in `self.outputs`, and fills `self.slopes`.
    fn apply_loss(
        &mut self,
        samples: &[Sample],
        chunk: &[usize],
        loss: &mut dyn Loss,
        share: f64,
    ) -> Result<f64> {
        self.slopes.clear();
        let mut sum = 0.0;
        for &position in chunk {
            let outputs =
                &mut self.outputs[self.slopes.len()..][..samples[position].input.outputs()];
            self.loss_gradient.resize(outputs.len(), 0.0);
            sum += evaluate(samples, position, loss, outputs, &mut self.loss_gradient)?;
            self.slopes.extend(self.loss_gradient.iter().map(|slope| (share * slope) as f32));
        }
        Ok(sum)
    }
}

impl Backend for Fused {
    fn step(
        &mut self,
        samples: &[Sample],
        batch: &[usize],
        loss: &mut dyn Loss,
        learning_rate: f64,
    ) -> Result<f64> {
        let value = self.accumulate(samples, batch, loss)?;
        self.adam.step(&mut self.weights, &mut self.gradient, learning_rate);
        Ok(value)
    }

    fn predict(&mut self, inputs: &[&Input], outputs: &mut Vec<f64>) -> Result<()> {
        inputs.iter().try_for_each(|input| self.architecture.check_input(input))?;
        outputs.clear();
        for chunk in chunks(inputs, |input| input.rows()) {
            self.network.forward(&self.weights, chunk.iter().copied(), outputs);
        }
        Ok(())
    }

    fn weights(&mut self) -> Result<&[f32]> {
        Ok(&self.weights)
    }

    fn set_weights(&mut self, weights: &[f32]) -> Result<()> {
        check_weight_count(self.weights.len(), weights)?;
        self.weights.copy_from_slice(weights);
        Ok(())
    }
}

/// `items` in runs of at most [`CHUNK_ROWS`] rows, or of one item where it alone has more.
fn chunks<T>(mut items: &[T], rows: impl Fn(&T) -> usize) -> impl Iterator<Item = &[T]> {
    std::iter::from_fn(move || {
        let mut total = 0;
        let fits = |item: &&T| {
            total += rows(item);
            total <= CHUNK_ROWS
        };
        let count = items.iter().take_while(fits).count().max(1);
        items.split_off(..count)
    })
}
