//! The calls to minilp and microlp. Each starts from scratch, so none depends on an earlier one.

use std::panic::catch_unwind;
use std::time::Duration;

use super::program::{Program, Row};
use crate::{Error, Result};

/// For the solves that go to microlp when no limit is set.
const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(60);
/// minilp cannot be stopped, so it only gets programs that it is through with in a moment.
const MINILP_NONZEROS: usize = 50_000;

/// On an unbounded program minilp may pivot on a rounding error, and stop at values beyond this.
const MINILP_VALUES: f64 = 1e9;

/// A feasible point, and whether it is proven optimal.
pub(super) type Answer = (Vec<f64>, bool);

pub(super) fn solve(program: &Program, costs: &[f64], limit: Option<Duration>) -> Result<Answer> {
    solve_within(program, costs, limit, None)
}

/// [`solve`], stopping as if out of time after this many `nodes` of branch and bound.
pub(super) fn solve_within(
    program: &Program,
    costs: &[f64],
    limit: Option<Duration>,
    nodes: Option<u64>,
) -> Result<Answer> {
    if program.variables.is_empty() {
        return Ok((Vec::new(), true));
    }
    if limit.is_none() && !program.has_integers() && program.nonzeros() <= MINILP_NONZEROS {
        // minilp's failures, even "infeasible" and "unbounded", need a second opinion.
        let point = catch_unwind(|| with_minilp(program, costs)).ok().flatten();
        let point = point.filter(|point| point.iter().all(|value| value.abs() < MINILP_VALUES));
        if let Some(point) = point.and_then(|point| program.accept(point)) {
            return Ok((point, true));
        }
    }
    let mut options = microlp::SolveOptions::default();
    options.time_limit = Some(limit.unwrap_or(DEFAULT_TIME_LIMIT));
    options.node_limit = nodes;
    // Where a binary variable opens up a large amount, a value that is nearly 0 is not near enough.
    for (whole, feasible) in [(1e-7, 1e-8), (1e-11, 1e-10)] {
        (options.int_tol, options.tolerances.feasibility) = (whole, feasible);
        let attempt = catch_unwind(|| with_microlp(program, costs, options.clone()));
        if let Some((point, proven)) = attempt.unwrap_or(Ok(None))?
            && let Some(point) = program.accept(point)
        {
            return if runs_away(program, &point) {
                Err(Error::Unbounded)
            } else {
                Ok((point, proven))
            };
        }
    }
    Err(Error::Solver(
        "rounding errors kept the solver from an answer that meets the constraints; choose units \
         that keep each constraint's coefficients within a factor of a million"
            .into(),
    ))
}

/// Whether `point` is where two rows meet that only rounding keeps from being parallel.
fn runs_away(program: &Program, point: &[f64]) -> bool {
    let sides = program.rows.iter().flat_map(|row| [row.lower, row.upper]);
    let bounds = program.variables.iter().flat_map(|variable| [variable.lower, variable.upper]);
    let stated = sides.chain(bounds).filter(|number| number.is_finite());
    let largest = stated.fold(1.0, |largest, number| number.abs().max(largest));
    point.iter().any(|value| value.abs() > 1e13 * largest)
}

/// A row as one or two of a library's constraints, given its `[=, ≥, ≤]`.
fn sides<T: Copy>(row: &Row, [equal, at_least, at_most]: [T; 3]) -> impl Iterator<Item = (T, f64)> {
    let both = [(at_least, row.lower), (at_most, row.upper)];
    let sides =
        if row.lower == row.upper { [Some((equal, row.upper)), None] } else { both.map(Some) };
    sides.into_iter().flatten().filter(|side| side.1.is_finite())
}

fn with_minilp(program: &Program, costs: &[f64]) -> Option<Vec<f64>> {
    use minilp::ComparisonOp::{Eq, Ge, Le};
    let mut problem = minilp::Problem::new(minilp::OptimizationDirection::Minimize);
    // minilp mishandles free variables, so each is the difference of two that are not negative.
    let (mut own, mut negative) = (Vec::new(), Vec::new());
    for (variable, &cost) in program.variables.iter().zip(costs) {
        let free = variable.lower.is_infinite() && variable.upper.is_infinite();
        own.push(problem.add_var(cost, (if free { 0.0 } else { variable.lower }, variable.upper)));
        negative.push(free.then(|| problem.add_var(-cost, (0.0, f64::INFINITY))));
    }
    for row in &program.rows {
        for (relation, rhs) in sides(row, [Eq, Ge, Le]) {
            let mut sum = minilp::LinearExpr::empty();
            for &(position, coefficient) in &row.terms {
                sum.add(own[position], coefficient);
                if let Some(negative) = negative[position] {
                    sum.add(negative, -coefficient);
                }
            }
            problem.add_constraint(sum, relation, rhs);
        }
    }
    let solution = problem.solve().ok()?;
    let value =
        |(own, negative): (_, Option<_>)| solution[own] - negative.map_or(0.0, |n| solution[n]);
    Some(own.into_iter().zip(negative).map(value).collect())
}

/// `None` after a numerical failure.
fn with_microlp(
    program: &Program,
    costs: &[f64],
    options: microlp::SolveOptions,
) -> Result<Option<Answer>> {
    use microlp::ComparisonOp::{Eq, Ge, Le};
    let mut problem = microlp::Problem::new(microlp::OptimizationDirection::Minimize);
    let mut own = Vec::new();
    for (variable, &cost) in program.variables.iter().zip(costs) {
        let bounds = (variable.lower, variable.upper);
        own.push(if variable.integer {
            problem.add_integer_var(cost, bounds)
        } else {
            problem.add_var(cost, bounds)
        });
    }
    for row in &program.rows {
        for (relation, rhs) in sides(row, [Eq, Ge, Le]) {
            problem.add_constraint(row.terms.iter().map(|&(at, by)| (own[at], by)), relation, rhs);
        }
    }
    let limit = options.time_limit.unwrap_or_default();
    match problem.solve_with(options) {
        Ok(outcome) => {
            let solution = outcome.solution().ok_or(Error::TimedOut(limit))?;
            let point = own.iter().map(|&variable| solution.var_value(variable)).collect();
            Ok(Some((point, outcome.is_optimal())))
        }
        Err(microlp::Error::Infeasible) => {
            Err(Error::Infeasible("no decision meets all of its constraints at once".into()))
        }
        Err(microlp::Error::Unbounded) => Err(Error::Unbounded),
        Err(_) => Ok(None),
    }
}
