//! The search: propose candidates, race them, blend the survivors and refit them.
//!
//! Settings and the data narrow the candidates. They never choose another way of searching.

use std::time::{Duration, Instant};

use atgp_loss::Recipe;

use crate::ensemble::{self, HeldOut};
use crate::propose::space::{self, Open, Paper, Space};
use crate::propose::{Rounds, portfolio};
use crate::race::{Entrant, Race, Rung, Schedule, best_l2, enter, rung};
use crate::runner::Runner;

use crate::tune::{self, tune_with};
use crate::{
    Candidate, Error, Observer, Outlook, Record, Result, SearchOptions, SpaceKind, Study, Trained,
};

/// With a time limit, this share of it is for choosing and the rest for the final training.
const CHOOSING_SHARE: f64 = 0.8;

/// The losses for a single predictor get this share of a training, and this many go on.
const SCREENING: (f64, usize) = (0.4, 4);
/// Every trial's record keeps its matrix.
const MAX_DENSE_ENTRIES: usize = 20_000_000;

/// What a search found.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Found {
    /// What the model blends, largest share first.
    pub losses: Vec<Candidate>,
    /// The final model.
    pub trained: Trained,
    /// The best predictor that was trained with l2. The paper's spaces have none.
    pub baseline: Option<Trained>,
    /// Every trial, in order.
    pub records: Vec<Record>,
    /// Whether the time limit ended the search before its budget did.
    pub timed_out: bool,
}

/// Finds predictors and losses for `study`, and trains a model with them. Trials run on the current
/// rayon pool, and without a time limit the result does not depend on its size.
pub fn search(
    study: &Study,
    options: &SearchOptions,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Found> {
    search_from(study, options, None, seed, observer)
}

/// [`search`], with the paper's grid search skipped if `tuned` is its result.
pub(crate) fn search_from(
    study: &Study,
    options: &SearchOptions,
    tuned: Option<&Candidate>,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Found> {
    options.check()?;
    let limit = options.time_limit.map(|seconds| Instant::now() + Duration::from_secs_f64(seconds));
    let study = limit.map_or_else(|| study.clone(), |deadline| study.with_deadline(deadline));
    let study = &study.with_pool_grown(observer)?.sparing_validation();
    let runner = &mut Runner::new(study, observer);

    runner.use_time_share(CHOOSING_SHARE);
    let entrants = match options.space {
        SpaceKind::Mixed => propose_portfolio(runner, options, seed)?,
        SpaceKind::Dog | SpaceKind::Dense => {
            vec![propose_paper(runner, options, tuned, seed)?.into()]
        }
    };
    let schedule = Schedule::new(study, options.effort);
    let finalists = schedule.cross_validate(runner, schedule.select(entrants), seed)?;
    let timed_out = study.pool.is_short || runner.out_of_time();
    runner.use_time_share(1.0);

    // A share is a worth beside the others, so it must be found among those that there is room for.
    let room = ensemble::fixed_size(study).unwrap_or(usize::MAX).min(finalists.len());
    let shares = HeldOut::new(study, &finalists[..room])?.shares()?;
    let l2 = best_l2(&finalists).filter(|&at| !finalists[at].fits.is_empty());
    let l2 = l2.map(|at| ensemble::with_shares(&finalists[at..=at], &[1.0]));
    let blends = [ensemble::with_shares(&finalists, &shares)].into_iter().chain(l2).collect();
    let ((trained, losses), baseline) = ensemble::finish(runner, blends, seed)?;
    let timed_out = timed_out || runner.out_of_time();
    Ok(Found { losses, trained, baseline, timed_out, records: std::mem::take(&mut runner.records) })
}

/// The portfolio's starts, other losses for the best of them, and the policy's choice, each trained
/// on the first fold. If no start finishes, it gives the first untrained.
fn propose_portfolio(
    runner: &mut Runner,
    options: &SearchOptions,
    seed: u64,
) -> Result<Vec<Entrant>> {
    let (study, mut space) = (runner.study, space::open(runner.study, options));
    let mut starts = portfolio::starts(study, options.effort);
    if starts.is_empty() {
        starts = screen(runner, &mut *space, seed)?;
    }
    let mut entrants = enter(runner, "starts", &starts, seed)?;
    let Some(leader) = entrants.first().map(|first| first.candidate.clone()) else {
        return Ok(vec![starts.swap_remove(0).into()]);
    };
    let mut ranked = entrants.iter().map(|entrant| &entrant.candidate);
    let network = ranked.find(|candidate| portfolio::is_network(candidate)).unwrap_or(&leader);
    let mut more = portfolio::variations(study, &leader, network, options.effort);
    let mut ranked = entrants.iter().map(|entrant| &entrant.candidate);
    let base = ranked.find(|candidate| portfolio::learns_decisions(candidate)).unwrap_or(network);
    let rounds = Rounds::new(study, options, &base.recipe);
    if rounds.trials() > 0 {
        if base.predictor.is_some() {
            space.follow(base);
        }
        more.push(rounds.run(runner, &*space, |round| round, seed)?);
    }
    more.retain(|candidate| !starts.contains(candidate));
    if !more.is_empty() && !runner.out_of_time() {
        entrants.extend(enter(runner, "other losses", &more, seed)?);
    }
    Ok(entrants)
}

/// For a single predictor, the best of the starting points of `space`, which is moved to the leader.
fn screen(runner: &mut Runner, space: &mut dyn Open, seed: u64) -> Result<Vec<Candidate>> {
    let points = space.starts();
    let starts: Vec<Candidate> = points.iter().map(|point| space.candidate(point)).collect();
    let entrants: Vec<Entrant> = starts.iter().cloned().map(Into::into).collect();
    runner.begin("screening losses", &starts, SCREENING.0);
    let survives = |ranked: &[Entrant], at| at < SCREENING.1 || Some(at) == best_l2(ranked);
    let race = Race { stage: "screening", score: Entrant::trough, survives: &survives };
    let best = race.run(runner, entrants, [Rung { share: SCREENING.0, ..rung(0, seed) }])?;
    let Some(leader) = best.first() else { return Ok(starts[..1].to_vec()) };
    space.centre_on(
        &points[starts.iter().position(|start| *start == leader.candidate).unwrap_or(0)],
    );
    Ok(best.into_iter().map(|entrant| entrant.candidate).collect())
}

/// The paper's θ_T, after its grid search for the temperature and the learning rate.
fn propose_paper(
    runner: &mut Runner,
    options: &SearchOptions,
    tuned: Option<&Candidate>,
    seed: u64,
) -> Result<Candidate> {
    let (study, space) = (runner.study, Paper::new(runner.study, options, seed));
    let grid = space.grid(options);
    let trials = Rounds::new(study, options, &grid[0]).trials();
    if options.space == SpaceKind::Dense && space.axes().len() * trials > MAX_DENSE_ENTRIES {
        return Err(Error::Invalid(format!(
            "the matrices of {trials} trials pass the limit of {MAX_DENSE_ENTRIES} entries; lower \
             search.rounds or search.samples, or use another search.space"
        )));
    }
    let tuned = tuned.cloned().map_or_else(|| tune_with(runner, &grid, seed), Ok)?;
    Rounds::new(study, options, &tuned.recipe).run(runner, &space.tuned_to(&tuned), |_| 0, seed)
}

/// The work of [`search`], as if every candidate were of the study's own predictor.
fn outlook(study: &Study, options: &SearchOptions) -> Outlook {
    if options.space != SpaceKind::Mixed {
        let grid = Paper::new(study, options, 0).grid(options);
        let rounds = Rounds::new(study, options, &grid[0]).outlook(study);
        return tune::outlook(study, &grid) + rounds + ensemble::outlook(study, &grid[..1]);
    }
    let starts = portfolio::starts(study, options.effort);
    let (mut recipes, mut count): (Vec<Recipe>, _) =
        (starts.iter().map(|start| start.recipe.clone()).collect(), starts.len());
    let mut screening = Outlook::default();
    if starts.is_empty() {
        let space = space::open(study, options);
        recipes = space.starts().iter().map(|point| space.candidate(point).recipe).collect();
        (screening, count) = (
            Outlook::of_trials(study, &recipes, recipes.len(), SCREENING.0, false),
            SCREENING.1 + 1,
        );
    }
    let Schedule { finalists, folds } = Schedule::new(study, options.effort);
    screening
        + Outlook::of_trials(study, &recipes, count + 2 + (finalists + 1) * folds, 1.0, false)
        + Rounds::new(study, options, &recipes[0]).outlook(study)
        + Outlook::of_solves(study, 2 * study.folds.validation_tasks())
}

impl Outlook {
    /// [`search`], with the pool if that is not yet grown.
    pub fn of_search(study: &Study, options: &SearchOptions) -> Result<Self> {
        options.check()?;
        Ok(Self::of_pool(study) + outlook(study, options))
    }

    /// [`crate::tune`] of `recipe` and then [`crate::train`], once a search has grown the pool.
    pub fn of_baseline(study: &Study, recipe: &Recipe) -> Self {
        let recipes = std::slice::from_ref(recipe);
        tune::outlook(study, recipes) + ensemble::outlook(study, recipes)
    }
}
