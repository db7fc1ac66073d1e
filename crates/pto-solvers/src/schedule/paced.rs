//! Schedules with a longest run or a longest pause, by dynamic programming over whole runs.
//!
//! `ended[r][t][u]` is the least cost of using `u` slots in `r` runs, of which the last ends just
//! before slot `t`, and `ready[r][s][u]` the same where a further run may start at slot `s`. Without
//! a limit on the runs there is one layer, which reads itself.

use std::ops::Range;

use super::RunLimits;
use crate::Decision;
use crate::headroom::least;

const NEVER: f64 = f64::INFINITY;

#[derive(Debug, Clone)]
pub(super) struct Pace {
    max_run: usize,
    /// For each slot, where the run before may have ended if one starts there,
    earlier: Vec<Range<usize>>,
    /// and whether the first run may start there.
    may_open: Vec<bool>,
    /// Whether the last may end just before each slot, or at the very end.
    may_close: Vec<bool>,
}

impl Pace {
    /// The slots lie at these `positions` among `count` slots of time.
    pub(super) fn new(
        limits: &RunLimits,
        (positions, count): (&[usize], usize),
        max_run: usize,
        max_pause: usize,
    ) -> Self {
        let earlier = |slot: usize| {
            let first = positions.partition_point(|&before| {
                (before + 1).saturating_add(max_pause) < positions[slot]
            }) + 1;
            // Two runs touch only across a break.
            first..(slot + usize::from(limits.reach[slot] == 1)).max(first)
        };
        let after = positions.iter().map(|position| count.saturating_sub(position + 1));
        Self {
            max_run: max_run.min(limits.length),
            earlier: (0..positions.len()).map(earlier).collect(),
            may_open: positions.iter().map(|&position| position <= max_pause).collect(),
            may_close: [count].into_iter().chain(after).map(|pause| pause <= max_pause).collect(),
        }
    }

    fn layers(limits: &RunLimits) -> usize {
        limits.max_runs.map_or(1, |runs| runs + 1)
    }

    pub(super) fn states(limits: &RunLimits) -> usize {
        Self::layers(limits)
            .saturating_mul(limits.size() + 1)
            .saturating_mul(2 * (limits.length + 1))
    }

    /// About the nanoseconds of a solve.
    pub(super) fn effort(&self, limits: &RunLimits) -> f64 {
        let passes = self.earlier.iter().map(|ends| ends.len() + self.max_run).sum::<usize>();
        300.0 + (Self::layers(limits) * passes) as f64 * (4.0 + 0.3 * limits.length as f64)
    }

    /// Overwrites `decision` with the best, if there is any.
    pub(super) fn solve(
        &self,
        limits: &RunLimits,
        costs: &[f64],
        start_cost: f64,
        decision: &mut Decision,
    ) -> bool {
        let (size, width, layers) = (costs.len(), limits.length + 1, Self::layers(limits));
        let row = |layer: usize, slot: usize| {
            (layer * (size + 1) + slot) * width..(layer * (size + 1) + slot + 1) * width
        };
        // Each run that ends just before `end`: its length and its cost.
        let runs = |end: usize| {
            let sums = (1..=self.max_run.min(limits.reach[end - 1])).scan(
                start_cost,
                move |sum, length| {
                    *sum += costs[end - length];
                    Some((length, *sum))
                },
            );
            sums.skip(limits.min_run - 1)
        };
        let below =
            |layer: usize| if limits.max_runs.is_some() { layer.checked_sub(1) } else { Some(0) };
        let [mut ended, mut ready] = [(); 2].map(|()| vec![NEVER; layers * (size + 1) * width]);
        for (layer, slot) in (0..layers).flat_map(|layer| (0..=size).map(move |slot| (layer, slot)))
        {
            for (below, (length, cost)) in below(layer)
                .filter(|_| slot > 0)
                .into_iter()
                .flat_map(|below| runs(slot).map(move |run| (below, run)))
            {
                let pairs = ended[row(layer, slot)][length..]
                    .iter_mut()
                    .zip(&ready[row(below, slot - length)]);
                pairs.for_each(|(best, before)| *best = least(*best, before + cost));
            }
            let ready = &mut ready[row(layer, slot)];
            for end in self.earlier.get(slot).cloned().unwrap_or_default() {
                ready
                    .iter_mut()
                    .zip(&ended[row(layer, end)])
                    .for_each(|(best, &before)| *best = least(*best, before));
            }
            if layer == 0 && self.may_open.get(slot) == Some(&true) {
                ready[0] = 0.0;
            }
        }

        decision.clear();
        let cheapest = |options: &mut dyn Iterator<Item = (usize, f64)>| {
            options.min_by(|a, b| a.1.total_cmp(&b.1)).filter(|best| best.1 < NEVER)
        };
        let closing = (0..layers * (size + 1)).filter(|at| self.may_close[at % (size + 1)]);
        let Some((last, _)) =
            cheapest(&mut closing.map(|at| (at, ended[at * width + limits.length])))
        else {
            return limits.length == 0 && self.may_close[0];
        };
        let (mut layer, mut end, mut used) = (last / (size + 1), last % (size + 1), limits.length);
        while used > 0 {
            layer = below(layer).unwrap_or(0);
            let fitting = runs(end).filter(|run| run.0 <= used);
            let mut totals = fitting.map(|(length, cost)| {
                (length, ready[row(layer, end - length)][used - length] + cost)
            });
            let Some((length, _)) = cheapest(&mut totals) else { return false };
            (end - length..end).rev().for_each(|slot| decision.push(slot, 1.0));
            used -= length;
            let mut ends = self.earlier[end - length]
                .clone()
                .map(|before| (before, ended[row(layer, before)][used]));
            end = cheapest(&mut ends).map_or(0, |best| best.0);
        }
        decision.reverse();
        true
    }
}
