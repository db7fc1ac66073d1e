use datasets::Input;
use pto_losses::Loss;

use crate::{Error, Result, Sample};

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

/// The mean of `loss` over a [`Backend::step`]'s batch, and its gradient in the `outputs`: one per
/// item of each of the batch's samples, one sample after another.
pub fn batch_loss(
    samples: &[Sample],
    batch: &[usize],
    loss: &mut dyn Loss,
    outputs: &[f64],
) -> Result<(f64, Vec<f64>)> {
    let sizes = batch.iter().map(|&position| Ok(sample(samples, position)?.input.outputs()));
    let (expected, found) = (sizes.sum::<Result<usize>>()?, outputs.len());
    if found != expected {
        return Err(pto_solvers::Error::Size { expected, found }.into());
    }
    let (mut outputs, mut slopes) = (outputs.to_vec(), vec![0.0; found]);
    let (share, mut sum, mut start) = (1.0 / batch.len().max(1) as f64, 0.0, 0);
    for &position in batch {
        let items = start..start + samples[position].input.outputs();
        start = items.end;
        sum += evaluate(samples, position, loss, &mut outputs[items.clone()], &mut slopes[items])?;
    }
    slopes.iter_mut().for_each(|slope| *slope *= share);
    Ok((share * sum, slopes))
}

/// `loss` at one sample's `outputs`, which become costs. It overwrites `gradient`.
pub(crate) fn evaluate(
    samples: &[Sample],
    position: usize,
    loss: &mut dyn Loss,
    outputs: &mut [f64],
    gradient: &mut [f64],
) -> Result<f64> {
    let sample @ Sample { mean_cost, .. } = &samples[position];
    outputs.iter_mut().for_each(|output| *output += mean_cost);
    let example = sample.example().with_id(position);
    loss.evaluate(example, outputs, gradient).map_err(|error| match error {
        pto_losses::Error::Solver(pto_solvers::Error::NotFinite { .. }) => Error::Diverged,
        other => other.into(),
    })
}

/// The sample at a batch's `position`.
pub(crate) fn sample(samples: &[Sample], position: usize) -> Result<&Sample> {
    samples.get(position).ok_or_else(|| {
        let count = samples.len();
        Error::Invalid(format!("the batch names sample {position}, but there are {count}"))
    })
}
