//! The general route: an expanding core (Pisinger, 1997) kept as two lists (Horowitz & Sahni, 1974).
//!
//! The search starts from the greedy solution and brings in one change at a time, those that lower
//! the upper bound least first. Each joins the shorter of two lists of states, and a solution is a
//! pair of states, one from each. Two lists of a thousand thus stand for a million solutions,
//! which is what nearly equal ratios call for: there the task is to fill the capacity exactly.

use super::prices::{self, Prices, Ranked};
use super::states::{self, Ceiling, Change, State, Trail};
use super::{Item, Limits, ROUNDING};

#[derive(Debug, Default)]
pub(super) struct Search {
    order: Vec<Ranked>,
    /// The changes yet to try, least loss last: drops, then additions.
    queues: [Vec<Change>; 2],
    lists: [Vec<State>; 2],
    changed: Vec<State>,
    merged: Vec<State>,
    trail: Trail,
}

impl Search {
    /// Marks the best of `items` as `taken`, and returns whether that is proven.
    pub fn solve(
        &mut self,
        items: &[Item],
        capacity: f64,
        limits: Limits,
        taken: &mut [bool],
    ) -> bool {
        let count = prices::split(items, capacity, &mut self.order);
        let (mut room, mut base) = (capacity, 0.0);
        for &(_, at) in &self.order[..count] {
            let item = &items[at as usize];
            taken[item.index] = true;
            room -= item.weight;
            base += item.profit;
        }
        let room = room.max(0.0);
        let Some(&(_, at)) = self.order.get(count) else { return true };
        let prices = Prices { per_weight: items[at as usize].profit / items[at as usize].weight };
        let bound = prices.per_weight * room;
        let tie = ROUNDING * (base + bound);
        let gap = |best: f64| bound - best - (limits.tolerance * (base + best)).max(tie);

        self.trail.clear();
        let (mut best, mut links) = (0.0, [0, 0]);
        let fits = items.iter().filter(|item| item.weight <= room && !taken[item.index]);
        if let Some(item) = fits.reduce(|a, b| if b.profit > a.profit { b } else { a }) {
            (best, links) = (item.profit, [self.trail.extend(0, item.index), 0]);
        }
        self.queues.iter_mut().for_each(Vec::clear);
        for item in items {
            let loss = prices.margin(item).abs();
            if loss < gap(best) {
                let sign = if taken[item.index] { -1.0 } else { 1.0 };
                let (weight, profit) = (sign * item.weight, sign * item.profit);
                let change = Change { index: item.index, weight, profit, loss };
                self.queues[usize::from(sign > 0.0)].push(change);
            }
        }
        for queue in &mut self.queues {
            queue.sort_unstable_by_key(|c| !prices::key(&(c.loss.to_bits(), c.index as u32)));
        }
        for list in &mut self.lists {
            list.clear();
            list.push(State::default());
        }
        let droppable: f64 = self.queues[0].iter().map(|change| -change.weight).sum();
        let (mut nodes, mut side) = (0, 0);
        let proven = loop {
            let least = |queue: &Vec<Change>| queue.last().map_or(f64::INFINITY, |c| c.loss);
            side ^= 1;
            if least(&self.queues[side]) >= gap(best) {
                side ^= 1;
            }
            let Some(change) = self.queues[side].pop_if(|c| c.loss < gap(best)) else { break true };
            if nodes >= limits.nodes {
                break false;
            }
            let short = usize::from(self.lists[1].len() < self.lists[0].len());
            let mut ceiling = Ceiling { loss: gap(best), weight: room + droppable };
            states::shift(&self.lists[short], &change, ceiling, &mut self.changed);
            let other = &self.lists[1 - short];
            nodes += self.lists[short].len() + self.changed.len() + other.len();
            if let Some((a, b)) = states::best_pair(&self.changed, other, room, best + tie, tie) {
                best = a.profit + b.profit;
                links = [self.trail.extend(a.link, change.index), b.link];
            }
            ceiling.loss = gap(best) - least(&self.queues[0]).min(least(&self.queues[1]));
            let (old, merged) = (&self.lists[short], &mut self.merged);
            states::merge(old, &mut self.changed, change.index, ceiling, &mut self.trail, merged);
            std::mem::swap(&mut self.lists[short], merged);
        };
        links.iter().for_each(|&link| self.trail.apply(link, taken));
        proven
    }
}
