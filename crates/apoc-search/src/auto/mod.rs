//! The default search: races predictors, inputs and losses together, and blends the survivors.
//!
//! Every start is trained on one fold. The best go on to further folds, their held-out
//! predictions give the weights, and their fits on those folds become the model's members.

mod blend;
mod contender;
mod field;
mod weights;

pub use blend::Part;

use datasets::HistoryUse;

use crate::ensemble::finish;
use crate::runner::Runner;
use crate::{Candidate, Effort, Error, Outlook, Result, Study, Trained};
use blend::assemble;
use contender::{Contender, heat, refit};
use weights::HeldOut;

/// With a time limit, this share of it is for the folds and the rest for refitting.
const RACING_SHARE: f64 = 0.8;
/// A start goes on only if its regret is within this factor of the best one's.
const HOPELESS: f64 = 1.6;

/// How much an effort buys.
struct Plan {
    /// The most contenders after the first fold, apart from the baseline.
    survivors: usize,
    folds: usize,
}

impl Plan {
    fn new(study: &Study, effort: Effort) -> Self {
        // Few decisions say little, and are quick to train on.
        let more = [200, 50].iter().filter(|&&few| study.tasks()[1] < few).count();
        let (survivors, folds) = match effort {
            Effort::Quick => (4, 1),
            Effort::Normal => (6, 3 + more),
            Effort::Thorough => (7, 5 + more),
        };
        Self { survivors, folds: folds.min(study.folds) }
    }
}

/// What a race gives.
pub(crate) struct Raced {
    pub(crate) trained: Trained,
    pub(crate) losses: Vec<Candidate>,
    /// The best predictor that was trained with l2.
    pub(crate) baseline: Option<Trained>,
    pub(crate) timed_out: bool,
}

/// A thorough search has `refine` look for a better loss for the best network.
pub(crate) fn search(
    runner: &mut Runner,
    effort: Effort,
    seed: u64,
    refine: impl FnOnce(&mut Runner, &Candidate) -> Result<Candidate>,
) -> Result<Raced> {
    let (study, plan) = (runner.study, Plan::new(runner.study, effort));
    let starts = field::starts(study, effort);
    runner.use_time_share(RACING_SHARE);
    runner.observer.begin("racing", steps(study, &starts, 1));
    let mut field = heat(runner, "starts", &enter(&starts), 0, seed)?;
    let Some(leader) = field.first().map(|own| own.candidate.clone()) else {
        // This gives the trial that got furthest, or says why all failed.
        let (trained, losses) = finish(runner, starts[..1].to_vec(), seed)?;
        return Ok(Raced { trained, losses, baseline: None, timed_out: runner.out_of_time() });
    };
    let network =
        field.iter().map(|own| &own.candidate).find(|own| field::is_network(own)).cloned();
    let mut more = field::variations(study, &leader, network.as_ref(), effort);
    if let Some(network) = network.filter(|_| effort == Effort::Thorough) {
        more.push(refine(runner, &network)?);
    }
    more.retain(|own| !starts.contains(own));
    if !more.is_empty() && !runner.out_of_time() {
        runner.observer.begin("trying other losses", steps(study, &more, 1));
        field.extend(heat(runner, "other losses", &enter(&more), 0, seed)?);
        field.sort_by(|a, b| a.regret().total_cmp(&b.regret()));
    }
    let mut field = cross_validate(runner, survivors(field, plan.survivors), plan.folds, seed)?;

    let timed_out = runner.out_of_time();
    runner.use_time_share(1.0);
    let shares = HeldOut::new(study, &field)?.shares()?;
    let l2 = field.iter().position(|own| own.candidate.forecasts());
    refit(runner, &mut field, |at| shares[at] > 0.0 || Some(at) == l2, seed)?;
    let (trained, losses) = assemble(runner, &field, &shares)?;
    let baseline = l2.map(|at| assemble(runner, &field[at..=at], &[1.0])).transpose()?;
    Ok(Raced { trained, losses, baseline: baseline.map(|own| own.0), timed_out })
}

/// Trains the blend that a search found, from its `losses` and their shares.
pub(crate) fn train(runner: &mut Runner, losses: &[Candidate], seed: u64) -> Result<Trained> {
    let reads_history = |own: &Candidate| {
        own.predictor
            .as_ref()
            .and_then(|spec| spec.inputs.history)
            .is_some_and(|own| own != HistoryUse::None)
    };
    if losses.iter().any(reads_history) && !runner.study.has_history() {
        return Err(Error::Invalid(
            "the search of loss.from used history; give the same [data] keys as it had, data.history among them".into(),
        ));
    }
    let plain: Vec<_> = losses.iter().map(|own| Candidate { share: None, ..own.clone() }).collect();
    runner.observer.begin("training", steps(runner.study, &plain, 1));
    let field = heat(runner, "final", &enter(&plain), 0, seed)?;
    if field.is_empty() {
        return Err(runner.all_failed());
    }
    let mut field =
        cross_validate(runner, field, Plan::new(runner.study, Effort::Normal).folds, seed)?;
    let position = |own: &Contender| plain.iter().position(|other| *other == own.candidate);
    field.sort_by_key(position);
    if field.len() < losses.len() {
        let (failed, all) = (losses.len() - field.len(), losses.len());
        tracing::warn!(
            "{failed} of the {all} parts could not be trained, and the model goes without them"
        );
    }
    let share = |own: &Contender| position(own).and_then(|at| losses[at].share).unwrap_or(0.0);
    let shares = weights::normalized(field.iter().map(share).collect());
    refit(runner, &mut field, |_| true, seed)?;
    Ok(assemble(runner, &field, &shares)?.0)
}

/// The work of [`search`] or, with `losses`, of [`train`], as if each were the study's own network.
pub(crate) fn outlook(study: &Study, effort: Effort, losses: Option<&[Candidate]>) -> Outlook {
    let (plan, starts) = (Plan::new(study, effort), field::starts(study, effort));
    let (field, count) = match losses {
        Some(losses) => (losses, losses.len() * (plan.folds + 1)),
        None => (&starts[..], starts.len() + 2 + (plan.survivors + 1) * plan.folds),
    };
    let recipes: Vec<_> = field.iter().map(|own| own.recipe.clone()).collect();
    Outlook::of_trials(study, &recipes, count, 1.0, false)
        + Outlook::of_solves(study, 2 * study.tasks()[1])
}

fn enter(candidates: &[Candidate]) -> Vec<Contender> {
    candidates.iter().cloned().map(Contender::new).collect()
}

/// The steps of `times` trainings of each of `candidates`, for the progress bar.
fn steps(study: &Study, candidates: &[Candidate], times: usize) -> usize {
    // A time limit leaves no time to encode every input just to count its steps.
    let budget = |own: &Candidate| {
        study.time_left().map_or_else(|| study.budget_of(own), |_| study.budget())
    };
    times * candidates.iter().map(|own| budget(own).steps(&own.recipe)).sum::<usize>()
}

/// At most `count` of the `ranked`, and the best with l2.
fn survivors(ranked: Vec<Contender>, count: usize) -> Vec<Contender> {
    let (best, l2) = (ranked[0].regret(), ranked.iter().position(|own| own.candidate.forecasts()));
    let goes_on = |(at, own): &(usize, Contender)| {
        *at < count && own.regret() <= HOPELESS * best || Some(*at) == l2
    };
    ranked.into_iter().enumerate().filter(goes_on).map(|own| own.1).collect()
}

/// Runs `field` on each further fold. A fold that the clock cuts short is dropped.
fn cross_validate(
    runner: &mut Runner,
    mut field: Vec<Contender>,
    folds: usize,
    seed: u64,
) -> Result<Vec<Contender>> {
    let candidates: Vec<_> = field.iter().map(|own| own.candidate.clone()).collect();
    runner.observer.begin("cross-validating", steps(runner.study, &candidates, folds));
    for fold in 1..folds {
        if runner.out_of_time() {
            break;
        }
        let finished = heat(runner, "finalists", &field, fold, seed)?;
        if finished.is_empty() || runner.out_of_time() && finished.len() < field.len() {
            break;
        }
        field = finished;
    }
    Ok(field)
}
