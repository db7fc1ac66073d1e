//! Upper bounds from the Lagrangian relaxation of the constraints.

use super::{Item, ROUNDING};

/// The constraints' dual values, and the bound that they give.
///
/// A solution that fits earns at most `bound`, less the size of each [`Self::reduced_profit`] that
/// is negative for an item taken, or positive for one left.
#[derive(Debug, Clone, Copy)]
pub(super) struct Duals {
    per_weight: f64,
    per_item: f64,
    pub bound: f64,
}

/// An item's position under an integer that sorts as its merit does, the best first.
pub(super) type Ranked = u128;

/// Ranks the item at position `at`. Its `merit` is not negative, so it sorts as its bits do.
pub(super) fn rank(merit: f64, at: usize) -> Ranked {
    u128::from(!merit.to_bits()) << 64 | at as u128
}

pub(super) fn position(ranked: Ranked) -> usize {
    ranked as usize
}

/// The total weight and profit of some items.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Load {
    pub weight: f64,
    pub profit: f64,
}

impl Load {
    pub fn of(items: &[Item], chosen: &[Ranked]) -> Self {
        chosen.iter().fold(Self::default(), |load, &ranked| load.with(&items[position(ranked)]))
    }

    pub fn with(self, item: &Item) -> Self {
        Self { weight: self.weight + item.weight, profit: self.profit + item.profit }
    }

    /// The profit, with the unused capacity sold at `per_weight`.
    fn worth(self, capacity: f64, per_weight: f64) -> f64 {
        self.profit + per_weight * (capacity - self.weight)
    }
}

impl Duals {
    /// The linear relaxation (Dantzig, 1957), in which `next` is the first item by profit per
    /// weight that does not fit beside the `greedy` load.
    pub fn linear(greedy: Load, next: &Item, capacity: f64) -> Self {
        let per_weight = next.ratio();
        Self { per_weight, per_item: 0.0, bound: greedy.worth(capacity, per_weight) }
    }

    /// Tightens [`Self::linear`] with the fact that at most `most` items fit (Martello & Toth,
    /// 1997), which decides the bound when profits are nearly equal.
    ///
    /// `base` starts as the greedy solution, and ends as one that fits and suits the new duals.
    pub fn counting(
        self,
        items: &[Item],
        capacity: f64,
        most: usize,
        base: &mut Vec<Ranked>,
        order: &mut Vec<Ranked>,
    ) -> Self {
        // The bound is convex in the capacity's dual, and each set of items is a line beneath it.
        // The least bound lies between a set that fits and one that does not: try their crossing.
        let (mut light, mut heavy) = (Load::of(items, base), None);
        let (mut per_weight, mut duals) = (0.0, self);
        for _ in 0..30 {
            order.clear();
            let surplus = |item: &Item| (item.profit - per_weight * item.weight).max(0.0).abs();
            order.extend(items.iter().enumerate().map(|(at, item)| rank(surplus(item), at)));
            let per_item = surplus(&items[position(*order.select_nth_unstable(most).1)]);
            order.truncate(most);
            order.retain(|&ranked| surplus(&items[position(ranked)]) > 0.0);
            let load = Load::of(items, order);
            duals = Self { per_weight, per_item, bound: load.worth(capacity, per_weight) };
            let settled = duals.bound <= light.worth(capacity, per_weight) * (1.0 + ROUNDING);
            if load.weight <= capacity {
                light = load;
                base.clone_from(order);
            } else {
                heavy = Some(load);
            }
            let Some(heavy) = heavy.filter(|_| !settled) else { break };
            per_weight = ((heavy.profit - light.profit) / (heavy.weight - light.weight)).max(0.0);
        }
        duals
    }

    /// What `item` earns beyond the dual value of what it uses.
    pub fn reduced_profit(&self, item: &Item) -> f64 {
        item.profit - self.per_weight * item.weight - self.per_item
    }
}

/// Finds the greedy solution in linear time (Balas & Zemel, 1980), and returns its item count.
///
/// Its items end at the front of `order`, followed by the *break item*: the first not to fit.
pub(super) fn split(items: &[Item], capacity: f64, order: &mut Vec<Ranked>) -> usize {
    order.clear();
    order.extend(items.iter().enumerate().map(|(at, item)| rank(item.ratio(), at)));
    let (mut low, mut high, mut room) = (0, order.len(), capacity);
    while low < high {
        let middle = low.midpoint(high);
        order[low..high].select_nth_unstable(middle - low);
        let weight = Load::of(items, &order[low..=middle]).weight;
        if weight <= room {
            room -= weight;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    low
}
