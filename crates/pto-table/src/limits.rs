//! The most that a table may hold. Reading stops as soon as one is passed.

use crate::error::{Result, TableError};

/// Rows, counting empty ones.
pub const ROWS: usize = 10_000_000;
/// Columns.
pub const COLUMNS: usize = 20_000;
/// Cells: rows times columns.
pub const CELLS: usize = 50_000_000;
/// Bytes in one cell.
pub const CELL_BYTES: usize = 1 << 17;
/// Bytes in one row.
pub const ROW_BYTES: usize = 1 << 24;
/// Bytes in a file, after decompression.
pub const BYTES: usize = 1 << 30;

#[derive(Clone, Copy)]
pub(crate) enum Limit {
    Rows,
    Columns,
    Cells,
    CellBytes,
    RowBytes,
    Bytes,
}

/// Refuses a table of too many rows, columns or cells.
pub(crate) fn check_shape(rows: usize, columns: usize, place: &str) -> Result<()> {
    Limit::Rows.check(rows, || place.into())?;
    Limit::Columns.check(columns, || place.into())?;
    Limit::Cells.check(rows.saturating_mul(columns), || place.into())
}

impl Limit {
    #[inline]
    pub(crate) fn check(self, count: usize, place: impl FnOnce() -> String) -> Result<()> {
        if self.is_passed_by(count) { Err(self.error(place())) } else { Ok(()) }
    }

    #[inline]
    pub(crate) fn is_passed_by(self, count: usize) -> bool {
        count > self.terms().0
    }

    pub(crate) fn error(self, place: String) -> TableError {
        let (limit, what, remedy) = self.terms();
        TableError::Limit { place, limit, what, remedy }
    }

    #[inline]
    fn terms(self) -> (usize, &'static str, &'static str) {
        let smaller = "keep only the rows and columns that you need";
        match self {
            Self::Rows => (ROWS, "rows", smaller),
            Self::Columns => (COLUMNS, "columns", smaller),
            Self::Cells => (CELLS, "cells", smaller),
            Self::CellBytes => {
                (CELL_BYTES, "bytes in a cell", "shorten it, or look for a quote left open")
            }
            Self::RowBytes => (ROW_BYTES, "bytes in a row", "check that the file is a table"),
            Self::Bytes => (BYTES, "bytes of decompressed data", smaller),
        }
    }
}
