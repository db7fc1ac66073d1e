//! Generated data in which an item's value depends on the other items.

use std::f64::consts::TAU;
use std::sync::Arc;

use datasets::{Instance, Scenario};
use pto_solvers::{Sense, TopK};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const STALLS: usize = 8;

/// Markets whose stalls stand around a square, of which we rent two. A stall has a place and an
/// appeal, and earns by how far its appeal exceeds that of its neighbours.
pub fn markets(count: usize, seed: u64) -> pto_solvers::Result<Vec<Scenario>> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let problem = Arc::new(TopK::new(STALLS, 2, Sense::Max)?);
    let market = |number: usize| {
        let stalls: [(f64, f64); STALLS] =
            std::array::from_fn(|_| (random.random_range(0.0..TAU), random.random()));
        let takings = stalls.map(|(place, appeal)| {
            let nearness = stalls.map(|other| 1.0 / (1.1 - (place - other.0).cos()));
            let rivals: f64 = stalls.iter().zip(nearness).map(|(other, near)| other.1 * near).sum();
            let edge = appeal - rivals / nearness.iter().sum::<f64>();
            100.0 + 200.0 * edge + random.random_range(-3.0..3.0)
        });
        let features = stalls.map(|(place, appeal)| [place.cos(), place.sin(), appeal]).concat();
        let instance = Instance::new(number.to_string(), features, problem.clone());
        Scenario::new(instance.expect("each stall has a row"), &takings)
    };
    (0..count).map(market).collect()
}
