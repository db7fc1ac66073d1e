//! Turns each row of a table into several.

use crate::{
    Column, Result, Table,
    cells::{Cell, Cells},
    limits::Limit,
    sheet::Sheet,
};

/// Where a stacked column's cells come from.
pub enum Source<'a> {
    /// The number of the original row, from 0.
    RowNumber,
    /// One cell, repeated.
    Shared(&'a Column),
    /// A column for each of the new rows.
    PerItem(Vec<&'a Column>),
    /// A text for each of the new rows, with a point as any decimal mark.
    Texts(&'a [String]),
}

impl Table {
    /// A table with `count` rows for each of this one's. Messages still name the original lines.
    #[doc(hidden)]
    pub fn stacked(&self, count: usize, sources: &[(&str, Source)]) -> Result<Table> {
        let (old, place) = (&self.sheet, || format!("{}, with a row per item", self.name()));
        let mut sheet = Sheet::new(old.origin.clone(), &old.format);
        (sheet.rows, sheet.delimiter) = (old.rows.saturating_mul(count), old.delimiter);
        Limit::Rows.check(sheet.rows, place)?;
        Limit::Cells.check(sheet.rows.saturating_mul(sources.len()), place)?;
        sheet.left_out = old.left_out.clone();
        sheet.jumps =
            (0..sheet.rows).map(|row| (row as u32, old.line(row / count) as u32)).collect();
        for (name, source) in sources {
            sheet.names.push((*name).into());
            sheet.columns.push(source.cells(old.rows, count));
        }
        Ok(Table::new(sheet))
    }
}

impl Source<'_> {
    fn cells(&self, rows: usize, count: usize) -> Cells {
        let mut cells = Cells::default();
        let mut repeat = |cell: Cell| (0..count).for_each(|_| cells.push(cell));
        match self {
            Self::RowNumber => (0..rows).for_each(|row| repeat(Cell::text(&row.to_string()))),
            Self::Shared(column) => column.cells().each(|_, cell| repeat(cell)),
            Self::Texts(texts) => {
                let all = texts.iter().cycle().take(rows * count);
                all.for_each(|text| cells.push(Cell { text, typed: true }));
            }
            Self::PerItem(columns) => {
                // Cells can only be read a column at a time.
                let (mut texts, mut spans) = (String::new(), vec![(0, 0, false); rows * count]);
                for (item, column) in columns.iter().enumerate() {
                    column.cells().each(|row, cell| {
                        let start = texts.len();
                        texts += cell.text;
                        spans[row * count + item] = (start, texts.len(), cell.typed);
                    });
                }
                for (start, end, typed) in spans {
                    cells.push(Cell { text: &texts[start..end], typed });
                }
            }
        }
        cells
    }
}
