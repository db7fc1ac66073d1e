//! What the next tree is fitted to: any loss's gradient, brought to a common scale.

use std::ops::Range;

use pto_losses::{Example, Loss, Output};

use super::histogram::Pull;
use crate::{Error, Result, Sample};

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
        let forecasts = loss.output() == Output::Forecasts;
        self.rows.clear();
        self.gradient.clear();
        let mut squared_error = 0.0;
        for (id, sample, rows) in batch {
            self.predicted.clear();
            let costs = outputs[rows.clone()].iter().map(|&own| f64::from(own) + sample.mean_cost);
            self.predicted.extend(costs);
            self.gradient.resize(self.rows.len() + rows.len(), 0.0);
            let gradient = &mut self.gradient[self.rows.len()..];
            loss.evaluate(Example::new(&sample.truth).with_id(id), &self.predicted, gradient)?;
            if forecasts {
                // The loss is a mean over the instance, and here every item counts the same.
                gradient.iter_mut().for_each(|slope| *slope *= rows.len() as f64);
                let errors = self.predicted.iter().zip(sample.truth.costs()).map(|(a, b)| a - b);
                squared_error += errors.map(|error| error * error).sum::<f64>();
            }
            self.rows.extend(rows.start as u32..rows.end as u32);
        }
        let count = self.rows.len() as f64;
        let (size, square) = self
            .gradient
            .iter()
            .fold((0.0, 0.0), |(size, square), slope| (size + slope.abs(), square + slope * slope));
        if !(square + squared_error).is_finite() {
            return Err(Error::Diverged);
        }
        let wanted = if forecasts { squared_error } else { count };
        self.row_weight = (Pull::WEIGHTS / count).floor();
        let (to_whole, to_output) = if square > 0.0 {
            (Pull::TARGETS / size, (wanted / square).sqrt())
        } else {
            (1.0, 0.0)
        };
        self.unit = to_output / to_whole * self.row_weight;
        let pull = |slope: &f64| Pull::new((-slope * to_whole) as i64, self.row_weight as u32);
        self.pulls.clear();
        self.pulls.extend(self.gradient.iter().map(pull));
        Ok(())
    }
}
