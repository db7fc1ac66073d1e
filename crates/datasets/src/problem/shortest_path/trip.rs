use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::arrange::order::required_labels;
use crate::describe::fold::folds;
use crate::error::invalid;
use crate::table::{Format, Table};
use crate::{Fold, Result};

/// One journey to route.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trip {
    /// Its name; without a `trip` column, its position in the table, from 0.
    pub id: String,
    /// The node where it starts.
    pub source: String,
    /// The node where it ends.
    pub destination: String,
    /// The one instance that it belongs to; without one, it recurs in every instance.
    pub instance: Option<String>,
    /// Its part of the split. Where trips have one, the split is by trip.
    pub fold: Option<Fold>,
}

impl Trip {
    /// Reads a table of `source,destination` and optionally `trip`, `instance` and `fold`.
    pub(super) fn read(path: &Path) -> Result<Vec<Self>> {
        let table = Table::read(path, &Format::default())?;
        if table.rows() == 0 {
            invalid!("{}: there are no trips under the header; add at least one", table.name());
        }
        let sources = required_labels(&table, table.column("source")?)?;
        let destinations = required_labels(&table, table.column("destination")?)?;
        let names =
            table.column("trip").ok().map(|column| required_labels(&table, column)).transpose()?;
        let instances = table.column("instance").ok().map(|column| column.labels());
        let folds = table.column("fold").ok().map(|column| folds(&table, column)).transpose()?;
        let trip = |row: usize| {
            let cell = |labels: &crate::table::Labels| {
                labels.names()[labels.codes()[row] as usize].clone()
            };
            Self {
                id: names.as_ref().map_or_else(|| row.to_string(), cell),
                source: cell(&sources),
                destination: cell(&destinations),
                instance: instances.as_ref().map(cell).filter(|id| !id.is_empty()),
                fold: folds.as_ref().map(|folds| folds[row]),
            }
        };
        Ok((0..table.rows()).map(trip).collect())
    }
}
