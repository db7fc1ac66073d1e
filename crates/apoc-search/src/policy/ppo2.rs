use super::{Distribution, Policy, Tuning, advantages};

/// Gradient steps towards equation 7's maximum, and the share of `step_size` that each takes.
const ASCENTS: usize = 100;
const ASCENT_SHARE: f64 = 0.02;

/// PPO2, equation 7: `θ = argmax (1 / M) Σ_m min(r_m R_m, clip(r_m, 1 − ε, 1 + ε) R_m)`,
/// where `r_m = π(μ_m | θ) / π(μ_m | θ_old)`.
struct Ppo2 {
    distribution: Distribution,
    tuning: Tuning,
}

pub(super) fn build(distribution: Distribution, tuning: Tuning) -> Box<dyn Policy> {
    Box::new(Ppo2 { distribution, tuning })
}

impl Policy for Ppo2 {
    fn ask(&mut self, count: usize) -> Vec<Vec<f64>> {
        self.distribution.sample(count)
    }

    fn tell(&mut self, points: &[Vec<f64>], rewards: &[f64]) {
        let advantages = advantages(rewards);
        let old: Vec<f64> =
            points.iter().map(|point| self.distribution.log_density(point)).collect();
        let clip = self.tuning.clip;
        for _ in 0..ASCENTS {
            // ∇(r R) = r R ∇ log π, and a term has no gradient where the clipped side is the lesser.
            let weight = |((point, old), advantage): ((&Vec<f64>, &f64), &f64)| {
                let ratio = (self.distribution.log_density(point) - old).exp();
                let clipped = ratio.clamp(1.0 - clip, 1.0 + clip);
                if ratio * advantage <= clipped * advantage { ratio * advantage } else { 0.0 }
            };
            let weights: Vec<f64> = points.iter().zip(&old).zip(&advantages).map(weight).collect();
            self.distribution.ascend(points, &weights, ASCENT_SHARE * self.tuning.step_size);
        }
    }

    fn choice(&self) -> Vec<f64> {
        self.distribution.centre()
    }
}
