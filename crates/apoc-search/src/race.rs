//! Chooses among candidates without trusting one lucky score.

use pto_solvers::Regret;

use crate::curves::Curves;
use crate::runner::Runner;
use crate::trial::Stream;
use crate::{Candidate, Result};

/// One pass of a race.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Heat {
    /// The most candidates that take part: the best so far.
    pub(crate) field: usize,
    /// The share of the full steps that each gets.
    pub(crate) share: f64,
    /// Whether the real solver scores them, however slow it is.
    pub(crate) exact: bool,
}

impl Heat {
    pub(crate) const fn new(field: usize, share: f64) -> Self {
        Self { field, share, exact: false }
    }

    /// Full trainings whose ranking is final.
    pub(crate) const fn decisive(field: usize) -> Self {
        Self { field, share: 1.0, exact: true }
    }
}

/// A candidate and its regret on each decision held out from it so far.
pub(crate) struct Entrant {
    pub(crate) candidate: Candidate,
    pub(crate) regrets: Regret,
    curves: Curves,
}

/// The full trainings that `heats` add up to, for `count` candidates.
pub(crate) fn trainings(heats: &[Heat], count: usize) -> f64 {
    heats.iter().map(|heat| heat.field.min(count) as f64 * heat.share).sum()
}

/// Successive halving: the survivors of the last heat, best first.
///
/// Within a heat all candidates share a seed and a fold, so that their differences are their own.
/// Each heat has a fresh seed and the next fold, counted from `first`, so that a small validation
/// set does not decide alone.
pub(crate) fn race(
    runner: &mut Runner,
    stage: &str,
    candidates: Vec<Candidate>,
    heats: &[Heat],
    seed: u64,
    first: usize,
) -> Result<Vec<Entrant>> {
    let enter =
        |candidate| Entrant { candidate, regrets: Regret::default(), curves: Curves::default() };
    let mut entrants: Vec<Entrant> = candidates.into_iter().map(enter).collect();
    for (number, heat) in (first..).zip(heats) {
        if runner.out_of_time() {
            break;
        }
        entrants.truncate(heat.field);
        let seed = Stream::Heat.seed(seed, number);
        let trial = |entrant: &Entrant| {
            let trial = runner.study.trial(&entrant.candidate, seed, heat.share).on(Some(number));
            if heat.exact { trial.scored_exactly(true) } else { trial }
        };
        let trials = entrants.iter().map(trial).collect();
        let fits = runner.run(stage, trials)?;
        // A heat that the clock cut short says less than the one before it.
        if runner.out_of_time() && (number > first || fits.iter().all(Option::is_none)) {
            break;
        }
        let score = |(mut entrant, fit): (Entrant, Option<pto_train::Fit>)| {
            let fit = fit?;
            entrant.regrets.merge(&fit.validation);
            entrant.curves.add(&fit);
            Some(entrant)
        };
        entrants = entrants.into_iter().zip(fits).filter_map(score).collect();
        if entrants.is_empty() {
            return Err(runner.all_failed());
        }
        entrants.sort_by(|a, b| a.curves.lowest().total_cmp(&b.curves.lowest()));
    }
    Ok(entrants)
}
