//! Turns each row of a table into several.

use super::base::Table;
use crate::{
    cell::Cell,
    column::Column,
    error::Result,
    limits::check_shape,
    store::{Field, MarkEvidence, PackedCells},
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
        let (old, place) = (&self.sheet, format!("{}, with a row per item", self.name()));
        let rows = old.rows.saturating_mul(count);
        check_shape(rows, sources.len(), &place)?;
        let mut sheet = old.derive((0..rows).map(|row| row / count));
        for (name, source) in sources {
            let field = source.field(source.cells(old.rows, count));
            sheet.fields.push(Field { name: (*name).into(), ..field });
        }
        Ok(Table::new(sheet, self.conventions))
    }
}

impl Source<'_> {
    /// A column of `cells` that keeps what its sources declare and are known to prove.
    fn field(&self, cells: PackedCells) -> Field {
        match self {
            Self::Shared(column) => column.field().derive(cells),
            Self::PerItem(columns) => {
                let mut field = Field::new("", cells);
                field.declared.is_categorical =
                    columns.iter().all(|column| column.field().declared.is_categorical);
                let known = || columns.iter().filter_map(|column| column.field().mark.get());
                let conflict = known().find(|mark| matches!(mark, MarkEvidence::Conflict(_)));
                let proof = known().find(|mark| matches!(mark, MarkEvidence::Proves(..)));
                field.mark = conflict.or(proof).cloned().map(Into::into).unwrap_or_default();
                field
            }
            Self::RowNumber | Self::Texts(_) => Field::new("", cells),
        }
    }

    fn cells(&self, rows: usize, count: usize) -> PackedCells {
        let mut cells = PackedCells::default();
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
