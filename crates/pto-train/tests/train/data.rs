//! Generated scenarios in each shape that the fused path treats differently.

use std::sync::Arc;

use datasets::{Encoding, EncodingOptions, Instance, Scenario};
use pto_solvers::{Sense, TopK};
use pto_train::{Architecture, Fused, Sample};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shape {
    /// Eight features per item.
    Dense,
    /// Many features, nearly all zero.
    Sparse,
    /// The features describe the instance, and each item has its own output.
    PerItem,
}

/// The best quarter of `items`, whose values are nearly linear in their features.
pub fn scenarios(shape: Shape, count: usize, items: usize, sense: Sense) -> Vec<Scenario> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(7);
    let (width, filled) = if shape == Shape::Sparse { (60, 0.1) } else { (8, 1.0) };
    let problem = Arc::new(TopK::new(items, items / 4, sense).unwrap());
    let scenario = |id: usize| {
        let mut cell = |_| random.random_range(-1.0..1.0) * f64::from(random.random_bool(filled));
        let features: Vec<f64> = match shape {
            Shape::PerItem => (0..width).map(&mut cell).collect::<Vec<_>>().repeat(items),
            _ => (0..width * items).map(&mut cell).collect(),
        };
        let value = |(item, row): (usize, &[f64])| {
            let position = if shape == Shape::PerItem { item } else { 0 };
            let terms =
                row.iter().enumerate().map(|(at, x)| x * ((at * (position + 1)) as f64).cos());
            sense.sign() * (10.0 + terms.sum::<f64>() + random.random_range(-0.2..0.2))
        };
        let values: Vec<f64> = features.chunks(width).enumerate().map(value).collect();
        let instance = Instance::new(id.to_string(), features, problem.clone()).unwrap();
        Scenario::new(instance, &values).unwrap()
    };
    (0..count).map(scenario).collect()
}

pub struct Prepared {
    pub encoding: Encoding,
    pub samples: Vec<Sample>,
    pub architecture: Architecture,
}

impl Prepared {
    pub fn new(scenarios: &[Scenario], hidden: &[usize]) -> Self {
        let encoding = Encoding::fit(scenarios, EncodingOptions::default()).unwrap();
        let samples = Sample::encode(&encoding, scenarios).unwrap();
        let architecture = Architecture::new(&encoding, hidden).unwrap();
        Self { encoding, samples, architecture }
    }

    pub fn network(&self) -> Fused {
        Fused::new(&self.architecture, self.architecture.initial_weights(1)).unwrap()
    }
}
