use std::path::Path;

use datasets::table::Table;
use pto_train::ModelFile;
use serde::{Deserialize, Serialize};

use super::decide::schema_with_trips;
use crate::prepare::scenarios;
use crate::{Error, RegretSummary, Result};

/// The result of `evaluate`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The regret of the model's decisions.
    pub test: RegretSummary,
    /// How many decisions that was.
    pub decisions: usize,
}

/// The regret of `model` on the labelled rows of `data`, routing `trips` if given.
pub fn evaluate(model: &ModelFile, data: &Path, trips: Option<&Path>) -> Result<Evaluation> {
    let table = Table::read(data, &model.format)?;
    let scenarios = scenarios(&schema_with_trips(model, trips)?, &table)?;
    let regret = model.model.regret(&scenarios).map_err(|error| Error::from(error).within(data))?;
    Ok(Evaluation { test: (&regret).into(), decisions: regret.each.len() })
}
