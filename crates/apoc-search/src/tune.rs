//! A quick grid search over losses and learning rates. A comparison tunes more thoroughly.

use atgp_loss::Recipe;

use crate::race::Entrant;
use crate::race::{Race, Rung};
use crate::runner::Runner;
use crate::trial::Stream;
use crate::{Candidate, Error, Observer, Outlook, Result, Study};

/// The learning rates tried, as multiples of the study's own.
pub(crate) const RATES: [f64; 4] = [1.0, 0.25, 4.0, 16.0];
/// Every grid point trains for this share of the steps, and the best few in full on another fold.
const FIRST_SHARE: f64 = 0.5;
const FINALISTS: usize = 4;

/// The best of `recipes` × learning rates. A study with `fixed_rate` keeps its rate.
pub fn tune(
    study: &Study,
    recipes: &[Recipe],
    seed: u64,
    observer: &dyn Observer,
) -> Result<Candidate> {
    recipes.iter().try_for_each(|recipe| study.check(recipe))?;
    tune_with(&mut Runner::new(&study.with_pool_grown(observer)?, observer), recipes, seed)
}

pub(crate) fn outlook(study: &Study, recipes: &[Recipe]) -> Outlook {
    match recipes.len() * rates(study).len() {
        0 | 1 => Outlook::default(),
        count => {
            Outlook::of_trials(study, recipes, count, FIRST_SHARE, false)
                + Outlook::of_trials(study, recipes, count.min(FINALISTS), 1.0, true)
        }
    }
}

fn rates(study: &Study) -> &'static [f64] {
    &RATES[..if study.options().fixed_rate { 1 } else { RATES.len() }]
}

pub(crate) fn tune_with(runner: &mut Runner, recipes: &[Recipe], seed: u64) -> Result<Candidate> {
    let study = runner.study;
    let mut grid = Vec::new();
    for recipe in recipes {
        study.check(recipe)?;
        let at_rate = |rate: &f64| Candidate::new(recipe.clone(), rate * study.learning_rate());
        grid.extend(rates(study).iter().map(at_rate));
    }
    let Some(default) = grid.first().cloned() else {
        return Err(Error::Invalid("there is no loss to tune; give at least one".into()));
    };
    if grid.len() == 1 || runner.out_of_time() {
        return Ok(default);
    }
    let trainings = FIRST_SHARE * grid.len() as f64 + grid.len().min(FINALISTS) as f64;
    runner.observer.begin("tuning", (trainings * study.steps(&default.recipe) as f64) as usize);
    let rung = |fold| Rung::new(fold, Stream::Rung.seed(Stream::Tuning.seed(seed, 0), fold));
    let rungs = [Rung { share: FIRST_SHARE, ..rung(0) }, Rung { exact: true, ..rung(1) }];
    let race = Race { stage: "tuning", score: Entrant::trough, survives: &|_, at| at < FINALISTS };
    match race.run(runner, grid.into_iter().map(Into::into).collect(), rungs)?.into_iter().next() {
        Some(winner) => Ok(winner.candidate),
        None if runner.out_of_time() => Ok(default),
        None => Err(runner.all_failed()),
    }
}
