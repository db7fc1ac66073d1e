use std::f64::consts::{PI, SQRT_2};

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use statrs::function::erf::erfc;

/// One coordinate's normal distribution, perhaps truncated to `[0, ∞)`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Axis {
    theta: f64,
    sigma: f64,
    truncated: bool,
}

impl Axis {
    /// `Normal(theta, sigma)`.
    pub fn normal(theta: f64, sigma: f64) -> Self {
        Self { theta, sigma, truncated: false }
    }

    /// `Normal(theta, sigma)` on `[0, ∞)`. `theta` is kept there too, since it is the final choice.
    pub fn truncated(theta: f64, sigma: f64) -> Self {
        Self { theta: theta.max(0.0), sigma, truncated: true }
    }

    /// `log π(x | θ)`, with the truncation's normalising term.
    pub fn log_density(&self, x: f64) -> f64 {
        (standard_density((x - self.theta) / self.sigma) / (self.sigma * self.mass())).ln()
    }

    /// `∂ log π(x | θ) / ∂θ`.
    pub fn score(&self, x: f64) -> f64 {
        let edge = if self.truncated {
            standard_density(self.theta / self.sigma) / self.mass()
        } else {
            0.0
        };
        ((x - self.theta) / self.sigma - edge) / self.sigma
    }

    /// The same axis around `theta`.
    pub(crate) fn at(self, theta: f64) -> Self {
        Self { theta: if self.truncated { theta.max(0.0) } else { theta }, ..self }
    }

    pub(crate) fn theta(&self) -> f64 {
        self.theta
    }

    /// The same axis moved by `σ² × gradient`: the natural gradient, for a normal.
    pub(super) fn moved(self, gradient: f64) -> Self {
        self.at(self.theta + self.sigma * self.sigma * gradient)
    }

    /// The untruncated normal's probability of the support.
    fn mass(&self) -> f64 {
        if self.truncated { erfc(-self.theta / self.sigma / SQRT_2) / 2.0 } else { 1.0 }
    }
}

fn standard_density(z: f64) -> f64 {
    (-z * z / 2.0).exp() / (2.0 * PI).sqrt()
}

/// The paper's `π(μ | θ)`: independent axes, and the generator that samples them.
#[derive(Debug, Clone)]
pub struct Distribution {
    pub(super) axes: Vec<Axis>,
    random: Xoshiro256PlusPlus,
}

impl Distribution {
    /// The product of `axes`.
    pub fn new(axes: Vec<Axis>, seed: u64) -> Self {
        Self { axes, random: Xoshiro256PlusPlus::seed_from_u64(seed) }
    }

    /// `count` independent points.
    pub fn sample(&mut self, count: usize) -> Vec<Vec<f64>> {
        let mut draw = |axis: &Axis| loop {
            // θ is not negative, so at least half the draws are accepted.
            let x = axis.theta + axis.sigma * self.random.sample::<f64, _>(StandardNormal);
            if !(axis.truncated && x < 0.0) {
                break x;
            }
        };
        (0..count).map(|_| self.axes.iter().map(&mut draw).collect()).collect()
    }

    /// θ.
    pub fn centre(&self) -> Vec<f64> {
        self.axes.iter().map(Axis::theta).collect()
    }

    pub(super) fn log_density(&self, point: &[f64]) -> f64 {
        self.axes.iter().zip(point).map(|(axis, &x)| axis.log_density(x)).sum()
    }

    /// `θ += (η / M) Σ_m weights[m] ∇ log π(points[m] | θ)`, with `η = step_size × σ²`.
    pub(super) fn ascend(&mut self, points: &[Vec<f64>], weights: &[f64], step_size: f64) {
        for (position, axis) in self.axes.iter_mut().enumerate() {
            let term = |(point, weight): (&Vec<f64>, &f64)| {
                point.get(position).map_or(0.0, |&x| weight * axis.score(x))
            };
            let sum: f64 = points.iter().zip(weights).map(term).sum();
            *axis = axis.moved(step_size * sum / points.len().max(1) as f64);
        }
    }
}
