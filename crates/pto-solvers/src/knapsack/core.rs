//! An expanding core (Pisinger, 1997) kept as two lists (Horowitz & Sahni, 1974).
//!
//! The core starts from a base solution and brings in one change at a time, those that lower the
//! upper bound least first. Each joins the shorter of two lists of states, and a solution is a
//! pair of states, one from each. Two lists of a thousand thus stand for a million solutions,
//! which is what nearly equal ratios call for: there the task is to fill the capacity exactly.

use super::duals::{Duals, rank};
use super::states::{self, Ceiling, Change, State, Trail};
use super::{Item, ROUNDING, StopRule};

/// How far one solve has come.
#[derive(Debug, Default)]
pub(super) struct Progress {
    pub limits: StopRule,
    pub nodes: usize,
    /// Whether the node cap cut some search short.
    pub capped: bool,
    /// The profit of `best`.
    pub profit: f64,
    /// The best solution so far, by item index.
    pub best: Vec<bool>,
}

impl Progress {
    /// By how much a solution within `bound` could beat the best, beyond the tolerance.
    pub fn gap(&self, bound: f64) -> f64 {
        bound - self.profit * (1.0 + self.limits.tolerance.max(ROUNDING))
    }

    /// Keeps `solution` if its `profit` is the best so far, and says whether it was.
    pub fn offer(&mut self, solution: &[bool], profit: f64) -> bool {
        let better = profit > self.profit * (1.0 + ROUNDING);
        if better {
            self.profit = profit;
            self.best.copy_from_slice(solution);
        }
        better
    }
}

/// A solution that fits, to search around.
#[derive(Debug, Clone, Copy)]
pub(super) struct Base<'a> {
    /// By item index.
    pub taken: &'a [bool],
    pub profit: f64,
    /// The capacity that it leaves.
    pub room: f64,
}

#[derive(Debug, Default)]
pub(super) struct Core {
    /// The changes yet to try, least loss last: drops, then additions.
    queues: [Vec<Change>; 2],
    lists: [Vec<State>; 2],
    changed: Vec<State>,
    merged: Vec<State>,
    trail: Trail,
}

impl Core {
    /// Offers to `progress` the best solution that differs from `base` only in `items`.
    pub fn search(&mut self, items: &[Item], base: Base, duals: Duals, progress: &mut Progress) {
        progress.offer(base.taken, base.profit);
        self.start(items, base, duals, progress.gap(duals.bound));
        let droppable: f64 = self.queues[0].iter().map(|change| -change.weight).sum();
        let tie = ROUNDING * duals.bound;
        let (mut side, mut links) = (0, None);
        loop {
            let gap = progress.gap(duals.bound);
            // Taking turns keeps the lists' weights centred on the room to fill.
            side ^= usize::from(self.least_loss(side ^ 1) < gap);
            let Some(change) = self.queues[side].pop_if(|change| change.loss < gap) else { break };
            if progress.nodes >= progress.limits.nodes {
                progress.capped = true;
                break;
            }
            let short = usize::from(self.lists[1].len() < self.lists[0].len());
            let mut ceiling = Ceiling { loss: gap, weight: base.room + droppable + ROUNDING };
            states::shift(&self.lists[short], &change, ceiling, &mut self.changed);
            let other = &self.lists[1 - short];
            progress.nodes += self.lists[short].len() + self.changed.len() + other.len();
            let to_beat = progress.profit - base.profit + tie;
            if let Some((a, b)) = states::best_pair(&self.changed, other, base.room, to_beat, tie) {
                progress.profit = base.profit + a.profit + b.profit;
                links = Some([self.trail.extend(a.link, change.index), b.link]);
            }
            // Every pair so far has been tried, so a state must be able to afford one more change.
            ceiling.loss = progress.gap(duals.bound) - self.least_loss(0).min(self.least_loss(1));
            let (old, merged) = (&self.lists[short], &mut self.merged);
            states::merge(old, &mut self.changed, change.index, ceiling, &mut self.trail, merged);
            std::mem::swap(&mut self.lists[short], merged);
        }
        if let Some(links) = links {
            progress.best.copy_from_slice(base.taken);
            links.iter().for_each(|&link| self.trail.apply(link, &mut progress.best));
        }
    }

    /// Queues the changes that lose less than `gap`, and empties the lists.
    fn start(&mut self, items: &[Item], base: Base, duals: Duals, gap: f64) {
        self.queues.iter_mut().for_each(Vec::clear);
        for item in items {
            let left = !base.taken[item.index];
            let sign = if left { 1.0 } else { -1.0 };
            let loss = (-sign * duals.reduced_profit(item)).max(0.0).abs();
            if loss < gap {
                let (weight, profit) = (sign * item.weight, sign * item.profit);
                let change = Change { index: item.index, weight, profit, loss };
                self.queues[usize::from(left)].push(change);
            }
        }
        for queue in &mut self.queues {
            queue.sort_unstable_by_key(|change| rank(change.loss, change.index));
        }
        for list in &mut self.lists {
            list.clear();
            list.push(State::default());
        }
        self.trail.clear();
    }

    fn least_loss(&self, side: usize) -> f64 {
        self.queues[side].last().map_or(f64::INFINITY, |change| change.loss)
    }
}
