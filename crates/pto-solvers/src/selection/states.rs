//! Dynamic programming for a line-up: items taken once, counts, and at most one budget.
//!
//! Where many items are equally good for their weight, no bound tells their sets apart, and branch
//! and bound tries them all. Here, sets with the same counts merge.

use super::rows::{Row, Rows};
use super::tableau::{SUM, Tableau};

/// Each count has a byte of a `u128`, whose top bit is set once the count is too high.
const LANES: usize = 16;
const HIGHEST: f64 = 126.0;
const TOO_HIGH: u128 = u128::MAX / 255 * 128;
const MOST_STATES: usize = 1 << 18;
/// It gives up after about this many nanoseconds, so that limits on time and work hold.
const MOST_WORK: f64 = 2e8;

/// A set of items, or one item.
#[derive(Clone, Copy, Default)]
struct State {
    counts: u128,
    weight: f64,
    cost: f64,
    /// What its departures from the root cost at least.
    loss: f64,
    /// Its last item's position in [`States::trail`], from 1.
    last: usize,
}

#[derive(Default)]
pub(super) struct States {
    items: Vec<State>,
    /// `(reduced cost, item)` of those that are open.
    core: Vec<(f64, usize)>,
    /// By counts, then by rising weight and falling cost.
    front: Vec<State>,
    next: Vec<State>,
    /// `(item, position of the one before)`
    trail: Vec<(usize, usize)>,
    /// Roughly the nanoseconds of the last solve.
    pub(super) work: f64,
}

impl States {
    /// Finds the best decision under the `active` rows, among those whose departures from `root`
    /// cost less than `gap`. Writes its `amounts`, and says whether there is one.
    ///
    /// `None` if the rows are not a line-up's, or there are too many states.
    pub(super) fn solve<'a>(
        &mut self,
        (rows, active): (&Rows, impl Iterator<Item = &'a Row>),
        costs: &[f64],
        (root, gap): (&Tableau, f64),
        amounts: &mut [f64],
    ) -> Option<bool> {
        self.work = 30.0 * costs.len() as f64;
        let (mut start, least, capacity) = self.describe(rows, active, costs)?;
        root.write(amounts);
        self.core.clear();
        self.core.extend(
            root.basic.iter().filter(|basic| basic.item != SUM).map(|basic| (0.0, basic.item)),
        );
        for (variable, &cost) in root.nonbasic.iter().zip(&root.reduced_costs) {
            if variable.item != SUM && variable.upper > 0.0 && cost.abs() < gap {
                self.core.push((cost, variable.item));
            }
        }
        self.core.iter().for_each(|&(_, item)| amounts[item] = 0.0);
        for (item, _) in self.items.iter().zip(&*amounts).filter(|&(_, &amount)| amount != 0.0) {
            (start.counts, start.weight) = (start.counts + item.counts, start.weight + item.weight);
        }
        // The items that are nearly settled come first, since they add few states.
        self.core.sort_unstable_by(|a, b| b.0.abs().total_cmp(&a.0.abs()).then(a.1.cmp(&b.1)));
        self.trail.clear();
        self.front.clear();
        self.front.push(start);
        for position in 0..self.core.len() {
            self.decide(self.core[position], gap, capacity);
            self.work += 30.0 + 12.0 * self.front.len() as f64;
            if self.front.len() > MOST_STATES || self.work > MOST_WORK {
                return None;
            }
        }
        let enough = |state: &&State| ((state.counts | TOO_HIGH) - least) & TOO_HIGH == TOO_HIGH;
        let best = self.front.iter().filter(enough).min_by(|a, b| a.cost.total_cmp(&b.cost));
        let mut last = best.map_or(0, |state| state.last);
        while last > 0 {
            let (item, before) = self.trail[last - 1];
            (amounts[item], last) = (1.0, before);
        }
        Some(best.is_some())
    }

    /// Fills in the items, and gives the empty set, the least counts and the capacity.
    fn describe<'a>(
        &mut self,
        rows: &Rows,
        active: impl Iterator<Item = &'a Row>,
        costs: &[f64],
    ) -> Option<(State, u128, f64)> {
        if rows.total > HIGHEST || rows.most.iter().any(|&most| most > 1.0) {
            return None;
        }
        self.items.clear();
        self.items.extend(costs.iter().map(|&cost| State { cost, ..State::default() }));
        let (mut empty, mut least, mut capacity, mut lanes) = (State::default(), 0, None, 0..LANES);
        for row in active {
            if row.is_count() {
                let (shift, bias) = (8 * lanes.next()?, 127.0 - row.upper.min(rows.total));
                row.terms.iter().for_each(|term| self.items[term.0].counts |= 1 << shift);
                empty.counts |= (bias as u128) << shift;
                least |= ((bias + row.lower.max(0.0)).min(127.0) as u128) << shift;
                continue;
            }
            if !row.is_cap() || capacity.replace(row.upper + rows.tolerance).is_some() {
                return None;
            }
            row.terms.iter().for_each(|&(item, weight)| self.items[item].weight = weight);
        }
        Some((empty, least, capacity.unwrap_or(f64::INFINITY)))
    }

    /// Merges the states that leave an item with those that take it, and drops the dominated.
    fn decide(&mut self, (reduced_cost, item): (f64, usize), gap: f64, capacity: f64) {
        let added = self.items[item];
        let leave = |state: &State| State { loss: state.loss - reduced_cost.min(0.0), ..*state };
        let take = |state: &State| State {
            counts: state.counts + added.counts,
            weight: state.weight + added.weight,
            cost: state.cost + added.cost,
            loss: state.loss + reduced_cost.max(0.0),
            last: state.last,
        };
        let is_open = |state: &State| {
            state.loss < gap && state.counts & TOO_HIGH == 0 && state.weight <= capacity
        };
        let mut leaving = self.front.iter().map(leave).filter(is_open).peekable();
        let mut taking = self.front.iter().map(take).filter(is_open).peekable();
        let order = |state: &State| (state.counts, state.weight, state.cost);
        self.next.clear();
        loop {
            let taken = taking.next_if(|a| leaving.peek().is_none_or(|b| order(a) < order(b)));
            let Some(mut state) = taken.or_else(|| leaving.next()) else { break };
            if self
                .next
                .last()
                .is_none_or(|kept| kept.counts != state.counts || state.cost < kept.cost)
            {
                if taken.is_some() {
                    self.trail.push((item, state.last));
                    state.last = self.trail.len();
                }
                self.next.push(state);
            }
        }
        std::mem::swap(&mut self.front, &mut self.next);
    }
}
