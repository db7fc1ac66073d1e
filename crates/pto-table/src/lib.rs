#![doc = include_str!("../README.md")]

mod builder;
mod cells;
mod column;
mod conventions;
mod date;
mod delimited;
mod error;
mod format;
mod header;
pub mod limits;
mod lines;
mod lookup;
#[cfg(feature = "npz")]
#[doc(hidden)]
pub mod npy;
#[cfg(feature = "npz")]
mod npz;
mod number;
mod numbers;
#[cfg(feature = "parquet")]
mod parquet;
mod record;
mod sheet;
mod source;
mod stack;
mod times;
mod totals;
mod words;
#[cfg(feature = "xlsx")]
mod xlsx;

use std::{path::Path, sync::Arc};

pub use column::{Column, Kind, Labels};
pub use conventions::Conventions;
#[doc(hidden)]
pub use date::short_month;
pub use error::TableError;
pub use format::{DateOrder, DecimalMark, Format};
#[doc(hidden)]
pub use lookup::normalize_name;
use sheet::Sheet;
#[doc(hidden)]
pub use stack::Source;

type Result<T, E = TableError> = std::result::Result<T, E>;

/// Named columns of equal length. A clone shares the cells.
#[derive(Debug, Clone)]
pub struct Table {
    sheet: Arc<Sheet>,
    columns: Vec<Column>,
}

impl Table {
    /// Reads a file, or standard input if `path` is `-`. The contents decide how, not the name.
    pub fn read(path: &Path, format: &Format) -> Result<Table> {
        source::read_path(path, format).map(Self::new)
    }

    /// Reads a file's contents; `name` stands for it in messages.
    pub fn from_bytes(name: &str, bytes: &[u8], format: &Format) -> Result<Table> {
        Self::from_reader(name, bytes, format)
    }

    /// Reads a stream; `name` stands for it in messages.
    pub fn from_reader(name: &str, input: impl std::io::Read, format: &Format) -> Result<Table> {
        source::read(name, input, format).map(Self::new)
    }

    fn new(sheet: Sheet) -> Self {
        let sheet = Arc::new(sheet);
        let columns = (0..sheet.names.len()).map(|index| Column::new(&sheet, index)).collect();
        Self { sheet, columns }
    }

    /// The file's name, as messages give it.
    pub fn name(&self) -> &str {
        &self.sheet.origin.file
    }

    /// The number of rows of data.
    pub fn rows(&self) -> usize {
        self.sheet.rows
    }

    /// The columns, in the file's order. One without a name is called `column N`, counting from 1.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The column with exactly this name, or else with it apart from case and stray spaces.
    pub fn column(&self, name: &str) -> Result<&Column> {
        lookup::find(&self.sheet, name).map(|index| &self.columns[index])
    }

    /// Where a row (counted from 0) stands in the file, such as "prices.csv, line 12".
    pub fn place(&self, row: usize) -> String {
        self.sheet.place(row)
    }
}
