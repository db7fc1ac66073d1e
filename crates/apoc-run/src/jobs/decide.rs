use std::collections::HashSet;

use datasets::{Due, Instance, Unavailable, Undecided, Warning, WarningCode};

use pto_train::ModelFile;

use super::refusal;
use crate::explain::explain;
use crate::planner::{Planned, Planner};
use crate::{Decided, Decisions, Error, Request, Result, Route};

/// Decides each instance of the request's table, which needs no target.
///
/// # Errors
/// [`Error::Refused`], with the decisions of the others, if an instance is too short, infeasible,
/// or broken in a way that the request does not allow.
pub fn decide(model: &ModelFile, request: &Request) -> Result<Decisions> {
    refusal::conclude(attempt(model, request)?, request)
}

/// The same, but such an instance is only listed, as long as another has a decision.
pub fn decide_in_part(model: &ModelFile, request: &Request) -> Result<Decisions> {
    match decide(model, request) {
        Err(Error::Refused { decisions, .. }) if !decisions.rows.is_empty() => Ok(*decisions),
        result => result,
    }
}

/// Each instance's predictions, or why it has none, such as an item that the model cannot score.
fn predict(model: &ModelFile, request: &Request, instances: &[Instance]) -> Vec<Result<Vec<f64>>> {
    match (model.model.predict(instances), instances) {
        (Ok(all), _) => all.into_iter().map(Ok).collect(),
        (Err(error), [_]) => vec![Err(Error::from(error).within(&request.data))],
        (Err(_), _) => instances.chunks(1).flat_map(|one| predict(model, request, one)).collect(),
    }
}

/// The inner error is this instance's own fault, and the outer one would be every instance's.
fn outcome<'a>(
    request: &Request,
    planner: &mut Planner<'a>,
    instance: &'a Instance,
    predicted: Result<Vec<f64>>,
) -> Result<Result<Planned<'a>>> {
    let cause = match predicted.map(|predicted| planner.plan(instance, predicted)) {
        Ok(Ok(planned)) => return Ok(Ok(planned)),
        Ok(Err(cause)) => cause,
        Err(error) => return Ok(Err(error)),
    };
    let error =
        Error::Failed(format!("instance `{}`: {cause}", instance.id())).within(&request.data);
    match cause {
        pto_solvers::Error::Solver(_) => Err(error),
        _ => Ok(Err(error)),
    }
}

/// The decisions that can be made, and each reason for which an instance has none.
fn attempt(model: &ModelFile, request: &Request) -> Result<Decisions> {
    let (schema, table) = request.open(model)?;
    let Due {
        mut instances, mut unavailable, undecided, mut broken, history, mut warnings, ..
    } = schema.due(&table, request.open_history(model)?.as_ref())?;
    if model.interrupted {
        let code = WarningCode::InterruptedModel;
        let words = "the search that saved this model was interrupted; finish it with --resume";
        warnings.push(Warning::new(code, words));
        let refuse = |id| Undecided::new(id, format!("instance `{id}`: {words}")).with_code(code);
        broken.extend(instances.iter().map(Instance::id).map(refuse));
    }
    broken.retain(|fault| fault.code.is_none_or(|code| !request.allow.contains(&code)));
    let refused: HashSet<&str> = broken.iter().map(|fault| &*fault.instance).collect();
    instances.retain(|instance| !refused.contains(instance.id()));
    let mut undecided = [broken, undecided].concat();
    let (mut planner, mut decided) = (Planner::new(&model.model), Vec::new());
    for (instance, predicted) in instances.iter().zip(predict(model, request, &instances)) {
        match outcome(request, &mut planner, instance, predicted)? {
            Ok(planned) => decided.push(planned),
            Err(fault) => undecided.push(Undecided::new(instance.id(), fault)),
        }
    }
    let failed: HashSet<&str> = undecided.iter().map(|fault| &*fault.instance).collect();
    unavailable.retain(|row| !failed.contains(&*row.instance));

    // The rows of history get no line, so a row's line is its rank among the others.
    let available = decided.iter().flat_map(|planned| planned.instance.rows()).copied();
    let mut due: Vec<usize> = available.chain(unavailable.iter().map(|item| item.row)).collect();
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
        warnings,
        explained: request.explain,
    };
    for Unavailable { row, instance, item, .. } in unavailable {
        out.rows[line(row)] = Decided::new(&instance, &item, 0.0);
    }
    let explained: Vec<&Instance> =
        decided.iter().filter(|_| request.explain).map(|planned| planned.instance).collect();
    let forecaster = model.forecaster.as_ref().filter(|_| request.explain);
    let mut explanations =
        explain((&model.model, forecaster), &schema, &explained)?.into_iter().flatten();
    for Planned { instance, predicted, solutions } in decided {
        let predicted = model.model.per_item(&predicted);
        let id = instance.id();
        let lines: Vec<usize> = instance.rows().iter().map(|&row| line(row)).collect();
        let settings = solutions
            .iter()
            .zip(instance.problems())
            .flat_map(|(solution, problem)| problem.settings(&solution.decision))
            .collect();
        for (at, item) in instance.items().iter().enumerate() {
            let row = Decided::new(id, item, 0.0).with_settings(&settings, at);
            out.rows[lines[at]] = Decided {
                prediction: Some(predicted[at]),
                explanation: explanations.next(),
                ..row
            };
        }
        for (position, (solution, problem)) in
            solutions.into_iter().zip(instance.problems()).enumerate()
        {
            out.unproven += usize::from(!solution.proven);
            for (item, decision) in solution.others.into_iter().filter(|other| other.1 != 0.0) {
                out.variables.push(Decided::new(id, &item, decision));
            }
            let chosen = solution.decision.entries();
            for &(item, amount) in chosen {
                out.rows[lines[item]].decision +=
                    schema.problem.in_users_terms(problem.amount(item, amount));
            }
            if let Some(&trip) = instance.trips().get(position) {
                out.routes.push(Route {
                    instance: id.into(),
                    trip: schema.trips()[trip].id.clone(),
                    rows: chosen.iter().map(|&(item, _)| lines[item]).collect(),
                });
            }
        }
    }
    if out.unproven > 0 {
        let message = format!(
            "{} decisions are feasible but not proven best under the predictions",
            out.unproven
        );
        out.warnings.push(Warning::new(WarningCode::Unproven, message));
    }
    Ok(out)
}
