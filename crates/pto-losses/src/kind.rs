use pto_solvers::Problem;

use crate::{Error, Loss, Result};

/// Refuses the `loss` of this name, which learns from `c · z`, for a problem with another objective.
pub fn require_linear(loss: &str, problem: &dyn Problem) -> Result<()> {
    problem.is_linear().then_some(()).ok_or_else(|| {
        Error::NotApplicable(format!(
            "{loss} needs an objective that is linear in the target, and this problem's is not; \
             use `{}`, or search for a loss",
            if problem.quantities().is_empty() { "l2" } else { "pinball" }
        ))
    })
}

/// What a training run tells a loss when it builds it.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Setup {
    /// Seeds the loss's random draws.
    pub seed: u64,
    /// The mean cost in the training data, for the losses that compare centred costs.
    pub mean_cost: f64,
}

impl Setup {
    /// A setup for costs that are already centred.
    pub fn new(seed: u64) -> Self {
        Self { seed, mean_cost: 0.0 }
    }

    /// The same setup for costs with this mean.
    pub fn with_mean_cost(self, mean_cost: f64) -> Self {
        Self { mean_cost, ..self }
    }
}

/// A loss's own positive parameter. Its values suit costs with a standard deviation of 1.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name in the literature, spelled out: `lambda`, `tau`, `sigma`.
    pub name: &'static str,
    /// The value used when none is given.
    pub default: f64,
    /// The values that a comparison starts from.
    pub grid: &'static [f64],
}

/// A loss by name: how to build it, tune it, and tell whether it applies to a problem.
#[derive(Debug, Clone, Copy)]
pub struct Kind {
    name: &'static str,
    parameter: Option<Parameter>,
    build: fn(f64, &Setup) -> Box<dyn Loss>,
    applies: fn(&dyn Problem) -> Result<()>,
    solves: f64,
    needs_linear: bool,
}

impl Kind {
    pub(crate) const fn new(name: &'static str, build: fn(f64, &Setup) -> Box<dyn Loss>) -> Self {
        Self { name, parameter: None, build, applies: |_| Ok(()), solves: 0.0, needs_linear: true }
    }

    pub(crate) const fn with_parameter(
        self,
        name: &'static str,
        default: f64,
        grid: &'static [f64],
    ) -> Self {
        Self { parameter: Some(Parameter { name, default, grid }), ..self }
    }

    pub(crate) const fn only_where(self, applies: fn(&dyn Problem) -> Result<()>) -> Self {
        Self { applies, ..self }
    }

    pub(crate) const fn for_any_objective(self) -> Self {
        Self { needs_linear: false, ..self }
    }

    pub(crate) const fn with_solves(self, solves: f64) -> Self {
        Self { solves, ..self }
    }

    /// Its name in configs.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its own parameter, if it has one.
    pub fn parameter(&self) -> Option<Parameter> {
        self.parameter
    }

    /// Roughly how many solver calls one evaluation costs per task, for budgets.
    ///
    /// The perturbed losses cost less than this on a truth with many tasks.
    pub fn solves(&self) -> f64 {
        self.solves
    }

    /// Fails with [`Error::NotApplicable`], and the reason, if it cannot train for `problem`.
    pub fn check(&self, problem: &dyn Problem) -> Result<()> {
        if self.needs_linear {
            require_linear(&format!("`{}`", self.name), problem)?;
        }
        (self.applies)(problem)
    }

    /// Builds the loss for one training run, with the default parameter unless one is given.
    pub fn build(&self, parameter: Option<f64>, setup: &Setup) -> Result<Box<dyn Loss>> {
        let value = match (self.parameter, parameter) {
            (None, None) => 0.0,
            (None, Some(_)) => {
                return Err(Error::Invalid(format!("`{}` has no parameter; remove it", self.name)));
            }
            (Some(declared), None) => declared.default,
            (Some(_), Some(value)) if value > 0.0 && value.is_finite() => value,
            (Some(declared), Some(value)) => {
                return Err(Error::Invalid(format!(
                    "{} of `{}` is {value}; give a positive number, such as {}",
                    declared.name, self.name, declared.default
                )));
            }
        };
        Ok((self.build)(value, setup))
    }
}
