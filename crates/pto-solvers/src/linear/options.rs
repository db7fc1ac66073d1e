use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// Who solves a [`crate::LinearProgram`] or a [`crate::Selection`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum LinearSolver {
    /// The solvers written in Rust.
    #[default]
    BuiltIn,
    /// HiGHS, for large and for hard models. It needs the cargo feature `highs`.
    Highs,
}

impl LinearSolver {
    /// Fails, saying how to get it, if this build lacks the solver.
    pub fn check_available(self) -> Result<()> {
        if self == Self::Highs && !cfg!(feature = "highs") {
            return Err(Error::Invalid(
                "this build has no HiGHS; use the built-in solver, or the release archive or \
                 wheel, or install CMake, a C++ compiler and libclang and build with \
                 `--features highs`"
                    .into(),
            ));
        }
        Ok(())
    }
}

/// How one instance departs from its [`crate::LinearModel`], and how it is solved.
#[derive(Debug, Clone, Default)]
pub struct LinearOptions {
    pub(super) sides: Vec<(String, f64)>,
    pub(super) zeros: Vec<String>,
    pub(super) typical: Vec<f64>,
    pub(super) time_limit: Option<Duration>,
    pub(super) solver: LinearSolver,
}

impl LinearOptions {
    /// Replaces the right-hand side of the named constraint. A range keeps its width.
    pub fn with_rhs(mut self, constraint: impl Into<String>, value: f64) -> Self {
        self.sides.push((constraint.into(), value));
        self
    }

    /// Holds the named variable at 0.
    pub fn with_zero(mut self, variable: impl Into<String>) -> Self {
        self.zeros.push(variable.into());
        self
    }

    /// Says what each item is typically worth, with NaN where that is unknown. By default it is the
    /// model's own coefficient.
    ///
    /// HiGHS starts every solve of a continuous model from the optimum under these values, and
    /// [`crate::Problem::effort`] is measured near them. No optimum's objective depends on them.
    pub fn with_typical_values(self, values: Vec<f64>) -> Self {
        Self { typical: values, ..self }
    }

    /// Stops a solve after `limit`, with the best decision so far, unproven.
    ///
    /// Without it, integer and large continuous models get a minute. Only a solve that reaches its
    /// limit can give another answer on another run.
    pub fn with_time_limit(self, limit: Duration) -> Self {
        Self { time_limit: Some(limit), ..self }
    }

    /// Chooses the solver.
    pub fn with_solver(self, solver: LinearSolver) -> Self {
        Self { solver, ..self }
    }
}
