//! What `decide` gives, and its CSV.

use std::io::{self, Write};

use datasets::{ProblemSpec, Undecided, Warning};
use pto_solvers::Details;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::spreadsheet::io_error;
use crate::{Cells, Explanation};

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
    /// The instances that have no decision, and so no rows. [`crate::decide`] gives them as an error.
    #[serde(default)]
    pub undecided: Vec<Undecided>,
    /// The reasons to doubt the decisions or to refuse an instance. The former have been logged.
    #[serde(default)]
    pub warnings: Vec<Warning>,
    /// Whether [`crate::Request::explain`] was set.
    #[serde(default)]
    pub explained: bool,
}

/// What to do with one item.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Decided {
    /// The instance's id.
    pub instance: String,
    /// The item's id.
    pub item: String,
    /// The model's prediction for it; none if it is unavailable. Of several targets, it is the first's.
    pub prediction: Option<f64>,
    /// 1 for a chosen item, or an amount. With a trips table, the number of trips that use the arc.
    pub decision: f64,
    /// Its forecast and its reasons, if they were asked for and it is available.
    #[serde(flatten)]
    pub explanation: Option<Explanation>,
    /// What else it takes to follow the decision, such as a site's `floor` and `ceiling`, or a `role`.
    #[serde(flatten)]
    pub settings: Map<String, Value>,
}

impl Decided {
    /// One without a prediction.
    pub(crate) fn new(instance: &str, item: &str, decision: f64) -> Self {
        Self { instance: instance.into(), item: item.into(), decision, ..Self::default() }
    }
}

/// The `settings` of the item at this `position`, in the user's terms.
pub(crate) fn shown_settings(
    spec: &ProblemSpec,
    settings: &Details,
    position: usize,
) -> Map<String, Value> {
    settings
        .iter()
        .map(|(name, values)| ((*name).into(), spec.show_setting(values[position])))
        .collect()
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

impl Decisions {
    /// `instance,item,prediction,decision`, a line per input row, then any settings. If they are explained,
    /// `forecast,low,high,reason_1,reason_2,reason_3` follow.
    pub fn write_csv(&self, out: impl Write, cells: Cells) -> io::Result<()> {
        write_rows(out, &self.rows, self.explained, cells)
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

pub(crate) fn write_rows(
    out: impl Write,
    rows: &[Decided],
    is_explained: bool,
    cells: Cells,
) -> io::Result<()> {
    let (mut csv, none) = (csv::Writer::from_writer(out), Explanation::default());
    let more = ["forecast", "low", "high", "reason_1", "reason_2", "reason_3"]
        .into_iter()
        .filter(|_| is_explained);
    let settings = rows.iter().map(|row| &row.settings).find(|settings| !settings.is_empty());
    let settings: Vec<&str> =
        settings.into_iter().flat_map(Map::keys).map(String::as_str).collect();
    csv.write_record(
        ["instance", "item", "prediction", "decision"].iter().chain(&settings).copied().chain(more),
    )
    .map_err(io_error)?;
    for row in rows {
        let line = (
            cells.text(&row.instance),
            cells.text(&row.item),
            row.prediction,
            row.decision.to_string(),
            settings
                .iter()
                .map(|&name| row.settings.get(name).map(|value| cells.value(value)))
                .collect::<Vec<_>>(),
        );
        let Explanation { forecast, low, high, reasons } =
            row.explanation.as_ref().unwrap_or(&none);
        let reasons = [0, 1, 2].map(|at| reasons.get(at).map(|own| cells.text(&own.column)));
        match is_explained {
            true => csv.serialize((line, forecast, low, high, reasons)),
            false => csv.serialize(line),
        }
        .map_err(io_error)?;
    }
    csv.flush()
}
