use super::{Distribution, Policy, Tuning, advantages};

/// REINFORCE, equation 6: `θ += (η / M) Σ_m R_m ∇ log π(μ_m | θ)`.
struct Reinforce {
    distribution: Distribution,
    step_size: f64,
}

pub(super) fn build(distribution: Distribution, tuning: Tuning) -> Box<dyn Policy> {
    Box::new(Reinforce { distribution, step_size: tuning.step_size })
}

impl Policy for Reinforce {
    fn ask(&mut self, count: usize) -> Vec<Vec<f64>> {
        self.distribution.sample(count)
    }

    fn tell(&mut self, points: &[Vec<f64>], rewards: &[f64]) {
        self.distribution.ascend(points, &advantages(rewards), self.step_size);
    }

    fn choice(&self) -> Vec<f64> {
        self.distribution.centre()
    }
}
