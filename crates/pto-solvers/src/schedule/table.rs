//! Dynamic programming over the slots passed, the slots used and the runs allowed.
//!
//! `best[r][t][u]` is the least cost of using `u` of the first `t` slots in at most `r` runs, and
//! `running[u]` the same where slot `t − 1` runs. With `m` the least run:
//!
//! ```text
//! running[t][u] = min(running[t − 1][u − 1] + cost of slot t − 1,
//!                     best[r − 1][t − m][u − m] + cost of those m slots + start cost)
//! best[r][t][u] = min(best[r][t − 1][u], running[t][u])
//! ```
//!
//! Two runs may touch, because joining them is never worse. Without a limit on the runs there is
//! one layer, which reads itself. Rows are indexed by the idle slots `t − u`, which a run leaves
//! unchanged, so each row is one vectorised pass.

use std::ops::Range;

use super::RunLimits;
use crate::Decision;
use crate::headroom::least;

const NEVER: f64 = f64::INFINITY;
/// From this many runs on, it is worth a layer to see whether their limit binds at all.
const MANY_RUNS: usize = 4;

#[derive(Default)]
pub(super) struct RunTable {
    best: Vec<f64>,
    running: Vec<f64>,
    /// Where each row starts within a layer, and then the layer's length.
    rows: Vec<usize>,
}

/// One solve's inputs.
struct Day<'a> {
    limits: &'a RunLimits,
    costs: &'a [f64],
    /// The cost of the shortest run that ends with each slot, less its start.
    windows: &'a [f64],
    start_cost: f64,
}

impl Day<'_> {
    /// The counts of idle slots among the first `passed` from which the length can still be met.
    fn idle(&self, passed: usize) -> Range<usize> {
        let length = self.limits.length;
        passed.saturating_sub(length)..passed.min(self.costs.len() - length) + 1
    }
}

impl RunTable {
    pub(super) fn solve(
        &mut self,
        limits: &RunLimits,
        costs: &[f64],
        windows: &[f64],
        start_cost: f64,
        decision: &mut Decision,
    ) {
        let day = &Day { limits, costs, windows, start_cost };
        self.rows.clear();
        let mut states = 0;
        self.rows.extend((0..=costs.len() + 1).map(|passed| {
            let start = states;
            states += day.idle(passed).len();
            start
        }));
        if limits.max_runs.is_none_or(|most| most >= MANY_RUNS) {
            self.fill(day, None);
            self.trace(day, None, decision);
            if limits.max_runs.is_none_or(|most| limits.runs(decision) <= most) {
                return;
            }
        }
        self.fill(day, limits.max_runs);
        self.trace(day, limits.max_runs, decision);
    }

    /// Fills the layers for 1 to `max_runs` runs, or the one layer for any count.
    fn fill(&mut self, day: &Day, max_runs: Option<usize>) {
        let Self { best, running, rows } = self;
        let (size, min_run) = (day.costs.len(), day.limits.min_run);
        let (states, layers) = (rows[size + 1], max_runs.unwrap_or(1));
        best.resize(best.len().max(layers * states), 0.0);
        for layer in 0..layers {
            // The layer that holds the costs before a run, unless no run may come before it.
            let earlier = if max_runs.is_some() { layer.checked_sub(1) } else { Some(0) };
            running.clear();
            running.resize(size + 1, NEVER);
            best[layer * states] = 0.0;
            for passed in 1..=size {
                let (idle, slot) = (day.idle(passed), passed - 1);
                let (done, row) = best.split_at_mut(layer * states + rows[passed]);
                let (row, running) = (&mut row[..idle.len()], &mut running[idle.clone()]);
                let go_on = if day.limits.reach[slot] > 1 { day.costs[slot] } else { NEVER };
                let begin = day.windows[slot] + day.start_cost;
                running.iter_mut().for_each(|cost| *cost += go_on);
                if let Some(before) = passed.checked_sub(min_run) {
                    if let Some(earlier) = earlier {
                        let row = &done[earlier * states..][rows[before]..rows[before + 1]];
                        let row = row.get(idle.start - day.idle(before).start..).unwrap_or(&[]);
                        for (cost, &so_far) in running.iter_mut().zip(row) {
                            *cost = least(*cost, so_far + begin);
                        }
                    } else if let Some(cost) = running.get_mut(before - idle.start) {
                        *cost = least(*cost, begin);
                    }
                }
                // With no idle slot yet, the last one cannot have been idle.
                let busy = usize::from(idle.start == 0);
                row[0] = running[0];
                let last = &done[layer * states + rows[slot]..];
                for ((cost, &running), &idle) in
                    row[busy..].iter_mut().zip(&running[busy..]).zip(last)
                {
                    *cost = least(idle, running);
                }
            }
        }
    }

    /// Reads the best decision back from the last slot. Among equal costs, it ends runs early.
    fn trace(&self, day: &Day, max_runs: Option<usize>, decision: &mut Decision) {
        let Day { limits, costs, .. } = *day;
        let states = self.rows[costs.len() + 1];
        let best = |runs: Option<usize>, passed: usize, used: usize| match runs {
            Some(0) => {
                if used == 0 {
                    0.0
                } else {
                    NEVER
                }
            }
            _ if used > passed => NEVER,
            _ => {
                let row = (runs.unwrap_or(1) - 1) * states + self.rows[passed];
                self.best[row + passed - used - day.idle(passed).start]
            }
        };
        decision.clear();
        let (mut runs, mut passed, mut used) = (max_runs, costs.len(), limits.length);
        while used > 0 {
            let goal = best(runs, passed, used);
            while best(runs, passed - 1, used) == goal {
                passed -= 1;
            }
            runs = runs.map(|runs| runs - 1);
            let (mut sum, mut cheapest) = (0.0, (NEVER, limits.min_run));
            for length in 1..=used.min(limits.reach[passed - 1]) {
                sum += costs[passed - length];
                let cost = best(runs, passed - length, used - length) + sum;
                if length >= limits.min_run && cost < cheapest.0 {
                    cheapest = (cost, length);
                }
            }
            (passed - cheapest.1..passed).rev().for_each(|slot| decision.push(slot, 1.0));
            (passed, used) = (passed - cheapest.1, used - cheapest.1);
        }
        decision.reverse();
    }
}
