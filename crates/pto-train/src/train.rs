use std::ops::ControlFlow;

use datasets::Input;
use pto_losses::{Loss, Output};
use pto_solvers::Regret;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use crate::calibration::Calibration;
use crate::{Backend, Error, Member, Result, Sample};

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
        }
    }
}

/// What training produced.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fit {
    /// The weights and their calibration.
    pub member: Member,
    /// Their regret on the validation samples, in the samples' unit.
    pub validation: Regret,
    /// The mean validation regret at each check; empty without early stopping.
    pub curve: Vec<f64>,
    /// The step that the weights come from.
    pub best_step: usize,
    /// The steps taken.
    pub steps: usize,
}

/// Trains `backend` on `train` with Adam, and leaves it holding the weights that are returned.
///
/// Without `validation` samples there is no early stopping. `progress` gets the number of steps
/// taken after each one, and can end the training early with the best weights so far.
pub fn train(
    backend: &mut dyn Backend,
    loss: &mut dyn Loss,
    train: &[Sample],
    validation: &[Sample],
    settings: &Settings,
    mut progress: impl FnMut(usize) -> ControlFlow<()>,
) -> Result<Fit> {
    check(settings, train)?;
    let stops_early = settings.patience > 0 && !validation.is_empty();
    let judge = Judge { train, validation, output: loss.output() };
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
        backend.step(
            train,
            &rest[..rest.len().min(settings.batch_size)],
            loss,
            settings.learning_rate,
        )?;
        steps += 1;
        if settings.smoothing {
            let share = (SMOOTHING_POWER + 1.0) / (SMOOTHING_POWER + steps as f32);
            smoothed
                .iter_mut()
                .zip(backend.weights()?)
                .for_each(|(mean, w)| *mean += share * (w - *mean));
        }
        let last = progress(steps).is_break() || steps == settings.steps;
        if !(last || stops_early && steps % settings.check_every == 0) {
            continue;
        }
        let current = backend.weights()?.to_vec();
        let weights = if settings.smoothing { &smoothed } else { &current };
        let mut regret = 0.0;
        if stops_early {
            backend.set_weights(weights)?;
            regret = judge.quick_regret(backend)?.mean();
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
    let (weights, _, best_step) =
        best.filter(|best| best.0.iter().all(|w| w.is_finite())).ok_or(Error::Diverged)?;
    backend.set_weights(&weights)?;
    let calibration = Calibration::fit(backend, judge.output, train)?;
    let validation = judge.regret(backend, calibration)?;
    Ok(Fit { member: Member { weights, calibration }, validation, curve, best_step, steps })
}

struct Judge<'a> {
    train: &'a [Sample],
    validation: &'a [Sample],
    output: Output,
}

impl Judge<'_> {
    /// Calibrates only where that changes the decisions.
    fn quick_regret(&self, backend: &mut dyn Backend) -> Result<Regret> {
        let calibration = if Calibration::is_needed(self.output, self.train) {
            Calibration::fit(backend, self.output, self.train)?
        } else {
            Calibration::none(self.train)
        };
        self.regret(backend, calibration)
    }

    fn regret(&self, backend: &mut dyn Backend, calibration: Calibration) -> Result<Regret> {
        let inputs: Vec<&Input> = self.validation.iter().map(|sample| &*sample.input).collect();
        let mut costs = Vec::new();
        backend.predict(&inputs, &mut costs)?;
        costs.iter_mut().for_each(|cost| *cost = calibration.apply(*cost));
        if !costs.iter().all(|cost| cost.is_finite()) || !calibration.offset.is_finite() {
            return Err(Error::Diverged);
        }
        let (mut regret, mut rest) = (Regret::default(), costs.as_mut_slice());
        for sample in self.validation {
            let own = rest.split_off_mut(..sample.input.items()).unwrap_or_default();
            sample.ties.apply(own);
            sample.truth.add_regret(own, &mut regret)?;
        }
        Ok(regret)
    }
}

fn check(settings: &Settings, train: &[Sample]) -> Result<()> {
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
