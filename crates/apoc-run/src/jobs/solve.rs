use std::collections::HashSet;
use std::io::{self, Write};
use std::path::PathBuf;

use datasets::{Due, Layout, Loader, Scenario, Schema};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use crate::plan::{Expectation, Plan, PlanFiles, Planned};
use crate::prepare::log;
use crate::spreadsheet::io_error;
use crate::{Cells, Config, Error, Result, tables};

/// The result of `solve`.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Solutions {
    /// One per instance, or per trip of an instance, oldest first.
    pub instances: Vec<Solved>,
}

/// The best decision under the true targets.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Solved {
    /// The instance's id.
    pub instance: String,
    /// The trip's id, where there is a trips table.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trip: Option<String>,
    /// The decision's cost or value.
    pub objective: f64,
    /// Whether the solver proved it best.
    pub proven: bool,
    /// The items whose decision is not 0, then a linear program's other such variables.
    /// A path's arcs are in order.
    #[serde(serialize_with = "as_map")]
    pub decision: Vec<(String, f64)>,
    /// By its name and then by item, each setting that the decision has, such as `role`.
    #[serde(flatten)]
    pub settings: Map<String, Value>,
}

fn as_map<S: Serializer>(
    pairs: &[(String, f64)],
    serializer: S,
) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(item, amount)| (item, amount)))
}

/// Solves each instance with the target column as its costs. It reads no features and no split.
pub fn solve(config: &Config) -> Result<Solutions> {
    solve_into(config, &[], Cells::Guarded)
}

/// The same, and writes the plan to each of `plans`, as [`crate::Request::plans`] does.
pub fn solve_into(config: &Config, plans: &[PathBuf], cells: Cells) -> Result<Solutions> {
    let inputs = config.files();
    let files = PlanFiles::new(plans, &inputs.iter().map(|file| &*file.1).collect::<Vec<_>>())?;
    let table = tables::read(&config.data.path, &config.data.format)?;
    let mut columns = config.data.columns()?;
    // In a wide table, a column is no item if it is listed as a feature.
    let is_wide = columns.wide.is_some();
    columns.features.get_or_insert_default().retain(|name| is_wide && table.column(name).is_ok());
    (columns.lags, columns.history) = (None, None);
    let (schema, labelled) = Loader::new(columns, config.problem.clone()).solve(&table)?;
    log(&table, &labelled.warnings, labelled.history);
    let (mut scenarios, mut instances) = (labelled.scenarios, Vec::new());
    // A battery is planned for each instance alone, but an order that arrives later cannot be.
    if !schema.problem.is_in_time() {
        Scenario::in_sequence(&mut scenarios)
            .map_err(|cause| Error::Failed(cause.to_string()).within(&config.data.path))?;
    }
    let mut planned = Vec::new();
    for scenario in &scenarios {
        let failed = |cause| {
            Error::Failed(format!("instance `{}`: {cause}", scenario.instance.id()))
                .within(&config.data.path)
        };
        let (solved, plan) = solve_one(&schema, scenario).map_err(failed)?;
        instances.extend(solved);
        planned.extend((!files.is_empty()).then_some(plan));
    }
    if !files.is_empty() {
        let Due { mut unavailable, times, .. } = schema.due(&table, None)?;
        let solved: HashSet<&str> =
            scenarios.iter().map(|scenario| scenario.instance.id()).collect();
        unavailable.retain(|row| solved.contains(&*row.instance));
        files.write(
            &Plan::new(
                (&schema, table.name()),
                &planned,
                (&unavailable, &times),
                labelled.warnings,
            ),
            cells,
        )?;
    }
    Ok(Solutions { instances })
}

fn solve_one<'a>(
    schema: &Schema,
    Scenario { instance, truth, .. }: &'a Scenario,
) -> pto_solvers::Result<(Vec<Solved>, Planned<'a>)> {
    let (items, spec) = (instance.items(), &schema.problem);
    let (mut all, mut planned) =
        (Vec::new(), Planned::new(instance, Expectation::certain(truth.values(), items.len())));
    for (position, task) in truth.tasks().iter().enumerate() {
        // Adding 0 turns −0 into 0.
        let (mut best, mut objective, mut proven) =
            (task.optimum().clone(), truth.sense().sign() * task.cost() + 0.0, task.proven());
        if spec.guide().layout == Layout::Variables {
            // A scenario keeps only the items' part of its optimum.
            let whole = task.problem().solve(&truth.values())?;
            (best, objective, proven) = (whole.decision, whole.objective, whole.proven);
            planned.others.extend(whole.others.into_iter().filter(|other| other.1 != 0.0));
        }
        let named = |&(item, entry): &(usize, f64)| {
            (items[item].to_string(), spec.in_users_terms(task.problem().amount(item, entry)))
        };
        let decision =
            best.entries().iter().map(named).chain(planned.others.iter().cloned()).collect();
        planned.push(best, &mut task.problem().start());
        let by_item = |(name, values): &(&str, Vec<f64>)| {
            let given = items.iter().zip(values).filter(|pair| !pair.1.is_nan());
            (
                (*name).into(),
                given.map(|(item, &value)| (item.to_string(), spec.show_setting(value))).collect(),
            )
        };
        all.push(Solved {
            instance: instance.id().into(),
            trip: instance.trips().get(position).map(|&trip| schema.trips()[trip].id.clone()),
            objective,
            proven,
            decision,
            settings: planned.settings.iter().map(by_item).collect(),
        });
    }
    planned.objective = Some(all.iter().map(|solved| solved.objective).sum());
    Ok((all, planned))
}

impl Solutions {
    /// `instance,trip,objective,proven,item,decision` and any settings, a line per item whose decision is not 0.
    /// An instance that chooses nothing has one line without an item.
    pub fn write_csv(&self, out: impl Write, cells: Cells) -> io::Result<()> {
        let mut csv = csv::Writer::from_writer(out);
        let settings: Vec<&str> = self
            .instances
            .iter()
            .take(1)
            .flat_map(|first| first.settings.keys().map(String::as_str))
            .collect();
        csv.write_record(
            ["instance", "trip", "objective", "proven", "item", "decision"].iter().chain(&settings),
        )
        .map_err(io_error)?;
        let nothing = [(String::new(), 0.0)];
        for solved in &self.instances {
            let trip = cells.text(solved.trip.as_deref().unwrap_or(""));
            for (item, amount) in
                if solved.decision.is_empty() { &nothing[..] } else { &solved.decision }
            {
                let line = (
                    cells.text(&solved.instance),
                    &trip,
                    solved.objective,
                    solved.proven,
                    cells.text(item),
                    amount.to_string(),
                    settings
                        .iter()
                        .map(|&name| {
                            solved.settings.get(name).map(|by_item| cells.value(&by_item[item]))
                        })
                        .collect::<Vec<_>>(),
                );
                csv.serialize(line).map_err(io_error)?;
            }
        }
        csv.flush()
    }
}
