use std::borrow::Cow;

use pto_solvers::Truth;

use crate::Result;

/// One training example, as a loss sees it.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Example<'a> {
    /// The true costs and the problems posed on them.
    pub truth: &'a Truth,
    /// A number that stands for this example alone during one training run. A loss may remember
    /// things under it, such as solutions. Without one, nothing is carried between calls.
    pub id: Option<usize>,
    /// Where the problem decides from distributions, what each came to. A predictor's outputs are
    /// then equally many for each of these, and no costs.
    pub observed: &'a [Observed],
}

/// What one distribution came to.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Observed {
    /// On the scale of its predictor's outputs.
    pub value: f32,
    /// What an error of 1 on that scale costs. It is 0 if the value is not known.
    pub weight: f32,
    /// The quantile that its decision turns on, if there is one.
    pub level: Option<f32>,
}

impl<'a> Example<'a> {
    /// An example without an id.
    pub fn new(truth: &'a Truth) -> Self {
        Self { truth, id: None, observed: &[] }
    }

    /// The same example for a predictor of distributions.
    pub fn with_observed(self, observed: &'a [Observed]) -> Self {
        Self { observed, ..self }
    }

    /// The same example under `id`.
    pub fn with_id(self, id: usize) -> Self {
        Self { id: Some(id), ..self }
    }
}

/// What a loss teaches a predictor's outputs to be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Output {
    /// Forecasts of the true costs.
    Forecasts,
    /// Costs that lead the solver to good decisions. Their scale is arbitrary, unless the
    /// problem has fixed costs to weigh them against.
    Costs,
    /// Scores whose comparisons are right. Their scale and their offset are both arbitrary, so a
    /// solver that cares about the offset needs them calibrated first.
    Scores,
    /// Forecasts on a [`crate::LogScale`].
    Logarithms,
    /// The quantiles of distributions.
    Quantiles,
}

/// A training loss on predicted costs.
///
/// A value belongs to one training run: it owns its random draws, caches and scratch space.
pub trait Loss: Send {
    /// Returns the loss at `predicted` and adds its gradient to `gradient`.
    ///
    /// Both slices have the length of `example.truth.costs()` and, like it, are costs to
    /// minimise. A loss that involves the problems takes its mean over them.
    /// Callers use [`Self::evaluate`], which checks the inputs first.
    fn accumulate(
        &mut self,
        example: Example,
        predicted: &[f64],
        gradient: &mut [f64],
    ) -> Result<f64>;

    /// What the trained outputs mean.
    fn output(&self) -> Output {
        Output::Costs
    }

    /// Returns the loss at the `predicted` costs and overwrites `gradient` with its gradient.
    ///
    /// Where costs are [non-negative](pto_solvers::Problem::is_non_negative), a loss that trains
    /// [`Output::Costs`] sees a negative prediction as zero, and keeps only a gradient that would
    /// raise it. Forecasts learn more from their whole error, and scores have no zero until they
    /// are calibrated, so those are taken as they are.
    fn evaluate(
        &mut self,
        example: Example,
        predicted: &[f64],
        gradient: &mut [f64],
    ) -> Result<f64> {
        let expected = match example.observed.len() {
            0 => example.truth.costs().len(),
            count if predicted.len() == count => count,
            count => count * pto_solvers::LEVELS.len(),
        };
        for found in [predicted.len(), gradient.len()] {
            if found != expected {
                return Err(pto_solvers::Error::Size { expected, found }.into());
            }
        }
        if !predicted.iter().fold(true, |finite, cost| finite & cost.is_finite()) {
            let item = predicted.iter().position(|cost| !cost.is_finite()).unwrap_or(0);
            return Err(pto_solvers::Error::NotFinite { item }.into());
        }
        gradient.fill(0.0);
        let floored = match example.truth.floored(predicted) {
            Cow::Owned(floored) if self.output() == Output::Costs => floored,
            _ => return self.accumulate(example, predicted, gradient),
        };
        let value = self.accumulate(example, &floored, gradient)?;
        // A plain ReLU would pass nothing back, and an arc that fell below zero would stay there.
        let below_zero = gradient.iter_mut().zip(predicted).filter(|(_, cost)| **cost < 0.0);
        below_zero.for_each(|(slope, _)| *slope = slope.min(0.0));
        Ok(value)
    }

    /// [`Self::evaluate`] for predictions in the problem's own sense: profits if it maximises.
    fn evaluate_values(&mut self, example: Example, predicted: &[f64]) -> Result<(f64, Vec<f64>)> {
        let sense = example.truth.sense();
        let mut gradient = vec![0.0; predicted.len()];
        let value = self.evaluate(example, &sense.costs(predicted), &mut gradient)?;
        Ok((value, sense.costs(&gradient)))
    }
}
