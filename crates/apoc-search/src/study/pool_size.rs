//! Whether a study has a pool, and how large.

use super::Budget;
use crate::pool::PROBES;
use crate::trial::PoolUse;

/// A solver is slow if one solve is more work than this, and an instance's solves are more work
/// than the predictor's step on it.
const SLOW_SOLVE: f64 = 50_000.0;
/// The pool may take this many solves however slow they are, or else as much work as this many of
/// the predictor's trainings, within [`ROUNDS`].
const SOLVES: f64 = 2900.0;
const TRAININGS: f64 = 25.0;
const ROUNDS: (f64, f64) = (4.0, 16.0);

/// The use of the pool by trials that only screen candidates, or `None` if the solver is quick
/// enough to do without. `wanted` is `train.pool`.
pub(crate) fn plan(budget: &Budget, tasks: usize, wanted: Option<usize>) -> Option<PoolUse> {
    let is_slow = budget.work_per_solve() > SLOW_SOLVE && budget.is_solver_bound();
    if wanted.map_or(!is_slow, |solves| solves == 0) {
        return None;
    }
    let allowed = SOLVES.max(TRAININGS * budget.predictor_training() / budget.work_per_solve());
    let round = (PROBES * tasks) as f64;
    let affordable = (allowed / round).clamp(ROUNDS.0, ROUNDS.1) as usize;
    let rounds = wanted.map_or(affordable, |solves| solves.div_ceil(PROBES));
    Some(PoolUse { rounds, exact: false })
}
