//! What the next tree is fitted to: any loss's gradient, brought to a common scale.
//!
//! A Newton step needs the loss's curvature, which a [`Loss`] does not give and SPO+ does not have.
//! So a leaf's value is `scale × Σ −gradient / Σ weight`, where the weights have a mean of 1:
//!
//! - For forecasts every weight is 1, and the scale makes the gradient as large as the errors. With
//!   l2 that is the Newton step exactly.
//! - For other losses a weight grows with the size of its gradient, as the curvature of a logistic
//!   loss does. The scale brings the steepest round's gradient, usually the first, to a fixed size.
//!   Steps then shrink as the loss flattens, and no loss needs a learning rate of its own.

use std::ops::Range;

use pto_losses::{Loss, Output};

use super::histogram::Pull;
use crate::{Error, Result, Sample};

/// The root mean square of the steepest round's targets. Scores must spread until a tanh
/// saturates, while costs need only move by as much as rival decisions differ.
const SCORE_STEP: f64 = 1.0;
const COST_STEP: f64 = 0.35;
/// The share of the weight that is dealt out by the gradient's size.
const FOCUS: f64 = 0.8;

/// The rows of one round.
#[derive(Default)]
pub(super) struct Targets {
    /// Positions among the binned rows.
    pub(super) rows: Vec<u32>,
    pub(super) pulls: Vec<Pull>,
    /// The change in output that a target of 1 per weight of 1 asks for.
    pub(super) unit: f64,
    /// The mean weight of a row.
    pub(super) row_weight: f64,
    /// The greatest mean square of any round's gradient.
    steepest: f64,
    predicted: Vec<f64>,
    gradient: Vec<f64>,
}

impl Targets {
    /// Evaluates `loss` on `batch`: samples, each with its id and its rows of `outputs`.
    pub(super) fn set<'a>(
        &mut self,
        loss: &mut dyn Loss,
        batch: impl Iterator<Item = (usize, &'a Sample, Range<usize>)>,
        outputs: &[f32],
    ) -> Result<()> {
        let output = loss.output();
        self.rows.clear();
        self.gradient.clear();
        let mut squared_error = 0.0;
        for (id, sample, rows) in batch {
            self.predicted.clear();
            let costs =
                outputs[rows.clone()].iter().map(|&output| f64::from(output) + sample.mean_cost);
            self.predicted.extend(costs);
            self.gradient.resize(self.rows.len() + rows.len(), 0.0);
            let gradient = &mut self.gradient[self.rows.len()..];
            loss.evaluate(sample.example().with_id(id), &self.predicted, gradient)?;
            if output == Output::Forecasts {
                // The loss is a mean over the instance, and here every item counts the same.
                gradient.iter_mut().for_each(|slope| *slope *= rows.len() as f64);
                let errors = self.predicted.iter().zip(sample.truth.costs()).map(|(a, b)| a - b);
                squared_error += errors.map(|error| error * error).sum::<f64>();
            }
            self.rows.extend(rows.start as u32..rows.end as u32);
        }
        self.quantize(output, squared_error)
    }

    /// Aims the next tree at the weighted mean of `slope / weight`, over these `(row, slope, weight)`.
    pub(super) fn set_weighted(&mut self, rows: impl Iterator<Item = (u32, f64, f64)> + Clone) {
        let add = |(size, total), (_, slope, weight): (u32, f64, f64)| {
            (size + slope.abs(), total + weight)
        };
        let (size, total): (f64, f64) =
            rows.clone().fold((f64::MIN_POSITIVE.sqrt(), f64::MIN_POSITIVE.sqrt()), add);
        let pull = |slope: f64, weight: f64| {
            Pull::new(
                (slope / size * Pull::TARGETS) as i64,
                (weight / total * Pull::WEIGHTS) as u32,
            )
        };
        (self.rows, self.pulls) =
            rows.map(|(row, slope, weight)| (row, pull(slope, weight))).unzip();
        self.row_weight = Pull::WEIGHTS / self.rows.len().max(1) as f64;
    }

    fn quantize(&mut self, output: Output, squared_error: f64) -> Result<()> {
        let count = self.rows.len() as f64;
        let add = |(size, square), slope: &f64| (size + slope.abs(), square + slope * slope);
        let (size, square): (f64, f64) = self.gradient.iter().fold((0.0, 0.0), add);
        if !(square + squared_error).is_finite() {
            return Err(Error::Diverged);
        }
        self.steepest = self.steepest.max(square / count);
        let (scale, focus) = match output {
            Output::Forecasts => ((squared_error / square).sqrt(), 0.0),
            Output::Scores => (SCORE_STEP / self.steepest.sqrt(), FOCUS),
            _ => (COST_STEP / self.steepest.sqrt(), FOCUS),
        };
        // A loss that is flat everywhere asks for no change.
        let (scale, per_size) = if square / count > 0.0 { (scale, 1.0 / size) } else { (0.0, 0.0) };
        self.row_weight = (Pull::WEIGHTS / count).floor();
        self.unit = scale * size / Pull::TARGETS * self.row_weight;
        let (even, focused) = (self.row_weight * (1.0 - focus), self.row_weight * focus * count);
        let pull = |slope: &f64| {
            let share = slope * per_size;
            Pull::new((-share * Pull::TARGETS) as i64, (even + focused * share.abs()) as u32)
        };
        self.pulls.clear();
        self.pulls.extend(self.gradient.iter().map(pull));
        Ok(())
    }
}
