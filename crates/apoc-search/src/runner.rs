//! Runs trials in parallel, and owns the clock, the record of them and the best so far.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use pto_train::{Fit, Member};
use serde::{Deserialize, Serialize};

use crate::{BestSoFar, Candidate, Error, Observer, Result, Study, Trial};

/// Steps between two reports to the observer.
const REPORT_EVERY: usize = 16;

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
    /// The study, with the deadline of the current part of the job.
    timed: Study,
    /// The best whole trial so far, with its regret.
    leader: Option<(Single, f64)>,
    /// The trial that had got furthest when the clock or the stop flag cut it short.
    longest_cut: Option<Single>,
}

/// One trial's predictor, for when there is no time to train the final ones.
#[derive(Clone)]
pub(crate) struct Single {
    /// With the steps that it had.
    pub(crate) trial: Trial,
    pub(crate) member: Member,
}

enum Outcome {
    Whole(Fit),
    Cut(Fit),
    Failed(Error),
    NotRun,
}

impl<'a> Runner<'a> {
    pub(crate) fn new(study: &'a Study, observer: &'a dyn Observer) -> Self {
        let (records, timed) = (Vec::new(), study.clone());
        Self { study, observer, records, timed, leader: None, longest_cut: None }
    }

    /// Cuts trials short once this `share` of the time that the study now has left is used.
    pub(crate) fn use_time_share(&mut self, share: f64) {
        self.timed = self.study.with_time_share(share);
    }

    pub(crate) fn out_of_time(&self) -> bool {
        self.timed.halt.is_late()
    }

    /// Tells the observer that `stage` will train each of `candidates` this many `times`.
    pub(crate) fn begin<'c>(
        &self,
        stage: &str,
        candidates: impl IntoIterator<Item = &'c Candidate>,
        times: f64,
    ) {
        // A time limit leaves no time to encode every input just to count its steps.
        let steps = |candidate: &Candidate| match self.study.time_left() {
            Some(_) => self.study.steps(&candidate.recipe),
            None => self.study.budget_of(candidate).steps(&candidate.recipe),
        };
        self.observer.begin(
            stage,
            (times * candidates.into_iter().map(steps).sum::<usize>() as f64) as usize,
        );
    }

    /// Each trial's fit, or `None` where it failed or there was no time to finish it.
    /// The first always starts.
    pub(crate) fn run(&mut self, stage: &str, trials: Vec<Trial>) -> Result<Vec<Option<Fit>>> {
        let mut outcomes: Vec<Outcome> = trials.iter().map(|_| Outcome::NotRun).collect();
        let mut queue: Vec<_> = trials.iter().zip(&mut outcomes).enumerate().collect();
        // Long trials start first, so that no core waits long at the end of the stage.
        let work = |trial: &Trial| {
            trial.steps as f64
                * self.study.budget_of(&trial.candidate).step_work(&trial.candidate.recipe)
        };
        if self.timed.time_left().is_none() {
            queue.sort_by(|a, b| work(b.1.0).total_cmp(&work(a.1.0)));
        }
        let (this, fatal) = (&*self, &AtomicBool::new(false));
        rayon::scope_fifo(|scope| {
            for (position, (trial, outcome)) in queue {
                scope.spawn_fifo(move |_| {
                    *outcome = this.attempt(stage, trial, position == 0, fatal);
                });
            }
        });

        let mut fits = Vec::new();
        for (trial, outcome) in trials.iter().zip(outcomes) {
            let record = |regret, failure| {
                Some(Record { stage: stage.into(), trial: trial.clone(), regret, failure })
            };
            let (record, fit) = match outcome {
                Outcome::Failed(error) if error.is_fatal() => return Err(error),
                Outcome::Failed(error) => (record(None, Some(error.to_string())), None),
                Outcome::Whole(fit) => (record(self.regret(&fit), None), Some(fit)),
                Outcome::Cut(fit) => {
                    self.keep_cut(trial, fit);
                    (record(None, None), None)
                }
                Outcome::NotRun => (None, None),
            };
            self.records.extend(record);
            fits.push(fit);
        }
        self.keep_leader(&trials, &fits);
        if self.study.is_stopped() {
            return Err(self.interrupted());
        }
        Ok(fits)
    }

    /// [`Self::run`] for the predictors of the final model, which the user must not lose unawares.
    /// Equal trials run once.
    pub(crate) fn run_final(
        &mut self,
        stage: &str,
        trials: Vec<Trial>,
    ) -> Result<Vec<Option<Fit>>> {
        let (first, mut distinct) = (self.records.len(), Vec::new());
        let mut place = |trial: Trial| {
            distinct.iter().position(|known| *known == trial).unwrap_or_else(|| {
                distinct.push(trial);
                distinct.len() - 1
            })
        };
        let places: Vec<usize> = trials.into_iter().map(&mut place).collect();
        let fits = self.run(stage, distinct)?;
        let failures: Vec<_> =
            self.records[first..].iter().flat_map(|record| &record.failure).collect();
        if let Some(cause) = failures.first() {
            let (failed, all) = (failures.len(), fits.len());
            tracing::warn!(
                "{failed} of the {all} {stage} trainings failed, and the model goes without them: {cause}"
            );
        }
        Ok(places.into_iter().map(|at| fits[at].clone()).collect())
    }

    /// Runs `trial`, unless another has met a `fatal` error.
    fn attempt(&self, stage: &str, trial: &Trial, is_first: bool, fatal: &AtomicBool) -> Outcome {
        let must_end = || self.timed.halt.is_due() || fatal.load(Ordering::Relaxed);
        let (started, mut reported) = (Instant::now(), 0);
        let mut progress = |steps: usize| {
            if steps == reported + REPORT_EVERY {
                self.observer.advance(REPORT_EVERY);
                reported = steps;
            }
            if must_end() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let result = (!must_end() || is_first && !fatal.load(Ordering::Relaxed))
            .then(|| self.study.executor.run(&self.timed, trial, &mut progress));
        self.observer.advance(trial.steps.saturating_sub(reported));
        let (fold, seconds) = (trial.fold, started.elapsed().as_secs_f64());
        match result {
            Some(Ok(fit)) => {
                let regret = self.regret(&fit);
                tracing::debug!(stage, fold, steps = fit.steps, seconds, regret, "trial");
                if must_end() { Outcome::Cut(fit) } else { Outcome::Whole(fit) }
            }
            Some(Err(error)) if !error.is_halt() => {
                tracing::debug!(stage, fold, "trial failed: {error}");
                fatal.fetch_or(error.is_fatal(), Ordering::Relaxed);
                Outcome::Failed(error)
            }
            _ => Outcome::NotRun,
        }
    }

    fn regret(&self, fit: &Fit) -> Option<f64> {
        let is_scored = !fit.validation.each.is_empty();
        is_scored.then(|| fit.validation.mean() * self.study.encoding().unit())
    }

    fn keep_leader(&mut self, trials: &[Trial], fits: &[Option<Fit>]) {
        let score = |fit: &Option<Fit>| {
            fit.as_ref().and_then(|fit| self.regret(fit)).unwrap_or(f64::INFINITY)
        };
        let scores: Vec<f64> = fits.iter().map(score).collect();
        let scored = (0..scores.len()).filter(|&at| scores[at].is_finite());
        let Some(at) = scored.min_by(|&a, &b| scores[a].total_cmp(&scores[b])) else { return };
        let trial = &trials[at];
        let block = |trial: &Trial| {
            (trial.fold.map(|fold| fold % self.study.folds.count()), trial.is_screened())
        };
        // Regrets compare only within a fold. Across folds, a later stage knows more.
        let beats = |(leader, regret): &(Single, f64)| match block(trial) == block(&leader.trial) {
            true => scores[at] < *regret,
            false => trial.steps >= leader.trial.steps && !self.timed.halt.is_due(),
        };
        if self.leader.as_ref().is_none_or(beats) {
            let single = |fit: &Fit| Single { trial: trial.clone(), member: fit.member.clone() };
            self.leader = fits[at].as_ref().map(|fit| (single(fit), scores[at]));
        }
    }

    fn keep_cut(&mut self, trial: &Trial, fit: Fit) {
        if self.longest_cut.as_ref().is_none_or(|longest| fit.steps > longest.trial.steps) {
            let trial = Trial { steps: fit.steps, ..trial.clone() };
            self.longest_cut = Some(Single { trial, member: fit.member });
        }
    }

    /// The leader, or if no trial was finished and scored, the one that got furthest.
    pub(crate) fn best_single(&self) -> Option<Single> {
        self.leader.as_ref().map(|(leader, _)| leader).or(self.longest_cut.as_ref()).cloned()
    }

    /// The error of a job that was stopped, with the best model so far.
    pub(crate) fn interrupted(&self) -> Error {
        let best = |Single { trial: Trial { candidate: loss, .. }, member }| {
            let model = self.study.model(vec![member]).ok()?;
            Some(Box::new(BestSoFar { forecasts: loss.forecasts(), loss, model }))
        };
        Error::Interrupted(self.best_single().and_then(best))
    }

    /// The error for a stage in which no trial gave a model.
    pub(crate) fn all_failed(&self) -> Error {
        let reason = self.records.iter().find_map(|record| record.failure.clone());
        Error::AllFailed(reason.unwrap_or_else(|| "time ran out; raise search.time_limit".into()))
    }
}
