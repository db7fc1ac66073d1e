use std::path::PathBuf;

use datasets::table::Table;
use datasets::{OwnSolver, Schema, WarningCode};
use pto_train::ModelFile;

use crate::config::{format_with, set_problem};
use crate::{Cells, Result, tables};

/// The rows that a saved model is applied to, and what differs from its training.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Request {
    /// The table, a pattern of several, or `-` for standard input.
    pub data: PathBuf,
    /// For `decide`, a table with the past of a model that has lags or history. Every instance of
    /// `data` is then due.
    pub history: Option<PathBuf>,
    /// A table of trips to route in place of the model's own.
    pub trips: Option<PathBuf>,
    /// Each `problem.KEY=VALUE` or `data.format.KEY=VALUE` replaces a setting that the model was trained
    /// with. Without a value, it withdraws the setting.
    pub overrides: Vec<String>,
    /// The program and arguments that solve a `command` problem. A model file never starts its own.
    pub command: Option<Vec<String>>,
    /// In place of that program, a solver in this process.
    pub solver: Option<OwnSolver>,
    /// A table in memory, in place of the file at `data`. No `data.format` applies to it.
    pub table: Option<Table>,
    /// Likewise in place of the file at `history`.
    pub history_table: Option<Table>,
    /// For `decide`, adds each item's forecast, interval and reasons.
    pub explain: bool,
    /// For `decide`, refuses every instance on any warning that is not allowed.
    pub strict: bool,
    /// For `decide`, the warnings that refuse nothing, such as [`WarningCode::BROKEN`].
    pub allow: Vec<WarningCode>,
    /// For `decide`, uses the targets that the rows already have, and predicts the rest.
    pub known: bool,
    /// For `decide`, plans each series' first instance only from this item or time on.
    pub from: Option<String>,
    /// For `decide`, the files that get the plan, as `.csv`, `.json` or `.html`. They are left as they
    /// are unless every instance is decided.
    pub plans: Vec<PathBuf>,
    /// How users' text is written to a plan's CSV.
    pub cells: Cells,
}

impl Request {
    /// The table at `data`, read as the training table was.
    pub fn new(data: impl Into<PathBuf>) -> Self {
        Self { data: data.into(), ..Self::default() }
    }

    /// A table in memory. Make it with the model's `format` to have it read as in training.
    pub fn of(table: Table) -> Self {
        Self { table: Some(table.clone()), ..Self::new(table.name()) }
    }

    pub(super) fn open_history(&self, model: &ModelFile) -> Result<Option<Table>> {
        if self.history_table.is_some() {
            return Ok(self.history_table.clone());
        }
        let format = format_with(&model.format, &self.overrides)?;
        self.history.as_ref().map(|path| tables::read(path, &format)).transpose()
    }

    pub(super) fn open(&self, model: &ModelFile) -> Result<(Schema, Table)> {
        let mut schema = model.schema.clone();
        set_problem(&mut schema, &self.overrides)?;
        if let Some(path) = &self.trips {
            schema.read_trips(path)?;
        }
        if let Some(command) = &self.command {
            schema.allow_command(command)?;
        }
        if let Some(solver) = &self.solver {
            schema.allow_solver(solver.clone())?;
        }
        let table = match &self.table {
            Some(table) => table.clone(),
            None => tables::read(&self.data, &format_with(&model.format, &self.overrides)?)?,
        };
        Ok((schema, table))
    }
}
