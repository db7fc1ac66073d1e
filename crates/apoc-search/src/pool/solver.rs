use std::sync::Arc;

use pto_solvers::{Decision, Error, Problem, Relaxation, Result, Sense};

use super::shared::Shared;

/// A problem that is solved by taking the best of some known decisions.
#[derive(Debug)]
pub(super) struct PoolSolver {
    pub(super) problem: Arc<dyn Problem>,
    /// This task's own decisions. With `shared`, there is at least one.
    pub(super) own: Vec<Decision>,
    /// Those of other tasks that have the same constraints.
    pub(super) shared: Arc<Shared>,
    /// This task's position, which marks the shared decisions that it must pass over.
    pub(super) task: usize,
}

impl Problem for PoolSolver {
    fn size(&self) -> usize {
        self.problem.size()
    }

    fn sense(&self) -> Sense {
        self.problem.sense()
    }

    fn minimize(&self, costs: &[f64], decision: &mut Decision) -> Result<bool> {
        if let Some(item) = costs.iter().position(|cost| !cost.is_finite()) {
            return Err(Error::NotFinite { item });
        }
        let known = self.own.iter().chain(self.shared.best(costs, self.task));
        let scored = known.map(|decision| (decision.dot(costs), decision));
        if let Some((_, best)) = scored.min_by(|a, b| a.0.total_cmp(&b.0)) {
            decision.clone_from(best);
        }
        // It is the best of this smaller problem.
        Ok(true)
    }

    fn ignores_offset(&self) -> bool {
        self.problem.ignores_offset()
    }

    fn ignores_scale(&self) -> bool {
        self.problem.ignores_scale()
    }

    fn relaxation(&self) -> Option<Relaxation<'_>> {
        self.problem.relaxation()
    }
}
