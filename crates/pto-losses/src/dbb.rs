use pto_solvers::{Decision, Truth};

use crate::{Example, Kind, Loss, Result};

pub(crate) const KIND: Kind = Kind::new("dbb", |lambda, _| Box::new(Dbb::new(lambda)))
    .with_parameter("lambda", 10.0, &[0.1, 1.0, 10.0, 100.0])
    .with_solves(2.0);

/// Differentiation of black-box solvers (Vlastelica et al. 2020), with regret as the task loss.
///
/// The value is the regret of `z(ĉ)`. That is a step function, so the gradient is that of its
/// piecewise-linear interpolation, `(z(ĉ + λc) − z(ĉ)) / λ`.
pub(crate) struct Dbb {
    lambda: f64,
    nudged: Vec<f64>,
    decision: Decision,
}

impl Dbb {
    pub(crate) fn new(lambda: f64) -> Self {
        Self { lambda, nudged: Vec::new(), decision: Decision::new() }
    }

    /// Returns `weight` times the loss and adds `weight` times its gradient.
    pub(crate) fn add(
        &mut self,
        truth: &Truth,
        predicted: &[f64],
        weight: f64,
        gradient: &mut [f64],
    ) -> Result<f64> {
        let (costs, lambda) = (truth.costs(), self.lambda);
        self.nudged.clear();
        self.nudged.extend(predicted.iter().zip(costs).map(|(guess, cost)| guess + lambda * cost));
        // Fixed costs are part of both `ĉ` and `c`, so the sum has them `1 + λ` times over.
        self.nudged.iter_mut().for_each(|cost| *cost /= 1.0 + lambda);
        let share = weight / truth.tasks().len() as f64;
        let mut regret = 0.0;
        for task in truth.tasks() {
            task.problem().minimize(predicted, &mut self.decision)?;
            regret += (self.decision.dot(costs) - task.cost()).max(0.0);
            self.decision.add_to(gradient, -share / lambda);
            task.problem().minimize(&self.nudged, &mut self.decision)?;
            self.decision.add_to(gradient, share / lambda);
        }
        Ok(share * regret)
    }
}

impl Loss for Dbb {
    fn accumulate(
        &mut self,
        example: Example,
        predicted: &[f64],
        gradient: &mut [f64],
    ) -> Result<f64> {
        self.add(example.truth, predicted, 1.0, gradient)
    }
}
