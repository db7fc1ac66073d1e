//! What every file format is read into, and what a table's columns share.

use std::{fmt, sync::OnceLock};

use crate::{DateOrder, DecimalMark, Format, cells::Cells, words};

/// How messages name a file and its lines.
#[derive(Debug, Clone)]
pub(crate) struct Origin {
    pub file: String,
    /// What goes between the file and the number: "line", or a sheet's name and "row".
    pub unit: String,
}

impl Origin {
    pub fn new(file: &str, unit: &str) -> Self {
        Self { file: file.into(), unit: unit.into() }
    }

    pub fn at(&self, line: usize) -> String {
        format!("{}, {} {line}", self.file, self.unit)
    }
}

pub(crate) struct Sheet {
    pub origin: Origin,
    pub format: Format,
    /// The delimiter, if the file is text with more than one column.
    pub delimiter: Option<u8>,
    pub names: Vec<String>,
    pub columns: Vec<Cells>,
    /// Names of columns whose type has no place in a table, such as lists.
    pub left_out: Vec<String>,
    pub rows: usize,
    /// `(row, line)` for each row that does not directly follow the one before.
    pub jumps: Vec<(u32, u32)>,
    /// The decimal marks that columns prove, for those columns that prove none.
    pub marks: OnceLock<Vec<DecimalMark>>,
    /// Likewise the orders of dates.
    pub orders: OnceLock<Vec<DateOrder>>,
}

impl Sheet {
    pub fn new(origin: Origin, format: &Format) -> Self {
        Self {
            origin,
            format: format.clone(),
            delimiter: None,
            columns: Vec::new(),
            names: Vec::new(),
            left_out: Vec::new(),
            rows: 0,
            jumps: Vec::new(),
            marks: OnceLock::new(),
            orders: OnceLock::new(),
        }
    }

    pub fn line(&self, row: usize) -> usize {
        let passed = self.jumps.partition_point(|jump| jump.0 as usize <= row);
        let (start, line) = self.jumps[..passed].last().copied().unwrap_or((0, 1));
        (row - start as usize).saturating_add(line as usize)
    }

    pub fn place(&self, row: usize) -> String {
        self.origin.at(self.line(row))
    }

    pub fn is_missing(&self, text: &str) -> bool {
        words::is_missing(text) || self.format.missing.iter().any(|word| word.trim() == text)
    }
}

impl fmt::Debug for Sheet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} ({} rows)", self.origin.file, self.rows)
    }
}
