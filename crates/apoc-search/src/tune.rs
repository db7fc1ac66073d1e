//! The quick grid search inside a search: for its l2 baseline, and before the paper's rounds.
//! A comparison tunes more thoroughly, in `compare/tuner.rs`.

use atgp_loss::Recipe;

use crate::race::{Heat, race, trainings};
use crate::runner::Runner;
use crate::trial::Stream;
use crate::{Candidate, Error, Observer, Outlook, Result, Study};

/// The learning rates tried, as multiples of the study's own.
pub(crate) const RATES: [f64; 4] = [1.0, 0.25, 4.0, 16.0];
/// Every grid point trains for half the steps, and the best few in full on another fold.
const HEATS: [Heat; 2] = [Heat::new(usize::MAX, 0.5), Heat::decisive(4)];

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
        count => Outlook::of_race(study, recipes, count, &HEATS),
    }
}

fn rates(study: &Study) -> &'static [f64] {
    &RATES[..if study.options.fixed_rate { 1 } else { RATES.len() }]
}

pub(crate) fn tune_with(runner: &mut Runner, recipes: &[Recipe], seed: u64) -> Result<Candidate> {
    let study = runner.study;
    recipes.iter().try_for_each(|recipe| study.check(recipe))?;
    let at_each_rate = |recipe: &Recipe| -> Vec<Candidate> {
        rates(study)
            .iter()
            .map(|rate| Candidate::new(recipe.clone(), rate * study.learning_rate()))
            .collect()
    };
    let mut grid: Vec<Candidate> = recipes.iter().flat_map(at_each_rate).collect();
    match grid.len() {
        0 => Err(Error::Invalid("there is no loss to tune; give at least one".into())),
        1 => Ok(grid.remove(0)),
        count => {
            let steps = trainings(&HEATS, count) * study.steps(&grid[0].recipe) as f64;
            runner.observer.begin("tuning", steps as usize);
            let seed = Stream::Tuning.seed(seed, 0);
            Ok(race(runner, "tuning", grid, &HEATS, seed, 0)?.remove(0).candidate)
        }
    }
}
