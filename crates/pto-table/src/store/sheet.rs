//! What a table's columns share.

use std::{fmt, sync::OnceLock};

use super::{
    field::Field,
    places::{Origin, Places},
};
use crate::{
    cell::words,
    error::quote,
    format::{DateOrder, DecimalMark, Format},
};

#[derive(Clone)]
pub(crate) enum LeftOut {
    /// Its type has no place in a table, such as lists.
    #[cfg(feature = "parquet")]
    Nested,
    /// It stands at the end of the header, and no row reaches it.
    NoCells,
    /// Of the files that were read together, one lacks it.
    NotInAll { lacking: String, having: String },
}

#[derive(Clone)]
pub(crate) struct Sheet {
    /// The file's name, as messages give it.
    pub name: String,
    pub format: Format,
    /// The delimiter, if the file is text with more than one column.
    pub delimiter: Option<u8>,
    pub fields: Vec<Field>,
    /// Names in the file that are no columns of the table.
    pub left_out: Vec<(String, LeftOut)>,
    pub rows: usize,
    pub places: Places,
    /// The decimal marks that columns prove, for those columns that prove none.
    pub marks: OnceLock<Vec<DecimalMark>>,
    /// Likewise the orders of dates.
    pub orders: OnceLock<Vec<DateOrder>>,
}

impl Sheet {
    pub fn new(origin: Origin, format: &Format) -> Self {
        Self {
            name: origin.file.clone(),
            format: format.clone(),
            delimiter: None,
            fields: Vec::new(),
            left_out: Vec::new(),
            rows: 0,
            places: Places::new(origin),
            marks: OnceLock::new(),
            orders: OnceLock::new(),
        }
    }

    /// A sheet without columns yet, whose rows come from these rows of this one.
    pub fn derive(&self, rows: impl ExactSizeIterator<Item = usize>) -> Self {
        Self {
            name: self.name.clone(),
            format: self.format.clone(),
            delimiter: self.delimiter,
            fields: Vec::new(),
            left_out: self.left_out.clone(),
            rows: rows.len(),
            places: self.places.select(rows),
            marks: self.marks.clone(),
            orders: self.orders.clone(),
        }
    }

    /// A second cell in a message, such as `"0,5" on line 12`.
    pub fn mention(&self, row: usize, text: &str) -> String {
        format!("{} on {}", quote(text), self.places.mention(row))
    }

    #[inline]
    pub fn is_missing(&self, text: &str) -> bool {
        words::is_missing(text) || self.format.missing.iter().any(|word| word.trim() == text)
    }
}

impl fmt::Debug for Sheet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} ({} rows)", self.name, self.rows)
    }
}
