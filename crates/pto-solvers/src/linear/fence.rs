//! Finite bounds for every variable, so that any costs have a best decision.

use super::program::{Program, Variable};
use crate::{Decision, Polytope, PolytopeColumn};

/// An open side is closed at this many times the largest amount that the model speaks of.
const REACH: f64 = 10.0;

/// `program` with its `implied` bounds, closed where they are open. It keeps the `feasible` point.
pub(super) fn fence(program: &Program, implied: &[Variable], feasible: &[f64]) -> Program {
    let largest = feasible.iter().fold(1.0, |largest, value| value.abs().max(largest));
    let mut variables = implied.to_vec();
    for (variable, column) in variables.iter_mut().zip(program.columns()) {
        let sides = column.iter().flat_map(|&(row, coefficient)| {
            [program.rows[row].lower / coefficient, program.rows[row].upper / coefficient]
        });
        let amounts =
            sides.chain([variable.lower, variable.upper]).filter(|amount| amount.is_finite());
        let reach =
            (REACH * amounts.fold(largest, |largest, amount| amount.abs().max(largest))).ceil();
        (variable.lower, variable.upper) = (variable.lower.max(-reach), variable.upper.min(reach));
        // Rounding can cross the bounds that two rows imply.
        variable.upper = variable.upper.max(variable.lower);
    }
    Program { variables, rows: program.rows.clone() }
}

/// A `fenced` program with each variable mapped onto `[0, 1]`.
///
/// `origin` is the decision at the lower bounds, and `effect` gives what a step of one variable
/// adds to it.
pub(super) fn polytope(
    fenced: &Program,
    origin: Decision,
    effect: impl Fn(usize, f64) -> Decision,
) -> Polytope {
    let mut rows: Vec<_> = fenced.rows.iter().map(|row| (row.lower, row.upper)).collect();
    let mut columns = Vec::new();
    for (position, mut entries) in fenced.columns().into_iter().enumerate() {
        let Variable { lower, upper, .. } = fenced.variables[position];
        for (row, coefficient) in &mut entries {
            rows[*row] = (rows[*row].0 - *coefficient * lower, rows[*row].1 - *coefficient * lower);
            *coefficient *= upper - lower;
        }
        if upper > lower {
            columns.push(PolytopeColumn { entries, effect: effect(position, upper - lower) });
        }
    }
    Polytope { rows, columns, origin }
}
