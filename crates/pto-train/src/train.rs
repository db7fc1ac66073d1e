use std::ops::ControlFlow;

use pto_losses::Loss;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::error::unless_interrupted;
use crate::{Backend, Error, Fit, Result, Sample, Validator};

/// The smoothed weights are a mean of the past ones, step `t` counting `t` to this power.
const SMOOTHING_POWER: f32 = 6.0;

/// How to train one predictor.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The most gradient steps to take.
    pub steps: usize,
    /// Instances per step.
    pub batch_size: usize,
    /// Adam's step size.
    pub learning_rate: f64,
    /// Steps between checks of the validation regret.
    pub check_every: usize,
    /// Stops after this many checks without a new best, and returns the best.
    /// At 0, trains for all the steps and returns the last.
    pub patience: usize,
    /// Checks and returns a running mean of the recent weights, which is steadier than the last ones.
    pub smoothing: bool,
    /// Seeds the order of the batches.
    pub seed: u64,
    /// Seeds a [`crate::Predictor`]'s starting weights. A [`Backend`] brings its own.
    pub weights_seed: u64,
}

impl Settings {
    /// `steps` steps of 16 instances at a rate of 0.002, without early stopping or smoothing.
    pub fn new(steps: usize) -> Self {
        Self {
            steps,
            batch_size: 16,
            learning_rate: 0.002,
            check_every: 50,
            patience: 0,
            smoothing: false,
            seed: 0,
            weights_seed: 0,
        }
    }
}

/// Trains `backend` on `train` with Adam, and leaves it holding the weights that are returned.
///
/// Without `validation` samples there is no early stopping. `progress` gets the number of steps
/// taken after each one, and can end the training early with the best weights so far. So does a
/// solver that answers [`pto_solvers::Error::Interrupted`].
pub fn train(
    backend: &mut dyn Backend,
    loss: &mut dyn Loss,
    train: &[Sample],
    validation: &[Sample],
    settings: &Settings,
    mut progress: impl FnMut(usize) -> ControlFlow<()>,
) -> Result<Fit> {
    let validator = Validator::new(train, validation, loss.output());
    descend(backend, loss, &validator, settings, &mut progress)
}

/// [`train`] on the data of `validator`.
pub(crate) fn descend(
    backend: &mut dyn Backend,
    loss: &mut dyn Loss,
    validator: &Validator,
    settings: &Settings,
    progress: &mut dyn FnMut(usize) -> ControlFlow<()>,
) -> Result<Fit> {
    let train = validator.train();
    check(settings, train)?;
    let stops_early = settings.patience > 0 && validator.can_check();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(settings.seed);
    let mut order: Vec<usize> = (0..train.len()).collect();
    let per_epoch = train.len().div_ceil(settings.batch_size);
    let mut smoothed = backend.weights()?.to_vec();
    let mut best: Option<(Vec<f32>, f64, usize)> = None;
    let (mut steps, mut stale, mut curve) = (0, 0, Vec::new());
    loop {
        if steps % per_epoch == 0 {
            order.shuffle(&mut random);
        }
        let rest = &order[steps % per_epoch * settings.batch_size..];
        let batch = &rest[..rest.len().min(settings.batch_size)];
        let step = backend.step(train, batch, loss, settings.learning_rate);
        let stepped = unless_interrupted(step)?.is_some();
        steps += usize::from(stepped);
        if settings.smoothing && stepped {
            let share = (SMOOTHING_POWER + 1.0) / (SMOOTHING_POWER + steps as f32);
            smoothed
                .iter_mut()
                .zip(backend.weights()?)
                .for_each(|(mean, w)| *mean += share * (w - *mean));
        }
        let last = progress(steps).is_break() || !stepped || steps == settings.steps;
        if !(last || stops_early && steps % settings.check_every == 0) {
            continue;
        }
        let current = backend.weights()?.to_vec();
        let weights = if settings.smoothing { &smoothed } else { &current };
        let mut regret = 0.0;
        if stops_early {
            backend.set_weights(weights)?;
            let checked = validator.check(&mut |inputs, outputs| backend.predict(inputs, outputs));
            let Some(checked) = unless_interrupted(checked)? else {
                best.get_or_insert_with(|| (weights.clone(), regret, steps));
                break;
            };
            regret = checked;
            curve.push(regret);
            backend.set_weights(&current)?;
        }
        stale += 1;
        // Among equals the later wins: with few validation decisions, regret is often level.
        if best.as_ref().is_none_or(|best| regret <= best.1) {
            (best, stale) = (Some((weights.clone(), regret, steps)), 0);
        }
        if last || stale >= settings.patience {
            break;
        }
    }
    let (weights, _, best_step) = best.ok_or(Error::Diverged)?;
    backend.set_weights(&weights)?;
    let fit = validator.finish(&mut |inputs, outputs| backend.predict(inputs, outputs), weights)?;
    Ok(Fit { curve, best_step, steps, ..fit })
}

pub(crate) fn check(settings: &Settings, train: &[Sample]) -> Result<()> {
    let rate = settings.learning_rate;
    let faults = [
        (train.is_empty(), "there is no training data; add instances"),
        (settings.steps == 0, "training has no steps; set train.epochs to 1 or more"),
        (settings.batch_size == 0, "train.batch_size is 0; set it to 1 or more"),
        (settings.check_every == 0, "check_every is 0; set it to 1 or more"),
        (!(rate > 0.0 && rate.is_finite()), "train.learning_rate must be above 0; try 0.002"),
    ];
    match faults.iter().find(|fault| fault.0) {
        Some((_, message)) => Err(Error::Invalid((*message).into())),
        None => Ok(()),
    }
}
