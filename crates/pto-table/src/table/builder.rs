//! Makes a table of columns that are already in memory, such as a data frame's.

use super::base::Table;
use crate::{
    cell::{Cell, words::trim},
    error::{Result, TableError, quote},
    format::{Conventions, Format},
    limits::{Limit, check_shape},
    store::{Declared, Field, Origin, PackedCells, Sheet},
};

/// A column for [`Table::from_columns`].
#[derive(Clone)]
pub struct NewColumn {
    name: String,
    cells: PackedCells,
    declared: Declared,
    rows: usize,
    /// The limit that the cells passed, at which they stop.
    passed: Option<Limit>,
}

impl NewColumn {
    /// Numbers, which read back exactly. NaN is missing.
    pub fn numbers(name: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let text = |value: f64| if value.is_nan() { String::new() } else { format!("{value:?}") };
        Self::numerals(name, values.into_iter().map(text))
    }

    /// Numbers written out with a decimal point, whatever the table's [`Format`] says. Unlike
    /// [`Self::numbers`], they keep their spelling as ids.
    pub fn numerals(name: &str, cells: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self::new(name, cells, true)
    }

    /// Texts, which are interpreted as a file's cells are. An empty one is missing.
    pub fn texts(name: &str, cells: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self::new(name, cells, false)
    }

    fn new(name: &str, cells: impl IntoIterator<Item = impl AsRef<str>>, typed: bool) -> Self {
        let (name, declared) = (trim(name).into(), Declared::default());
        let mut new = Self { name, cells: PackedCells::default(), declared, rows: 0, passed: None };
        for cell in cells {
            let text = trim(cell.as_ref());
            let sizes = [
                (Limit::CellBytes, text.len()),
                (Limit::Rows, new.rows + 1),
                (Limit::Bytes, new.cells.bytes()),
            ];
            if let Some((limit, _)) = sizes.iter().find(|(limit, size)| limit.is_passed_by(*size)) {
                new.passed = Some(*limit);
                break;
            }
            new.cells.push(Cell { text, typed });
            new.rows += 1;
        }
        new
    }

    /// Declares the cells to be codes, for [`Column::is_codes`](crate::Column::is_codes).
    pub fn categorical(mut self) -> Self {
        self.declared.is_categorical = true;
        self
    }

    /// Declares the [zone](crate::Column::zone) of times whose cells state their offsets.
    pub fn in_zone(mut self, zone: &str) -> Self {
        self.declared.zone = Some(zone.into());
        self
    }
}

impl Table {
    /// A table of these columns; `name` stands for it in messages, which count its rows from 0.
    /// Of `format`, only what concerns single cells applies.
    ///
    /// # Errors
    /// The columns differ in length, or pass one of the [`limits`](crate::limits).
    pub fn from_columns(
        name: &str,
        columns: impl IntoIterator<Item = NewColumn>,
        format: &Format,
    ) -> Result<Table> {
        let mut sheet = Sheet::new(Origin::new(name, "row"), format);
        sheet.places.push(0, 0);
        let (mut bytes, place) = (0, || name.to_owned());
        for (column, count) in columns.into_iter().zip(1..) {
            let shown = quote(&column.name);
            if let Some(limit) = column.passed {
                return Err(limit.error(format!("{name}, column {shown}")));
            }
            if count > 1 && column.rows != sheet.rows {
                let (given, rows) = (column.rows, sheet.rows);
                let problem =
                    format!("column {shown} has {given} rows, but the others have {rows}");
                return Err(TableError::layout(name, problem));
            }
            (sheet.rows, bytes) = (column.rows, bytes + column.cells.bytes());
            check_shape(sheet.rows, count, name)?;
            Limit::Bytes.check(bytes, place)?;
            let title =
                if column.name.is_empty() { format!("column {count}") } else { column.name };
            sheet
                .fields
                .push(Field { declared: column.declared, ..Field::new(title, column.cells) });
        }
        Ok(Table::new(sheet, Conventions::default()))
    }
}
