//! The general route: settle what the bounds can, and leave the rest to the [`Core`].

use super::core::{Base, Core, Progress};
use super::duals::{self, Duals, Load, Ranked, position, rank};
use super::{Item, ROUNDING, StopRule};

/// Branching is a preparation for the core, so it need not go deep.
const MAX_DEPTH: usize = 24;

#[derive(Debug, Default)]
pub(super) struct Search {
    order: Vec<Ranked>,
    base: Vec<Ranked>,
    undecided: Vec<Item>,
    /// The solution being worked on, by item index.
    trial: Vec<bool>,
    progress: Progress,
    core: Core,
}

impl Search {
    /// Marks the best of `items`, given heaviest first, as `taken`. Returns whether that is proven.
    pub fn solve(
        &mut self,
        items: &[Item],
        capacity: f64,
        limits: StopRule,
        taken: &mut Vec<bool>,
    ) -> bool {
        self.trial.clone_from(taken);
        self.progress = Progress { limits, best: std::mem::take(taken), ..Progress::default() };
        let count = duals::split(items, capacity, &mut self.order);
        self.base.clear();
        self.base.extend(&self.order[..count]);
        let greedy = self.mark_base(items, true);
        self.progress.offer(&self.trial, greedy.profit);
        if let Some(&next) = self.order.get(count) {
            let duals = Duals::linear(greedy, &items[position(next)], capacity);
            let lightest: f64 = items.iter().rev().take(count + 1).map(|item| item.weight).sum();
            if lightest > capacity {
                self.search_by_count(items, capacity, duals);
            } else {
                self.search_by_ratio(items, capacity, duals, greedy);
            }
        }
        *taken = std::mem::take(&mut self.progress.best);
        !self.progress.capped
    }

    fn mark_base(&mut self, items: &[Item], taken: bool) -> Load {
        self.base.iter().for_each(|&ranked| self.trial[items[position(ranked)].index] = taken);
        Load::of(items, &self.base)
    }

    /// For when no solution has more items than the greedy one.
    fn search_by_count(&mut self, items: &[Item], capacity: f64, duals: Duals) {
        self.mark_base(items, false);
        let most = self.base.len();
        let duals = duals.counting(items, capacity, most, &mut self.base, &mut self.order);
        let load = self.mark_base(items, true);
        let room = (capacity - load.weight).max(0.0);
        let base = Base { taken: &self.trial, profit: load.profit, room };
        self.core.search(items, base, duals, &mut self.progress);
    }

    /// Fixes the items whose margins exceed the gap, and branches on the others.
    fn search_by_ratio(&mut self, items: &[Item], capacity: f64, duals: Duals, greedy: Load) {
        let room = capacity - greedy.weight;
        let spare = items.iter().filter(|item| (item.weight <= room) & !self.trial[item.index]);
        if let Some(item) = spare.reduce(|a, b| if b.profit > a.profit { b } else { a }) {
            self.trial[item.index] = true;
            self.progress.offer(&self.trial, greedy.profit + item.profit);
            self.trial[item.index] = false;
        }
        let (gap, mut fixed) = (self.progress.gap(duals.bound), Load::default());
        self.order.clear();
        for (at, item) in items.iter().enumerate() {
            if duals.reduced_profit(item).abs() < gap {
                self.order.push(rank(item.ratio(), at));
            } else if self.trial[item.index] {
                fixed = fixed.with(item);
            }
        }
        self.order.sort_unstable();
        let mut undecided = std::mem::take(&mut self.undecided);
        undecided.clear();
        undecided.extend(self.order.iter().map(|&ranked| items[position(ranked)]));
        self.branch(&mut undecided, fixed, capacity, 0);
        self.undecided = undecided;
    }

    /// Searches `items`, in falling order of profit per weight, on top of the `fixed` load.
    fn branch(&mut self, items: &mut [Item], fixed: Load, capacity: f64, depth: usize) {
        let (mut greedy, mut count) = (fixed, 0);
        while let Some(item) = items.get(count).filter(|i| greedy.weight + i.weight <= capacity) {
            (greedy, count) = (greedy.with(item), count + 1);
        }
        self.progress.nodes += count + 1;
        let room = (capacity - greedy.weight).max(0.0);
        // When everything fits, the room is worth nothing.
        let next = items.get(count).copied().unwrap_or(Item { index: 0, weight: 1.0, profit: 0.0 });
        let duals = Duals::linear(greedy, &next, capacity);
        if self.progress.gap(duals.bound) <= 0.0 {
            return;
        }
        if self.progress.nodes >= self.progress.limits.nodes {
            self.progress.capped = true;
        } else if depth < MAX_DEPTH && is_lumpy(items, count, room) {
            items[..=count].rotate_right(1);
            let take_first = room > 0.5 * next.weight;
            for take in [take_first, !take_first] {
                let fixed = if take { fixed.with(&next) } else { fixed };
                if fixed.weight <= capacity {
                    self.trial[next.index] = take;
                    self.branch(&mut items[1..], fixed, capacity, depth + 1);
                }
            }
            items[..=count].rotate_left(1);
        } else {
            items.iter().enumerate().for_each(|(at, item)| self.trial[item.index] = at < count);
            self.progress.nodes += items.len();
            let base = Base { taken: &self.trial, profit: greedy.profit, room };
            self.core.search(items, base, duals, &mut self.progress);
        }
    }
}

/// Whether it takes several of its neighbours to make up for either taking or leaving the break
/// item, `items[count]`.
///
/// The linear bound takes a part of that item and pays for neither. It is then so loose that the
/// core would list nearly every subset of the light items, and deciding the item first cures that.
fn is_lumpy(items: &[Item], count: usize, room: f64) -> bool {
    let Some(next) = items.get(count) else { return false };
    let misfit = room.min(next.weight - room);
    let neighbours = &items[count.saturating_sub(8)..items.len().min(count + 9)];
    // Items that tie with it make up for it at no loss, so branching would leave the bound as it is.
    let differs = |item: &Item| (item.ratio() - next.ratio()).abs() > ROUNDING * next.ratio();
    neighbours.iter().filter(|item| item.weight < misfit && differs(item)).count() >= 5
}
