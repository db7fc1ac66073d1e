use multiversion::multiversion;

const BETA1: f32 = 0.9;
const BETA2: f32 = 0.999;
const EPSILON: f32 = 1e-8;
/// An idle weight's moments decay towards the denormal floats, which are slow. Below this they are 0.
const TINY: f32 = 1e-30;

/// Adam (Kingma & Ba, 2015), with its usual constants.
#[derive(Debug, Clone, Default)]
pub(super) struct Adam {
    first: Vec<f32>,
    second: Vec<f32>,
    steps: i32,
}

impl Adam {
    /// Updates `weights`, and clears `gradient` for the next step in the same pass.
    pub(super) fn step(&mut self, weights: &mut [f32], gradient: &mut [f32], learning_rate: f64) {
        self.first.resize(weights.len(), 0.0);
        self.second.resize(weights.len(), 0.0);
        self.steps = self.steps.saturating_add(1);
        let unbias = |beta: f32| 1.0 - f64::from(beta).powi(self.steps);
        // Both bias corrections, moved out of the loop.
        let rate = learning_rate * unbias(BETA2).sqrt() / unbias(BETA1);
        let epsilon = EPSILON * unbias(BETA2).sqrt() as f32;
        update(weights, gradient, &mut self.first, &mut self.second, rate as f32, epsilon);
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn update(
    weights: &mut [f32],
    gradient: &mut [f32],
    first: &mut [f32],
    second: &mut [f32],
    rate: f32,
    epsilon: f32,
) {
    for (((weight, slope), first), second) in
        weights.iter_mut().zip(gradient).zip(first).zip(second)
    {
        let m = BETA1 * *first + (1.0 - BETA1) * *slope;
        let v = BETA2 * *second + (1.0 - BETA2) * *slope * *slope;
        *first = if m.abs() < TINY { 0.0 } else { m };
        *second = if v < TINY { 0.0 } else { v };
        *weight -= rate * *first / (second.sqrt() + epsilon);
        *slope = 0.0;
    }
}
