//! The final training, which every method shares: averaging and refitting.

use pto_solvers::Regret;
use pto_train::{Fit, Model};

use crate::curves::Curves;
use crate::runner::Runner;
use crate::trial::Stream;
use crate::{Candidate, Error, Observer, Result, Study, Trial};

/// The most folds on which a loss is cross-validated before refitting.
const FOLDS: usize = 4;

/// A final model.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Trained {
    /// The model.
    pub model: Model,
    /// Its regret on the validation data. With `refit`, that of one predictor per loss trained
    /// without that data, since the refitted ones have learned from it.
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
    if losses.is_empty() {
        return Err(Error::Invalid("there is no loss to train with; give at least one".into()));
    }
    for loss in losses {
        study.learner(loss)?;
        study.check(&loss.recipe)?;
    }
    finish(&mut Runner::new(study, observer), losses, seed)
}

/// Trains the final predictors, taking `losses` in turn.
pub(crate) fn finish(runner: &mut Runner, losses: &[Candidate], seed: u64) -> Result<Trained> {
    let study = runner.study;
    let trial = |(member, loss): (usize, &Candidate)| {
        Trial::new(
            loss.clone(),
            Stream::Final.seed(seed, member),
            study.budget_of(loss).steps(&loss.recipe),
        )
    };
    let members: Vec<Trial> =
        losses.iter().cycle().take(study.budget().models).enumerate().map(trial).collect();
    let losses = &losses[..losses.len().min(members.len())];
    let (model, validation) = if study.options.refit.unwrap_or(study.options.averaged) {
        refit(runner, members, losses.len())?
    } else {
        runner.observer.begin("training", total_steps(&members));
        let fits = runner.run_final("final", members)?;
        let model = average(runner, &fits)?;
        let validation = model.regret(study.validation())?;
        (model, validation)
    };
    Ok(Trained { model, validation, forecasts: losses.iter().all(Candidate::forecasts) })
}

/// Trains `members` on all the data. Nothing is then left to stop on, so each of the first `losses`
/// members is cross-validated on several folds, to find how long its loss should train.
fn refit(runner: &mut Runner, mut members: Vec<Trial>, losses: usize) -> Result<(Model, Regret)> {
    let study = runner.study;
    let folds = if study.budget().settings.patience == 0 { 1 } else { study.folds.min(FOLDS) };
    let on_fold = |fold| members[..losses].iter().map(move |trial| trial.clone().on(Some(fold)));
    let held_out: Vec<Trial> = (0..folds).flat_map(on_fold).collect();
    runner.observer.begin("training", total_steps(&held_out) + total_steps(&members));
    let fits = runner.run_final("final", held_out)?;
    let validated = average(runner, &fits[..losses])?;
    let validation = validated.regret(study.validation())?;

    for (position, member) in members.iter_mut().enumerate() {
        let mut curves = Curves::default();
        fits.iter()
            .skip(position % losses)
            .step_by(losses)
            .flatten()
            .for_each(|fit| curves.add(fit));
        let settings = study.budget_of(&member.candidate).settings;
        if let Some(checks) = curves.best_check().filter(|_| settings.patience > 0) {
            member.steps = member.steps.min(checks * settings.check_every);
        }
        member.steps = (member.steps as f64 * study.refit_growth()).round() as usize;
        member.fold = None;
    }
    let planned: Vec<usize> = members.iter().map(|trial| trial.steps).collect();
    let mut refits =
        if runner.out_of_time() { Vec::new() } else { runner.run_final("refit", members)? };
    // One that the clock cut short is worse than the cross-validated one.
    refits
        .iter_mut()
        .zip(planned)
        .for_each(|(fit, steps)| drop(fit.take_if(|fit| fit.steps < steps)));
    Ok((average(runner, &refits).unwrap_or(validated), validation))
}

fn average(runner: &Runner, fits: &[Option<Fit>]) -> Result<Model> {
    let members: Vec<_> = fits.iter().flatten().map(|fit| fit.member.clone()).collect();
    if members.is_empty() { Err(runner.all_failed()) } else { runner.study.model(members) }
}

fn total_steps(trials: &[Trial]) -> usize {
    trials.iter().map(|trial| trial.steps).sum()
}
