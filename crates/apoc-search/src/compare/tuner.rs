//! Coordinate descent on a grid. It leaves a default only for a value that is clearly better.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};

use pto_sim::Paired;
use pto_train::Fit;

use super::grid::{Grid, Point};
use crate::race::{Entrant, Race, Rung};
use crate::runner::Runner;
use crate::trial::Stream;
use crate::{Executor, Observer, Result, Study, Trial};

/// The trainings that a point needs to be chosen. Each has its own seed and the next fold.
const RUNGS: usize = 3;
/// A point is clearly better than another if it leads by this many standard errors.
const CLEAR: f64 = 1.0;
/// A point leaves the race once it trails the current choice by this many.
const HOPELESS: f64 = 2.0;
/// About this many trainings go into each value of the grid, for the progress bar.
const TRAININGS_PER_VALUE: usize = 3;

/// The point of `grid` to train with. The grid is widened where its edge wins.
pub(super) fn tune(
    study: &Study,
    grid: &mut Grid,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Point> {
    let mut chosen = grid.default();
    let recipe = grid.candidate(chosen).recipe;
    study.check(&recipe)?;
    let others: usize = grid.axes.iter().map(|axis| axis.open().count() - 1).sum();
    if others == 0 {
        return Ok(chosen);
    }
    observer.begin("tuning", TRAININGS_PER_VALUE * (1 + others) * study.steps(&recipe));
    let memo = Memo { inner: study.executor.clone(), fits: Mutex::default() };
    let study = study.clone().with_executor(Arc::new(memo));
    let mut tuner = Tuner { runner: Runner::new(&study, observer), grid, seed };
    // Every move lowers the pooled regret, so this ends.
    let (mut axis, mut settled) = (0, 0);
    while settled < chosen.len() && !tuner.runner.out_of_time() {
        let best = tuner.sweep(chosen, axis)?;
        settled = if best == chosen { settled + 1 } else { 1 };
        (chosen, axis) = (best, (axis + 1) % chosen.len());
    }
    Ok(chosen)
}

struct Tuner<'a> {
    runner: Runner<'a>,
    grid: &'a mut Grid,
    seed: u64,
}

impl Tuner<'_> {
    /// The best point that differs from `current` along `axis` alone, if it is clearly better.
    fn sweep(&mut self, current: Point, axis: usize) -> Result<Point> {
        let at = |position| {
            let mut point = current;
            point[axis] = position;
            point
        };
        let others: Vec<Point> =
            self.grid.axes[axis].open().map(at).filter(|&point| point != current).collect();
        let Some(mut best) = self.challenge(current, &others, 0.0)? else { return Ok(current) };
        while let Some(beyond) = self.grid.axes[axis].widen(best[axis]).map(at) {
            let Some(winner) = self.challenge(best, &[beyond], CLEAR)? else { break };
            best = winner;
        }
        Ok(self.challenge(current, &[best], CLEAR)?.unwrap_or(current))
    }

    /// The best of `challengers`, if it leads `holder` by this many standard `errors`.
    fn challenge(
        &mut self,
        holder: Point,
        challengers: &[Point],
        errors: f64,
    ) -> Result<Option<Point>> {
        let (held, folds) = (self.grid.candidate(holder), self.runner.study.folds.count());
        let leads = |a: &Entrant, b: &Entrant, errors: f64| {
            b.trough() - a.trough() > errors * standard_error(a, b, folds)
        };
        let position_of_holder =
            |ranked: &[Entrant]| ranked.iter().position(|entrant| entrant.candidate == held);
        // The holder always goes on, with the better half of the others.
        let survives = |ranked: &[Entrant], at: usize| match position_of_holder(ranked) {
            Some(holder) if holder == at => true,
            Some(holder) => {
                at - usize::from(holder < at) < ranked.len() / 2
                    && !leads(&ranked[holder], &ranked[at], HOPELESS)
            }
            None => at < ranked.len().div_ceil(2),
        };
        let rung = |fold| Rung {
            exact: fold + 1 == RUNGS,
            ..Rung::new(fold, Stream::Tuning.seed(self.seed, fold))
        };
        let entrants = [&holder]
            .into_iter()
            .chain(challengers)
            .map(|&point| self.grid.candidate(point).into());
        let race = Race { stage: "tuning", score: Entrant::trough, survives: &survives };
        let ranked = race.run(&mut self.runner, entrants.collect(), (0..RUNGS).map(rung))?;
        if ranked.is_empty() && !self.runner.out_of_time() {
            return Err(self.runner.all_failed());
        }
        let is_clear = |best: &&Entrant| {
            position_of_holder(&ranked).is_none_or(|at| leads(best, &ranked[at], errors))
        };
        let winner = ranked.first().filter(|best| best.fits.len() == RUNGS).filter(is_clear);
        let is_winner = |point: &Point| {
            winner.is_some_and(|winner| winner.candidate == self.grid.candidate(*point))
        };
        Ok(challengers.iter().copied().find(is_winner))
    }
}

/// That of the mean paired difference in regret. With fewer `folds` than rungs a decision recurs,
/// and then counts once, at its mean.
fn standard_error(a: &Entrant, b: &Entrant, folds: usize) -> f64 {
    let by_decision = |Entrant { fits, .. }: &Entrant| -> Vec<f64> {
        let of_fold = |fold: usize| {
            let repeats = || fits[fold..].iter().step_by(folds).map(|fit| &fit.validation.each);
            let mean = move |at: usize| {
                repeats().map(|each| each[at]).sum::<f64>() / repeats().count() as f64
            };
            (0..fits[fold].validation.each.len()).map(mean).collect::<Vec<_>>()
        };
        (0..folds.min(fits.len())).flat_map(of_fold).collect()
    };
    Paired::new(&by_decision(a), &by_decision(b)).error
}

/// Remembers fits, since the same point meets several challengers.
#[derive(Debug)]
struct Memo {
    inner: Arc<dyn Executor>,
    fits: Mutex<Vec<(Trial, Fit)>>,
}

impl Executor for Memo {
    fn run(
        &self,
        study: &Study,
        trial: &Trial,
        progress: &mut dyn FnMut(usize) -> ControlFlow<()>,
    ) -> Result<Fit> {
        let fits = || self.fits.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, fit)) = fits().iter().find(|(known, _)| known == trial) {
            return Ok(fit.clone());
        }
        self.inner
            .run(study, trial, progress)
            .inspect(|fit| fits().push((trial.clone(), fit.clone())))
    }
}
