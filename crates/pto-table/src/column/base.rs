//! A column, and what is known of it without reading its cells.

use std::sync::Arc;

use super::kind::kind;
use crate::{
    error::TableError,
    format::Conventions,
    store::{Field, Kind, PackedCells, Sheet},
};

/// One named column. Its cells are interpreted anew on each call, so keep what you get.
#[derive(Debug, Clone)]
pub struct Column {
    sheet: Arc<Sheet>,
    index: usize,
    pub(crate) conventions: Conventions,
}

impl Column {
    pub(crate) fn new(sheet: &Arc<Sheet>, index: usize, conventions: Conventions) -> Self {
        Self { sheet: Arc::clone(sheet), index, conventions }
    }

    /// The name in the header.
    pub fn name(&self) -> &str {
        &self.field().name
    }

    /// What the column holds.
    pub fn kind(&self) -> Kind {
        kind(&self.sheet, self.field())
    }

    /// The zone that a Parquet file or a data frame declares for the column's times, such as
    /// `Europe/Berlin` or `+01:00`.
    pub fn zone(&self) -> Option<&str> {
        self.field().declared.zone.as_deref()
    }

    /// Whether this is a data frame's unnamed index, which pandas saves as `__index_level_0__`.
    pub fn is_index(&self) -> bool {
        let level = self.name().strip_prefix("__index_level_").and_then(|s| s.strip_suffix("__"));
        level.is_some_and(|level| level.parse::<usize>().is_ok())
    }

    pub(crate) fn sheet(&self) -> &Sheet {
        &self.sheet
    }

    pub(crate) fn field(&self) -> &Field {
        &self.sheet.fields[self.index]
    }

    pub(crate) fn cells(&self) -> &PackedCells {
        &self.field().cells
    }

    pub(crate) fn fault(&self, row: usize, cell: &str, problem: impl Into<String>) -> TableError {
        let (place, column) = (self.sheet.places.place(row), self.name().into());
        TableError::Cell { place, column, cell: cell.into(), problem: problem.into() }
    }
}
