//! Runs trials in parallel, and owns the clock and the record of them.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use pto_train::Fit;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::curves::Curves;
use crate::{Error, Study, Trial};

/// Steps between two reports to the observer.
const REPORT_EVERY: usize = 16;

/// Watches a job's progress, from any thread.
pub trait Observer: Sync {
    /// A stage of about `steps` gradient steps begins, and the one before it is over.
    fn begin(&self, _stage: &str, _steps: usize) {}

    /// This many more of the stage's steps are done, or were saved by stopping early.
    fn advance(&self, _steps: usize) {}
}

/// The observer that shows nothing.
#[derive(Debug, Clone, Copy, Default)]
pub struct Silent;

impl Observer for Silent {}

/// What became of one trial.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record {
    /// The part of the job that ran it, such as `round 3`.
    pub stage: String,
    /// What was trained.
    pub trial: Trial,
    /// Its mean regret on its held-out instances, in the target's units.
    pub regret: Option<f64>,
    /// Why it gave no model, if it gave none.
    pub failure: Option<String>,
}

pub(crate) struct Runner<'a> {
    pub(crate) study: &'a Study,
    pub(crate) observer: &'a dyn Observer,
    pub(crate) records: Vec<Record>,
    started: Instant,
    limit: Option<Duration>,
}

impl<'a> Runner<'a> {
    pub(crate) fn new(study: &'a Study, observer: &'a dyn Observer) -> Self {
        Self { study, observer, records: Vec::new(), started: Instant::now(), limit: None }
    }

    /// Cuts trials short once this many seconds have passed since the runner was made.
    pub(crate) fn limit_to(&mut self, seconds: Option<f64>) {
        self.limit = seconds.map(Duration::from_secs_f64);
    }

    pub(crate) fn out_of_time(&self) -> bool {
        self.limit.is_some_and(|limit| self.started.elapsed() > limit)
    }

    /// Each trial's fit, or `None` where it failed or there was no time to start it.
    /// The first always starts.
    pub(crate) fn run(&mut self, stage: &str, trials: Vec<Trial>) -> Vec<Option<Fit>> {
        let this = &*self;
        let run = |(position, trial): (usize, &Trial)| {
            let mut reported = 0;
            let progress = |steps: usize| {
                if steps - reported == REPORT_EVERY {
                    this.observer.advance(REPORT_EVERY);
                    reported = steps;
                }
                if this.out_of_time() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            let outcome =
                (position == 0 || !this.out_of_time()).then(|| this.study.run(trial, progress));
            this.observer.advance(trial.steps - reported);
            outcome
        };
        let outcomes: Vec<_> = trials.par_iter().enumerate().with_max_len(1).map(run).collect();
        let record = |(trial, outcome): (Trial, Option<crate::Result<Fit>>)| {
            let outcome = outcome?;
            let scored = outcome.as_ref().ok().filter(|_| trial.fold.is_some());
            let regret = scored.map(|fit| fit.validation.mean() * self.study.encoding.unit());
            let failure = outcome.as_ref().err().map(ToString::to_string);
            let best_step = outcome.as_ref().ok().map(|fit| fit.best_step);
            tracing::debug!(
                stage,
                regret,
                best_step,
                failure,
                rate = trial.candidate.learning_rate,
                "trial"
            );
            self.records.push(Record { stage: stage.into(), trial, regret, failure });
            outcome.ok()
        };
        trials.into_iter().zip(outcomes).map(record).collect()
    }

    /// Each trial's mean held-out regret in the encoding's unit, or infinity where it has none.
    pub(crate) fn score(&mut self, stage: &str, trials: Vec<Trial>) -> Vec<f64> {
        let score = |fit: Option<Fit>| {
            let mut curves = Curves::default();
            fit.iter().for_each(|fit| curves.add(fit));
            curves.lowest()
        };
        self.run(stage, trials).into_iter().map(score).collect()
    }

    /// The error for a stage in which no trial gave a model.
    pub(crate) fn all_failed(&self) -> Error {
        let reason = self.records.iter().find_map(|record| record.failure.clone());
        Error::AllFailed(reason.unwrap_or_else(|| "time ran out; raise search.time_limit".into()))
    }
}

/// The position of the least finite score; the first among equals.
pub(crate) fn best(scores: &[f64]) -> Option<usize> {
    (0..scores.len())
        .filter(|&at| scores[at].is_finite())
        .min_by(|&a, &b| scores[a].total_cmp(&scores[b]))
}
