//! The final model, which every method shares: blending, averaging and refitting.

mod blend;
mod hedge;
mod refit;
mod weights;

use std::fmt;

use atgp_loss::Recipe;
use pto_solvers::Regret;
use pto_train::{Fit, Model};
use serde::{Deserialize, Serialize};

use self::blend::Blend;
use self::refit::Refit;
pub use self::refit::{refit, refit_share};
pub use self::weights::BlendPart;
pub(crate) use self::weights::HeldOut;
use crate::propose::portfolio;
use crate::race::{self, Entrant, Schedule};
use crate::runner::Runner;
use crate::trial::Stream;
use crate::{Candidate, Effort, Error, Observer, Outlook, Result, Study, Trial};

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
    /// What it blends, largest share first, if a search raced for it.
    pub parts: Vec<BlendPart>,
    /// What [`refit()`] repeats, with its weight in the model.
    pub(crate) refits: Vec<(f64, Refit)>,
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

impl Shortfall {
    /// There is one if these `steps` leave `loss` hardly trained.
    fn of(study: &Study, loss: &Candidate, steps: usize) -> Option<Self> {
        let wanted = study.budget_of(loss).settings.steps;
        ((steps as f64) < HARDLY * wanted as f64).then_some(Self { steps, wanted })
    }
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
    let losses =
        &if is_blend(losses) { portfolio::narrow_blend(study, losses)? } else { losses.to_vec() };
    for loss in losses {
        study.learner(loss)?;
        study.check(&loss.recipe)?;
    }
    let study = &for_losses(study, losses, is_plain(study, losses))
        .with_pool_grown(observer)?
        .sparing_validation();
    let runner = &mut Runner::new(study, observer);
    let mut parts: Vec<Entrant> = Vec::new();
    if is_blend(losses) {
        parts = race::enter(runner, "parts", losses, seed)?;
        parts = Schedule::new(study, Effort::Normal).cross_validate(runner, parts, seed)?;
        parts.sort_by_key(|part| losses.iter().position(|loss| *loss == part.candidate));
        if (1..losses.len()).contains(&parts.len()) {
            let (failed, all) = (losses.len() - parts.len(), losses.len());
            tracing::warn!(
                "{failed} of the {all} parts could not be trained, and the model goes without them"
            );
        }
    } else {
        parts.extend(losses.iter().map(|loss| Candidate { share: None, ..loss.clone() }.into()));
    }
    Ok(finish(runner, vec![parts], seed)?.0.0)
}

fn is_blend(losses: &[Candidate]) -> bool {
    losses.iter().all(|loss| loss.share.is_some_and(|share| share > 0.0 && share <= 1.0))
}

/// Whether [`train`] with `losses` is a single training.
fn is_plain(study: &Study, losses: &[Candidate]) -> bool {
    let options = study.options();
    !is_blend(losses)
        && study.budget().models == 1
        && options.refit != Some(true)
        && !options.averaged
        && options.pool.is_none()
}

/// `study`, without its pool if that `is_costly` beside the job, and no loss would ask it.
fn for_losses(study: &Study, losses: &[Candidate], is_costly: bool) -> Study {
    let (mut study, budget) = (study.clone(), study.budget());
    if is_costly
        && !study.pool.is_grown
        && losses.iter().all(|loss| budget.step_solves(&loss.recipe) == 0.0)
    {
        study.pool.usage = None;
    }
    study
}

/// Those of `finalists` that have one of these `shares`, largest first. One that has not raced has none.
pub(crate) fn with_shares(finalists: &[Entrant], shares: &[f64]) -> Vec<Entrant> {
    let mut kept: Vec<_> =
        finalists.iter().zip(shares).filter(|(_, share)| **share > 0.0).collect();
    kept.sort_by(|a, b| b.1.total_cmp(a.1));
    let shared = |(finalist, &share): (&Entrant, &f64)| {
        let mut part = finalist.clone();
        part.candidate.share = (!part.fits.is_empty()).then_some(share);
        part
    };
    kept.into_iter().map(shared).collect()
}

/// A model and the candidates in it.
type Finished = (Trained, Vec<Candidate>);

/// Trains the model of the first of `blends`, and that of the second if there is one. A predictor
/// that they share is trained once.
pub(crate) fn finish(
    runner: &mut Runner,
    blends: Vec<Vec<Entrant>>,
    seed: u64,
) -> Result<(Finished, Option<Trained>)> {
    let study = runner.study;
    let blends: Vec<Blend> =
        blends.into_iter().map(|parts| plan(runner, parts, seed)).collect::<Result<_>>()?;
    let trials: Vec<Vec<Vec<Trial>>> =
        blends.iter().map(|blend| blend.trials(study, seed)).collect();
    let all: Vec<Trial> = trials.concat().concat();
    let fits = match blends[0].refits {
        true if runner.out_of_time() => Vec::new(),
        refits => {
            runner.observer.begin("training", all.iter().map(|trial| trial.steps).sum());
            runner.run_final(if refits { "refit" } else { "final" }, all)?
        }
    };
    let mut fits = fits.into_iter();
    let mut models = blends.into_iter().zip(trials).map(|(blend, trials)| {
        let finals = trials.iter().map(|part| fits.by_ref().take(part.len()).flatten().collect());
        blend.assemble(runner, finals.collect())
    });
    let model = models.next().unwrap_or_else(|| Err(runner.all_failed()))?;
    Ok((model, models.next().transpose()?.map(|(trained, _)| trained)))
}

/// The number of predictors in a race's model, unless it keeps every fit. A network of the caller's
/// own is too heavy for that.
pub(crate) fn fixed_size(study: &Study) -> Option<usize> {
    (study.options().models.is_some() || study.learners.base.spec.is_own())
        .then(|| study.budget().models)
}

/// How `parts` make a model. Those that have not raced are cross-validated if they are to be
/// refitted, since nothing is then left to stop on.
fn plan(runner: &mut Runner, mut parts: Vec<Entrant>, seed: u64) -> Result<Blend> {
    let (study, options) = (runner.study, runner.study.options());
    let has_raced = parts.iter().all(|part| !part.fits.is_empty());
    let size = if has_raced { fixed_size(study) } else { Some(study.budget().models) };
    parts.truncate(size.unwrap_or(usize::MAX));
    let refits = options.refit.unwrap_or(options.averaged || size.is_none());
    if refits && !has_raced {
        let of_part = |(member, part): (usize, &Entrant)| {
            let trial = final_trial(study, &part.candidate, Stream::Final.seed(seed, member));
            (0..folds(study)).map(move |fold| trial.clone().on(Some(fold)))
        };
        runner.begin(
            "cross-validating",
            parts.iter().map(|part| &part.candidate),
            folds(study) as f64,
        );
        let fits =
            runner.run_final("final", parts.iter().enumerate().flat_map(of_part).collect())?;
        for (part, fits) in parts.iter_mut().zip(fits.chunks(folds(study))) {
            part.fits.extend(fits.iter().flatten().filter(|_| fits[0].is_some()).cloned());
        }
        parts.retain(|part| !part.fits.is_empty());
    }
    Ok(Blend { parts, size, refits })
}

fn folds(study: &Study) -> usize {
    if study.budget().checks() { study.folds.count().min(FOLDS) } else { 1 }
}

fn final_trial(study: &Study, loss: &Candidate, seed: u64) -> Trial {
    study.trial(loss, seed, 1.0).scored_exactly(false)
}

/// The work of training a model with `recipes` that have not raced.
pub(crate) fn outlook(study: &Study, recipes: &[Recipe]) -> Outlook {
    let (models, options) = (study.budget().models, study.options());
    let held_out = if options.refit.unwrap_or(options.averaged) {
        folds(study) * recipes.len().min(models)
    } else {
        0
    };
    Outlook::of_trials(study, recipes, held_out + models, 1.0, false)
        + Outlook::of_solves(study, study.folds.validation_tasks())
}

impl Outlook {
    /// [`train`] with `losses`, with the pool if it needs one that is not yet grown.
    pub fn of_training(study: &Study, losses: &[Candidate]) -> Self {
        let recipes: Vec<_> = losses.iter().map(|loss| loss.recipe.clone()).collect();
        let study = &for_losses(study, losses, is_plain(study, losses));
        let trials = losses.len() * (Schedule::new(study, Effort::Normal).folds + 1);
        Self::of_pool(study)
            + match is_blend(losses) {
                true => {
                    Self::of_trials(study, &recipes, trials, 1.0, false)
                        + Self::of_solves(study, study.folds.validation_tasks())
                }
                false => outlook(study, &recipes),
            }
    }
}

/// The validation regret that [`train`] would report for `loss` with each of `seeds`, without the
/// trainings that only its model needs.
pub(crate) fn validate(
    study: &Study,
    loss: &Candidate,
    seeds: &[u64],
    observer: &dyn Observer,
) -> Result<Vec<Regret>> {
    let options = study.options();
    let members = if options.refit.unwrap_or(options.averaged) { 1 } else { study.budget().models };
    let of_seed = |&seed| {
        (0..members).map(move |member| final_trial(study, loss, Stream::Final.seed(seed, member)))
    };
    let trials: Vec<Trial> = seeds.iter().flat_map(of_seed).collect();
    observer.begin("untuned", trials.iter().map(|trial| trial.steps).sum());
    let mut runner = Runner::new(study, observer);
    let fits = runner.run("untuned", trials)?;
    let regret = |fits: &[Option<Fit>]| {
        let members: Vec<_> = fits.iter().flatten().map(|fit| fit.member.clone()).collect();
        if members.is_empty() {
            Err(runner.all_failed())
        } else {
            study.validate(&study.model(members)?)
        }
    };
    fits.chunks(members).map(regret).collect()
}
