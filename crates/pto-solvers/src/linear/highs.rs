//! The calls to HiGHS. Each has a solver of its own, so none depends on an earlier one.

use highs::{ColProblem, HighsModelStatus as Status, HighsSolutionStatus, Model, SolvedModel};

use super::answer::{Answer, Stop, infeasible};
use super::program::Program;
use crate::{Error, Result};

/// A branch must promise to gain this much, in costs whose largest is about a thousand.
const GAP: f64 = 1e-6;

/// `start` is a vertex for the simplex method to begin at.
pub(super) fn solve(
    program: &Program,
    costs: &[f64],
    stop: Stop,
    start: Option<&[f64]>,
) -> Result<Answer> {
    let mut start = start;
    Answer::checked(program, [(1e-6, 1e-7), (1e-10, 1e-10)], |whole, feasible| {
        let Some(mut model) = state(program, costs, stop) else { return Ok(None) };
        model.set_option("mip_feasibility_tolerance", whole);
        model.set_option("primal_feasibility_tolerance", feasible);
        // A second attempt starts afresh. Only the costs differ, so the vertex is still feasible.
        if let Some(start) = start.take()
            && model.try_set_solution(Some(start), None, None, None).is_ok()
        {
            const PRIMAL_SIMPLEX: i32 = 4;
            model.set_option("simplex_strategy", PRIMAL_SIMPLEX);
        }
        let Ok(solved) = model.try_solve() else { return Ok(None) };
        let proven = match solved.status() {
            Status::Optimal => true,
            Status::Infeasible => return Err(infeasible()),
            Status::Unbounded => return Err(Error::Unbounded),
            Status::UnboundedOrInfeasible if costs.iter().all(|&cost| cost == 0.0) => {
                return Err(infeasible());
            }
            Status::UnboundedOrInfeasible => {
                return solve(program, &vec![0.0; costs.len()], stop, None)
                    .and(Err(Error::Unbounded));
            }
            _ if solved.primal_solution_status() == HighsSolutionStatus::Feasible => false,
            Status::ReachedTimeLimit | Status::ReachedSolutionLimit => {
                return Err(Error::TimedOut(stop.time_or_default()));
            }
            _ => return Ok(None),
        };
        let point = solved.get_solution().columns().to_vec();
        Ok(Some(Answer { point, proven, work: work(program, &solved) }))
    })
}

fn state(program: &Program, costs: &[f64], stop: Stop) -> Option<Model> {
    let mut problem = ColProblem::new();
    let rows: Vec<_> =
        program.rows.iter().map(|row| problem.add_row(row.lower..=row.upper)).collect();
    for ((variable, column), &cost) in program.variables.iter().zip(program.columns()).zip(costs) {
        let entries = column.iter().map(|&(row, coefficient)| (rows[row], coefficient));
        let bounds = variable.lower..=variable.upper;
        problem.add_column_with_integrality(cost, bounds, entries, variable.integer);
    }
    let mut model = Model::try_new(problem).ok()?;
    // Trials already run side by side.
    model.set_option("threads", 1);
    model.set_option("time_limit", stop.time_or_default().as_secs_f64());
    model.set_option("mip_rel_gap", 0.0);
    model.set_option("mip_abs_gap", GAP);
    if let Some(nodes) = stop.nodes {
        model.set_option("mip_max_nodes", i32::try_from(nodes).unwrap_or(i32::MAX));
    }
    Some(model)
}

/// Fitted to batteries, line-ups, knapsacks, facility location and unit commitment.
fn work(program: &Program, solved: &SolvedModel) -> f64 {
    let (size, rows) = (program.size(), program.rows.len() as f64);
    let iterations = solved.simplex_iteration_count().max(0) as f64;
    if program.has_integers() {
        6e6 + 1e4 * size + iterations * (1e5 + 50.0 * size)
    } else {
        2e5 + 500.0 * size + iterations * (3000.0 + 4.0 * rows)
    }
}
