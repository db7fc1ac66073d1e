use std::time::Duration;

use super::constraints::Constraints;
use super::limit::Limit;
use super::problem::Selection;
use crate::error::check_per_item;
use crate::{LinearSolver, Result, Sense};

/// States a [`Selection`].
#[derive(Debug, Clone)]
pub struct SelectionBuilder {
    size: usize,
    constraints: Constraints,
}

impl Selection {
    /// Starts a choice among `size` items, each of which is taken once or not at all.
    pub fn builder(size: usize, sense: Sense) -> SelectionBuilder {
        let constraints = Constraints {
            sense,
            limits: Vec::new(),
            most: vec![1.0; size],
            quantities: vec![1.0; size],
            whole: true,
            solver: LinearSolver::BuiltIn,
            time_limit: None,
        };
        SelectionBuilder { size, constraints }
    }
}

impl SelectionBuilder {
    /// Adds a limit.
    pub fn limit(mut self, limit: Limit) -> Self {
        self.constraints.limits.push(limit);
        self
    }

    /// Sets the most that may be taken of each item, in place of 1.
    pub fn most(mut self, most: Vec<f64>) -> Self {
        self.constraints.most = most;
        self
    }

    /// Allows amounts that are not whole.
    pub fn continuous(mut self) -> Self {
        self.constraints.whole = false;
        self
    }

    /// Makes one of item `i` worth `value[i] × quantities[i]`, so that `z` is amount × quantity.
    ///
    /// Quantities are not negative. Limits go by the amounts.
    pub fn quantities(mut self, quantities: Vec<f64>) -> Self {
        self.constraints.quantities = quantities;
        self
    }

    /// Chooses the solver.
    pub fn solver(mut self, solver: LinearSolver) -> Self {
        self.constraints.solver = solver;
        self
    }

    /// Stops a solve after `limit`, with the best decision so far, unproven.
    ///
    /// Without it, the built-in search stops after a fixed amount of work, about two seconds'.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.constraints.time_limit = Some(limit);
        self
    }

    /// The selection. If no decision meets the limits, [`crate::Error::Infeasible`] names those in conflict.
    pub fn build(self) -> Result<Selection> {
        Selection::new(self.checked()?)
    }

    pub(super) fn checked(self) -> Result<Constraints> {
        let Self { size, mut constraints } = self;
        constraints.solver.check_available()?;
        check_per_item(&constraints.most, size, "most")?;
        check_per_item(&constraints.quantities, size, "quantity")?;
        // An entry of exactly 0 would lose its amount.
        constraints.quantities.iter_mut().for_each(|quantity| *quantity = quantity.max(1e-200));
        constraints.limits.iter().try_for_each(|limit| limit.check(size))?;
        Ok(constraints)
    }
}
