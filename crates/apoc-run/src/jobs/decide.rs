use std::io::{self, Write};
use std::path::Path;

use datasets::table::Table;
use datasets::{ProblemSpec, Schema, Trip};
use pto_train::ModelFile;
use serde::{Deserialize, Serialize};

use crate::spreadsheet::io_error;
use crate::{Cells, Error, Result};

/// The result of `decide`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Decisions {
    /// One per input row, in the table's order.
    pub rows: Vec<Decided>,
    /// Each trip's path, where there is a trips table.
    pub routes: Vec<Route>,
    /// Whether the predictions are forecasts of the target, not just scores that decide well.
    pub forecasts: bool,
    /// How many decisions the solver could not prove best under the predictions.
    pub unproven: usize,
}

/// What to do with one item.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Decided {
    /// The instance's id.
    pub instance: String,
    /// The item's id.
    pub item: String,
    /// The model's prediction for it.
    pub prediction: f64,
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

/// Decides each instance of `data`, which needs no target, routing `trips` if given.
pub fn decide(model: &ModelFile, data: &Path, trips: Option<&Path>) -> Result<Decisions> {
    let schema = schema_with_trips(model, trips)?;
    let table = Table::read(data, &model.format)?;
    let instances = schema.instances(&table)?;
    let predictions =
        model.model.predict(&instances).map_err(|error| Error::from(error).within(data))?;
    let rows = vec![Decided::default(); table.rows()];
    let mut out = Decisions { rows, routes: Vec::new(), forecasts: model.forecasts, unproven: 0 };
    for (instance, predicted) in instances.iter().zip(predictions) {
        let id = instance.id();
        for ((&row, item), &prediction) in
            instance.rows().iter().zip(instance.items()).zip(&predicted)
        {
            out.rows[row] =
                Decided { instance: id.into(), item: item.to_string(), prediction, decision: 0.0 };
        }
        for (position, problem) in instance.problems().iter().enumerate() {
            let failed = |cause| Error::Failed(format!("instance `{id}`: {cause}")).within(data);
            let solution = problem.solve(&predicted).map_err(failed)?;
            out.unproven += usize::from(!solution.proven);
            let chosen = solution.decision.entries();
            for &(item, amount) in chosen {
                out.rows[instance.rows()[item]].decision += schema.problem.in_users_terms(amount);
            }
            if let Some(&trip) = instance.trips().get(position) {
                let rows = chosen.iter().map(|&(item, _)| instance.rows()[item]).collect();
                out.routes.push(Route {
                    instance: id.into(),
                    trip: schema.trips[trip].id.clone(),
                    rows,
                });
            }
        }
    }
    Ok(out)
}

/// The model's schema, with its own trips replaced by those in the file `trips`.
pub(super) fn schema_with_trips(model: &ModelFile, trips: Option<&Path>) -> Result<Schema> {
    let mut schema = model.schema.clone();
    if let Some(path) = trips {
        if !matches!(schema.problem, ProblemSpec::ShortestPath(_)) {
            return Err(Error::Input(
                "this model does not choose routes; leave out --trips".into(),
            ));
        }
        schema.trips = Trip::read(path)?;
    }
    Ok(schema)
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
