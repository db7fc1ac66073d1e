use datasets::Input;
use pto_losses::Loss;

use crate::{Result, Sample};

/// A predictor and its optimiser: what [`crate::train`] needs of either.
pub trait Backend {
    /// Takes one Adam step on the mean of `loss` over `samples[i]` for each `i` in `batch`, and
    /// returns that mean. A sample's position is its [`pto_losses::Example::id`].
    fn step(
        &mut self,
        samples: &[Sample],
        batch: &[usize],
        loss: &mut dyn Loss,
        learning_rate: f64,
    ) -> Result<f64>;

    /// Overwrites `outputs` with one output per item of each of `inputs`, one after another.
    fn predict(&mut self, inputs: &[&Input], outputs: &mut Vec<f64>) -> Result<()>;

    /// All the weights, as one vector.
    fn weights(&mut self) -> Result<&[f32]>;

    /// Replaces the weights with a vector in the order of [`Self::weights`].
    fn set_weights(&mut self, weights: &[f32]) -> Result<()>;
}

/// The sample at a batch's `position`.
pub(crate) fn sample(samples: &[Sample], position: usize) -> Result<&Sample> {
    samples.get(position).ok_or_else(|| {
        let count = samples.len();
        crate::Error::Invalid(format!("the batch names sample {position}, but there are {count}"))
    })
}
