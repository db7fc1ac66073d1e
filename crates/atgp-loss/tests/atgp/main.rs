//! The loss against reference values, the paper's definitions and finite differences.

mod gradients;
mod reference;
mod theory;

use pto_solvers::{Sense, TopK, Truth};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

fn normals(seed: u64, count: usize) -> Vec<f64> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    (0..count).map(|_| random.sample(StandardNormal)).collect()
}

/// Choosing the cheaper half of `costs`.
fn truth(costs: &[f64]) -> Truth {
    Truth::single(costs, TopK::new(costs.len(), costs.len() / 2, Sense::Min).unwrap()).unwrap()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let close = |(a, b): (&f64, &f64)| (a - b).abs() <= tolerance * (1.0 + b.abs());
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(close),
        "{found:?} against {expected:?}"
    );
}
