//! Small random problems for the shared tests, each with all its feasible decisions.
//!
//! Those tests know no fixed costs and compare amounts exactly, so start costs, wear and losses
//! are tested beside each problem.

use std::sync::Arc;

use pto_solvers::{Storage, StorageOptions};
use rand::RngExt;

pub use crate::case::*;
use crate::schedule::Machine;

/// A line here enrols a problem in all the shared tests.
pub const FAMILIES: &[Family] = &[("schedule", schedule), ("storage", storage)];

/// Prices of either sign or both, spread out or with many ties.
pub fn prices(rng: &mut Rng, size: usize) -> Vec<f64> {
    let (centre, step) = (pick(rng, &[-30.0, 0.0, 10.0, 50.0]), pick(rng, &[0.01, 0.01, 10.0]));
    let noise = |rng: &mut Rng| (rng.random_range(-25.0..25.0_f64) / step).round() * step;
    (0..size).map(|_| centre + noise(rng)).collect()
}

fn schedule(rng: &mut Rng) -> Case {
    loop {
        let machine = Machine { start_cost: 0.0, ..Machine::random(rng, 10) };
        if let Ok(problem) = machine.pose() {
            let feasible = machine.feasible().into_iter().map(|(entries, _)| entries).collect();
            return Case { problem: Arc::new(problem), feasible, tolerance: 1e-12 };
        }
    }
}

/// Without losses, whole limits give whole trades.
fn storage(rng: &mut Rng) -> Case {
    loop {
        let capacity: i32 = rng.random_range(0..=4);
        let [start, end] = [(); 2].map(|()| rng.random_range(0..=capacity));
        let [buying, selling]: [i32; 2] = [(); 2].map(|()| rng.random_range(0..=2));
        let hours: Vec<i32> = (0..rng.random_range(0..=5)).map(|_| pick(rng, &[1, 1, 2])).collect();
        let mut plans = vec![(start, Entries::new())];
        for (slot, hours) in hours.iter().enumerate() {
            let longer = |(level, entries): &(i32, Entries)| {
                let trades =
                    (-buying * hours).max(level - capacity)..=(selling * hours).min(*level);
                let traded = |sold: i32| {
                    let entry = (sold != 0).then_some((slot, sold.into()));
                    (level - sold, entries.iter().copied().chain(entry).collect())
                };
                trades.map(traded).collect::<Vec<_>>()
            };
            plans = plans.iter().flat_map(longer).collect();
        }
        plans.retain(|&(level, _)| level >= end);
        let options = StorageOptions::new(capacity.into(), selling.into())
            .with_charge_power(buying.into())
            .with_start(start.into())
            .with_end(end.into());
        let hours: Vec<f64> = hours.into_iter().map(f64::from).collect();
        let problem = Storage::new(&hours, &options);
        assert_eq!(problem.is_err(), plans.is_empty());
        if let Ok(problem) = problem {
            let feasible = plans.into_iter().map(|(_, entries)| entries).collect();
            return Case { problem: Arc::new(problem), feasible, tolerance: 1e-9 };
        }
    }
}
