//! What every solver of a program is given and gives back.

use std::time::Duration;

use super::program::Program;
use crate::{Error, Result};

/// When a solver is to stop, with the best point so far.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Stop {
    pub(super) time: Option<Duration>,
    /// Of branch and bound.
    pub(super) nodes: Option<u64>,
}

impl Stop {
    /// For the solvers that can be stopped.
    pub(super) fn time_or_default(self) -> Duration {
        self.time.unwrap_or(Duration::from_secs(60))
    }
}

/// A solver's feasible point.
#[derive(Debug, Clone)]
pub(super) struct Answer {
    pub(super) point: Vec<f64>,
    pub(super) proven: bool,
    /// Roughly the nanoseconds that it took, from counts of operations.
    pub(super) work: f64,
}

impl Answer {
    /// The first answer that passes the check, when `attempt` is given ever tighter tolerances for
    /// whole numbers and for rows. It returns `None` after a numerical failure.
    ///
    /// Where a binary variable opens up a large amount, a value that is nearly 0 is not near enough.
    pub(super) fn checked(
        program: &Program,
        tolerances: [(f64, f64); 2],
        mut attempt: impl FnMut(f64, f64) -> Result<Option<Self>>,
    ) -> Result<Self> {
        for (whole, feasible) in tolerances {
            if let Some(answer) = attempt(whole, feasible)?
                && let Some(point) = program.accept(answer.point)
            {
                return if runs_away(program, &point) {
                    Err(Error::Unbounded)
                } else {
                    Ok(Self { point, ..answer })
                };
            }
        }
        Err(Error::Solver(
            "rounding errors kept the solver from an answer that meets the constraints; choose \
             units that keep each constraint's coefficients within a factor of a million"
                .into(),
        ))
    }
}

pub(super) fn infeasible() -> Error {
    Error::Infeasible("no decision meets all of its constraints at once".into())
}

/// Whether `point` is where two rows meet that only rounding keeps from being parallel.
fn runs_away(program: &Program, point: &[f64]) -> bool {
    let sides = program.rows.iter().flat_map(|row| [row.lower, row.upper]);
    let bounds = program.variables.iter().flat_map(|variable| [variable.lower, variable.upper]);
    let stated = sides.chain(bounds).filter(|number| number.is_finite());
    let largest = stated.fold(1.0, |largest, number| number.abs().max(largest));
    point.iter().any(|value| value.abs() > 1e13 * largest)
}
