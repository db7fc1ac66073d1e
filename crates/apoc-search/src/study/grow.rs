//! A study's side of its pool: growing it, and training the pilots.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use atgp_loss::Recipe;
use rayon::prelude::*;

use super::cores;
use crate::pool::{PROBES, Source, View};
use crate::trial::PoolUse;
use crate::{Candidate, Error, Observer, Result, Study, Trial};

/// With a deadline, the pool may take this share of the time that is left.
const TIME_SHARE: f64 = 0.4;
/// A pilot is brief, so its learning rate is this many times the usual one.
const PILOT_RATE: f64 = 2.0;

impl Study {
    /// The same study with its pool of decisions grown, if its solver is slow enough to have one.
    /// With a deadline, the pool gets only the rounds that fit in two fifths of the time left.
    ///
    /// Every job begins with this. Call it first where several jobs share one deadline.
    pub fn with_pool_grown(&self, observer: &dyn Observer) -> Result<Self> {
        let Some(planned) = self.pool.usage.filter(|_| !self.pool.is_grown) else {
            return Ok(self.clone());
        };
        let timed = self.with_time_share(TIME_SHARE);
        let (tasks, mut rounds) = (self.folds.tasks(), 0);
        observer.begin("solving for the pool", planned.rounds * tasks);
        let mut next = match timed.time_left() {
            Some(_) => self.time_of_solves(PROBES * tasks),
            None => Duration::ZERO,
        };
        let mut left = timed.time_left();
        while rounds < planned.rounds && left.is_none_or(|left| next < left) {
            if self.executor.is_remote() {
                // Each worker grows its own.
                left = left.map(|left| left - next);
            } else {
                let started = Instant::now();
                match timed.grow_on_all_threads(rounds + 1, observer) {
                    Err(error) if error.is_halt() => break,
                    grown => grown?,
                }
                (next, left) = (started.elapsed(), timed.time_left());
            }
            rounds += 1;
        }
        if self.is_stopped() {
            return Err(Error::Interrupted(None));
        }
        if !self.executor.is_remote() {
            self.warn_of_gaps(rounds)?;
        }
        tracing::info!(rounds, solves = rounds * PROBES * tasks, "grew the pool");
        let mut grown = self.clone();
        grown.pool.usage = Some(PoolUse { rounds, exact: rounds == 0 });
        (grown.pool.is_grown, grown.pool.is_short) = (true, rounds < planned.rounds);
        Ok(grown)
    }

    fn grow_on_all_threads(&self, rounds: usize, observer: &dyn Observer) -> Result<()> {
        let has_failed = AtomicBool::new(false);
        let advance = || {
            observer.advance(1);
            if has_failed.load(Ordering::Relaxed) { Err(Error::Interrupted(None)) } else { Ok(()) }
        };
        let grow = |_| {
            let error =
                self.with_source(&advance, |source| self.pool.decisions.grow(rounds, source)).err();
            error.inspect(|_| has_failed.store(true, Ordering::Relaxed))
        };
        let threads = (0..rayon::current_num_threads()).into_par_iter().with_max_len(1);
        // The cause comes before the halts that it led to.
        threads.filter_map(grow).min_by_key(Error::is_halt).map_or(Ok(()), Err)
    }

    fn warn_of_gaps(&self, rounds: usize) -> Result<()> {
        let found =
            self.with_source(&|| Ok(()), |source| self.pool.decisions.grow(rounds, source))?;
        let all = || found.iter().flatten();
        if let Some(cause) = all().find_map(|probed| probed.failure.as_ref()) {
            let gaps = all().flat_map(|probed| probed.has()).filter(|has| !has).count();
            tracing::warn!(
                "the pool goes without {gaps} of its {} decisions, since solves failed: {cause}",
                PROBES * all().count()
            );
        }
        Ok(())
    }

    /// The pool after this many `rounds`, which it grows if need be.
    pub(crate) fn pool_view(&self, rounds: usize) -> Result<Arc<View>> {
        self.with_source(&|| Ok(()), |source| self.pool.decisions.view(rounds, source))
    }

    fn with_source<T>(
        &self,
        advance: &dyn Fn() -> Result<()>,
        work: impl FnOnce(&Source) -> T,
    ) -> T {
        work(&Source {
            samples: self.samples(),
            halt: &self.halt,
            pilot: &|recipe, share, seed, view| match self.learners.base.spec.is_own() {
                true => apart(|| self.pilot(recipe, share, seed, view)),
                false => self.pilot(recipe, share, seed, view),
            },
            store: self.pool.store.as_deref(),
            advance,
        })
    }

    fn pilot(&self, recipe: Recipe, share: f64, seed: u64, view: &View) -> Result<Vec<f64>> {
        let learner = &*self.learners.base;
        let steps = (share * learner.budget.settings.steps as f64).ceil() as usize;
        let candidate = Candidate::new(recipe, PILOT_RATE * learner.predictor.learning_rate());
        let samples = learner.samples(Some(&view.train), 0..self.samples().len(), &self.halt);
        let mut progress = |_| match self.halt.is_due() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        };
        let fit = learner.fit(&Trial::new(candidate, seed, steps), &samples, &[], &mut progress)?;
        // One that was cut short would make another pool.
        self.halt.check().map_err(pto_train::Error::from)?;
        let mut predict = learner.predictor.load(fit.member.weights())?;
        let (inputs, mut outputs) = (samples.iter().map(|sample| &*sample.input), Vec::new());
        predict(&inputs.collect::<Vec<_>>(), &mut outputs)?;
        // Uncalibrated, as its loss saw them.
        Ok(outputs.iter().map(|output| output + samples[0].mean_cost).collect())
    }
}

/// Does `work` on threads of its own. A user's network may use rayon, whose threads are all
/// waiting for this pilot, and this thread must not take on their jobs meanwhile.
fn apart<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let threads = rayon::ThreadPoolBuilder::new().num_threads(cores()).build();
    let threads = threads.map_err(|cause| Error::Executor(format!("no thread starts: {cause}")))?;
    let outcome = std::thread::scope(|scope| scope.spawn(|| threads.install(work)).join());
    outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
