//! About how many solves and how long a job will take, before it starts.

use std::fmt;
use std::iter::Sum;
use std::ops::Add;
use std::time::Duration;

use atgp_loss::Recipe;

use crate::clock::cores;
use crate::pool::PROBES;
use crate::race::Heat;
use crate::{Candidate, Effort, Result, SearchOptions, Study, auto, ensemble, search, tune};

/// With early stopping, a training typically takes this share of its steps.
const STEPS_TAKEN: f64 = 0.8;
/// A solve that takes this long, and this many times its [`pto_solvers::Problem::effort`], is far
/// from what the budgets assume.
const NOTICED: (Duration, f64) = (Duration::from_millis(20), 10.0);

/// An estimate of some work, from the budgets and from timing a few solves. Outlooks add up.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Outlook {
    /// The calls of the real solver.
    pub solves: f64,
    /// The wall-clock time on the current rayon pool.
    pub seconds: f64,
}

impl Outlook {
    /// This many `solves`.
    pub fn of_solves(study: &Study, solves: usize) -> Self {
        Self::new(study, solves as f64, 0.0)
    }

    /// Growing the pool. It warns if the solver is far slower than it claims.
    fn of_pool(study: &Study) -> Self {
        let (taken, claimed) = (study.solve_time(), 1e-9 * study.budget().work_per_solve());
        if taken > NOTICED.0 && taken.as_secs_f64() > NOTICED.1 * claimed {
            tracing::warn!(
                "a solve took {taken:.0?} and the budgets assume {:.0?}; declare your own \
                 solver's solve_time, or set search.time_limit",
                Duration::from_secs_f64(claimed)
            );
        }
        let rounds = study.pool_use.filter(|_| !study.pool_is_grown).map_or(0, |pool| pool.rounds);
        Self::of_solves(study, rounds * PROBES * study.tasks()[0])
    }

    /// [`crate::search`], with the pool if that is not yet grown.
    pub fn of_search(study: &Study, options: &SearchOptions) -> Result<Self> {
        options.check()?;
        Ok(Self::of_pool(study)
            + match study.races_predictors(options) {
                true => auto::outlook(study, options.effort, None),
                false => search::outlook(study, options),
            })
    }

    /// [`crate::tune`] of `recipe` and then [`crate::train`], once a search has grown the pool.
    pub fn of_baseline(study: &Study, recipe: &Recipe) -> Self {
        let recipes = std::slice::from_ref(recipe);
        tune::outlook(study, recipes) + ensemble::outlook(study, recipes)
    }

    /// [`crate::train`] with `losses`, with the pool if it needs one that is not yet grown.
    pub fn of_training(study: &Study, losses: &[Candidate]) -> Self {
        let recipes: Vec<_> = losses.iter().map(|loss| loss.recipe.clone()).collect();
        let study = &ensemble::for_losses(study, losses);
        Self::of_pool(study)
            + match ensemble::is_blend(losses) {
                true => auto::outlook(study, Effort::Normal, Some(losses)),
                false => ensemble::outlook(study, &recipes),
            }
    }

    /// The same, cut down in proportion to a time limit of this many `seconds`.
    pub fn within(self, seconds: Option<f64>) -> Self {
        let share = seconds.map_or(1.0, |limit| (limit / self.seconds).min(1.0));
        Self { solves: share * self.solves, seconds: share * self.seconds }
    }

    fn new(study: &Study, solves: f64, work: f64) -> Self {
        let seconds = solves * study.solve_time().as_secs_f64() + 1e-9 * work;
        Self { solves, seconds: seconds / cores() as f64 }
    }

    /// `count` trials that each get `share` of a training, with each of `recipes` equally often.
    /// `exact` says that the real solver scores them, even if there is a pool.
    pub(crate) fn of_trials(
        study: &Study,
        recipes: &[Recipe],
        count: usize,
        share: f64,
        exact: bool,
    ) -> Self {
        let (budget, held_out) = (study.budget(), study.tasks()[1] as f64);
        let one = |recipe: &Recipe| {
            let steps = STEPS_TAKEN * share * budget.steps(recipe) as f64;
            let checks = steps / budget.settings.check_every as f64 + 1.0;
            let solves = match study.pool_use {
                Some(_) => f64::from(u8::from(exact)) * held_out,
                None => steps * budget.step_solves(recipe) + checks * held_out,
            };
            let times = count as f64 / recipes.len() as f64;
            Self::new(study, times * solves, times * steps * budget.step_work_alone())
        };
        recipes.iter().map(one).sum()
    }

    /// A race of `count` candidates.
    pub(crate) fn of_race(study: &Study, recipes: &[Recipe], count: usize, heats: &[Heat]) -> Self {
        let one = |heat: &Heat| {
            Self::of_trials(study, recipes, heat.field.min(count), heat.share, heat.exact)
        };
        heats.iter().map(one).sum()
    }
}

impl Add for Outlook {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { solves: self.solves + other.solves, seconds: self.seconds + other.seconds }
    }
}

impl Sum for Outlook {
    fn sum<I: Iterator<Item = Self>>(outlooks: I) -> Self {
        outlooks.fold(Self::default(), Add::add)
    }
}

/// `about 3400 solves and 3 minutes`
impl fmt::Display for Outlook {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let step = 10_f64.powf((self.solves.log10().floor() - 1.0).max(0.0));
        match (self.solves / step).round() * step {
            solves @ ..1e6 => write!(f, "about {solves} solves and ")?,
            solves => write!(f, "about {} million solves and ", solves / 1e6)?,
        }
        match self.seconds {
            ..1.5 => write!(f, "a second"),
            seconds @ ..100.0 => write!(f, "{seconds:.0} seconds"),
            seconds @ ..6000.0 => write!(f, "{:.0} minutes", seconds / 60.0),
            seconds => write!(f, "{:.0} hours", seconds / 3600.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Outlook;

    #[test]
    fn it_reads_in_round_figures() {
        let says = |solves, seconds| Outlook { solves, seconds }.to_string();
        assert_eq!(says(0.0, 0.0), "about 0 solves and a second");
        assert_eq!(says(3449.0, 172.0), "about 3400 solves and 3 minutes");
        assert_eq!(says(1_260_000.0, 16.6), "about 1.3 million solves and 17 seconds");
        assert_eq!(says(77.4, 30_000.0), "about 77 solves and 8 hours");
    }
}
