use std::sync::Arc;

use crate::{Decision, Problem, Quantity, Relaxation, Result, Sense, State};

/// A problem whose costs, fixed ones included, are counted in multiples of `unit`.
#[derive(Debug)]
pub(crate) struct Rescaled {
    pub(crate) problem: Arc<dyn Problem>,
    pub(crate) unit: f64,
}

impl Rescaled {
    fn original(&self, costs: &[f64]) -> Vec<f64> {
        // A finite cost must stay finite, and any other must still be refused.
        let restore = |&cost: &f64| {
            if cost.is_finite() { (cost * self.unit).clamp(f64::MIN, f64::MAX) } else { cost }
        };
        costs.iter().map(restore).collect()
    }
}

impl Problem for Rescaled {
    fn size(&self) -> usize {
        self.problem.size()
    }

    fn sense(&self) -> Sense {
        self.problem.sense()
    }

    fn targets(&self) -> usize {
        self.problem.targets()
    }

    fn quantities(&self) -> &[Quantity] {
        self.problem.quantities()
    }

    fn start(&self) -> State {
        self.problem.start()
    }

    fn decide(&self, predicted: &[f64], state: &State, decision: &mut Decision) -> Result<bool> {
        self.problem.decide(&self.original(predicted), state, decision)
    }

    fn realize(&self, decision: &Decision, actual: &[f64], state: &mut State) -> f64 {
        self.problem.realize(decision, &self.original(actual), state) / self.unit
    }

    fn cost_ahead(&self, foreseen: &[f64], state: &State) -> f64 {
        self.problem.cost_ahead(foreseen, state) / self.unit
    }

    fn is_linear(&self) -> bool {
        self.problem.is_linear()
    }

    fn minimize(&self, costs: &[f64], decision: &mut Decision) -> Result<bool> {
        let proven = self.problem.minimize(&self.original(costs), decision)?;
        decision.set_fixed_cost(decision.fixed_cost() / self.unit);
        Ok(proven)
    }

    fn amount(&self, item: usize, entry: f64) -> f64 {
        self.problem.amount(item, entry)
    }

    fn check_true_costs(&self, costs: &[f64]) -> Result<()> {
        self.problem.check_true_costs(&self.original(costs))
    }

    fn ignores_offset(&self) -> bool {
        self.problem.ignores_offset()
    }

    fn ignores_scale(&self) -> bool {
        self.problem.ignores_scale()
    }

    fn effort(&self) -> f64 {
        self.problem.effort()
    }

    fn relaxation(&self) -> Option<Relaxation<'_>> {
        Some(match self.problem.relaxation()? {
            Relaxation::Linear { polytope, unit } => {
                Relaxation::Linear { polytope, unit: unit * self.unit }
            }
            other => other,
        })
    }
}
