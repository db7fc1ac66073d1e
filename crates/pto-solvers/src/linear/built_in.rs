//! The calls to minilp and microlp. Each starts from scratch, so none depends on an earlier one.

use std::panic::catch_unwind;

use super::answer::{Answer, Stop, infeasible};
use super::program::{Program, Row};
use crate::{Error, Result};

/// minilp cannot be stopped, so it only gets programs that it is through with in a moment.
const MINILP_NONZEROS: usize = 50_000;

/// On an unbounded program minilp may pivot on a rounding error, and stop at values beyond this.
const MINILP_VALUES: f64 = 1e9;

pub(super) fn solve(program: &Program, costs: &[f64], stop: Stop) -> Result<Answer> {
    if stop.time.is_none() && !program.has_integers() && program.nonzeros() <= MINILP_NONZEROS {
        // minilp's failures, even "infeasible" and "unbounded", need a second opinion.
        let point = catch_unwind(|| with_minilp(program, costs)).ok().flatten();
        let point = point.filter(|point| point.iter().all(|value| value.abs() < MINILP_VALUES));
        if let Some(point) = point.and_then(|point| program.accept(point)) {
            return Ok(Answer { point, proven: true, work: relaxation_work(program) });
        }
    }
    let mut options = microlp::SolveOptions::default();
    options.time_limit = Some(stop.time_or_default());
    options.node_limit = stop.nodes;
    Answer::checked(program, [(1e-7, 1e-8), (1e-11, 1e-10)], |whole, feasible| {
        (options.int_tol, options.tolerances.feasibility) = (whole, feasible);
        catch_unwind(|| with_microlp(program, costs, options.clone())).unwrap_or(Ok(None))
    })
}

/// Roughly the nanoseconds to solve `program` with no variable integer.
pub(super) fn relaxation_work(program: &Program) -> f64 {
    let (size, rows) = (program.size(), program.rows.len() as f64);
    5000.0 + 100.0 * size + rows * (5000.0 + 6.0 * size + 12.0 * rows)
}

/// Roughly the nanoseconds of one node of branch and bound.
pub(super) fn node_work(program: &Program) -> f64 {
    8.0 * iteration_work(program)
}

/// The same for one of microlp's pivots.
fn iteration_work(program: &Program) -> f64 {
    2500.0 + 12.0 * program.size() + 70.0 * program.rows.len() as f64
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
    let (mut positive, mut negative) = (Vec::new(), Vec::new());
    for (variable, &cost) in program.variables.iter().zip(costs) {
        let free = variable.lower.is_infinite() && variable.upper.is_infinite();
        positive
            .push(problem.add_var(cost, (if free { 0.0 } else { variable.lower }, variable.upper)));
        negative.push(free.then(|| problem.add_var(-cost, (0.0, f64::INFINITY))));
    }
    for row in &program.rows {
        for (relation, rhs) in sides(row, [Eq, Ge, Le]) {
            let mut sum = minilp::LinearExpr::empty();
            for &(position, coefficient) in &row.terms {
                sum.add(positive[position], coefficient);
                if let Some(negative) = negative[position] {
                    sum.add(negative, -coefficient);
                }
            }
            problem.add_constraint(sum, relation, rhs);
        }
    }
    let solution = problem.solve().ok()?;
    let value = |(positive, negative): (_, Option<_>)| {
        solution[positive] - negative.map_or(0.0, |n| solution[n])
    };
    Some(positive.into_iter().zip(negative).map(value).collect())
}

/// `None` after a numerical failure.
fn with_microlp(
    program: &Program,
    costs: &[f64],
    options: microlp::SolveOptions,
) -> Result<Option<Answer>> {
    use microlp::ComparisonOp::{Eq, Ge, Le};
    let mut problem = microlp::Problem::new(microlp::OptimizationDirection::Minimize);
    let mut columns = Vec::new();
    for (variable, &cost) in program.variables.iter().zip(costs) {
        let bounds = (variable.lower, variable.upper);
        columns.push(if variable.integer {
            problem.add_integer_var(cost, bounds)
        } else {
            problem.add_var(cost, bounds)
        });
    }
    for row in &program.rows {
        for (relation, rhs) in sides(row, [Eq, Ge, Le]) {
            problem.add_constraint(
                row.terms.iter().map(|&(at, by)| (columns[at], by)),
                relation,
                rhs,
            );
        }
    }
    let limit = options.time_limit.unwrap_or_default();
    match problem.solve_with(options) {
        Ok(outcome) => {
            let solution = outcome.solution().ok_or(Error::TimedOut(limit))?;
            let point = columns.iter().map(|&variable| solution.var_value(variable)).collect();
            let iterations = outcome.stats().lp_iterations as f64;
            let work = 100.0 * program.size() + (1.0 + iterations) * iteration_work(program);
            Ok(Some(Answer { point, proven: outcome.is_optimal(), work }))
        }
        Err(microlp::Error::Infeasible) => Err(infeasible()),
        Err(microlp::Error::Unbounded) => Err(Error::Unbounded),
        Err(_) => Ok(None),
    }
}
