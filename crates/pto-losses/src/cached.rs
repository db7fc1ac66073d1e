//! The solution cache of Mulamba et al. (2021), and the losses that compare its solutions.

use pto_solvers::Decision;

use crate::per_problem::PerProblem;
use crate::{Example, Loss, Result};

/// One solve, and a pass over a full pool, which outweighs a quick solver.
pub(crate) const SOLVES: f64 = 10.0;
/// The most solutions kept for one problem.
const POOL_SIZE: usize = 256;
/// The most problems that get a pool.
const POOLS: usize = 1 << 17;
/// Once the pools have grown by this many non-zero entries (64 MB), they only replace solutions.
const ENTRIES: usize = 1 << 22;

/// How a cached solution `z` compares with `z*`, which is one of them.
///
/// Objectives are divided by the root mean square of the pool's non-zero amounts. That is 1 for
/// 0/1 decisions, and lets the same temperature or margin suit decisions counted in dollars.
pub(crate) struct Gap {
    /// `c · (z − z*)`.
    pub(crate) actual: f64,
    /// `ĉ · (z − z*)`.
    pub(crate) predicted: f64,
    /// The loss's derivative in `predicted`, which starts at 0.
    pub(crate) slope: f64,
}

/// Given its parameter, returns the loss of one task and fills in the slopes.
type Compare = fn(f64, &mut [Gap]) -> f64;

/// The solutions seen for one problem. When it is full, the least recently seen makes way.
#[derive(Default)]
struct Pool {
    /// Each solution with the time it was last seen. Those from `len` on are only allocations.
    solutions: Vec<(Decision, u64)>,
    len: usize,
    clock: u64,
}

impl Pool {
    fn solutions(&self) -> impl Iterator<Item = &Decision> {
        self.solutions[..self.len].iter().map(|(solution, _)| solution)
    }

    /// Adds `decision` unless it is there. Growing takes its entries out of `room`.
    fn insert(&mut self, decision: &Decision, room: &mut usize) {
        self.clock += 1;
        let known = self.solutions().position(|solution| solution == decision);
        if let Some(place) = known {
            self.solutions[place].1 = self.clock;
            return;
        }
        // There is always a place for z* and for the predicted decision.
        let place = if self.len < 2 || (self.len < POOL_SIZE && *room > 0) {
            if self.len == self.solutions.len() {
                self.solutions.push(Default::default());
                *room = room.saturating_sub(decision.entries().len());
            }
            self.len += 1;
            self.len - 1
        } else {
            (0..self.len).min_by_key(|&place| self.solutions[place].1).unwrap_or(0)
        };
        let (solution, seen) = &mut self.solutions[place];
        solution.clone_from(decision);
        *seen = self.clock;
    }
}

/// A loss over the cache. Each evaluation first adds `z*` and `z(ĉ)` to the task's pool.
///
/// Examples share a pool exactly when they share the problem object, since only then is one's
/// solution known to be feasible for the other.
pub(crate) struct Cached {
    compare: Compare,
    parameter: f64,
    pools: PerProblem<Pool>,
    room: usize,
    decision: Decision,
    gaps: Vec<Gap>,
}

impl Cached {
    pub(crate) fn new(compare: Compare, parameter: f64) -> Self {
        let (pools, decision, gaps) = Default::default();
        Self { compare, parameter, pools, room: ENTRIES, decision, gaps }
    }
}

impl Loss for Cached {
    fn accumulate(
        &mut self,
        example: Example,
        predicted: &[f64],
        gradient: &mut [f64],
    ) -> Result<f64> {
        let (costs, tasks) = (example.truth.costs(), example.truth.tasks());
        let share = 1.0 / tasks.len() as f64;
        let everyone = example.id.map(|_| 0);
        let mut sum = 0.0;
        for task in tasks {
            task.problem().minimize(predicted, &mut self.decision)?;
            let (pool, kept) = self.pools.slot(everyone, task, POOLS);
            if !kept {
                pool.len = 0;
            }
            pool.insert(task.optimum(), &mut self.room);
            pool.insert(&self.decision, &mut self.room);

            let best = task.optimum().dot(predicted);
            let (mut squares, mut count) = (0.0, 0);
            self.gaps.clear();
            for solution in pool.solutions() {
                let fixed = solution.fixed_cost();
                let (mut actual, mut guessed, mut square) = (fixed, fixed, 0.0);
                for &(item, amount) in solution.entries() {
                    actual += costs.get(item).map_or(0.0, |cost| cost * amount);
                    guessed += predicted.get(item).map_or(0.0, |guess| guess * amount);
                    square += amount * amount;
                }
                squares += square;
                count += solution.entries().len();
                let (actual, predicted) = (actual - task.cost(), guessed - best);
                self.gaps.push(Gap { actual, predicted, slope: 0.0 });
            }
            let scale = if squares > 0.0 { (count as f64 / squares).sqrt() } else { 1.0 };
            for gap in &mut self.gaps {
                gap.actual *= scale;
                gap.predicted *= scale;
            }

            sum += (self.compare)(self.parameter, &mut self.gaps);
            let mut total = 0.0;
            for (solution, gap) in pool.solutions().zip(&self.gaps) {
                if gap.slope != 0.0 {
                    solution.add_to(gradient, share * scale * gap.slope);
                    total += gap.slope;
                }
            }
            task.optimum().add_to(gradient, -share * scale * total);
        }
        Ok(share * sum)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn only(item: usize) -> Decision {
        let mut decision = Decision::new();
        decision.push(item, 1.0);
        decision
    }

    #[test]
    fn a_full_pool_drops_the_least_recently_seen() {
        for (mut room, size) in [(ENTRIES, POOL_SIZE), (10, 10), (0, 2)] {
            let mut pool = Pool::default();
            for item in 1..=1000 {
                pool.insert(&only(0), &mut room);
                pool.insert(&only(item), &mut room);
            }
            let mut items: Vec<_> = pool.solutions().map(|kept| kept.entries()[0].0).collect();
            items.sort_unstable();
            assert_eq!(items, [0].into_iter().chain(1002 - size..=1000).collect::<Vec<_>>());
        }
    }
}
