use std::io::{self, Write};

use datasets::{Layout, Loader, Scenario};
use pto_solvers::Decision;
use serde::{Serialize, Serializer};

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
}

fn as_map<S: Serializer>(
    pairs: &[(String, f64)],
    serializer: S,
) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(item, amount)| (item, amount)))
}

/// Solves each instance with the target column as its costs. It reads no features and no split.
pub fn solve(config: &Config) -> Result<Solutions> {
    let table = tables::read(&config.data.path, &config.data.format)?;
    let mut columns = config.data.columns()?;
    (columns.features, columns.lags, columns.history) = (Some(Vec::new()), None, None);
    let (schema, labelled) = Loader::new(columns, config.problem.clone()).solve(&table)?;
    log(&table, &labelled.warnings, labelled.history);
    let (mut scenarios, mut instances) = (labelled.scenarios, Vec::new());
    // A battery is planned for each instance alone, but an order that arrives later cannot be.
    if !schema.problem.is_in_time() {
        Scenario::in_sequence(&mut scenarios)
            .map_err(|cause| Error::Failed(cause.to_string()).within(&config.data.path))?;
    }
    for Scenario { instance, truth, .. } in scenarios {
        for (position, task) in truth.tasks().iter().enumerate() {
            let named = |decision: &Decision| {
                let name = |&(item, amount): &(usize, f64)| {
                    let amount = task.problem().amount(item, amount);
                    (instance.items()[item].to_string(), schema.problem.in_users_terms(amount))
                };
                decision.entries().iter().map(name).collect::<Vec<_>>()
            };
            // Adding 0 turns −0 into 0.
            let objective = truth.sense().sign() * task.cost() + 0.0;
            let (mut decision, mut outcome) = (named(task.optimum()), (objective, task.proven()));
            if schema.problem.guide().layout == Layout::Variables {
                // A scenario keeps only the items' part of its optimum.
                let whole = task.problem().solve(&truth.sense().costs(truth.costs()));
                let whole = whole.map_err(|cause| {
                    let id = instance.id();
                    Error::Failed(format!("instance `{id}`: {cause}")).within(&config.data.path)
                })?;
                (decision, outcome) = (named(&whole.decision), (whole.objective, whole.proven));
                decision.extend(whole.others.into_iter().filter(|other| other.1 != 0.0));
            }
            instances.push(Solved {
                instance: instance.id().into(),
                trip: instance.trips().get(position).map(|&trip| schema.trips()[trip].id.clone()),
                objective: outcome.0,
                proven: outcome.1,
                decision,
            });
        }
    }
    Ok(Solutions { instances })
}

impl Solutions {
    /// `instance,trip,objective,proven,item,decision`, a line per item whose decision is not 0.
    /// An instance that chooses nothing has one line without an item.
    pub fn write_csv(&self, out: impl Write, cells: Cells) -> io::Result<()> {
        let mut csv = csv::Writer::from_writer(out);
        csv.write_record(["instance", "trip", "objective", "proven", "item", "decision"])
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
                );
                csv.serialize(line).map_err(io_error)?;
            }
        }
        csv.flush()
    }
}
