//! A column, and what is known of it without reading its cells.

use std::sync::Arc;

use super::kind::kind;
use crate::{
    error::TableError,
    format::Conventions,
    store::{Field, Kind, PackedCells, Sheet},
};

pub(super) const UNCALCULATED: &str = "is a formula without a result; open the file in a \
     spreadsheet, recalculate it and save it again, or write values in place of formulas";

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

    /// Whether this is a data frame's unnamed index, which gives away how the rows were once sorted.
    ///
    /// Parquet marks one. In a text file or a workbook, it is whole numbers in a first column
    /// without a name, or under the name `Unnamed: 0` that pandas gives such a column.
    pub fn is_index(&self) -> bool {
        let (name, declared) = (self.name(), &self.field().declared);
        let is_count = |text: &str| !text.is_empty() && text.bytes().all(|b| b.is_ascii_digit());
        let level = name.strip_prefix("__index_level_").and_then(|rest| rest.strip_suffix("__"));
        let counts = || self.cells().find(|_, cell| (!is_count(cell.text)).then_some(())).is_none();
        declared.is_index
            || level.is_some_and(is_count)
            || (declared.is_unnamed_first || name.starts_with("Unnamed: 0")) && counts()
    }

    /// Keeps formulas without a result from passing for names. Among numbers, they are reported
    /// when those are read.
    pub(crate) fn check_formulas(&self) -> Result<(), TableError> {
        if !self.field().declared.has_formulas || self.kind() == Kind::Number {
            return Ok(());
        }
        self.cells().try_each(|row, cell| match cell.text.starts_with('=') {
            true => Err(self.fault(row, cell.text, UNCALCULATED)),
            false => Ok(()),
        })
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
