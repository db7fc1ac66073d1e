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

/// What a source says of a column, beyond the text of its cells.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Declared {
    pub zone: Option<String>,
    /// The cells are instants in UTC, though their text does not say so.
    pub is_utc: bool,
    pub is_categorical: bool,
    /// The column is a data frame's index that had no name.
    pub is_index: bool,
    /// The column stands where such an index is written, first and without a name.
    pub is_unnamed_first: bool,
    /// Some cells are formulas that were never calculated.
    pub has_formulas: bool,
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
    /// Under a header of several rows, what each gave to the name.
    pub parts: Vec<String>,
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

    /// An empty column, whose name is `parts` with spaces between them.
    pub fn with_parts(parts: Vec<String>) -> Self {
        let name = parts.join(" ");
        Self { name, parts: if parts.len() > 1 { parts } else { Vec::new() }, ..Self::default() }
    }

    /// A column of `cells` taken from this one, which keeps what this one is known to prove.
    pub fn derive(&self, cells: PackedCells) -> Self {
        let mark = self.mark.get().filter(|mark| !matches!(mark, MarkEvidence::Open(..)));
        Self {
            name: self.name.clone(),
            parts: self.parts.clone(),
            cells,
            declared: self.declared.clone(),
            kind: self.kind.clone(),
            mark: mark.cloned().map(OnceLock::from).unwrap_or_default(),
            order: self.order.clone(),
        }
    }
}
