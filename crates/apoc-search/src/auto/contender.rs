//! Candidates that are cross-validated together, each keeping its fits and its held-out predictions.

use pto_train::Fit;

use super::field;
use crate::curves::Curves;
use crate::runner::Runner;
use crate::trial::Stream;
use crate::{Candidate, Result, Study, Trial};

/// A candidate with a fit on each fold so far, from fold 0 on.
#[derive(Clone)]
pub(super) struct Contender {
    pub(super) candidate: Candidate,
    pub(super) fits: Vec<Fit>,
    /// The cost that it predicted for each held-out item, one fold after another.
    pub(super) costs: Vec<f64>,
    /// Its fit on all the data.
    pub(super) refitted: Option<Fit>,
}

impl Contender {
    pub(super) fn new(candidate: Candidate) -> Self {
        Self { candidate, fits: Vec::new(), costs: Vec::new(), refitted: None }
    }

    /// Its mean regret on all that was held out from it.
    pub(super) fn regret(&self) -> f64 {
        let count: usize = self.fits.iter().map(|fit| fit.validation.each.len()).sum();
        self.fits.iter().map(|fit| fit.validation.total).sum::<f64>() / count as f64
    }

    /// The steps that its folds advise for the training part of `study`.
    pub(super) fn advised_steps(&self, study: &Study) -> usize {
        let (budget, mut curves) = (study.budget_of(&self.candidate), Curves::default());
        self.fits.iter().for_each(|fit| curves.add(fit));
        let checks = curves.best_check().filter(|_| budget.checks());
        let steps = budget.steps(&self.candidate.recipe);
        // Trees have already stopped as late as their regret allows.
        if field::is_trees(&self.candidate) && checks.is_some() {
            return self.fits.iter().map(|fit| fit.best_step).sum::<usize>() / self.fits.len();
        }
        checks.map_or(steps, |checks| steps.min(checks * budget.settings.check_every))
    }

    fn trial(&self, runner: &Runner, seed: u64, number: usize) -> Trial {
        let seed = Stream::Heat.seed(seed, number);
        runner.study.trial(&self.candidate, seed, 1.0).scored_exactly(false)
    }
}

/// Trains each of `field` on `fold`, and gives those that finished, best first.
pub(super) fn heat(
    runner: &mut Runner,
    stage: &str,
    field: &[Contender],
    fold: usize,
    seed: u64,
) -> Result<Vec<Contender>> {
    // Making a trial encodes its inputs, which must not use up a time limit.
    let encoding = runner.study.with_time_share(0.25);
    let affordable = field
        .iter()
        .enumerate()
        .take_while(|own| own.0 == 0 || fold > 0 || !encoding.halt.is_due());
    let trials = affordable.map(|(_, own)| own.trial(runner, seed, fold).on(Some(fold))).collect();
    let mut finished = Vec::new();
    for (contender, fit) in field.iter().zip(runner.run(stage, trials)?) {
        let Some(fit) = fit.filter(|fit| !fit.validation.each.is_empty()) else { continue };
        let mut own = contender.clone();
        own.costs
            .extend(runner.study.learner(&own.candidate)?.costs(&fit, runner.study.block(fold))?);
        own.fits.push(fit);
        finished.push(own);
    }
    finished.sort_by(|a, b| a.regret().total_cmp(&b.regret()));
    Ok(finished)
}

/// Trains those of `field` whose position is `wanted` on all the data, for as long as their folds advise.
pub(super) fn refit(
    runner: &mut Runner,
    field: &mut [Contender],
    wanted: impl Fn(usize) -> bool,
    seed: u64,
) -> Result<()> {
    let study = runner.study;
    if study.options.refit == Some(false) || runner.out_of_time() {
        return Ok(());
    }
    let on_all = |own: &Contender| {
        let steps = (own.advised_steps(study) as f64 * study.refit_growth()).round() as usize;
        Trial { steps, ..own.trial(runner, seed, usize::MAX).on(None) }
    };
    let chosen: Vec<usize> = (0..field.len()).filter(|&at| wanted(at)).collect();
    let trials = chosen.iter().map(|&at| on_all(&field[at])).collect();
    for (at, fit) in chosen.into_iter().zip(runner.run_final("refit", trials)?) {
        field[at].refitted = fit;
    }
    Ok(())
}
