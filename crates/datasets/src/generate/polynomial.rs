//! The polynomial link from features to costs that the grid and the knapsack share.

use super::draws::Draws;
use super::{Error, require};

const FEATURES: usize = 5;

/// ((Bx/√5 + 3)^degree + 1) × Uniform(1 ± noise), with x ~ N(0, I₅) and B ~ Bernoulli(½).
pub(super) struct Polynomial {
    /// One row of B per item.
    loadings: Vec<[f64; FEATURES]>,
    degree: u32,
    noise: f64,
    draws: Draws,
}

/// One draw of the features, and the outcome of each item.
pub(super) struct Instance {
    /// The cells `x1,…,x5`, which every row of the instance repeats.
    pub features: String,
    pub outcomes: Vec<f64>,
}

impl Polynomial {
    pub fn new(mut draws: Draws, items: usize, degree: u32, noise: f64) -> Result<Self, Error> {
        require((1..=32).contains(&degree), "degree", degree, "1 to 32")?;
        require((0.0..=1.0).contains(&noise), "noise", noise, "0 to 1")?;
        let loadings =
            (0..items).map(|_| std::array::from_fn(|_| f64::from(draws.below(2)))).collect();
        Ok(Self { loadings, degree, noise, draws })
    }

    pub fn instance(&mut self) -> Instance {
        // Rounded first, so that the outcomes follow from the features as they are printed.
        let x: [f64; FEATURES] = std::array::from_fn(|_| (self.draws.normal() * 1e6).round() / 1e6);
        let outcomes = self.loadings.iter().map(|row| {
            let signal: f64 = row.iter().zip(x).map(|(b, x)| b * x).sum();
            let base = signal / (FEATURES as f64).sqrt() + 3.0;
            (libm::pow(base, f64::from(self.degree)) + 1.0)
                * self.draws.uniform(1.0 - self.noise, 1.0 + self.noise)
        });
        Instance { outcomes: outcomes.collect(), features: x.map(|x| x.to_string()).join(",") }
    }
}
