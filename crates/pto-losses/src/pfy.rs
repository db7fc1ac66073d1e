use pto_solvers::Decision;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::draws::draws;
use crate::{Example, Kind, Loss, Result};

const DRAWS: usize = 8;

pub(crate) const KIND: Kind = Kind::new("pfy", |sigma, setup| {
    let rng = Xoshiro256PlusPlus::seed_from_u64(setup.seed);
    Box::new(Pfy { sigma, rng, perturbed: Vec::new(), decision: Decision::new() })
})
.with_parameter("sigma", 0.5, &[0.02, 0.1, 0.5, 3.0])
.with_solves(DRAWS as f64);

/// The perturbed Fenchel-Young loss, `E max_z (ĉ + σε) · (z* − z)` for standard normal `ε`, with
/// gradient `z* − E z(ĉ + σε)` (Berthet et al. 2020).
///
/// The paper's loss differs from this by a term that does not depend on `ĉ`.
struct Pfy {
    sigma: f64,
    rng: Xoshiro256PlusPlus,
    perturbed: Vec<f64>,
    decision: Decision,
}

impl Loss for Pfy {
    fn accumulate(
        &mut self,
        example: Example,
        predicted: &[f64],
        gradient: &mut [f64],
    ) -> Result<f64> {
        let (tasks, draws) = (example.truth.tasks(), draws(DRAWS, example.truth));
        let share = 1.0 / (draws * tasks.len()) as f64;
        self.perturbed.resize(predicted.len(), 0.0);
        let mut sum = 0.0;
        for draw in 0..draws {
            let pairs = self.perturbed.iter_mut().zip(predicted);
            // Every other draw mirrors the last, which cancels the odd part of the sampling error.
            if draw % 2 == 0 {
                for (perturbed, guess) in pairs {
                    *perturbed = guess + self.sigma * self.rng.sample::<f64, _>(StandardNormal);
                }
            } else {
                pairs.for_each(|(perturbed, guess)| *perturbed = 2.0 * guess - *perturbed);
            }
            for task in tasks {
                task.problem().minimize(&self.perturbed, &mut self.decision)?;
                let lead = task.optimum().dot(&self.perturbed) - self.decision.dot(&self.perturbed);
                // An unproven answer may trail z*, which is then the better maximiser.
                if lead >= 0.0 {
                    sum += lead;
                    task.optimum().add_to(gradient, share);
                    self.decision.add_to(gradient, -share);
                }
            }
        }
        Ok(share * sum)
    }
}
