//! Reads a user's table.

use std::{borrow::Cow, collections::HashMap, path::Path};

/// Settings that settle what a file leaves open: the config's `[data.format]` table.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields, default)]
#[non_exhaustive]
pub struct Format {
    /// The character between cells.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delimiter: Option<char>,
}

/// Why a table or one of its columns could not be read.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum TableError {
    /// The text gives the place and the cause.
    #[error("{0}")]
    Invalid(String),
}

/// What a column holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Numbers.
    Number,
    /// Yes or no.
    Boolean,
    /// Dates, with or without a time of day.
    Time,
    /// Anything else.
    Text,
    /// Only missing cells.
    Empty,
}

/// A column's cells as categories.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Labels {
    codes: Vec<u32>,
    names: Vec<String>,
}

impl Labels {
    /// Each row's index into [`Labels::names`].
    pub fn codes(&self) -> &[u32] {
        &self.codes
    }

    /// The distinct cells, in order of first appearance.
    pub fn names(&self) -> &[String] {
        &self.names
    }
}

/// One named column.
#[derive(Debug, Clone)]
pub struct Column {
    file: String,
    name: String,
    cells: Vec<String>,
}

impl Column {
    /// The name in the header.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the column holds.
    pub fn kind(&self) -> Kind {
        let filled = self.cells.iter().filter(|cell| !cell.is_empty());
        let numbers = filled.clone().filter(|cell| cell.parse::<f64>().is_ok()).count();
        match filled.count() {
            0 => Kind::Empty,
            count if 2 * numbers > count => Kind::Number,
            _ => Kind::Text,
        }
    }

    /// The cells as numbers, with NaN for a missing one.
    pub fn numbers(&self) -> Result<Cow<'_, [f64]>, TableError> {
        let (file, name) = (&self.file, &self.name);
        let parse = |cell: &String| match cell.as_str() {
            "" | "NA" => Ok(f64::NAN),
            _ => cell.parse().map_err(|_| {
                TableError::Invalid(format!("{file}, column {name}: {cell} is not a number"))
            }),
        };
        self.cells.iter().map(parse).collect()
    }

    /// The cells as categories.
    pub fn labels(&self) -> Labels {
        let (mut labels, mut seen) = (Labels::default(), HashMap::new());
        for cell in &self.cells {
            labels.codes.push(*seen.entry(cell).or_insert_with(|| {
                labels.names.push(cell.clone());
                labels.names.len() as u32 - 1
            }));
        }
        labels
    }

    /// The cells as civil seconds since 1970. No spelling of dates is recognised yet.
    pub fn times(&self) -> Result<Option<Vec<Option<i64>>>, TableError> {
        Ok(None)
    }
}

/// Named columns of equal length.
#[derive(Debug, Clone)]
pub struct Table {
    name: String,
    columns: Vec<Column>,
}

impl Table {
    /// Reads a file.
    pub fn read(path: &Path, format: &Format) -> Result<Table, TableError> {
        let name = path.display().to_string();
        let bytes = std::fs::read(path).map_err(|e| TableError::Invalid(format!("{name}: {e}")))?;
        Self::from_bytes(&name, &bytes, format)
    }

    /// Reads a file's contents; `name` stands for it in messages.
    pub fn from_bytes(name: &str, bytes: &[u8], format: &Format) -> Result<Table, TableError> {
        let fail = |error| TableError::Invalid(format!("{name}: {error}"));
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(format.delimiter.unwrap_or(',') as u8)
            .trim(csv::Trim::All)
            .from_reader(bytes);
        let column = |head: &str| Column { file: name.into(), name: head.into(), cells: vec![] };
        let mut columns: Vec<_> = reader.headers().map_err(fail)?.iter().map(column).collect();
        for record in reader.records() {
            for (column, cell) in columns.iter_mut().zip(&record.map_err(fail)?) {
                column.cells.push(cell.into());
            }
        }
        Ok(Table { name: name.into(), columns })
    }

    /// The file's name, as messages give it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of rows below the header.
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.cells.len())
    }

    /// The columns, in the file's order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The column with this name.
    pub fn column(&self, name: &str) -> Result<&Column, TableError> {
        let exact = self.columns.iter().find(|column| column.name == name);
        exact
            .or_else(|| self.columns.iter().find(|c| c.name.eq_ignore_ascii_case(name.trim())))
            .ok_or_else(|| TableError::Invalid(format!("{} has no column {name}", self.name)))
    }

    /// Where a row stands in the file, such as "prices.csv, line 12".
    pub fn place(&self, row: usize) -> String {
        format!("{}, line {}", self.name, row + 2)
    }
}
