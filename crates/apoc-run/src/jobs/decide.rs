use std::collections::HashSet;

use datasets::{Due, Instance, Schema, Today, Unavailable, Undecided, Warning, WarningCode};
use pto_train::ModelFile;

use super::refusal;
use crate::decisions::shown_settings;
use crate::explain::{explain, forecast};
use crate::plan::{Expectation, Plan, PlanFiles, Planned, Planner};
use crate::{Decided, Decisions, Error, Request, Result, Route};

/// Decides each instance of the request's table, which needs no target.
///
/// # Errors
/// [`Error::Refused`], with the decisions of the others, if an instance is too short, infeasible,
/// or broken in a way that the request does not allow.
pub fn decide(model: &ModelFile, request: &Request) -> Result<Decisions> {
    let inputs = [&request.data].into_iter().chain(&request.history).chain(&request.trips);
    let files = PlanFiles::new(&request.plans, &inputs.map(|path| &**path).collect::<Vec<_>>())?;
    let ((schema, table), mut today) = (request.open(model)?, Today::default());
    (today.from, today.known) = (request.from.clone(), request.known);
    let mut due = schema.due_today(&table, request.open_history(model)?.as_ref(), &today)?;
    let mut undecided = screen(model, request, &schema, &mut due);

    let planned = plan(model, request, (&schema, &due), &files, &mut undecided)?;
    let failed: HashSet<&str> = undecided.iter().map(|fault| &*fault.instance).collect();
    let unavailable: Vec<Unavailable> =
        due.unavailable.iter().filter(|row| !failed.contains(&*row.instance)).cloned().collect();
    let mut decisions = Decisions {
        rows: Vec::new(),
        routes: Vec::new(),
        variables: Vec::new(),
        forecasts: model.forecasts,
        unproven: planned.iter().map(|planned| planned.unproven).sum(),
        history: due.history,
        undecided,
        warnings: due.warnings.clone(),
        explained: request.explain,
    };
    if decisions.unproven > 0 {
        let message = format!(
            "{} decisions are feasible but not proven best under the predictions",
            decisions.unproven
        );
        decisions.warnings.push(Warning::new(WarningCode::Unproven, message));
    }
    list(&mut decisions, &schema, &planned, &unavailable);

    let decisions = refusal::conclude(decisions, request)?;
    if !files.is_empty() {
        let warnings = decisions.warnings.iter().map(|warning| warning.message.clone()).collect();
        files.write(
            &Plan::new((&schema, table.name()), &planned, (&unavailable, &due.times), warnings),
            request.cells,
        )?;
    }
    Ok(decisions)
}

/// The same, but such an instance is only listed, as long as another has a decision.
pub fn decide_in_part(model: &ModelFile, request: &Request) -> Result<Decisions> {
    match decide(model, request) {
        Err(Error::Refused { decisions, .. }) if !decisions.rows.is_empty() => Ok(*decisions),
        result => result,
    }
}

/// Adds the warnings about the model and the request. Takes the instances that are refused out of
/// `due`, and gives each reason for which one has no decision.
fn screen(model: &ModelFile, request: &Request, schema: &Schema, due: &mut Due) -> Vec<Undecided> {
    if model.interrupted {
        let code = WarningCode::InterruptedModel;
        let words = "the search that saved this model was interrupted; finish it with --resume";
        due.warnings.push(Warning::new(code, words));
        let refuse = |id| Undecided::new(id, format!("instance `{id}`: {words}")).with_code(code);
        due.broken.extend(due.instances.iter().map(Instance::id).map(refuse));
    }
    let has_targets =
        |(_, known): &(&Instance, &Vec<f64>)| known.iter().any(|target| !target.is_nan());
    let ignored = due
        .instances
        .iter()
        .zip(&due.known)
        .find(has_targets)
        .filter(|_| !request.known && request.from.is_none());
    if let Some((instance, _)) = ignored {
        let (table, id, target) =
            (request.data.display(), instance.id(), schema.columns.targets().join("` or `"));
        let words = format!(
            "{table}: instance `{id}` already has `{target}`, which was ignored; add --known to use it, or run `apoc solve`"
        );
        due.warnings.push(Warning::new(WarningCode::IgnoredTargets, words));
    }
    let is_predicted = !request.known || due.known.iter().flatten().any(|target| target.is_nan());
    if !model.forecasts
        && is_predicted
        && schema.problem != model.schema.problem
        && request.overrides.iter().any(|setting| setting.starts_with("problem."))
    {
        let words = "the model's predictions are scores for the problem that it was trained on, and may not carry over to this one; if the change lasts, train again";
        due.warnings.push(Warning::new(WarningCode::ChangedProblem, words));
    }

    due.broken.retain(|fault| fault.code.is_none_or(|code| !request.allow.contains(&code)));
    let refused: HashSet<&str> = due.broken.iter().map(|fault| &*fault.instance).collect();
    let all = std::mem::take(&mut due.instances).into_iter().zip(std::mem::take(&mut due.known));
    (due.instances, due.known) =
        all.filter(|(instance, _)| !refused.contains(instance.id())).unzip();
    [&due.broken[..], &due.undecided].concat()
}

/// Each instance's predictions, or why it has none, such as an item that the model cannot score.
fn predict(model: &ModelFile, request: &Request, instances: &[Instance]) -> Vec<Result<Vec<f64>>> {
    match (model.model.predict(instances), instances) {
        (Ok(all), _) => all.into_iter().map(Ok).collect(),
        (Err(error), [_]) => vec![Err(Error::from(error).within(&request.data))],
        (Err(_), _) => instances.chunks(1).flat_map(|one| predict(model, request, one)).collect(),
    }
}

/// Plans the instances that are due, and adds to `undecided` those that cannot be.
fn plan<'a>(
    model: &ModelFile,
    request: &Request,
    (schema, due): (&Schema, &'a Due),
    files: &PlanFiles,
    undecided: &mut Vec<Undecided>,
) -> Result<Vec<Planned<'a>>> {
    let predictions = predict(model, request, &due.instances);
    let predicted = due.instances.iter().zip(&predictions).filter(|pair| pair.1.is_ok());
    let (models, predicted): (_, Vec<&Instance>) =
        ((&model.model, model.forecaster.as_ref()), predicted.map(|pair| pair.0).collect());
    let mut explanations = match () {
        _ if request.explain || files.has_page() => explain(models, schema, &predicted)?,
        _ if request.known || !files.is_empty() => forecast(models, &predicted)?,
        _ => Vec::new(),
    }
    .into_iter();

    let (mut planner, mut planned) = (Planner::default(), Vec::new());
    for ((instance, predicted), known) in due.instances.iter().zip(predictions).zip(&due.known) {
        let (id, known) = (instance.id(), if request.known { &known[..] } else { &[] });
        let expectation = match predicted {
            Ok(predicted) => Expectation::new(
                model,
                instance,
                predicted,
                explanations.next().unwrap_or_default(),
                known,
            )?,
            Err(fault) => {
                undecided.push(Undecided::new(id, fault));
                continue;
            }
        };
        let failed =
            |cause| Error::Failed(format!("instance `{id}`: {cause}")).within(&request.data);
        match planner.plan(instance, expectation) {
            Ok(plan) => planned.push(plan),
            // That would be every instance's fault.
            Err(cause @ pto_solvers::Error::Solver(_)) => return Err(failed(cause)),
            Err(cause) => undecided.push(Undecided::new(id, failed(cause))),
        }
    }
    Ok(planned)
}

/// Fills in the rows, in the table's order, the routes and the other variables.
fn list(out: &mut Decisions, schema: &Schema, planned: &[Planned], unavailable: &[Unavailable]) {
    // The rows of history get no line, so a row's line is its rank among the others.
    let available = planned.iter().flat_map(Planned::rows).copied();
    let mut due: Vec<usize> = available.chain(unavailable.iter().map(|item| item.row)).collect();
    due.sort_unstable();
    let line = |row: usize| due.partition_point(|&other| other < row);
    out.rows = vec![Decided::default(); due.len()];
    for Unavailable { row, instance, item, .. } in unavailable {
        out.rows[line(*row)] = Decided::new(instance, item, 0.0);
    }
    for planned in planned {
        let (id, Expectation { shown, explanations, .. }) =
            (planned.instance.id(), &planned.expectation);
        for (at, amount) in planned.amounts(&schema.problem).into_iter().enumerate() {
            out.rows[line(planned.rows()[at])] = Decided {
                prediction: Some(shown[at]),
                explanation: explanations.get(at).filter(|_| out.explained).cloned(),
                settings: shown_settings(&schema.problem, &planned.settings, at),
                ..Decided::new(id, &planned.items()[at], amount)
            };
        }
        out.variables
            .extend(planned.others.iter().map(|(name, value)| Decided::new(id, name, *value)));
        for (&trip, decision) in planned.instance.trips().iter().zip(&planned.decisions) {
            let rows =
                decision.entries().iter().map(|&(item, _)| line(planned.rows()[item])).collect();
            out.routes.push(Route {
                instance: id.into(),
                trip: schema.trips()[trip].id.clone(),
                rows,
            });
        }
    }
}
