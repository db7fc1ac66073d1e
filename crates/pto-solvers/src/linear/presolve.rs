//! The simplifications that hold for every objective, done once so that no solve repeats them.

use super::model::LinearModel;
use super::program::{Program, Row, Variable};
use super::scaling::equilibrate;
use crate::{Error, Result};

/// A smaller, well-scaled program, and the affine map from its points to the model's.
#[derive(Debug)]
pub(super) struct Reduced {
    pub(super) program: Program,
    /// The model's variables where all of the program's are zero.
    pub(super) origin: Vec<f64>,
    /// What one unit of each of the program's variables adds to the model's.
    pub(super) effects: Vec<Vec<(usize, f64)>>,
}

impl Reduced {
    /// Simplifies `model` under these right-hand `sides`, one per constraint, with the variables
    /// at the positions `zeros` held at 0.
    pub(super) fn new(model: &LinearModel, sides: &[f64], zeros: &[usize]) -> Result<Self> {
        let mut variables = model.variables.clone();
        for &position in zeros {
            let (variable, name) = (&mut variables[position], &model.names[position]);
            if variable.lower > 0.0 || variable.upper < 0.0 {
                return Err(Error::Infeasible(format!(
                    "`{name}` is held at 0, outside its bounds"
                )));
            }
            (variable.lower, variable.upper) = (0.0, 0.0);
        }
        let rows =
            model.constraints.iter().zip(sides).map(|(constraint, &rhs)| constraint.row(rhs));
        let mut rows = drop_trivial_rows(model, &mut variables, rows.enumerate().collect())?;

        let count = variables.len();
        let is_fixed = |variable: &Variable| variable.lower == variable.upper;
        let mut kept: Vec<bool> = variables.iter().map(|variable| !is_fixed(variable)).collect();
        let start = |(variable, &kept): (&Variable, _)| if kept { 0.0 } else { variable.lower };
        let mut origin: Vec<f64> = variables.iter().zip(&kept).map(start).collect();
        let mut effects: Vec<_> = (0..count).map(|position| vec![(position, 1.0)]).collect();

        // An equation that only names a sum, such as an hour's energy, leaves with its variable.
        let mut uses = vec![0; count];
        rows.iter().flat_map(|row| &row.terms).for_each(|term| uses[term.0] += 1);
        rows.retain(|row| {
            let Some((defined, pivot)) = defined_by(row, &variables, &uses) else { return true };
            (kept[defined], origin[defined]) = (false, row.upper / pivot);
            for &(position, coefficient) in row.terms.iter().filter(|term| term.0 != defined) {
                effects[position].push((defined, -coefficient / pivot));
            }
            false
        });

        let (mut program, mut kept_effects) = (Program::default(), Vec::new());
        let mut renumbered = vec![0; count];
        for (position, effect) in effects.into_iter().enumerate().filter(|&(at, _)| kept[at]) {
            renumbered[position] = program.variables.len();
            program.variables.push(variables[position]);
            kept_effects.push(effect);
        }
        rows.iter_mut().flat_map(|row| &mut row.terms).for_each(|term| term.0 = renumbered[term.0]);
        program.rows = rows;
        for (effect, unit) in kept_effects.iter_mut().zip(equilibrate(&mut program)) {
            effect.iter_mut().for_each(|entry| entry.1 *= unit);
        }
        Ok(Self { program, origin, effects: kept_effects })
    }

    /// The program's costs for those of the model's variables, up to a positive factor.
    pub(super) fn costs(&self, mut costs: Vec<f64>) -> Vec<f64> {
        normalize(&mut costs, 1.0);
        let cost = |effect: &Vec<(usize, f64)>| effect.iter().map(|&(at, by)| costs[at] * by).sum();
        let mut reduced: Vec<f64> = self.effects.iter().map(cost).collect();
        // The solvers' tolerances are absolute. This leaves room for costs far below the largest.
        normalize(&mut reduced, 1024.0);
        reduced
    }

    /// The model's variables at a `point` of the program.
    pub(super) fn values(&self, point: &[f64]) -> Vec<f64> {
        let mut values = self.origin.clone();
        for (effect, amount) in self.effects.iter().zip(point).filter(|&(_, &amount)| amount != 0.0)
        {
            effect.iter().for_each(|&(position, by)| values[position] += by * amount);
        }
        for (value, origin) in values.iter_mut().zip(&self.origin) {
            *value = if value.abs() < 1e-12 * origin.abs() { 0.0 } else { tidy(*value) };
        }
        values
    }
}

fn normalize(costs: &mut [f64], to: f64) {
    let largest = costs.iter().fold(0.0, |largest, cost| cost.abs().max(largest));
    if largest > 0.0 {
        costs.iter_mut().for_each(|cost| *cost = *cost / largest * to);
    }
}

/// Rounds to 13 digits, so that one vertex gives one decision by whichever pivots it was reached.
pub(crate) fn tidy(value: f64) -> f64 {
    if value.fract() == 0.0 || !(1e-9..1e12).contains(&value.abs()) {
        return value + 0.0;
    }
    let mut shift = 1.0;
    while value.abs() * shift < 1e12 {
        shift *= 10.0;
    }
    (value * shift).round() / shift
}

/// Takes fixed variables out of the rows, turns rows of one term into bounds, and drops the rows
/// that the bounds already imply.
fn drop_trivial_rows(
    model: &LinearModel,
    variables: &mut [Variable],
    mut rows: Vec<(usize, Row)>,
) -> Result<Vec<Row>> {
    let is_empty = |lower: f64, upper: f64| {
        lower > upper || lower == f64::INFINITY || upper == f64::NEG_INFINITY
    };
    for (variable, name) in variables.iter_mut().zip(&model.names) {
        variable.narrow(1.0, f64::NEG_INFINITY, f64::INFINITY);
        if is_empty(variable.lower, variable.upper) {
            return Err(Error::Infeasible(format!("no value of `{name}` is within its bounds")));
        }
    }
    // Each pass may fix variables for the next. The cap keeps a long chain from being quadratic.
    for pass in (0..8).rev() {
        let (count, mut kept) = (rows.len(), Vec::new());
        for (number, mut row) in rows {
            let mut size = 0.0;
            row.terms.retain(|&(position, coefficient)| {
                let Variable { lower, upper, .. } = variables[position];
                if lower == upper {
                    row.lower -= coefficient * lower;
                    row.upper -= coefficient * lower;
                    size += (coefficient * lower).abs();
                }
                lower != upper
            });
            let (least, most) = row.span(variables, None);
            let slack = |sum: f64| 1e-9 * (size + sum.abs() + row.largest_coefficient());
            if is_empty(row.lower, row.upper)
                || least > row.upper + slack(least)
                || most < row.lower - slack(most)
            {
                return Err(cannot_hold(model, number));
            }
            match row.terms[..] {
                [] => {}
                _ if row.lower <= least && most <= row.upper => {}
                // The last pass fixes nothing, so that no fixed variable stays in a row.
                [(position, coefficient)] if pass > 0 => {
                    let variable = &mut variables[position];
                    variable.narrow(coefficient, row.lower.min(most), row.upper.max(least));
                    if variable.lower > variable.upper {
                        return Err(cannot_hold(model, number));
                    }
                }
                _ => kept.push((number, row)),
            }
        }
        rows = kept;
        if rows.len() == count {
            break;
        }
    }
    Ok(rows.into_iter().map(|(_, row)| row).collect())
}

fn cannot_hold(model: &LinearModel, constraint: usize) -> Error {
    let name = &model.constraints[constraint].name;
    Error::Infeasible(format!("constraint `{name}` cannot hold within its variables' bounds"))
}

/// The term of a continuous variable that appears only in this equation, and is within its bounds
/// whatever the other terms are.
fn defined_by(row: &Row, variables: &[Variable], uses: &[usize]) -> Option<(usize, f64)> {
    let alone = |term: &&(usize, f64)| uses[term.0] == 1 && !variables[term.0].integer;
    let candidates = row.terms.iter().filter(alone).filter(|_| row.lower == row.upper);
    let unbounded = candidates.filter(|term| !variables[term.0].is_bounded());
    // Each try takes a pass over the row.
    unbounded.take(4).copied().find(|&(position, coefficient)| {
        let (least, most) = row.span(variables, Some(position));
        let (from, to) = variables[position].span(coefficient);
        from <= row.upper - most && row.upper - least <= to
    })
}
