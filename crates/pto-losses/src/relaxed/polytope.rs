//! Relaxations with any linear constraints.

use pto_solvers::Polytope;

use super::Objective;
use super::interior::Interior;

/// The barrier weight that stands in for none. It smooths QPTL's kinks over about its square root.
const FAINTEST_BARRIER: f64 = 1e-10;
/// Beyond this, a predicted cost holds its variable at a bound to working precision.
const LARGEST_COST: f64 = 1e6;

#[derive(Default)]
pub(super) struct General {
    interior: Interior,
}

impl General {
    /// The true cost of the relaxed decision under the regulariser's `(γ, μ)`.
    ///
    /// Predicted costs count in units of the mean amount by which a variable moves the items, so
    /// that those weights mean the same as they do for 0/1 decisions.
    pub(super) fn cost(
        &mut self,
        (gamma, mu): (f64, f64),
        polytope: &Polytope,
        unit: f64,
        objective: &mut Objective,
    ) -> f64 {
        let effects = || polytope.columns.iter().map(|column| &column.effect);
        let cost = |effect: &pto_solvers::Decision, costs: &[f64]| {
            let items = effect.entries().iter().filter_map(|&(at, by)| Some(costs.get(at)? * by));
            items.sum::<f64>() + effect.fixed_cost() / unit
        };
        let lengths =
            effects().map(|effect| effect.entries().iter().map(|e| e.1 * e.1).sum::<f64>().sqrt());
        let lengths: Vec<f64> = lengths.filter(|&length| length > 0.0).collect();
        let typical = if lengths.is_empty() {
            1.0
        } else {
            lengths.iter().sum::<f64>() / lengths.len() as f64
        };

        let mut predicted: Vec<f64> =
            effects().map(|effect| cost(effect, objective.predicted) / typical).collect();
        let largest = predicted.iter().fold(LARGEST_COST, |largest, cost| cost.abs().max(largest));
        let shrink = LARGEST_COST / largest;
        predicted.iter_mut().for_each(|cost| *cost *= shrink);
        let point = self.interior.solve(polytope, &predicted, gamma, mu.max(FAINTEST_BARRIER));

        let actual: Vec<f64> = effects().map(|effect| cost(effect, objective.costs)).collect();
        let value: f64 = actual.iter().zip(point).map(|(cost, amount)| cost * amount).sum();
        for (effect, slope) in effects().zip(self.interior.sensitivity(polytope, &actual)) {
            effect.add_to(objective.gradient, objective.share * slope * shrink / typical);
        }
        value + cost(&polytope.origin, objective.costs)
    }
}
