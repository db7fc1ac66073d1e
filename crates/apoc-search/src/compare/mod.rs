//! Methods × seeds on the same splits, networks and tuning.

mod grid;
mod method;
mod tuned;
mod tuner;

use std::sync::Once;
use std::time::Instant;

use datasets::Scenario;
use pto_sim::Estimate;
use pto_solvers::Regret;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use method::Method;
pub use tuned::{Choice, Tuned};

use crate::error::require_count;
use crate::{Candidate, Error, Observer, Result, SearchOptions, Study};

/// One method's results, seed by seed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MethodResult {
    /// The method's name.
    pub name: String,
    /// Its regret on the test data.
    pub test: Vec<Regret>,
    /// Its regret on the validation data.
    pub validation: Vec<Regret>,
    /// The loss and learning rate that tuning or searching chose.
    pub losses: Vec<Candidate>,
    /// How it was tuned, unless it had nothing to tune or its own search covers that.
    #[serde(default)]
    pub tuned: Option<Tuned>,
    /// The wall-clock time of its tuning and all its seeds.
    pub seconds: f64,
}

/// A method that gave no result.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Skipped {
    /// The method's name.
    pub name: String,
    /// Why it does not apply, or how it failed.
    pub reason: String,
}

/// The results of [`compare`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Comparison {
    /// In the order asked for.
    pub methods: Vec<MethodResult>,
    /// Deciding at random, for scale.
    pub chance: MethodResult,
    /// The methods that gave no result.
    pub skipped: Vec<Skipped>,
    /// The distinct times of the test instances, which are what an interval takes as samples.
    pub instances: usize,
}

impl MethodResult {
    /// Each seed's test regret for each decision.
    pub fn by_seed(&self) -> Vec<&[f64]> {
        self.test.iter().map(|regret| regret.each.as_slice()).collect()
    }
}

impl Comparison {
    /// A method's mean test regret.
    pub fn regret(&self, method: &MethodResult) -> Estimate {
        Estimate::new(&method.by_seed(), self.instances)
    }

    /// The method with the least mean test regret.
    pub fn best(&self) -> &MethodResult {
        let total =
            |method: &MethodResult| method.test.iter().map(|regret| regret.total).sum::<f64>();
        self.methods.iter().min_by(|a, b| total(a).total_cmp(&total(b))).unwrap_or(&self.chance)
    }

    /// How much more test regret a method has than the best one, paired.
    pub fn behind_best(&self, method: &MethodResult) -> Estimate {
        Estimate::difference(&method.by_seed(), &self.best().by_seed(), self.instances)
    }
}

/// Tunes each method once, then trains it with each of `seeds` and scores it on `test`.
pub fn compare(
    study: &Study,
    test: &[Scenario],
    methods: &[Method],
    options: &SearchOptions,
    seeds: &[u64],
    observer: &dyn Observer,
) -> Result<Comparison> {
    options.check()?;
    require_count("compare.seeds", Some(seeds.len()), 1, 1000)?;
    if test.is_empty() {
        return Err(Error::Invalid(
            "a comparison needs test data; give data.split a test part".into(),
        ));
    }
    let study = &study.with_pool_grown(observer)?;
    let (mut results, mut skipped, mut failure) = (Vec::new(), Vec::new(), None);
    for method in methods {
        let name = method.name().to_owned();
        match run(study, test, method, options, seeds, observer) {
            Ok(result) => results.push(result),
            Err(
                error @ (Error::Loss(pto_losses::Error::NotApplicable(_)) | Error::AllFailed(_)),
            ) => {
                skipped.push(Skipped { name, reason: error.to_string() });
                failure = failure.or(matches!(error, Error::AllFailed(_)).then_some(error));
            }
            Err(error) => return Err(error),
        }
    }
    if let Some(failure) = failure.filter(|_| results.is_empty()) {
        return Err(failure);
    }
    Ok(Comparison {
        methods: results,
        chance: chance(study, test, seeds)?,
        skipped,
        instances: pto_sim::times(test),
    })
}

fn run(
    study: &Study,
    test: &[Scenario],
    method: &Method,
    options: &SearchOptions,
    seeds: &[u64],
    observer: &dyn Observer,
) -> Result<MethodResult> {
    let started = Instant::now();
    let name = method.name().to_owned();
    let stage = |seeds| Named { name: &name, seeds, observer, begun: Once::new() };
    let mut grid = method.grid(study, options, seeds[0]);
    let point = grid.as_mut().map(|grid| tuner::tune(study, grid, seeds[0], &stage(1)));
    let chosen = grid.as_ref().zip(point.transpose()?);
    let candidate = chosen.map(|(grid, point)| grid.candidate(point));
    let named = stage(seeds.len());
    let one = |&seed: &u64| -> Result<_> {
        let (trained, loss) = method.train(study, options, candidate.as_ref(), seed, &named)?;
        Ok((study.play(&trained.model, test)?.regret(), (trained.validation, loss)))
    };
    // A search fills the cores by itself, and its time limit is for a search that has them.
    let by_seed: Result<Vec<_>> = match options.time_limit {
        Some(_) => seeds.iter().map(one).collect(),
        None => seeds.par_iter().with_max_len(1).map(one).collect(),
    };
    let (test, (validation, losses)): (_, (Vec<_>, _)) = by_seed?.into_iter().unzip();
    let seconds = started.elapsed().as_secs_f64();
    tracing::info!(method = name, seconds, "compared");

    let tuned = match chosen.map(|(grid, point)| (grid, Tuned::new(grid.choices(point)))) {
        Some((_, tuned)) if tuned.choices.is_empty() => None,
        Some((grid, tuned)) if !method.searches() => {
            let default = grid.candidate(grid.default());
            Some(tuned.against(&default, &validation, study, seeds, &stage(1))?)
        }
        other => other.map(|(_, tuned)| tuned),
    };
    if let Some(tuned) = tuned.as_ref().filter(|tuned| tuned.at_edge()) {
        tracing::warn!(
            "tuning {name} ended at the edge of its widest grid, with {tuned}, so it may be \
             undertuned; if the rate is what is at the edge, move train.learning_rate towards it"
        );
    }
    Ok(MethodResult { name, test, validation, losses, tuned, seconds })
}

fn chance(study: &Study, test: &[Scenario], seeds: &[u64]) -> Result<MethodResult> {
    let by_seed = |scenarios| {
        seeds
            .iter()
            .map(|&seed| Ok(study.simulator().chance(scenarios, seed)?.regret()))
            .collect::<Result<_>>()
    };
    let (test, validation) = (by_seed(test)?, by_seed(study.folds.validation())?);
    Ok(MethodResult {
        name: "random".into(),
        test,
        validation,
        losses: Vec::new(),
        tuned: None,
        seconds: 0.0,
    })
}

/// Shows one method's seeds, which run side by side, as one stage after another under its name.
struct Named<'a> {
    name: &'a str,
    seeds: usize,
    observer: &'a dyn Observer,
    begun: Once,
}

impl Observer for Named<'_> {
    fn begin(&self, stage: &str, steps: usize) {
        self.begun.call_once(|| {
            self.observer.begin(&format!("{}: {stage}", self.name), steps * self.seeds)
        });
    }

    fn advance(&self, steps: usize) {
        self.observer.advance(steps);
    }
}
