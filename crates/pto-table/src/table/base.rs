//! Named columns of equal length.

use std::{path::Path, sync::Arc};

use super::lookup;
use crate::{
    column::{
        Column, marks,
        orders::{self, unanimous},
    },
    error::Result,
    format::{Conventions, Format},
    read,
    store::{Field, Sheet},
};

/// Named columns of equal length. A clone shares the cells.
#[derive(Debug, Clone)]
pub struct Table {
    pub(super) sheet: Arc<Sheet>,
    pub(super) conventions: Conventions,
    columns: Vec<Column>,
}

/// A table equals its own clones, and no other.
impl PartialEq for Table {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.sheet, &other.sheet) && self.conventions == other.conventions
    }
}

impl Table {
    /// Reads a file, or standard input if `path` is `-`. The contents decide how, not the name.
    pub fn read(path: &Path, format: &Format) -> Result<Table> {
        Ok(Self::new(read::read_path(path, format)?, Conventions::default()))
    }

    /// Reads a file's contents; `name` stands for it in messages.
    pub fn from_bytes(name: &str, bytes: &[u8], format: &Format) -> Result<Table> {
        Self::from_reader(name, bytes, format)
    }

    /// Reads a stream; `name` stands for it in messages.
    pub fn from_reader(name: &str, input: impl std::io::Read, format: &Format) -> Result<Table> {
        Ok(Self::new(read::read(name, input, format)?, Conventions::default()))
    }

    pub(super) fn new(sheet: impl Into<Arc<Sheet>>, conventions: Conventions) -> Self {
        let sheet: Arc<Sheet> = sheet.into();
        let column = |index| Column::new(&sheet, index, conventions);
        Self { columns: (0..sheet.fields.len()).map(column).collect(), sheet, conventions }
    }

    pub(super) fn into_sheet(self) -> Arc<Sheet> {
        self.sheet
    }

    /// The file's name, as messages give it.
    pub fn name(&self) -> &str {
        &self.sheet.name
    }

    /// The number of rows of data.
    pub fn rows(&self) -> usize {
        self.sheet.rows
    }

    /// The columns, in the file's order. One without a name is called `column N`, counting from 1.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The column with exactly this name, or else with it apart from case and stray spaces. Under a
    /// header of several rows, a column also answers to any part of its name that no other has.
    pub fn column(&self, name: &str) -> Result<&Column> {
        let column = &self.columns[lookup::find(&self.sheet, name)?];
        column.check_formulas().map(|()| column)
    }

    /// Where a row (counted from 0) stands in the file, such as "prices.csv, line 12".
    pub fn place(&self, row: usize) -> String {
        self.sheet.places.place(row)
    }

    /// What its cells prove of the decimal mark and the order of dates.
    pub fn conventions(&self) -> Conventions {
        Conventions {
            decimal: unanimous(marks::proven(&self.sheet)),
            date_order: unanimous(orders::proven(&self.sheet)),
        }
    }

    /// Gives `update` bytes that stand for all the columns' contents, for a checksum.
    #[doc(hidden)]
    pub fn digest(&self, mut update: impl FnMut(&[u8])) {
        for Field { name, cells, declared, .. } in &self.sheet.fields {
            let head = (name, &declared.zone, declared.is_categorical, cells.bytes());
            update(format!("{head:?}").as_bytes());
            update(cells.packed());
        }
    }

    /// The same table, which follows `conventions` where its own cells read two ways.
    pub fn with_conventions(self, conventions: Conventions) -> Self {
        Self::new(self.sheet, conventions)
    }
}
