//! A simplex tableau that holds only the nonbasic columns.

use super::rows::{Row, Rows};

/// What a row's sum has in place of an item.
pub(super) const SUM: usize = usize::MAX;

/// An item's amount, or a row's sum.
#[derive(Debug, Clone, Copy)]
pub(super) struct Variable {
    pub(super) item: usize,
    pub(super) lower: f64,
    pub(super) upper: f64,
    /// It takes multiples of this; 0 if it is continuous.
    pub(super) step: f64,
}

/// A basis whose reduced costs all have the right sign, so that `objective` is a lower bound.
#[derive(Debug, Default)]
pub(super) struct Tableau {
    pub(super) basic: Vec<Variable>,
    pub(super) values: Vec<f64>,
    pub(super) nonbasic: Vec<Variable>,
    /// Which way each nonbasic variable can move: 1 from its lower bound, −1 from its upper, or 0.
    pub(super) directions: Vec<f64>,
    pub(super) reduced_costs: Vec<f64>,
    /// Row by row, how much each basic variable rises with each nonbasic one.
    pub(super) cells: Vec<f64>,
    pub(super) objective: f64,
}

impl Tableau {
    /// Takes all of each item whose cost is negative, and has no rows yet.
    pub(super) fn start(&mut self, rows: &Rows, most: &[f64], costs: &[f64]) {
        let step = f64::from(rows.whole);
        let variable = |(item, &upper)| Variable { item, lower: 0.0, upper, step };
        let direction = |(&cost, &most): (&f64, &f64)| {
            f64::from(most > 0.0) * if cost < 0.0 { -1.0 } else { 1.0 }
        };
        self.basic.clear();
        self.values.clear();
        self.cells.clear();
        refill(&mut self.nonbasic, most.iter().enumerate().map(variable));
        refill(&mut self.directions, costs.iter().zip(most).map(direction));
        refill(&mut self.reduced_costs, costs.iter().copied());
        self.objective = costs.iter().zip(most).map(|(cost, most)| cost.min(0.0) * most).sum();
        self.cells.resize(rows.eager.len() * costs.len(), 0.0);
        for (row, cells) in rows.eager.iter().zip(self.cells.chunks_exact_mut(costs.len().max(1))) {
            let mut sum = 0.0;
            for &(item, weight) in &row.terms {
                cells[item] = weight;
                sum += if costs[item] < 0.0 { weight * most[item] } else { 0.0 };
            }
            self.basic.push(Variable {
                item: SUM,
                lower: row.lower,
                upper: row.upper,
                step: row.step,
            });
            self.values.push(sum);
        }
    }

    /// Adds a `row` to a tableau that still has every item. `weights` is scratch space.
    pub(super) fn add_row(&mut self, row: &Row, weights: &mut Vec<f64>) {
        let width = self.nonbasic.len();
        weights.clear();
        weights.resize(width, 0.0);
        row.terms.iter().for_each(|&(item, weight)| weights[item] = weight);
        let weight = |variable: &Variable| weights.get(variable.item).copied().unwrap_or(0.0);
        self.cells.extend(self.nonbasic.iter().map(weight));
        let at_bounds =
            (0..width).map(|column| weight(&self.nonbasic[column]) * self.value(column));
        let mut sum: f64 = at_bounds.sum();
        let (old, new) = self.cells.split_at_mut(self.basic.len() * width);
        for ((variable, value), cells) in self.basic.iter().zip(&self.values).zip(old.chunks(width))
        {
            if weight(variable) != 0.0 {
                add_multiple(new, weight(variable), cells);
                sum += weight(variable) * value;
            }
        }
        self.basic.push(Variable { item: SUM, lower: row.lower, upper: row.upper, step: row.step });
        self.values.push(sum);
    }

    /// Becomes `parent` without the columns that cannot move for less than `gap`, whose items'
    /// `amounts` it writes. `kept` is scratch space.
    pub(super) fn restrict(
        &mut self,
        parent: &Self,
        gap: f64,
        amounts: &mut [f64],
        kept: &mut Vec<usize>,
    ) {
        kept.clear();
        for (column, variable) in parent.nonbasic.iter().enumerate() {
            let least_rise = parent.reduced_costs[column].abs() * variable.step;
            if parent.directions[column] != 0.0 && least_rise < gap {
                kept.push(column);
            } else if let Some(amount) = amounts.get_mut(variable.item) {
                *amount = parent.value(column);
            }
        }
        self.basic.clone_from(&parent.basic);
        self.values.clone_from(&parent.values);
        self.objective = parent.objective;
        refill(&mut self.nonbasic, kept.iter().map(|&column| parent.nonbasic[column]));
        refill(&mut self.directions, kept.iter().map(|&column| parent.directions[column]));
        refill(&mut self.reduced_costs, kept.iter().map(|&column| parent.reduced_costs[column]));
        self.cells.clear();
        for cells in parent.cells.chunks_exact(parent.nonbasic.len().max(1)) {
            self.cells.extend(kept.iter().map(|&column| cells[column]));
        }
    }

    /// The value of a nonbasic variable.
    pub(super) fn value(&self, column: usize) -> f64 {
        let variable = &self.nonbasic[column];
        if self.directions[column] < 0.0 { variable.upper } else { variable.lower }
    }

    /// Writes the amounts of the items that it still has.
    pub(super) fn write(&self, amounts: &mut [f64]) {
        let nonbasic =
            self.nonbasic.iter().enumerate().map(|(at, variable)| (variable, self.value(at)));
        for (variable, value) in nonbasic.chain(self.basic.iter().zip(self.values.iter().copied()))
        {
            if let Some(amount) = amounts.get_mut(variable.item) {
                *amount = value;
            }
        }
    }

    /// Carries a `change` of a nonbasic variable through to the basic ones and the objective.
    pub(super) fn shift(&mut self, column: usize, change: f64) {
        let width = self.nonbasic.len();
        for (row, value) in self.values.iter_mut().enumerate() {
            *value += self.cells[row * width + column] * change;
        }
        self.objective += self.reduced_costs[column] * change;
    }

    /// Holds each item at the amount that `fixed` gives it, if any. False if its bounds forbid that.
    pub(super) fn fix(&mut self, fixed: impl Fn(usize) -> Option<f64>) -> bool {
        let wanted =
            |variable: &Variable| if variable.item == SUM { None } else { fixed(variable.item) };
        let hold = |variable: &mut Variable, amount: f64| {
            let allowed = variable.lower <= amount && amount <= variable.upper;
            (variable.lower, variable.upper) = (amount, amount);
            allowed
        };
        let mut allowed = true;
        for variable in &mut self.basic {
            allowed &= wanted(variable).is_none_or(|amount| hold(variable, amount));
        }
        for column in 0..self.nonbasic.len() {
            if let Some(amount) = wanted(&self.nonbasic[column]) {
                let change = amount - self.value(column);
                if change != 0.0 {
                    self.shift(column, change);
                }
                allowed &= hold(&mut self.nonbasic[column], amount);
                self.directions[column] = 0.0;
            }
        }
        allowed
    }
}

pub(super) fn add_multiple(to: &mut [f64], factor: f64, of: &[f64]) {
    to.iter_mut().zip(of).for_each(|(cell, other)| *cell += factor * other);
}

fn refill<T>(vector: &mut Vec<T>, entries: impl Iterator<Item = T>) {
    vector.clear();
    vector.extend(entries);
}
