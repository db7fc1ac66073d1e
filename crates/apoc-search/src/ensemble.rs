//! The final training, which every method shares: averaging and refitting.

use std::fmt;

use atgp_loss::Recipe;
use pto_solvers::Regret;
use pto_train::{Fit, Model};
use serde::{Deserialize, Serialize};

use crate::curves::Curves;
use crate::refit::Course;
use crate::runner::{Runner, Single};
use crate::trial::Stream;
use crate::{Candidate, Error, Observer, Outlook, Part, Result, Study, Trial, auto};

/// A model has hardly trained if it had less than this share of a training's steps.
const HARDLY: f64 = 0.2;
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
    /// There is one if a deadline or a slow solver left it under a fifth of a training.
    pub hardly_trained: Option<Shortfall>,
    /// What it blends, largest share first, if a search raced predictors for it.
    pub parts: Vec<Part>,
    /// What [`crate::refit`] repeats.
    pub(crate) courses: Vec<Course>,
}

/// How far a training fell short.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Shortfall {
    /// The steps that it had.
    pub steps: usize,
    /// Those of a full training.
    pub wanted: usize,
}

/// `12 of 1000 steps`
impl fmt::Display for Shortfall {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} of {} steps", self.steps, self.wanted)
    }
}

/// Trains a final model and refits it as the study's options say. Its predictors take `losses` in turn,
/// unless those have shares, and are then blended as the search did.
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
    let study = for_losses(study, losses).with_pool_grown(observer)?.sparing_validation();
    let mut runner = Runner::new(&study, observer);
    match is_blend(losses) {
        true => auto::train(&mut runner, losses, seed),
        false => Ok(finish(&mut runner, losses.to_vec(), seed)?.0),
    }
}

pub(crate) fn is_blend(losses: &[Candidate]) -> bool {
    losses.iter().all(|loss| loss.share.is_some_and(|share| share > 0.0 && share <= 1.0))
}

/// `study`, without its pool if filling that would take more solves than one plain training.
pub(crate) fn for_losses(study: &Study, losses: &[Candidate]) -> Study {
    let (mut study, budget) = (study.clone(), study.budget());
    let is_plain = budget.models == 1 && !refits(&study) && !study.options.averaged;
    let asks = losses.iter().any(|loss| budget.step_solves(&loss.recipe) > 0.0);
    if is_plain && !asks && !study.pool_is_grown && study.options.pool.is_none() {
        study.pool_use = None;
    }
    study
}

/// The work of [`finish`].
pub(crate) fn outlook(study: &Study, recipes: &[Recipe]) -> Outlook {
    let models = study.budget().models;
    let held_out = if refits(study) { folds(study) * recipes.len().min(models) } else { 0 };
    Outlook::of_trials(study, recipes, held_out + models, 1.0, false)
        + Outlook::of_solves(study, study.tasks()[1])
}

fn refits(study: &Study) -> bool {
    study.options.refit.unwrap_or(study.options.averaged)
}

fn folds(study: &Study) -> usize {
    if study.budget().checks() { study.folds.min(FOLDS) } else { 1 }
}

fn final_trial(study: &Study, loss: &Candidate, seed: u64, member: usize) -> Trial {
    study.trial(loss, Stream::Final.seed(seed, member), 1.0).scored_exactly(false)
}

/// The validation regret that [`train`] would report for `loss` with each of `seeds`, without the
/// trainings that only its model needs.
pub(crate) fn validate(
    study: &Study,
    loss: &Candidate,
    seeds: &[u64],
    observer: &dyn Observer,
) -> Result<Vec<Regret>> {
    let members = if refits(study) { 1 } else { study.budget().models };
    let of_seed = |&seed| (0..members).map(move |member| final_trial(study, loss, seed, member));
    let trials: Vec<Trial> = seeds.iter().flat_map(of_seed).collect();
    observer.begin("untuned", total_steps(&trials));
    let mut runner = Runner::new(study, observer);
    let fits = runner.run("untuned", trials)?;
    let regret = |fits| {
        let model = average(study, fits)?.ok_or_else(|| runner.all_failed())?;
        study.regret(&model, study.validation())
    };
    fits.chunks(members).map(regret).collect()
}

/// Trains the final predictors, taking `losses` in turn. If none ends in time, the model is the best
/// single trial's, and its loss comes back in place of those.
pub(crate) fn finish(
    runner: &mut Runner,
    mut losses: Vec<Candidate>,
    seed: u64,
) -> Result<(Trained, Vec<Candidate>)> {
    let (study, budget) = (runner.study, runner.study.budget());
    let trial = |(member, loss)| final_trial(study, loss, seed, member);
    let mut members: Vec<Trial> =
        losses.iter().cycle().take(budget.models).enumerate().map(trial).collect();
    let mut steps = members.iter().map(|trial| trial.steps).max().unwrap_or(0);
    let [validated, refitted] = if refits(study) {
        refit(runner, &mut members, losses.len().min(budget.models))?
    } else {
        runner.observer.begin("training", total_steps(&members));
        let fits = runner.run_final("final", members.clone())?;
        for (member, fit) in members.iter_mut().zip(&fits) {
            member.steps = fit.as_ref().map_or(member.steps, |fit| fit.best_step.max(1));
        }
        [average(study, &fits)?, None]
    };
    let validated = match (validated, runner.best_single().filter(|_| runner.out_of_time())) {
        (Some(model), _) => model,
        (None, Some(Single { trial, member })) => {
            (losses, steps) = (vec![trial.candidate.clone()], trial.steps);
            members = vec![trial];
            study.model(vec![member])?
        }
        (None, None) => return Err(runner.all_failed()),
    };
    let validation = match study.regret(&validated, study.validation()) {
        Err(Error::Interrupted(_)) => return Err(runner.interrupted()),
        regret => regret?,
    };
    let shortfall = Shortfall { steps, wanted: budget.settings.steps };
    let trained = Trained {
        model: refitted.unwrap_or(validated),
        validation,
        forecasts: losses.iter().take(budget.models).all(Candidate::forecasts),
        parts: Vec::new(),
        courses: members
            .iter()
            .map(|own| Course::new(study, &own.candidate, 1.0, own.steps))
            .collect(),
        hardly_trained: ((steps as f64) < HARDLY * shortfall.wanted as f64).then_some(shortfall),
    };
    Ok((trained, losses))
}

/// Trains `members` on all the data. Nothing is then left to stop on, so each of the first `losses`
/// members is cross-validated on several folds, to find how long its loss should train.
///
/// Gives the model that did not see the validation data, and the one that did, and leaves `members`
/// with those lengths.
fn refit(runner: &mut Runner, members: &mut [Trial], losses: usize) -> Result<[Option<Model>; 2]> {
    let study = runner.study;
    let on_fold = |fold| members[..losses].iter().map(move |trial| trial.clone().on(Some(fold)));
    let held_out: Vec<Trial> = (0..folds(study)).flat_map(on_fold).collect();
    runner.observer.begin("training", total_steps(&held_out) + total_steps(members));
    let fits = runner.run_final("final", held_out)?;
    let validated = average(study, &fits[..losses])?;
    if validated.is_none() || runner.out_of_time() {
        return Ok([validated, None]);
    }

    for (position, member) in members.iter_mut().enumerate() {
        let mut curves = Curves::default();
        fits.iter()
            .skip(position % losses)
            .step_by(losses)
            .flatten()
            .for_each(|fit| curves.add(fit));
        let budget = study.budget_of(&member.candidate);
        if let Some(checks) = curves.best_check().filter(|_| budget.checks()) {
            member.steps = member.steps.min(checks * budget.settings.check_every);
        }
    }
    let on_all = |own: &Trial| {
        let steps = (own.steps as f64 * study.refit_growth()).round() as usize;
        Trial { steps, ..own.clone().on(None) }
    };
    let members = members.iter().map(on_all).collect();
    Ok([validated, average(study, &runner.run_final("refit", members)?)?])
}

fn average(study: &Study, fits: &[Option<Fit>]) -> Result<Option<Model>> {
    let members: Vec<_> = fits.iter().flatten().map(|fit| fit.member.clone()).collect();
    (!members.is_empty()).then(|| study.model(members)).transpose()
}

fn total_steps(trials: &[Trial]) -> usize {
    trials.iter().map(|trial| trial.steps).sum()
}
