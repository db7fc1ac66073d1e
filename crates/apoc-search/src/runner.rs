//! Runs trials in parallel, and owns the clock, the record of them and the best so far.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use pto_train::{Fit, Member};
use serde::{Deserialize, Serialize};

use crate::curves::Curves;
use crate::{BestSoFar, Error, Result, Study, Trial};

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
    /// The best trial so far, with its regret.
    leader: Option<(Trial, f64, Member)>,
    started: Instant,
    limit: Option<Duration>,
}

impl<'a> Runner<'a> {
    pub(crate) fn new(study: &'a Study, observer: &'a dyn Observer) -> Self {
        Self {
            study,
            observer,
            records: Vec::new(),
            leader: None,
            started: Instant::now(),
            limit: None,
        }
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
    pub(crate) fn run(&mut self, stage: &str, trials: Vec<Trial>) -> Result<Vec<Option<Fit>>> {
        let mut outcomes: Vec<Option<Result<Fit>>> = trials.iter().map(|_| None).collect();
        let mut queue: Vec<_> = trials.iter().zip(&mut outcomes).enumerate().collect();
        // Long trials start first, so that no core waits long at the end of the stage.
        let work = |trial: &Trial| {
            trial.steps as f64
                * self.study.budget_of(&trial.candidate).step_work(&trial.candidate.recipe)
        };
        if self.limit.is_none() {
            queue.sort_by(|a, b| work(b.1.0).total_cmp(&work(a.1.0)));
        }
        let this = &*self;
        rayon::scope_fifo(|scope| {
            for (position, (trial, outcome)) in queue {
                scope.spawn_fifo(move |_| *outcome = this.attempt(stage, trial, position == 0));
            }
        });

        let mut fits = Vec::new();
        for (trial, outcome) in trials.iter().zip(outcomes) {
            let (regret, failure) = match &outcome {
                Some(Err(Error::Executor(cause))) => return Err(Error::Executor(cause.clone())),
                Some(Ok(fit)) => (self.regret(trial, fit), None),
                Some(Err(error)) => (None, Some(error.to_string())),
                None => (None, None),
            };
            let record = Record { stage: stage.into(), trial: trial.clone(), regret, failure };
            self.records.extend(outcome.is_some().then_some(record));
            fits.push(outcome.and_then(Result::ok));
        }
        self.keep_leader(&trials, &fits);
        if self.study.is_stopped() {
            return Err(Error::Interrupted(self.best_so_far()?));
        }
        Ok(fits)
    }

    /// [`Self::run`] for the predictors of the final model, which the user must not lose unawares.
    pub(crate) fn run_final(
        &mut self,
        stage: &str,
        trials: Vec<Trial>,
    ) -> Result<Vec<Option<Fit>>> {
        let first = self.records.len();
        let fits = self.run(stage, trials)?;
        let failures: Vec<_> = self.records[first..].iter().flat_map(|own| &own.failure).collect();
        if let Some(cause) = failures.first() {
            let (failed, all) = (failures.len(), fits.len());
            tracing::warn!(
                "{failed} of the {all} {stage} trainings failed, and the model goes without them: {cause}"
            );
        }
        Ok(fits)
    }

    fn attempt(&self, stage: &str, trial: &Trial, is_first: bool) -> Option<Result<Fit>> {
        let must_end = || self.out_of_time() || self.study.is_stopped();
        let (started, mut reported) = (Instant::now(), 0);
        let mut progress = |steps: usize| {
            if steps == reported + REPORT_EVERY {
                self.observer.advance(REPORT_EVERY);
                reported = steps;
            }
            if must_end() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let outcome = (is_first || !must_end())
            .then(|| self.study.executor.run(self.study, trial, &mut progress));
        self.observer.advance(trial.steps.saturating_sub(reported));
        let (fold, seconds) = (trial.fold, started.elapsed().as_secs_f64());
        match &outcome {
            Some(Ok(fit)) => {
                let regret = self.regret(trial, fit);
                tracing::debug!(stage, fold, steps = fit.steps, seconds, regret, "trial");
            }
            Some(Err(error)) => tracing::debug!(stage, fold, "trial failed: {error}"),
            None => {}
        }
        outcome
    }

    fn regret(&self, trial: &Trial, fit: &Fit) -> Option<f64> {
        trial.fold.map(|_| fit.validation.mean() * self.study.encoding().unit())
    }

    fn keep_leader(&mut self, trials: &[Trial], fits: &[Option<Fit>]) {
        let score = |(trial, fit): (&Trial, &Option<Fit>)| {
            fit.as_ref().and_then(|fit| self.regret(trial, fit)).unwrap_or(f64::INFINITY)
        };
        let scores: Vec<f64> = trials.iter().zip(fits).map(score).collect();
        let Some(at) = best(&scores) else { return };
        let (trial, block) =
            (&trials[at], |trial: &Trial| trial.fold.map(|own| own % self.study.folds));
        // Regrets compare only within a fold. Across folds, a later stage knows more.
        let beats = |(leader, regret, _): &(Trial, f64, Member)| match block(trial) == block(leader)
        {
            true => scores[at] < *regret,
            false => trial.steps >= leader.steps && !self.study.is_stopped(),
        };
        if self.leader.as_ref().is_none_or(beats) {
            self.leader =
                fits[at].as_ref().map(|fit| (trial.clone(), scores[at], fit.member.clone()));
        }
    }

    fn best_so_far(&mut self) -> Result<Option<Box<BestSoFar>>> {
        let Some((Trial { candidate: loss, .. }, _, member)) = self.leader.take() else {
            return Ok(None);
        };
        let model = self.study.model(vec![member])?;
        Ok(Some(Box::new(BestSoFar { forecasts: loss.forecasts(), loss, model })))
    }

    /// Each trial's mean held-out regret in the encoding's unit, or infinity where it has none.
    pub(crate) fn score(&mut self, stage: &str, trials: Vec<Trial>) -> Result<Vec<f64>> {
        let score = |fit: Option<Fit>| {
            let mut curves = Curves::default();
            fit.iter().for_each(|fit| curves.add(fit));
            curves.lowest()
        };
        Ok(self.run(stage, trials)?.into_iter().map(score).collect())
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
