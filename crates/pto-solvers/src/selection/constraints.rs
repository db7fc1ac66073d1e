//! A selection as it was stated.

use std::time::Duration;

use super::limit::Limit;
use crate::{LinearModel, LinearOptions, LinearProgram, LinearSolver, Result, Sense};

#[derive(Debug, Clone)]
pub(super) struct Constraints {
    pub(super) sense: Sense,
    pub(super) limits: Vec<Limit>,
    /// The most of each item.
    pub(super) most: Vec<f64>,
    pub(super) quantities: Vec<f64>,
    pub(super) whole: bool,
    pub(super) solver: LinearSolver,
    pub(super) time_limit: Option<Duration>,
}

impl Constraints {
    /// The same as a linear program, whose items are amount × quantity.
    pub(super) fn program(&self) -> Result<LinearProgram> {
        let mut model = LinearModel::builder(self.sense);
        let (mut variables, mut items) = (Vec::new(), Vec::new());
        for (item, (&most, &quantity)) in self.most.iter().zip(&self.quantities).enumerate() {
            let name = item.to_string();
            variables.push(if self.whole {
                model.integer(&name, 0.0..=most)
            } else {
                model.continuous(&name, 0.0..=most)
            });
            items.push(vec![(name, quantity)]);
        }
        for limit in &self.limits {
            let terms = limit.terms.iter().map(|&(item, weight)| (variables[item], weight));
            model.constraint(&limit.name, terms, limit.lower..=limit.upper);
        }
        let mut options = LinearOptions::default().with_solver(self.solver);
        if let Some(limit) = self.time_limit {
            options = options.with_time_limit(limit);
        }
        LinearProgram::with_sums(model.build()?, &items, &options)
    }
}
