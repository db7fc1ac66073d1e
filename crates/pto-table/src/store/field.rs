//! One stored column: its cells, what its source declares, and what the cells were found to prove.

use std::sync::OnceLock;

use super::packed::PackedCells;
use crate::{
    error::TableError,
    format::{DateOrder, DecimalMark},
};

/// What a column holds, going by most of its cells.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// Numbers. A few stray cells do not change that, so that
    /// [`Column::numbers`](crate::Column::numbers) reports them.
    Number,
    /// True and false, or yes and no.
    Boolean,
    /// Dates, with or without a time of day.
    Time,
    /// Anything else.
    Text,
    /// Only missing cells.
    Empty,
}

/// What a typed source, such as Parquet or a data frame, says of a column.
#[derive(Clone, Default)]
pub(crate) struct Declared {
    pub zone: Option<String>,
    /// The cells are instants in UTC, though their text does not say so.
    pub is_utc: bool,
    pub is_categorical: bool,
}

/// What a column's own cells say of its decimal mark.
#[derive(Clone)]
pub(crate) enum MarkEvidence {
    /// The mark makes no difference.
    Needless,
    /// The cell that the text mentions reads only one way.
    Proves(DecimalMark, String),
    /// The cell in this row reads both ways, and none decides.
    Open(usize, String),
    /// The column was stacked from files that disagree.
    Conflict(TableError),
}

/// What a column's own cells say of the order of day, month and year.
#[derive(Clone)]
pub(crate) struct OrderEvidence {
    /// The orders under which every date exists, up to a cell that contradicts the others.
    pub possible: Vec<DateOrder>,
    /// Mentions the latest cell that ruled an order out.
    pub witness: Option<String>,
}

#[derive(Clone, Default)]
pub(crate) struct Field {
    pub name: String,
    pub cells: PackedCells,
    pub declared: Declared,
    pub kind: OnceLock<Kind>,
    pub mark: OnceLock<MarkEvidence>,
    /// An error if the column was stacked from files that disagree on how to write times.
    pub order: OnceLock<Result<OrderEvidence, TableError>>,
}

impl Field {
    pub fn new(name: impl Into<String>, cells: PackedCells) -> Self {
        Self { name: name.into(), cells, ..Self::default() }
    }

    /// A column of `cells` taken from this one, which keeps what this one is known to prove.
    pub fn derive(&self, cells: PackedCells) -> Self {
        let mark = self.mark.get().filter(|mark| !matches!(mark, MarkEvidence::Open(..)));
        Self {
            name: self.name.clone(),
            cells,
            declared: self.declared.clone(),
            kind: self.kind.clone(),
            mark: mark.cloned().map(OnceLock::from).unwrap_or_default(),
            order: self.order.clone(),
        }
    }
}
