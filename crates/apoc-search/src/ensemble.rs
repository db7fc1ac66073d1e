//! The final training, which every method shares: averaging and refitting.

use pto_losses::{Output, Setup};
use pto_solvers::Regret;
use pto_train::{Fit, Model};

use crate::runner::Runner;
use crate::trial::Stream;
use crate::{Candidate, Observer, Result, Study, Trial};

/// A final model.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Trained {
    /// The model.
    pub model: Model,
    /// Its regret on the validation data. With `refit`, that of the predictors before refitting,
    /// since the refitted ones have learned from that data.
    pub validation: Regret,
    /// Whether its predictions are forecasts of the target, not just scores that decide well.
    pub forecasts: bool,
}

/// Trains a final model and refits it as the study's options say. Its predictors take `losses` in turn.
pub fn train(
    study: &Study,
    losses: &[Candidate],
    seed: u64,
    observer: &dyn Observer,
) -> Result<Trained> {
    losses.iter().try_for_each(|loss| study.check(&loss.recipe))?;
    finish(&mut Runner::new(study, observer), losses, seed)
}

/// Trains the final predictors, taking `candidates` in turn.
pub(crate) fn finish(runner: &mut Runner, candidates: &[Candidate], seed: u64) -> Result<Trained> {
    let study = runner.study;
    let refit = study.options.refit.unwrap_or(false);
    let trial = |(member, candidate): (usize, &Candidate)| {
        Trial::new(
            candidate.clone(),
            Stream::Final.seed(seed, member),
            study.steps(&candidate.recipe),
        )
    };
    let trials: Vec<Trial> = candidates
        .iter()
        .cycle()
        .take(study.options.models.unwrap_or(1))
        .enumerate()
        .map(trial)
        .collect();
    let steps: usize = trials.iter().map(|trial| trial.steps).sum();
    runner.observer.begin("training", if refit { 2 * steps } else { steps });

    let fits = runner.run("final", trials.clone());
    let done: Vec<(Trial, Fit)> =
        trials.into_iter().zip(fits).filter_map(|(trial, fit)| Some((trial, fit?))).collect();
    if done.is_empty() {
        return Err(runner.all_failed());
    }
    let mut model = study.model(done.iter().map(|(_, fit)| fit.member.clone()).collect())?;
    let validation = model.regret(&study.validation)?;

    if refit && !runner.out_of_time() {
        // Nothing is left to stop on, so each runs for as many epochs as served it before.
        let again = |(trial, fit): &(Trial, Fit)| {
            let steps = (fit.best_step as f64 * study.refit_growth()).round() as usize;
            Trial { steps, ..trial.clone() }.on(None)
        };
        let trials: Vec<Trial> = done.iter().map(again).collect();
        let planned: Vec<usize> = trials.iter().map(|trial| trial.steps).collect();
        let refits = runner.run("refit", trials).into_iter().zip(planned);
        let member = |((refit, steps), (_, fit)): ((Option<Fit>, usize), &(Trial, Fit))| {
            refit
                .filter(|refit| refit.steps == steps)
                .map_or_else(|| fit.member.clone(), |refit| refit.member)
        };
        model = study.model(refits.zip(&done).map(member).collect())?;
    }
    let is_forecast = |(trial, _): &(Trial, Fit)| {
        trial
            .candidate
            .recipe
            .build(&Setup::new(0))
            .is_ok_and(|loss| loss.output() == Output::Forecasts)
    };
    Ok(Trained { model, validation, forecasts: done.iter().all(is_forecast) })
}
