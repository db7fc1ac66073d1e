//! The polynomial knapsack benchmark.

use std::io::{BufWriter, Write};

use super::draws::Draws;
use super::polynomial::Polynomial;
use super::{Error, require};

/// The polynomial knapsack of PyEPO (Tang & Khalil), with one weight dimension.
///
/// Weights are drawn once, uniformly from 3.00, 3.01, …, 7.99. Each instance draws x ~ N(0, I₅),
/// and its values are ⌈5 / 3.5^degree × ((Bx/√5 + 3)^degree + 1) × Uniform(1 ± noise)⌉, where
/// B ~ Bernoulli(½) is drawn once.
///
/// The columns are `instance,item,weight,x1,…,x5,value`.
#[derive(Debug, Clone)]
#[must_use]
pub struct Knapsack {
    seed: u64,
    items: usize,
    degree: u32,
    noise: f64,
    instances: usize,
}

impl Knapsack {
    /// 48 items, degree 4 and noise 0.5, with 1000 instances.
    pub fn new(seed: u64) -> Self {
        Self { seed, items: 48, degree: 4, noise: 0.5, instances: 1000 }
    }

    /// Items per instance, 1 to a million.
    pub fn items(self, items: usize) -> Self {
        Self { items, ..self }
    }

    /// Degree of the polynomial, 1 to 32.
    pub fn degree(self, degree: u32) -> Self {
        Self { degree, ..self }
    }

    /// Half-width of the multiplicative noise, 0 to 1.
    pub fn noise(self, noise: f64) -> Self {
        Self { noise, ..self }
    }

    /// Number of instances.
    pub fn instances(self, instances: usize) -> Self {
        Self { instances, ..self }
    }

    /// Writes the table as CSV.
    pub fn write(&self, out: impl Write) -> Result<(), Error> {
        require((1..=1_000_000).contains(&self.items), "items", self.items, "1 to 1000000")?;
        let mut draws = Draws::new(self.seed);
        let weights: Vec<f64> =
            (0..self.items).map(|_| f64::from(300 + draws.below(500)) / 100.0).collect();
        let mut values = Polynomial::new(draws, self.items, self.degree, self.noise)?;
        let scale = 5.0 / libm::pow(3.5, f64::from(self.degree));
        let mut out = BufWriter::new(out);
        writeln!(out, "instance,item,weight,x1,x2,x3,x4,x5,value")?;
        for instance in 0..self.instances {
            let drawn = values.instance();
            for (item, (weight, outcome)) in weights.iter().zip(drawn.outcomes).enumerate() {
                let value = (scale * outcome).ceil();
                writeln!(out, "{instance},{item},{weight:.2},{},{value}", drawn.features)?;
            }
        }
        Ok(out.flush()?)
    }
}
