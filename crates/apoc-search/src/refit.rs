//! Training a model's predictors again on newer data, with no choice made anew.

use pto_train::Model;

use crate::ensemble::for_losses;
use crate::runner::Runner;
use crate::trial::Stream;
use crate::{Candidate, Observer, Result, Study, Trained, Trial};

/// All the refits of one search get as many steps as this share of its trials would have.
const OF_SEARCH: f64 = 0.6;
/// A refit keeps at least this share of its steps, and this much work.
const LEAST: (f64, f64) = (0.1, 0.4e9);

/// How one predictor of a model was trained.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Course {
    candidate: Candidate,
    /// Its weight in the model.
    weight: f64,
    /// The share of a full training that held-out data advised.
    length: f64,
    work: f64,
}

impl Course {
    /// `steps` are those for the training part of `study`.
    pub(crate) fn new(study: &Study, candidate: &Candidate, weight: f64, steps: usize) -> Self {
        let (budget, recipe) = (study.budget_of(candidate), &candidate.recipe);
        let (length, work) =
            (steps as f64 / budget.steps(recipe) as f64, steps as f64 * budget.step_work(recipe));
        Self { candidate: Candidate { share: None, ..candidate.clone() }, weight, length, work }
    }
}

/// The share of their steps that lets this many `refits` of `models` together take no more than
/// twice as long as the search that found them in this many `trials`.
pub fn refit_share(models: &[&Trained], trials: usize, refits: usize) -> f64 {
    let courses = || models.iter().flat_map(|model| &model.courses);
    let affordable = OF_SEARCH * trials as f64 / (refits * courses().count()) as f64;
    affordable.max(LEAST.0).max(LEAST.1 / courses().map(|own| own.work).sum::<f64>()).min(1.0)
}

/// Each of `models` as it would be on the data of `study`: the same predictors, losses and weights,
/// each trained once on all of that data. They get this `share` of the steps that they had, at a
/// learning rate that is higher by its square root. The list ends before a model that fails.
pub fn refit(
    study: &Study,
    models: &[&Trained],
    share: f64,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Vec<Model>> {
    let courses = || models.iter().flat_map(|model| &model.courses);
    let losses: Vec<Candidate> = courses().map(|own| own.candidate.clone()).collect();
    let mut study = for_losses(study, &losses);
    if losses.iter().all(|own| study.budget().step_solves(&own.recipe) == 0.0) {
        study.pool_use = None;
    }
    let study = &study.with_pool_grown(observer)?;
    let trial = |model: &Trained, at: usize| {
        let Course { candidate, length, .. } = &model.courses[at];
        let twins = model.courses[..at].iter().filter(|own| own.candidate == *candidate).count();
        let seed = Stream::Final.seed(seed, twins);
        let learning_rate = candidate.learning_rate / share.sqrt();
        study
            .trial(
                &Candidate { learning_rate, ..candidate.clone() },
                seed,
                share * length * study.refit_growth(),
            )
            .on(None)
    };
    // A predictor that two models share is trained once.
    let (mut trials, mut places) = (Vec::<Trial>::new(), Vec::new());
    for own in models.iter().flat_map(|model| (0..model.courses.len()).map(|at| trial(model, at))) {
        places.push(trials.iter().position(|other| *other == own).unwrap_or_else(|| {
            trials.push(own);
            trials.len() - 1
        }));
    }
    let mut runner = Runner::new(study, observer);
    let fits = runner.run_final("refit", trials)?;
    let mut places = places.into_iter();
    let blend = |model: &&Trained| {
        let fitted = model.courses.iter().zip(&mut places);
        let members: Vec<_> = fitted
            .filter_map(|(own, at)| Some((own.weight, fits[at].as_ref()?.member.clone())))
            .collect();
        (!members.is_empty()).then(|| Ok(Model::blend(members)?))
    };
    let blends: Vec<Model> = models.iter().map_while(blend).collect::<Result<_>>()?;
    if blends.is_empty() { Err(runner.all_failed()) } else { Ok(blends) }
}
