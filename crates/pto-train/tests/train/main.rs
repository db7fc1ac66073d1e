//! The fused path against candle and finite differences, and training from end to end.

mod allocation;
#[cfg(feature = "candle")]
mod autograd;
mod data;
mod differences;
#[cfg(feature = "candle")]
mod own;
mod training;

use atgp_loss::{Component, Recipe, Term};
use data::Shape;
use pto_losses::{Loss, Setup};

/// Between them they take every branch of the fused path.
const NETWORKS: [(Shape, &[usize]); 9] = [
    (Shape::Dense, &[]),
    (Shape::Dense, &[5]),
    (Shape::Dense, &[64, 64]),
    (Shape::Dense, &[100, 70, 33]),
    (Shape::Sparse, &[]),
    (Shape::Sparse, &[101, 64]),
    (Shape::PerItem, &[]),
    (Shape::PerItem, &[7]),
    (Shape::PerItem, &[64, 64]),
];

/// A smooth loss that repeats its random rows each time that it is built.
fn smooth_loss() -> Box<dyn Loss> {
    let terms = [Component::baseline("l2", None), Component::pairs(2)];
    Recipe::new(terms.map(|component| Term::new(component).weighted(0.5)))
        .build(&Setup::new(0))
        .unwrap()
}

/// The length of `a − b`, as a share of that of `b`.
fn distance(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    let gap: f32 = a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum();
    (gap / b.iter().map(|b| b * b).sum::<f32>()).sqrt()
}
