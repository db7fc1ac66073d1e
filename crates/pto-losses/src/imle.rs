use rand::{RngExt, SeedableRng};
use rand_distr::Gamma;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::dbb::Dbb;
use crate::draws::draws;
use crate::{Example, Kind, Loss, Result};

const DRAWS: usize = 4;
/// The Sum-of-Gamma distribution's `κ`: this many of its variates add up to one Gumbel variate.
const KAPPA: f64 = 5.0;
/// Where its series is cut.
const TERMS: u32 = 10;
/// A variate costs `TERMS` gamma variates, more than an item's share of a solve, so the noise is
/// resampled from a table of this many.
const TABLE: usize = 4096;

pub(crate) const KIND: Kind =
    Kind::new("imle", |lambda, setup| Box::new(Imle::new(lambda, setup.seed)))
        .with_parameter("lambda", 10.0, &[0.3, 2.0, 10.0, 100.0])
        .with_solves(2.0 * DRAWS as f64);

/// Implicit maximum likelihood estimation (Niepert et al. 2021), with regret as the task loss.
///
/// The value is the mean regret of `z(ĉ − ε)` and the gradient is `E (z(ĉ + λc − ε) − z(ĉ − ε)) / λ`,
/// for Sum-of-Gamma noise `ε`. The noise has temperature 1: the scale of `ĉ` is learned, so only
/// the ratio of `λ` to the temperature matters.
struct Imle {
    difference: Dbb,
    rng: Xoshiro256PlusPlus,
    noise: Vec<f64>,
    perturbed: Vec<f64>,
}

impl Imle {
    fn new(lambda: f64, seed: u64) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let gamma = Gamma::new(1.0 / KAPPA, 1.0).expect("the shape is a positive constant");
        // (Σᵢ Gamma(1/κ, κ/i) − ln s) / κ, with each scale κ/i taken outside.
        let mut sum_of_gamma = || {
            let series: f64 = (1..=TERMS).map(|term| rng.sample(gamma) / f64::from(term)).sum();
            series - f64::from(TERMS).ln() / KAPPA
        };
        let noise = (0..TABLE).map(|_| sum_of_gamma()).collect();
        Self { difference: Dbb::new(lambda), rng, noise, perturbed: Vec::new() }
    }
}

impl Loss for Imle {
    fn accumulate(
        &mut self,
        example: Example,
        predicted: &[f64],
        gradient: &mut [f64],
    ) -> Result<f64> {
        let draws = draws(DRAWS, example.truth);
        let share = 1.0 / draws as f64;
        let mut mean = 0.0;
        for _ in 0..draws {
            let perturb = |guess: &f64| guess - self.noise[self.rng.random_range(0..TABLE)];
            self.perturbed.clear();
            self.perturbed.extend(predicted.iter().map(perturb));
            mean += self.difference.add(example.truth, &self.perturbed, share, gradient)?;
        }
        Ok(mean)
    }
}
