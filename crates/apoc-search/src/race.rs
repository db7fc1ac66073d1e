//! Successive halving: the one way in which candidates are eliminated.

use pto_sim::Paired;
use pto_train::Fit;

use crate::curves::Curves;
use crate::runner::Runner;
use crate::trial::Stream;
use crate::{Candidate, Effort, Result, Study};

/// A start is hopeless if it is behind the best by this share of that one's regret, and by this many standard errors.
const HOPELESS: (f64, f64) = (0.6, 3.0);

/// One pass of a race. All its trials share a seed and a fold, so that their differences are their own.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Rung {
    pub(crate) fold: usize,
    pub(crate) seed: u64,
    /// The share of the full steps that each candidate gets.
    pub(crate) share: f64,
    /// Whether the real solver scores them, however slow it is.
    pub(crate) exact: bool,
}

impl Rung {
    /// Full trainings, which a pool may score.
    pub(crate) fn new(fold: usize, seed: u64) -> Self {
        Self { fold, seed, share: 1.0, exact: false }
    }
}

/// A candidate with its fit from each rung so far.
#[derive(Debug, Clone)]
pub(crate) struct Entrant {
    pub(crate) candidate: Candidate,
    pub(crate) fits: Vec<Fit>,
}

impl From<Candidate> for Entrant {
    fn from(candidate: Candidate) -> Self {
        Self { candidate, fits: Vec::new() }
    }
}

impl Entrant {
    /// Its mean regret on all that was held out from it.
    pub(crate) fn regret(&self) -> f64 {
        let count: usize = self.fits.iter().map(|fit| fit.validation.each.len()).sum();
        self.fits.iter().map(|fit| fit.validation.total).sum::<f64>() / count as f64
    }

    /// What ranks unlike candidates: its regret, times its misorder if it has one, since that is far less noisy.
    fn standing(&self) -> f64 {
        let misorder: Option<f64> = self.fits.iter().map(|fit| fit.misorder).sum();
        self.regret() * misorder.unwrap_or(1.0)
    }

    /// How much more regret it has than `other`, decision by decision.
    fn behind(&self, other: &Self) -> Paired {
        let each = |entrant: &Self| -> Vec<f64> {
            entrant.fits.iter().flat_map(|fit| &fit.validation.each).copied().collect()
        };
        Paired::new(&each(self), &each(other))
    }

    /// The trough of its pooled validation curves. It ranks the learning rates of one predictor,
    /// where [`Self::regret`] would favour those at which regret jumps about.
    pub(crate) fn trough(&self) -> f64 {
        Curves::new(&self.fits).lowest()
    }
}

/// The rules of a race.
pub(crate) struct Race<'a> {
    pub(crate) stage: &'a str,
    /// Lower is better.
    pub(crate) score: fn(&Entrant) -> f64,
    /// Given a rung's finishers, best first, whether the one at this position goes on.
    pub(crate) survives: &'a dyn Fn(&[Entrant], usize) -> bool,
}

impl Race<'_> {
    /// The survivors of the last of `rungs`, best first. There are none if none finished the first.
    /// A later rung that the clock cuts short says less than those before it, and is dropped.
    pub(crate) fn run(
        &self,
        runner: &mut Runner,
        mut entrants: Vec<Entrant>,
        rungs: impl IntoIterator<Item = Rung>,
    ) -> Result<Vec<Entrant>> {
        for rung in rungs {
            let is_first = entrants.iter().all(|entrant| entrant.fits.is_empty());
            if entrants.is_empty() || !is_first && runner.out_of_time() {
                break;
            }
            // Making a first trial encodes its inputs, which must not use up a time limit.
            let encoding = runner.study.with_time_share(if is_first { 0.25 } else { 1.0 });
            let affordable = entrants
                .iter()
                .enumerate()
                .take_while(|&(at, _)| at == 0 || !encoding.halt.is_due());
            let trials = affordable.map(|(_, entrant)| {
                let trial = runner
                    .study
                    .trial(&entrant.candidate, rung.seed, rung.share)
                    .on(Some(rung.fold));
                if rung.exact { trial.scored_exactly(true) } else { trial }
            });
            let mut fits = runner.run(self.stage, trials.collect())?;
            fits.iter_mut().for_each(|fit| drop(fit.take_if(|fit| fit.validation.each.is_empty())));
            let (finished, is_late) = (fits.iter().flatten().count(), runner.out_of_time());
            if finished == 0 && rung.exact && !is_late {
                return Err(runner.all_failed());
            }
            if !is_first && (finished == 0 || is_late && finished < entrants.len()) {
                break;
            }
            let advance = |(mut entrant, fit): (Entrant, Option<Fit>)| {
                entrant.fits.push(fit?);
                Some(entrant)
            };
            entrants = self.select(entrants.into_iter().zip(fits).filter_map(advance).collect());
        }
        Ok(entrants)
    }

    /// Those of `entrants` that survive, best first.
    pub(crate) fn select(&self, mut entrants: Vec<Entrant>) -> Vec<Entrant> {
        entrants.sort_by(|a, b| (self.score)(a).total_cmp(&(self.score)(b)));
        let goes_on: Vec<bool> =
            (0..entrants.len()).map(|at| (self.survives)(&entrants, at)).collect();
        entrants
            .into_iter()
            .zip(goes_on)
            .filter_map(|(entrant, goes_on)| goes_on.then_some(entrant))
            .collect()
    }
}

/// The position of the best of `ranked` that was trained with l2. It always goes on, as the baseline.
pub(crate) fn best_l2(ranked: &[Entrant]) -> Option<usize> {
    ranked.iter().position(|entrant| entrant.candidate.forecasts())
}

/// How many candidates are cross-validated, and on how many folds.
pub(crate) struct Schedule {
    /// Apart from the baseline.
    pub(crate) finalists: usize,
    pub(crate) folds: usize,
}

impl Schedule {
    pub(crate) fn new(study: &Study, effort: Effort) -> Self {
        // Few decisions say little, and are quick to train on.
        let more = [200, 50].iter().filter(|&&few| study.folds.validation_tasks() < few).count();
        let (finalists, folds) = match effort {
            _ if study.pool.is_empty() => (1, 1),
            Effort::Quick if study.samples()[0].is_ranking() => (3, 1),
            Effort::Quick => (4, 1),
            Effort::Normal if study.learners.open.is_none() && study.budget().heavy => (3, 2),
            // The order of all the items says more than a decision does.
            Effort::Normal if study.learners.open.is_some() && study.samples()[0].is_ranking() => {
                (5, if study.folds.validation_items() < 1000 { 3 + more } else { 3 })
            }
            Effort::Normal if study.folds.has_distributions() => (5, 3),
            Effort::Normal => (6, 3 + more),
            Effort::Thorough => (7, 5 + more),
        };
        Self { finalists, folds: folds.min(study.folds.count()) }
    }

    pub(crate) fn select(&self, entrants: Vec<Entrant>) -> Vec<Entrant> {
        let survives = |ranked: &[Entrant], at: usize| {
            let [best, regret] = [0, at].map(|at| ranked[at].regret());
            let gap = ranked[at].behind(&ranked[0]);
            let is_close = at < self.finalists
                && (regret <= best + HOPELESS.0 * best.abs() || gap.mean < HOPELESS.1 * gap.error);
            at == 0 || is_close || Some(at) == best_l2(ranked)
        };
        Race { stage: "finalists", score: Entrant::standing, survives: &survives }.select(entrants)
    }

    /// Runs on each further fold the `entrants` that have run on the first.
    pub(crate) fn cross_validate(
        &self,
        runner: &mut Runner,
        entrants: Vec<Entrant>,
        seed: u64,
    ) -> Result<Vec<Entrant>> {
        if entrants.iter().any(|entrant| entrant.fits.is_empty()) {
            return Ok(entrants);
        }
        runner.begin(
            "cross-validating",
            entrants.iter().map(|entrant| &entrant.candidate),
            self.folds as f64 - 1.0,
        );
        unselective("finalists").run(runner, entrants, (1..self.folds).map(|fold| rung(fold, seed)))
    }
}

pub(crate) fn rung(fold: usize, seed: u64) -> Rung {
    Rung::new(fold, Stream::Rung.seed(seed, fold))
}

fn unselective(stage: &str) -> Race<'_> {
    Race { stage, score: Entrant::standing, survives: &|_, _| true }
}

/// Those of `candidates` that finish a training on the first fold, best first.
pub(crate) fn enter(
    runner: &mut Runner,
    stage: &str,
    candidates: &[Candidate],
    seed: u64,
) -> Result<Vec<Entrant>> {
    let entrants: Vec<Entrant> = candidates.iter().cloned().map(Into::into).collect();
    runner.begin(&format!("racing the {stage}"), candidates, 1.0);
    unselective(stage).run(runner, entrants, [rung(0, seed)])
}
