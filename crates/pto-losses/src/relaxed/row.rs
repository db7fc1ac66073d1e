//! Relaxations with a single constraint, whose price is a one-dimensional root.

use super::root::root;
use super::{Objective, Regulariser, Response};

/// The constraint is met to this share of its right-hand side.
const TOLERANCE: f64 = 1e-12;

/// A variable that the constraint leaves free to move.
struct Item {
    index: usize,
    /// The predicted cost of taking all of it.
    cost: f64,
    weight: f64,
    quantity: f64,
}

#[derive(Default)]
pub(super) struct Row {
    items: Vec<Item>,
}

impl Row {
    /// The true cost of the relaxed choice of `k` items, where `0 < k < size`.
    pub(super) fn cardinality(
        &mut self,
        regulariser: impl Regulariser,
        k: usize,
        objective: &mut Objective,
    ) -> f64 {
        let item = |(index, &cost)| Item { index, cost, weight: 1.0, quantity: 1.0 };
        self.items.clear();
        self.items.extend(objective.predicted.iter().enumerate().map(item));
        let mean = objective.predicted.iter().sum::<f64>() / self.items.len() as f64;
        let excess = |price| {
            let used = self.usage(regulariser, price);
            (used.amount - k as f64, used.slope)
        };
        let price = root(excess, f64::NEG_INFINITY, -mean, TOLERANCE * k as f64);
        self.differentiate(regulariser, price, 0.0, 1.0, objective)
    }

    /// The true cost of the relaxed knapsack.
    ///
    /// Predicted costs count in units of the mean quantity, so that the regulariser's weight means
    /// the same whether decisions are 0/1 or dollars.
    pub(super) fn budget(
        &mut self,
        regulariser: impl Regulariser,
        weights: &[f64],
        capacity: f64,
        quantities: &[f64],
        objective: &mut Objective,
    ) -> f64 {
        let mean = |values: &[f64]| {
            let sum: f64 = values.iter().map(|value| value.abs()).sum();
            if sum > 0.0 { sum / values.len() as f64 } else { 1.0 }
        };
        let (unit, typical) = (mean(quantities), mean(weights));
        self.items.clear();
        for (index, (&weight, &quantity)) in weights.iter().zip(quantities).enumerate() {
            // Without capacity a weighty item is fixed at 0, where a barrier is infinite.
            if capacity > 0.0 || weight == 0.0 {
                let cost = objective.predicted[index] * quantity / unit;
                self.items.push(Item { index, cost, weight: weight / typical, quantity });
            }
        }
        let capacity = capacity / typical;
        let excess = |price| {
            let (used, slack) = (self.usage(regulariser, price), regulariser.slack(price));
            (used.amount + slack.amount - capacity, used.slope + slack.slope)
        };
        let redundant = self.items.iter().map(|item| item.weight).sum::<f64>() <= capacity;
        if redundant || excess(0.0).0 <= 0.0 {
            // An unbounded slope says that the slack absorbs every change, and the price stays 0.
            return self.differentiate(regulariser, 0.0, f64::INFINITY, unit, objective);
        }
        let price = root(excess, 0.0, 1.0, TOLERANCE * capacity);
        self.differentiate(regulariser, price, regulariser.slack(price).slope, unit, objective)
    }

    /// `weights · x` at `price`.
    fn usage(&self, regulariser: impl Regulariser, price: f64) -> Response {
        let mut used = Response { amount: 0.0, slope: 0.0 };
        for item in &self.items {
            let Response { amount, slope } = regulariser.respond(item.cost + price * item.weight);
            used.amount += item.weight * amount;
            used.slope += item.weight * item.weight * slope;
        }
        used
    }

    /// Returns `c · z` at `price` and adds its gradient.
    fn differentiate(
        &self,
        regulariser: impl Regulariser,
        price: f64,
        slack_slope: f64,
        unit: f64,
        objective: &mut Objective,
    ) -> f64 {
        let respond = |item: &Item| regulariser.respond(item.cost + price * item.weight);
        let (mut value, mut pull, mut stiffness) = (0.0, 0.0, slack_slope);
        for item in &self.items {
            let Response { amount, slope } = respond(item);
            let cost = objective.costs[item.index] * item.quantity;
            value += cost * amount;
            pull += item.weight * slope * cost;
            stiffness += item.weight * slope * item.weight;
        }
        let adjoint = if stiffness > 0.0 { pull / stiffness } else { 0.0 };
        for item in &self.items {
            let net = objective.costs[item.index] * item.quantity - adjoint * item.weight;
            objective.gradient[item.index] -=
                objective.share * respond(item).slope * net * item.quantity / unit;
        }
        value
    }
}
