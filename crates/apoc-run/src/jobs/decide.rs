use std::io::{self, Write};

use datasets::{Due, Instance, Unavailable, Undecided};
use pto_solvers::Solution;
use pto_train::ModelFile;
use serde::{Deserialize, Serialize};

use crate::spreadsheet::io_error;
use crate::{Cells, Error, Request, Result};

/// The result of `decide`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Decisions {
    /// One per input row that is not history, in the table's order.
    pub rows: Vec<Decided>,
    /// Each trip's path, where there is a trips table.
    pub routes: Vec<Route>,
    /// The variables that have no row and are not 0: a linear program's others, or a store's levels
    /// and trades. They have no prediction.
    pub variables: Vec<Decided>,
    /// Whether the predictions are forecasts of the target, not just scores that decide well.
    pub forecasts: bool,
    /// How many decisions the solver could not prove best under the predictions.
    pub unproven: usize,
    /// How many instances served only as the history of lags.
    pub history: usize,
    /// The instances that have no decision, and so no rows. Only [`decide_in_part`] gives any.
    #[serde(default)]
    pub undecided: Vec<Undecided>,
}

/// What to do with one item.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Decided {
    /// The instance's id.
    pub instance: String,
    /// The item's id.
    pub item: String,
    /// The model's prediction for it; none if it is unavailable.
    pub prediction: Option<f64>,
    /// 1 for a chosen item. With a trips table, the number of trips that use the arc.
    pub decision: f64,
}

/// One trip's path.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Route {
    /// The instance's id.
    pub instance: String,
    /// The trip's id.
    pub trip: String,
    /// Its arcs from source to destination, as positions in [`Decisions::rows`].
    pub rows: Vec<usize>,
}

/// Decides each instance of the request's table, which needs no target.
///
/// # Errors
/// Among others, if any instance has no decision.
pub fn decide(model: &ModelFile, request: &Request) -> Result<Decisions> {
    let (decisions, first_fault) = attempt(model, request)?;
    first_fault.map_or(Ok(decisions), Err)
}

/// The same, but an instance that is too short or infeasible is listed, and the rest are decided.
///
/// # Errors
/// Among others, if no instance has a decision.
pub fn decide_in_part(model: &ModelFile, request: &Request) -> Result<Decisions> {
    match attempt(model, request)? {
        (Decisions { rows, undecided, .. }, Some(fault)) if rows.is_empty() => {
            undecided.iter().skip(1).for_each(|other| tracing::warn!("{}", other.reason));
            Err(fault)
        }
        (decisions, _) => Ok(decisions),
    }
}

/// An instance's predictions, and the solution of each of its problems under them.
type Outcome = (Vec<f64>, Vec<Solution>);

/// Each instance's predictions, or why it has none, such as an item that the model cannot score.
fn predict(model: &ModelFile, request: &Request, instances: &[Instance]) -> Vec<Result<Vec<f64>>> {
    match (model.model.predict(instances), instances) {
        (Ok(all), _) => all.into_iter().map(Ok).collect(),
        (Err(error), [_]) => vec![Err(Error::from(error).within(&request.data))],
        (Err(_), _) => instances.chunks(1).flat_map(|one| predict(model, request, one)).collect(),
    }
}

/// The inner error is this instance's own fault, and the outer one would be every instance's.
fn outcome(
    request: &Request,
    instance: &Instance,
    predicted: Result<Vec<f64>>,
) -> Result<Result<Outcome>> {
    let predicted = match predicted {
        Ok(predicted) => predicted,
        Err(error) => return Ok(Err(error)),
    };
    let solve = |problem: &std::sync::Arc<dyn pto_solvers::Problem>| problem.solve(&predicted);
    let cause = match instance.problems().iter().map(solve).collect() {
        Ok(solutions) => return Ok(Ok((predicted, solutions))),
        Err(cause) => cause,
    };
    let error =
        Error::Failed(format!("instance `{}`: {cause}", instance.id())).within(&request.data);
    match cause {
        pto_solvers::Error::Solver(_) => Err(error),
        _ => Ok(Err(error)),
    }
}

/// The decisions that can be made, and the error of the first instance that has none.
fn attempt(model: &ModelFile, request: &Request) -> Result<(Decisions, Option<Error>)> {
    let (schema, table) = request.open(model)?;
    let Due { instances, mut unavailable, mut undecided, history, warnings, .. } =
        schema.due_in_part(&table, request.open_history(model)?.as_ref())?;
    warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    let mut far: Vec<_> =
        model.model.encodings().flat_map(|own| schema.far_out(own, &instances)).collect();
    far.sort_by_key(|own| own.0);
    far.dedup_by_key(|own| own.0);
    for (column, instance) in far {
        let (name, id) = (table.name(), instance.id());
        tracing::warn!(
            "{name}, instance `{id}`: `{column}` is far outside its range in training; check its units"
        );
    }
    let mut first_fault = undecided.first().map(|own| Error::Input(own.reason.clone()));
    let mut decided = Vec::new();
    for (instance, predicted) in instances.iter().zip(predict(model, request, &instances)) {
        match outcome(request, instance, predicted)? {
            Ok(outcome) => decided.push((instance, outcome)),
            Err(fault) => {
                undecided.push(Undecided::new(instance.id(), &fault));
                first_fault.get_or_insert(fault);
            }
        }
    }
    let failed: std::collections::HashSet<&str> =
        undecided.iter().map(|own| &*own.instance).collect();
    unavailable.retain(|row| !failed.contains(&*row.instance));

    // The rows of history get no line, so a row's line is its rank among the others.
    let available = decided.iter().flat_map(|own| own.0.rows()).copied();
    let mut due: Vec<usize> = available.chain(unavailable.iter().map(|own| own.row)).collect();
    due.sort_unstable();
    let line = |row: usize| due.partition_point(|&other| other < row);
    let (rows, forecasts) = (vec![Decided::default(); due.len()], model.forecasts);
    let mut out = Decisions {
        rows,
        routes: Vec::new(),
        variables: Vec::new(),
        forecasts,
        unproven: 0,
        history,
        undecided,
    };
    for Unavailable { row, instance, item, .. } in unavailable {
        out.rows[line(row)] = Decided { instance, item, prediction: None, decision: 0.0 };
    }
    for (instance, (predicted, solutions)) in decided {
        let id = instance.id();
        let lines: Vec<usize> = instance.rows().iter().map(|&row| line(row)).collect();
        for ((&line, item), &prediction) in lines.iter().zip(instance.items()).zip(&predicted) {
            let (item, prediction) = (item.to_string(), Some(prediction));
            out.rows[line] = Decided { instance: id.into(), item, prediction, decision: 0.0 };
        }
        for (position, (solution, problem)) in
            solutions.into_iter().zip(instance.problems()).enumerate()
        {
            out.unproven += usize::from(!solution.proven);
            for (item, decision) in solution.others.into_iter().filter(|other| other.1 != 0.0) {
                out.variables.push(Decided {
                    instance: id.into(),
                    item,
                    prediction: None,
                    decision,
                });
            }
            let chosen = solution.decision.entries();
            for &(item, amount) in chosen {
                out.rows[lines[item]].decision +=
                    schema.problem.in_users_terms(problem.amount(item, amount));
            }
            if let Some(&trip) = instance.trips().get(position) {
                out.routes.push(Route {
                    instance: id.into(),
                    trip: schema.trips[trip].id.clone(),
                    rows: chosen.iter().map(|&(item, _)| lines[item]).collect(),
                });
            }
        }
    }
    Ok((out, first_fault))
}

impl Decisions {
    /// `instance,item,prediction,decision`, a line per input row.
    pub fn write_csv(&self, out: impl Write, cells: Cells) -> io::Result<()> {
        let mut csv = csv::Writer::from_writer(out);
        csv.write_record(["instance", "item", "prediction", "decision"]).map_err(io_error)?;
        for row in &self.rows {
            let line = (
                cells.text(&row.instance),
                cells.text(&row.item),
                row.prediction,
                row.decision.to_string(),
            );
            csv.serialize(line).map_err(io_error)?;
        }
        csv.flush()
    }

    /// `instance,trip,step,item,prediction`, each path in order, with steps counted from 1.
    pub fn write_routes_csv(&self, out: impl Write, cells: Cells) -> io::Result<()> {
        let mut csv = csv::Writer::from_writer(out);
        csv.write_record(["instance", "trip", "step", "item", "prediction"]).map_err(io_error)?;
        for route in &self.routes {
            for (step, arc) in
                (1usize..).zip(route.rows.iter().filter_map(|&row| self.rows.get(row)))
            {
                let line = (
                    cells.text(&route.instance),
                    cells.text(&route.trip),
                    step,
                    cells.text(&arc.item),
                    arc.prediction,
                );
                csv.serialize(line).map_err(io_error)?;
            }
        }
        csv.flush()
    }
}
