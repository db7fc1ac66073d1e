//! The search: the paper's Algorithm 1, and the default search that is built around it.

use std::time::{Duration, Instant};

use atgp_loss::Recipe;

use crate::auto::{self, Raced};
use crate::ensemble::{self, finish};
use crate::policy::{self, Distribution, Tuning};
use crate::race::{Entrant, Heat, race, trainings};
use crate::runner::{Runner, best};
use crate::space::{Mixed, Paper, Space};
use crate::trial::Stream;
use crate::tune::{self, tune_with};
use crate::{
    Candidate, Effort, Error, Observer, Outlook, Record, Result, SearchOptions, SpaceKind, Study,
    Trained,
};

/// The most losses that the final model averages over.
const CONTENDERS: usize = 3;
/// Every trial's record keeps its matrix.
const MAX_DENSE_ENTRIES: usize = 20_000_000;
const SAMPLES: usize = 8;
const TRIAL_SHARE: f64 = 0.4;
/// The default rounds add up to about this much work, within [`ROUNDS`].
const ROUNDS_WORK: f64 = 15e9;
const ROUNDS: (f64, f64) = (2.0, 6.0);
/// With a time limit, this share of it is for searching and the rest for the final training.
const SEARCHING_SHARE: f64 = 0.7;
const START_HEATS: [Heat; 2] = [Heat::new(usize::MAX, 0.4), Heat::new(4, 1.0)];
const FINAL_HEATS: [Heat; 3] = [Heat::decisive(6), Heat::decisive(4), Heat::decisive(4)];

/// What a search found.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Found {
    /// The best loss, then any that validation could not tell from it. The model averages over them.
    pub losses: Vec<Candidate>,
    /// The final model.
    pub trained: Trained,
    /// The best predictor that was trained with l2, if predictors were raced.
    pub baseline: Option<Trained>,
    /// Every trial, in order.
    pub records: Vec<Record>,
    /// Whether the time limit ended the search before its budget did.
    pub timed_out: bool,
}

/// Finds a loss for `study` and trains a model with it. Trials run on the current rayon pool, and
/// without a time limit the result does not depend on its size.
pub fn search(
    study: &Study,
    options: &SearchOptions,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Found> {
    if !study.races_predictors(options) {
        return search_from(study, options, None, seed, observer);
    }
    let study = &ready(study, options, observer)?;
    let mut runner = Runner::new(study, observer);
    let Raced { trained, losses, baseline, timed_out } =
        auto::search(&mut runner, options.effort, seed, |runner, network| {
            refine(runner, network, options, seed)
        })?;
    let timed_out = timed_out || study.pool_is_short || runner.out_of_time();
    Ok(Found { losses, trained, baseline, timed_out, records: runner.records })
}

/// `study` with its deadline set and its pool grown.
fn ready(study: &Study, options: &SearchOptions, observer: &dyn Observer) -> Result<Study> {
    options.check()?;
    let limit = options.time_limit.map(|seconds| Instant::now() + Duration::from_secs_f64(seconds));
    let study = limit.map_or_else(|| study.clone(), |deadline| study.with_deadline(deadline));
    Ok(study.with_pool_grown(observer)?.sparing_validation())
}

/// [`search`] for a loss alone, with the paper's grid search skipped if `tuned` is its result.
pub(crate) fn search_from(
    study: &Study,
    options: &SearchOptions,
    tuned: Option<&Candidate>,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Found> {
    let study = &ready(study, options, observer)?;
    let mut runner = Runner::new(study, observer);
    runner.use_time_share(SEARCHING_SHARE);
    let losses = match options.space {
        SpaceKind::Mixed => mixed_search(&mut runner, options, seed)?,
        SpaceKind::Dog | SpaceKind::Dense => vec![paper_search(&mut runner, options, tuned, seed)?],
    };
    let timed_out = study.pool_is_short || runner.out_of_time();
    runner.use_time_share(1.0);
    let (trained, losses) = finish(&mut runner, losses, seed)?;
    Ok(Found {
        losses,
        trained,
        baseline: None,
        timed_out: timed_out || runner.out_of_time(),
        records: runner.records,
    })
}

/// The work of [`search`], as far as it is known before any trial.
pub(crate) fn outlook(study: &Study, options: &SearchOptions) -> Outlook {
    let (typical, races, losses) = if options.space == SpaceKind::Mixed {
        let space = Mixed::new(study, options);
        let starts: Vec<_> = space.starts().iter().map(|own| space.candidate(own).recipe).collect();
        let races = Outlook::of_race(study, &starts, starts.len(), &START_HEATS)
            + Outlook::of_race(study, &starts, usize::MAX, final_heats(study));
        (starts, races, CONTENDERS - 1)
    } else {
        let grid = Paper::new(study, options, 0).grid(options);
        let tuning = tune::outlook(study, &grid);
        (grid, tuning, 1)
    };
    let plan = Plan::new(study, options, &typical[0], "reinforce");
    races
        + Outlook::of_trials(study, &typical, plan.rounds * plan.samples, plan.share, false)
        + ensemble::outlook(study, &typical[..losses])
}

fn final_heats(study: &Study) -> &'static [Heat] {
    if study.budget().heavy { &FINAL_HEATS[1..2] } else { &FINAL_HEATS }
}

/// The paper's search: its result is θ_T.
fn paper_search(
    runner: &mut Runner,
    options: &SearchOptions,
    tuned: Option<&Candidate>,
    seed: u64,
) -> Result<Candidate> {
    let space = Paper::new(runner.study, options, seed);
    let trials = options.samples.unwrap_or(SAMPLES) * options.rounds.unwrap_or(ROUNDS.1 as usize);
    if options.space == SpaceKind::Dense && space.axes().len() * trials > MAX_DENSE_ENTRIES {
        return Err(Error::Invalid(format!(
            "the matrices of {trials} trials pass the limit of {MAX_DENSE_ENTRIES} entries; lower \
             search.rounds or search.samples, or use another search.space"
        )));
    }
    let tuned = match tuned {
        Some(tuned) => tuned.clone(),
        None => tune_with(runner, &space.grid(options), seed)?,
    };
    let plan = Plan::new(runner.study, options, &tuned.recipe, "reinforce");
    runner.observer.begin("searching", plan.steps(0.0));
    Ok(rounds(runner, &space.tuned_to(&tuned), &plan, |_| 0, seed)?.choice)
}

/// Races the starting points, runs the policy from the best, and races the finalists.
fn mixed_search(runner: &mut Runner, options: &SearchOptions, seed: u64) -> Result<Vec<Candidate>> {
    let mut space = Mixed::new(runner.study, options);
    let points = space.starts();
    let starts: Vec<Candidate> = points.iter().map(|point| space.candidate(point)).collect();
    let plan = Plan::new(runner.study, options, &starts[0].recipe, "reinforce");
    let final_heats = final_heats(runner.study);
    let raced = trainings(&START_HEATS, starts.len()) + trainings(final_heats, usize::MAX);
    runner.observer.begin("searching", plan.steps(raced));

    let leaders = race(runner, "starts", starts.clone(), &START_HEATS, seed, 0)?;
    let leader = starts.iter().position(|start| *start == leaders[0].candidate).unwrap_or(0);
    space.centre_on(&points[leader]);
    let Rounds { choice, winners } =
        rounds(runner, &space, &plan, |round| START_HEATS.len() + round, seed)?;

    let mut finalists = vec![choice];
    let others = leaders
        .into_iter()
        .take(3)
        .map(|entrant| entrant.candidate)
        .chain(winners.into_iter().rev());
    for candidate in others {
        if !finalists.contains(&candidate) {
            finalists.push(candidate);
        }
    }
    let first = START_HEATS.len() + plan.rounds;
    Ok(contenders(race(runner, "finalists", finalists, final_heats, seed, first)?))
}

/// The policy's choice of a loss for the predictor of `candidate`.
fn refine(
    runner: &mut Runner,
    candidate: &Candidate,
    options: &SearchOptions,
    seed: u64,
) -> Result<Candidate> {
    let space = Mixed::new(runner.study, options).for_predictor(candidate.predictor.clone());
    let plan = Plan::new(runner.study, options, &candidate.recipe, "reinforce");
    runner.observer.begin("searching the loss", plan.steps(0.0));
    Ok(rounds(runner, &space, &plan, |round| round, seed)?.choice)
}

/// The best of `ranked`, and those whose paired difference from it is within its standard error.
fn contenders(ranked: Vec<Entrant>) -> Vec<Candidate> {
    let best = ranked[0].regrets.clone();
    let close =
        ranked.into_iter().take(CONTENDERS).filter(|entrant| !entrant.regrets.exceeds(&best, 1.0));
    close.map(|entrant| entrant.candidate).collect()
}

/// The settled options of Algorithm 1.
struct Plan<'a> {
    policy: &'a str,
    tuning: Tuning,
    rounds: usize,
    samples: usize,
    share: f64,
    full_steps: usize,
}

impl<'a> Plan<'a> {
    fn new(
        study: &Study,
        options: &'a SearchOptions,
        typical: &Recipe,
        default_policy: &'a str,
    ) -> Self {
        let (samples, share) =
            (options.samples.unwrap_or(SAMPLES), options.trial_share.unwrap_or(TRIAL_SHARE));
        let affordable = ROUNDS_WORK / (study.budget().work(typical) * share * samples as f64);
        let default = Tuning::default();
        Self {
            policy: options.policy.as_deref().unwrap_or(default_policy),
            tuning: Tuning {
                step_size: options.step_size.unwrap_or(default.step_size),
                clip: options.clip.unwrap_or(default.clip),
            },
            rounds: options.rounds.unwrap_or(match options.effort {
                Effort::Quick if options.space == SpaceKind::Mixed => 0,
                Effort::Thorough => 2 * affordable.clamp(ROUNDS.0, ROUNDS.1) as usize,
                _ => affordable.clamp(ROUNDS.0, ROUNDS.1) as usize,
            }),
            samples,
            share,
            full_steps: study.steps(typical),
        }
    }

    /// The steps in the rounds and in `extra` full trainings.
    fn steps(&self, extra: f64) -> usize {
        (((self.rounds * self.samples) as f64 * self.share + extra) * self.full_steps as f64)
            as usize
    }
}

struct Rounds {
    /// The policy's final choice.
    choice: Candidate,
    /// Each round's best sample.
    winners: Vec<Candidate>,
}

/// Algorithm 1's loop. A round's samples share a seed, and are scored on the fold that `fold` gives.
fn rounds(
    runner: &mut Runner,
    space: &dyn Space,
    plan: &Plan,
    fold: impl Fn(usize) -> usize,
    seed: u64,
) -> Result<Rounds> {
    let start = Distribution::new(space.axes(), Stream::Policy.seed(seed, 0));
    let mut policy = policy::named(plan.policy)?(start, plan.tuning);
    let mut winners = Vec::new();
    for round in 0..plan.rounds {
        if runner.out_of_time() {
            break;
        }
        let points = policy.ask(plan.samples);
        let seed = Stream::Round.seed(seed, round);
        let trial = |point: &Vec<f64>| {
            runner.study.trial(&space.candidate(point), seed, plan.share).on(Some(fold(round)))
        };
        let trials = points.iter().map(trial).collect();
        let regrets = runner.score(&format!("round {}", round + 1), trials)?;
        if runner.out_of_time() {
            break;
        }
        policy.tell(&points, &regrets.iter().map(|regret| -regret).collect::<Vec<_>>());
        if let Some(winner) = best(&regrets) {
            tracing::info!(
                round = round + 1,
                regret = regrets[winner] * runner.study.encoding().unit(),
                "best of the round"
            );
            winners.push(space.candidate(&points[winner]));
        }
    }
    Ok(Rounds { choice: space.candidate(&policy.choice()), winners })
}
