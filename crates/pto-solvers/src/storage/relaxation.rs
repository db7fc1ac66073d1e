//! The store as a linear program, for the losses that differentiate through one.

use super::Battery;
use crate::{Decision, Polytope, PolytopeColumn};

/// Each slot has three columns: the shares of its time that buy and sell, and the level after it as
/// a share of its range. It has two rows: the balance of energy, and the sum of the two shares.
pub(super) fn polytope(storage: &Battery) -> Polytope {
    let (size, mut polytope) = (storage.slots.len(), Polytope::default());
    // The levels that can be reached bound the column better than a vast capacity does.
    let (mut lowest, mut highest) = (storage.start, storage.start);
    for (slot, limits) in storage.slots.iter().enumerate() {
        let (balance, time, is_last, before) = (2 * slot, 2 * slot + 1, slot + 1 == size, lowest);
        highest = (highest + limits.rise).min(storage.capacity);
        lowest = (lowest - limits.fall)
            .max(storage.reserve.min(storage.start))
            .max(if is_last { storage.end } else { 0.0 })
            .min(highest);
        polytope.rows.extend([(lowest - before, lowest - before), (f64::NEG_INFINITY, 1.0)]);

        let mut add = |entries: Vec<(usize, f64)>, amount: f64, fixed_cost: f64| {
            let mut effect = Decision::new();
            if amount != 0.0 {
                effect.push(slot, amount);
            }
            effect.set_fixed_cost(fixed_cost);
            if entries[0].1 != 0.0 {
                polytope.columns.push(PolytopeColumn { entries, effect });
            }
        };
        add(vec![(balance, limits.rise), (time, 1.0)], -limits.most.bought, 0.0);
        let mut selling = vec![(balance, -limits.fall), (time, 1.0)];
        selling.extend(storage.most_sold.map(|_| (2 * size, limits.most.sold)));
        add(selling, limits.most.sold, storage.wear_cost * limits.most.sold);
        let mut level = vec![(balance, lowest - highest)];
        level.extend((!is_last).then_some((balance + 2, highest - lowest)));
        add(level, 0.0, 0.0);
    }
    polytope.rows.extend(storage.most_sold.map(|most| (f64::NEG_INFINITY, most)));
    polytope
}
