//! A `_trainer.Trainer` as the back end of the one training loop.

use std::sync::Arc;

use datasets::Input;
use numpy::{Element, PyArray1, PyReadonlyArray1};
use pto_losses::Loss;
use pto_train::{Backend, Result, Sample, batch_loss};
use pyo3::prelude::*;

use super::caller::Caller;
use super::numbering::Numbering;

/// The most instances in one pass without gradients.
const PIECE: usize = 64;

pub struct Torch {
    trainer: Arc<Py<PyAny>>,
    caller: Caller,
    numbering: Arc<Numbering>,
    /// The network gives values in the problem's own sense, and the loop reads costs.
    sign: f64,
    weights: Vec<f32>,
}

impl Torch {
    pub fn new(trainer: Py<PyAny>, caller: Caller, numbering: Arc<Numbering>, sign: f64) -> Self {
        Self { trainer: Arc::new(trainer), caller, numbering, sign, weights: Vec::new() }
    }

    fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Bound<PyAny>) -> PyResult<T> + Send + 'static,
    ) -> Result<T> {
        let trainer = self.trainer.clone();
        self.caller.call(move |py| work(trainer.bind(py)))
    }

    fn forward<'a>(
        &self,
        inputs: impl Iterator<Item = &'a Input>,
        is_training: bool,
    ) -> Result<Vec<f64>> {
        let rows: Vec<_> = inputs.map(|input| self.numbering.of(input)).collect::<Result<_>>()?;
        let values: Vec<f64> = self
            .call(move |network| vector(network.call_method1("forward", (rows, is_training))?))?;
        Ok(values.iter().map(|value| self.sign * value).collect())
    }
}

fn vector<T: Element + Copy>(array: Bound<PyAny>) -> PyResult<Vec<T>> {
    Ok(array.extract::<PyReadonlyArray1<T>>()?.as_array().to_vec())
}

impl Backend for Torch {
    fn step(
        &mut self,
        samples: &[Sample],
        batch: &[usize],
        loss: &mut dyn Loss,
        learning_rate: f64,
    ) -> Result<f64> {
        let outputs = self.forward(batch.iter().map(|&at| &*samples[at].input), true)?;
        let (value, mut slopes) = batch_loss(samples, batch, loss, &outputs)?;
        slopes.iter_mut().for_each(|slope| *slope *= self.sign);
        self.call(move |network| {
            let slopes = PyArray1::from_vec(network.py(), slopes);
            network.call_method1("step", (slopes, learning_rate)).map(|_| value)
        })
    }

    fn predict(&mut self, inputs: &[&Input], outputs: &mut Vec<f64>) -> Result<()> {
        outputs.clear();
        for piece in inputs.chunks(PIECE) {
            outputs.extend(self.forward(piece.iter().copied(), false)?);
        }
        Ok(())
    }

    fn weights(&mut self) -> Result<&[f32]> {
        self.weights = self.call(|network| vector(network.call_method0("weights")?))?;
        Ok(&self.weights)
    }

    fn set_weights(&mut self, weights: &[f32]) -> Result<()> {
        let weights = weights.to_vec();
        self.call(move |network| {
            network
                .call_method1("set_weights", (PyArray1::from_vec(network.py(), weights),))
                .map(drop)
        })
    }
}
