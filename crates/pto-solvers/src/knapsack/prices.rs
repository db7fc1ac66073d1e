//! Upper bounds from pricing the constraints (Lagrangian relaxation).

use super::Item;

/// A price on capacity. Every solution `x` that fits has
/// `profit · x ≤ bound − Σ |margin(i)|`, summed over the items that it takes at a negative margin
/// or leaves at a positive one.
#[derive(Debug, Clone, Copy)]
pub(super) struct Prices {
    pub per_weight: f64,
}

impl Prices {
    /// What `item` earns beyond the price of what it uses: its reduced profit.
    pub fn margin(&self, item: &Item) -> f64 {
        item.profit - self.per_weight * item.weight
    }
}

/// An item's position, keyed so that the best profit per weight sorts first.
pub(super) type Ranked = (u64, u32);

/// Solves the linear relaxation in linear time (Balas & Zemel, 1980).
///
/// Returns how many items the greedy rule takes before one does not fit. It leaves those at the
/// front of `order`, and that *break item*, if there is one, right after them.
pub(super) fn split(items: &[Item], capacity: f64, order: &mut Vec<Ranked>) -> usize {
    order.clear();
    // Ratios are not negative, so they sort as their bits do.
    order.extend(items.iter().zip(0..).map(|(i, at)| (!(i.profit / i.weight).to_bits(), at)));
    let weight = |&(_, at): &Ranked| items[at as usize].weight;
    let (mut low, mut high, mut room) = (0, order.len(), capacity);
    while low < high {
        let half = (high - low) / 2;
        let (better, pivot, _) = order[low..high].select_nth_unstable_by_key(half, key);
        let load = better.iter().map(weight).sum::<f64>() + weight(pivot);
        if load <= room {
            room -= load;
            low += half + 1;
        } else {
            high = low + half;
        }
    }
    low
}

/// One wide integer compares without a branch, where a pair does not.
pub(super) fn key(&(bits, at): &Ranked) -> u128 {
    u128::from(bits) << 64 | u128::from(at)
}
