//! Training a chosen predictor again on all the data at hand, with no choice made anew.

use pto_train::{Fit, Model};

use super::for_losses;
use crate::curves::Curves;
use crate::runner::Runner;
use crate::trial::Stream;
use crate::{Candidate, Observer, Result, Study, Trained, Trial};

/// All the refits of one search get as many steps as this share of its trials would have.
const OF_SEARCH: f64 = 0.6;
/// A refit keeps at least this share of its steps, and this much work.
const LEAST: (f64, f64) = (0.1, 0.4e9);

/// How to train one predictor where nothing is held out to stop on.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Refit {
    candidate: Candidate,
    /// The steps that held-out data advised, for the training part of the study that it was in.
    steps: usize,
    /// Those of a full training there.
    full_steps: usize,
    work: f64,
}

impl Refit {
    /// `candidate`, for as long as its `fits` on some folds of `study` advise.
    pub(crate) fn new(study: &Study, candidate: &Candidate, fits: &[Fit]) -> Self {
        let budget = study.budget_of(candidate);
        let full_steps = budget.steps(&candidate.recipe);
        let is_trees = candidate.predictor.as_ref().is_some_and(|spec| spec.kind == "trees");
        let steps = match Curves::new(fits).best_check().filter(|_| budget.checks()) {
            None => full_steps,
            // Trees have already stopped as late as their regret allows.
            Some(_) if is_trees => fits.iter().map(|fit| fit.best_step).sum::<usize>() / fits.len(),
            Some(checks) => full_steps.min(checks * budget.settings.check_every),
        };
        let work = steps as f64 * budget.step_work(&candidate.recipe);
        Self { candidate: Candidate { share: None, ..candidate.clone() }, steps, full_steps, work }
    }

    pub(super) fn at_most(self, steps: usize) -> Self {
        Self { steps: steps.min(self.steps), ..self }
    }

    /// The training on all the data of `study`, with this `share` of its steps at a learning rate
    /// that is higher by the square root.
    pub(crate) fn trial(&self, study: &Study, seed: u64, share: f64) -> Trial {
        let mut trial = study.trial(&self.candidate, seed, 1.0).on(None).scored_exactly(false);
        let growth = trial.steps as f64 / self.full_steps as f64 * study.folds.refit_growth();
        trial.steps = ((self.steps as f64 * share * growth).round() as usize).max(1);
        trial.candidate.learning_rate /= share.sqrt();
        trial
    }
}

/// The share of their steps that lets this many `refits` of `models` together take no more than
/// twice as long as the search that found them in this many `trials`.
pub fn refit_share(models: &[&Trained], trials: usize, refits: usize) -> f64 {
    let work = || models.iter().flat_map(|model| &model.refits).map(|(_, refit)| refit.work);
    let affordable = OF_SEARCH * trials as f64 / (refits * work().count()) as f64;
    affordable.max(LEAST.0).max(LEAST.1 / work().sum::<f64>()).min(1.0)
}

/// Each of `models` as it would be on the data of `study`: the same predictors, losses and weights,
/// each trained once on all of that data, for this `share` of the steps that it had. The list ends
/// before a model that fails.
pub fn refit(
    study: &Study,
    models: &[&Trained],
    share: f64,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Vec<Model>> {
    let refits = models.iter().flat_map(|model| &model.refits);
    let losses: Vec<Candidate> = refits.map(|(_, refit)| refit.candidate.clone()).collect();
    let study = &for_losses(study, &losses, true).with_pool_grown(observer)?;
    let mut trials = Vec::new();
    for Trained { refits, .. } in models {
        for (at, (_, refit)) in refits.iter().enumerate() {
            let copy =
                refits[..at].iter().filter(|(_, other)| other.candidate == refit.candidate).count();
            trials.push(refit.trial(study, Stream::Final.seed(seed, copy), share));
        }
    }
    let mut runner = Runner::new(study, observer);
    let mut fits = runner.run_final("refit", trials)?.into_iter();
    let blend = |model: &&Trained| {
        let fitted = model.refits.iter().zip(&mut fits);
        let members: Vec<_> =
            fitted.filter_map(|((weight, _), fit)| Some((*weight, fit?.member))).collect();
        (!members.is_empty()).then(|| Ok(study.blend(members)?.with_hedge(model.model.hedge())))
    };
    let blends: Vec<Model> = models.iter().map_while(blend).collect::<Result<_>>()?;
    if blends.is_empty() { Err(runner.all_failed()) } else { Ok(blends) }
}
