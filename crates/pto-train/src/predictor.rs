use std::fmt::Debug;
use std::ops::ControlFlow;

use datasets::Input;
use pto_losses::Loss;

use crate::{Fit, Predict, Result, Sample, Settings, Validator};

/// An untrained predictor of one kind and shape, for one encoding's inputs.
///
/// Its output for an item is that item's cost less [`Sample::mean_cost`]. All that a fit learns is
/// one vector of weights, in a layout of the kind's choosing.
pub trait Predictor: Debug + Send + Sync {
    /// Does once what every fit on these samples would repeat. It may learn only from `train`.
    ///
    /// A fit may then divide them anew, and one on other samples must still work.
    fn prepare(&mut self, _train: &[Sample], _validation: &[Sample]) -> Result<()> {
        Ok(())
    }

    /// A full training's settings, if its steps are not small ones on a few instances each. An
    /// epoch is then one step.
    fn settings(&self, _train: &[Sample]) -> Option<Settings> {
        None
    }

    /// Learns from [`Validator::train`] with any `loss`, and ends with [`Validator::finish`].
    ///
    /// Equal arguments give an equal fit. `progress` gets the number of steps taken after each one,
    /// and can end the training early with the best weights so far.
    fn fit(
        &self,
        loss: &mut dyn Loss,
        validator: &Validator,
        settings: &Settings,
        progress: &mut dyn FnMut(usize) -> ControlFlow<()>,
    ) -> Result<Fit>;

    /// The trained predictor that has these `weights`. They may come from a damaged file.
    fn load(&self, weights: &[f32]) -> Result<Box<Predict<'static>>>;

    /// Roughly the nanoseconds that a step spends on one of `samples`, apart from the solver.
    ///
    /// Default budgets follow from it, so it must never depend on a clock.
    fn effort(&self, samples: &[Sample]) -> f64;

    /// The most weights that a fit has.
    fn weight_count(&self) -> usize;

    /// The learning rate that usually suits it.
    fn learning_rate(&self) -> f64;

    /// Refuses an instance that is too large for it.
    fn check(&self, _input: &Input) -> Result<()> {
        Ok(())
    }
}
