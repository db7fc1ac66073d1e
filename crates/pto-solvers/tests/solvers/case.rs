//! A problem with all its feasible decisions, and helpers for drawing one.

use std::sync::Arc;

use pto_solvers::Problem;
use rand::{RngExt, SeedableRng};
pub use rand_xoshiro::Xoshiro256PlusPlus as Rng;

/// A decision's entries.
pub type Entries = Vec<(usize, f64)>;

pub struct Case {
    pub problem: Arc<dyn Problem>,
    /// Found by enumeration, with no help from the solver.
    pub feasible: Vec<Entries>,
    /// A proven decision is optimal to within this share of the objective.
    pub tolerance: f64,
}

pub type Family = (&'static str, fn(&mut Rng) -> Case);

pub fn rng(seed: u64) -> Rng {
    Rng::seed_from_u64(seed)
}

pub fn pick<T: Copy>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.random_range(0..options.len())]
}

pub fn dot(entries: &[(usize, f64)], costs: &[f64]) -> f64 {
    entries.iter().map(|&(item, amount)| costs[item] * amount).sum()
}

impl Case {
    pub fn least_cost(&self, costs: &[f64]) -> f64 {
        self.feasible.iter().map(|entries| dot(entries, costs)).fold(f64::INFINITY, f64::min)
    }
}
