//! Coordinate descent on a grid. It leaves a default only for a value that is clearly better.

use std::collections::BTreeMap;

use pto_train::Fit;

use super::grid::{Grid, Point};
use crate::curves::Curves;
use crate::runner::Runner;
use crate::trial::Stream;
use crate::{Observer, Result, Study};

/// The trainings that a point needs to be chosen. Each has its own seed and the next fold.
const HEATS: usize = 3;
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
    let runner = Runner::new(study, observer);
    let mut tuner = Tuner { runner, grid, seed, scores: BTreeMap::new() };
    // Every move lowers the pooled regret, so this ends.
    let (mut axis, mut settled) = (0, 0);
    while settled < chosen.len() && !tuner.runner.out_of_time() {
        let best = tuner.sweep(chosen, axis)?;
        settled = if best == chosen { settled + 1 } else { 1 };
        (chosen, axis) = (best, (axis + 1) % chosen.len());
    }
    if tuner.regret(chosen, HEATS).is_infinite() && !tuner.runner.out_of_time() {
        return Err(tuner.runner.all_failed());
    }
    Ok(chosen)
}

struct Tuner<'a> {
    runner: Runner<'a>,
    grid: &'a mut Grid,
    seed: u64,
    /// Each point's heats so far. A training that failed is `None`, and is its last.
    scores: BTreeMap<Point, Vec<Option<Fit>>>,
}

impl Tuner<'_> {
    /// The best point that differs from `current` along `axis` alone, if it is clearly better.
    fn sweep(&mut self, current: Point, axis: usize) -> Result<Point> {
        let at = |position| {
            let mut point = current;
            point[axis] = position;
            point
        };
        let field = self.grid.axes[axis].open().map(at).filter(|&point| point != current).collect();
        let winner = self.race(current, field)?;
        let Some(mut best) = winner.filter(|&own| self.leads(own, current, HEATS, 0.0)) else {
            return Ok(current);
        };
        while let Some(beyond) = self.grid.axes[axis].widen(best[axis]).map(at) {
            match self.race(best, vec![beyond])? {
                Some(_) if self.leads(beyond, best, HEATS, CLEAR) => best = beyond,
                _ => break,
            }
        }
        Ok(if self.leads(best, current, HEATS, CLEAR) { best } else { current })
    }

    /// Successive halving: the best of `field`, unless all fall far behind `holder`.
    fn race(&mut self, holder: Point, mut field: Vec<Point>) -> Result<Option<Point>> {
        for heats in 1..=HEATS {
            self.train([holder].iter().chain(&field), heats - 1)?;
            field.sort_by(|&a, &b| self.regret(a, heats).total_cmp(&self.regret(b, heats)));
            field.truncate(field.len().div_ceil(2));
            field.retain(|&point| !self.leads(holder, point, heats, HOPELESS));
        }
        Ok(field.first().copied())
    }

    /// Gives this `heat` to each of `points` that is due for it.
    fn train<'p>(&mut self, points: impl Iterator<Item = &'p Point>, heat: usize) -> Result<()> {
        let is_due = |point: &&Point| {
            let fits = self.scores.get(*point).map_or(&[][..], Vec::as_slice);
            fits.len() == heat && fits.iter().all(Option::is_some)
        };
        let due: Vec<Point> = points.filter(is_due).copied().collect();
        let (study, seed) = (self.runner.study, Stream::Tuning.seed(self.seed, heat));
        let trial = |&point: &Point| {
            let trial = study.trial(&self.grid.candidate(point), seed, 1.0).on(Some(heat));
            if heat + 1 == HEATS { trial.scored_exactly(true) } else { trial }
        };
        let fits = self.runner.run("tuning", due.iter().map(trial).collect())?;
        for (point, fit) in due.into_iter().zip(fits) {
            self.scores.entry(point).or_default().push(fit);
        }
        Ok(())
    }

    /// The first `heats` fits of `point`, unless one failed.
    fn fits(&self, point: Point, heats: usize) -> Option<Vec<&Fit>> {
        self.scores.get(&point)?.get(..heats)?.iter().map(Option::as_ref).collect()
    }

    /// The trough of its pooled validation curves. Each curve's own lowest check would favour the
    /// rates at which regret jumps about.
    fn regret(&self, point: Point, heats: usize) -> f64 {
        let mut curves = Curves::default();
        self.fits(point, heats).into_iter().flatten().for_each(|fit| curves.add(fit));
        curves.lowest()
    }

    /// Whether `a` has less regret than `b` by more than this many standard `errors`.
    fn leads(&self, a: Point, b: Point, heats: usize, errors: f64) -> bool {
        match (self.fits(a, heats), self.fits(b, heats)) {
            (Some(own), Some(other)) => {
                let error = standard_error(&own, &other, self.runner.study.folds);
                self.regret(b, heats) - self.regret(a, heats) > errors * error
            }
            (own, _) => own.is_some(),
        }
    }
}

/// That of the mean paired difference in regret. With fewer `folds` than heats a decision recurs,
/// and then counts once, at its mean.
fn standard_error(a: &[&Fit], b: &[&Fit], folds: usize) -> f64 {
    let mut by_decision: BTreeMap<_, Vec<f64>> = BTreeMap::new();
    for (heat, (a, b)) in a.iter().zip(b).enumerate() {
        for (decision, (a, b)) in a.validation.each.iter().zip(&b.validation.each).enumerate() {
            by_decision.entry((heat % folds, decision)).or_default().push(a - b);
        }
    }
    let mean = |values: &Vec<f64>| values.iter().sum::<f64>() / values.len().max(1) as f64;
    let gaps: Vec<f64> = by_decision.values().map(mean).collect();
    let (centre, count) = (mean(&gaps), gaps.len().max(2) as f64);
    (gaps.iter().map(|gap| (gap - centre).powi(2)).sum::<f64>() / (count * (count - 1.0))).sqrt()
}
