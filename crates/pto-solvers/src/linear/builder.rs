//! A model stated in code.

use std::ops::{Bound, RangeBounds};

use super::model::{Constraint, LinearModel, Relation};
use super::program::Variable;
use crate::{Error, Result, Sense};

/// States a [`LinearModel`] variable by variable. Mistakes are reported by [`Self::build`].
///
/// ```
/// use pto_solvers::{LinearModel, LinearOptions, LinearProgram, Problem, Sense};
///
/// let mut model = LinearModel::builder(Sense::Max);
/// let market = model.continuous("market", 0.0..=6.0);
/// let contract = model.integer("contract", 0.0..);
/// model.objective([(contract, 4.0)], 0.0);
/// model.constraint("stock", [(market, 1.0), (contract, 1.0)], ..=10.5);
///
/// let problem = LinearProgram::new(model.build()?, &["market"], &LinearOptions::default())?;
/// assert_eq!(problem.solve(&[5.0])?.objective, 47.5);
/// # Ok::<(), pto_solvers::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct LinearModelBuilder {
    model: LinearModel,
    mistake: Option<String>,
}

/// A variable of the [`LinearModelBuilder`] that returned it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct LinearVariable(usize);

impl LinearModel {
    /// Starts a model without variables.
    pub fn builder(sense: Sense) -> LinearModelBuilder {
        LinearModelBuilder { model: Self::empty(sense), mistake: None }
    }
}

impl LinearModelBuilder {
    /// Adds a variable that takes any value within `bounds`. Both ends of a range are included.
    pub fn continuous(&mut self, name: &str, bounds: impl RangeBounds<f64>) -> LinearVariable {
        self.variable(name, bounds, false)
    }

    /// Adds a variable that takes whole values within `bounds`.
    pub fn integer(&mut self, name: &str, bounds: impl RangeBounds<f64>) -> LinearVariable {
        self.variable(name, bounds, true)
    }

    /// Adds `terms` and a `constant` to the objective.
    pub fn objective(
        &mut self,
        terms: impl IntoIterator<Item = (LinearVariable, f64)>,
        constant: f64,
    ) {
        for (position, coefficient) in self.terms("the objective", terms) {
            self.model.objective[position] += coefficient;
        }
        self.require(constant.is_finite(), || {
            format!("the objective's constant is {constant}; give a finite number")
        });
        self.model.constant += constant;
    }

    /// Keeps the sum of `terms` within `bounds`.
    ///
    /// Its right-hand side is the upper bound if it has one, and else the lower.
    pub fn constraint(
        &mut self,
        name: &str,
        terms: impl IntoIterator<Item = (LinearVariable, f64)>,
        bounds: impl RangeBounds<f64>,
    ) {
        let (lower, upper) = self.ends(name, bounds);
        let (relation, rhs, range) = if lower == upper {
            (Relation::Equal, upper, f64::INFINITY)
        } else if upper < f64::INFINITY {
            (Relation::AtMost, upper, upper - lower)
        } else {
            (Relation::AtLeast, lower, f64::INFINITY)
        };
        let terms = self.terms(name, terms);
        let constraint = Constraint { terms, rhs, range, ..Constraint::new(name.into(), relation) };
        self.model.constraints.push(constraint);
    }

    /// The model, or the first mistake in stating it.
    pub fn build(self) -> Result<LinearModel> {
        self.mistake.map_or(Ok(self.model), |mistake| Err(Error::Invalid(mistake)))
    }

    fn variable(
        &mut self,
        name: &str,
        bounds: impl RangeBounds<f64>,
        integer: bool,
    ) -> LinearVariable {
        let is_new = self.model.position(name).is_none();
        self.require(is_new, || format!("two variables are named `{name}`; rename one"));
        let (lower, upper) = self.ends(name, bounds);
        let position = self.model.declare(name);
        self.model.variables[position] = Variable { lower, upper, integer };
        LinearVariable(position)
    }

    fn ends(&mut self, name: &str, bounds: impl RangeBounds<f64>) -> (f64, f64) {
        let end = |bound: Bound<&f64>, open| match bound {
            Bound::Included(&end) | Bound::Excluded(&end) => end,
            Bound::Unbounded => open,
        };
        let lower = end(bounds.start_bound(), f64::NEG_INFINITY);
        let upper = end(bounds.end_bound(), f64::INFINITY);
        self.require(lower <= upper, || {
            format!("`{name}` is to lie between {lower} and {upper}; give the smaller number first")
        });
        (lower, upper)
    }

    fn terms(
        &mut self,
        name: &str,
        terms: impl IntoIterator<Item = (LinearVariable, f64)>,
    ) -> Vec<(usize, f64)> {
        let mut valid = Vec::new();
        for (LinearVariable(position), coefficient) in terms {
            let is_known = position < self.model.names.len();
            self.require(is_known, || {
                format!("`{name}` has a variable of another model; replace it")
            });
            self.require(coefficient.is_finite(), || {
                format!("`{name}` has the coefficient {coefficient}; give a finite number")
            });
            valid.extend(is_known.then_some((position, coefficient)));
        }
        valid
    }

    fn require(&mut self, holds: bool, mistake: impl FnOnce() -> String) {
        if !holds {
            self.mistake.get_or_insert_with(mistake);
        }
    }
}
