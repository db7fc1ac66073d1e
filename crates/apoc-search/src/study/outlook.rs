//! The work in some solves and trials of a study.

use std::time::Duration;

use atgp_loss::Recipe;

use super::{Study, cores};
use crate::Outlook;
use crate::pool::PROBES;

/// With early stopping, a training typically takes this share of its steps.
const STEPS_TAKEN: f64 = 0.8;
/// A solve that takes this long, and this many times its [`pto_solvers::Problem::effort`], is far
/// from what the budgets assume.
const NOTICED: (Duration, f64) = (Duration::from_millis(20), 10.0);

impl Outlook {
    /// This many `solves`.
    pub fn of_solves(study: &Study, solves: usize) -> Self {
        Self::new(study, solves as f64, 0.0)
    }

    /// Growing the pool. It warns if the solver is far slower than it claims.
    pub(crate) fn of_pool(study: &Study) -> Self {
        let (taken, claimed) = (study.solve_time(), 1e-9 * study.budget().work_per_solve());
        if taken > NOTICED.0 && taken.as_secs_f64() > NOTICED.1 * claimed {
            tracing::warn!(
                "a solve took {taken:.0?} and the budgets assume {:.0?}; if the solver is \
                 your own, give problem.solve_time that many seconds",
                Duration::from_secs_f64(claimed)
            );
        }
        let rounds =
            study.pool.usage.filter(|_| !study.pool.is_grown).map_or(0, |pool| pool.rounds);
        Self::of_solves(study, rounds * PROBES * study.folds.tasks())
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
        let (budget, held_out) = (study.budget(), study.folds.validation_tasks() as f64);
        let one = |recipe: &Recipe| {
            let steps = STEPS_TAKEN * share * budget.steps(recipe) as f64;
            let checks = steps / budget.settings.check_every as f64 + 1.0;
            let solves = match study.pool.usage {
                Some(pool) => f64::from(u8::from(exact || pool.exact)) * held_out,
                None => steps * budget.step_solves(recipe) + checks * held_out,
            };
            let times = count as f64 / recipes.len() as f64;
            Self::new(study, times * solves, times * steps * budget.step_work_alone())
        };
        recipes.iter().map(one).sum()
    }
}
