//! Takes some of a table's rows, or gives some of its columns new numbers.

use std::sync::Arc;

use super::{base::Table, lookup};
use crate::{
    cell::{Cell, number},
    column::{marks, orders},
    error::{Result, TableError, quote},
    limits::{self, Limit, check_shape},
    store::{Field, Kind, MarkEvidence, PackedCells},
};

impl Table {
    /// These rows, counted from 0, in any order and as often as they are named.
    ///
    /// The new table reads as this one does: its columns keep their kinds, and what the other rows
    /// proved of decimal marks and dates. [`Table::place`] still gives each row's original line.
    ///
    /// # Errors
    /// There is no such row, or the new table passes one of the [`limits`].
    pub fn select(&self, rows: &[usize]) -> Result<Table> {
        let (old, place) = (&self.sheet, || self.name().to_owned());
        if let Some(row) = rows.iter().find(|&&row| row >= old.rows) {
            let problem = format!("there is no row {row} among {}, counted from 0", old.rows);
            return Err(TableError::layout(place(), problem));
        }
        check_shape(rows.len(), old.fields.len(), self.name())?;
        self.gather_proofs();
        let (mut sheet, mut room) = (old.derive(rows.iter().copied()), limits::BYTES);
        for column in self.columns() {
            let cells =
                column.cells().select(rows, room).ok_or_else(|| Limit::Bytes.error(place()))?;
            room -= cells.bytes();
            let mut field = column.field().derive(cells);
            field.declared.is_categorical = column.is_codes();
            sheet.fields.push(field);
        }
        Ok(Table::new(sheet, self.conventions))
    }

    /// The same table with new cells in the named columns, which read back exactly. NaN is missing.
    ///
    /// # Errors
    /// There is no such column, or it is not given one number for each row.
    pub fn with_numbers(self, columns: &[(&str, &[f64])]) -> Result<Table> {
        self.gather_proofs();
        let conventions = self.conventions;
        let mut sheet = Arc::unwrap_or_clone(self.into_sheet());
        for &(name, values) in columns {
            let index = lookup::find(&sheet, name)?;
            if values.len() != sheet.rows {
                let (name, count, rows) = (quote(name), values.len(), sheet.rows);
                let problem = format!("column {name} is given {count} numbers for {rows} rows");
                return Err(TableError::layout(&sheet.name, problem));
            }
            let mut cells = PackedCells::default();
            for &value in values {
                let mut text = if value.is_nan() { String::new() } else { number::write(value) };
                // A computed number is a number, even if the file wrote its gaps that way.
                while !text.is_empty() && sheet.is_missing(&text) {
                    text.insert(usize::from(text.starts_with('-')), '0');
                }
                cells.push(Cell { text: &text, typed: true });
            }
            let field = Field::new(std::mem::take(&mut sheet.fields[index].name), cells);
            sheet.fields[index] =
                Field { kind: Kind::Number.into(), mark: MarkEvidence::Needless.into(), ..field };
        }
        Ok(Table::new(sheet, conventions))
    }

    /// The same table with other cells in the last rows of the named columns. Numbers among them
    /// have a point as their decimal mark.
    #[doc(hidden)]
    pub fn with_last_cells(self, columns: &[(&str, Vec<String>)]) -> Result<Table> {
        self.gather_proofs();
        let conventions = self.conventions;
        let mut sheet = Arc::unwrap_or_clone(self.into_sheet());
        for (name, texts) in columns {
            let index = lookup::find(&sheet, name)?;
            let kept: Vec<usize> = (0..sheet.rows.saturating_sub(texts.len())).collect();
            let mut cells = sheet.fields[index].cells.select(&kept, usize::MAX).unwrap_or_default();
            texts.iter().take(sheet.rows).for_each(|text| cells.push(Cell { text, typed: true }));
            sheet.fields[index] = sheet.fields[index].derive(cells);
        }
        Ok(Table::new(sheet, conventions))
    }

    /// Has every column note its kind and what it proves, while all its cells are still there.
    fn gather_proofs(&self) {
        marks::proven(&self.sheet);
        orders::proven(&self.sheet);
    }
}
