use pto_losses::{Example, Result};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{Comparisons, Rows};

/// Rows `e_i − e_j` for a fresh sample of pairs, in which every pair is equally likely.
///
/// The items are shuffled onto a ring and each meets the next few, so the cost is linear in the
/// item count and the items' own order plays no part.
#[derive(Debug, Clone)]
pub struct Pairs {
    partners: usize,
    random: Xoshiro256PlusPlus,
    ring: Vec<usize>,
    /// Values in ring order, with the start repeated at the end so that no loop wraps around.
    unrolled: Vec<f64>,
}

impl Pairs {
    /// `partners` rows per item; half the item count gives every pair.
    pub fn new(partners: usize, seed: u64) -> Self {
        let random = Xoshiro256PlusPlus::seed_from_u64(seed);
        Self { partners, random, ring: Vec::new(), unrolled: Vec::new() }
    }

    fn reach(&self) -> usize {
        self.partners.min(self.ring.len() / 2)
    }

    fn differences(&mut self, values: &[f64], out: &mut [f64]) {
        let (items, reach) = (self.ring.len(), self.reach());
        self.unrolled.clear();
        self.unrolled.extend(self.ring.iter().map(|&item| values[item]));
        self.unrolled.extend_from_within(..reach);
        for (step, rows) in out.chunks_mut(items.max(1)).enumerate() {
            let pairs = self.unrolled.iter().zip(&self.unrolled[step + 1..]);
            rows.iter_mut().zip(pairs).for_each(|(row, (a, b))| *row = a - b);
        }
    }
}

impl Rows for Pairs {
    fn compare(
        &mut self,
        example: Example,
        predicted: &[f64],
        out: &mut Comparisons,
    ) -> Result<()> {
        self.ring.clear();
        self.ring.extend(0..predicted.len());
        self.ring.shuffle(&mut self.random);
        let (true_side, predicted_side) = out.grow(self.reach() * predicted.len());
        self.differences(example.truth.costs(), true_side);
        self.differences(predicted, predicted_side);
        Ok(())
    }

    fn pull_back(&mut self, slopes: &[f64], gradient: &mut [f64]) {
        self.unrolled.fill(0.0);
        for (step, slopes) in slopes.chunks(self.ring.len().max(1)).enumerate() {
            self.unrolled.iter_mut().zip(slopes).for_each(|(sum, slope)| *sum += slope);
            self.unrolled[step + 1..].iter_mut().zip(slopes).for_each(|(sum, slope)| *sum -= slope);
        }
        for (&item, sum) in self.ring.iter().cycle().zip(&self.unrolled) {
            gradient[item] += sum;
        }
    }
}
