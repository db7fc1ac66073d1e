//! One row of cells.

use crate::{
    cell::{Cell, words::trim},
    error::Result,
    limits::Limit,
    store::Origin,
};

/// The delimiter of a file with one column: a byte that no text holds.
pub(crate) const NO_DELIMITER: u8 = 0xff;

#[derive(Debug, Clone, Default)]
pub(crate) struct Row {
    /// The line on which the row starts, from 1.
    pub line: usize,
    text: String,
    /// Each cell's end in `text`, and whether it is a typed number.
    ends: Vec<(usize, bool)>,
}

impl Row {
    pub fn start(&mut self, line: usize) {
        self.line = line;
        self.text.clear();
        self.ends.clear();
    }

    #[inline(always)]
    pub fn push(&mut self, cell: Cell, origin: &Origin) -> Result<()> {
        let text = trim(cell.text);
        Limit::CellBytes.check(text.len(), || origin.at(self.line))?;
        Limit::Columns.check(self.ends.len() + 1, || origin.at(self.line))?;
        Limit::RowBytes.check(self.text.len(), || origin.at(self.line))?;
        self.text.push_str(text);
        self.ends.push((self.text.len(), cell.typed));
        Ok(())
    }

    /// Starts the first cell with the `#` of a comment.
    pub fn mark_as_comment(&mut self) {
        "#".clone_into(&mut self.text);
    }

    /// Adds empty cells up to `width`.
    pub fn pad(&mut self, width: usize) {
        self.ends.resize(width.max(self.len()), (self.text.len(), false));
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    /// The number of cells, counting empty ones.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// The number of cells up to the last one with text.
    pub fn used(&self) -> usize {
        let empty_tail = self.ends.iter().rev().take_while(|end| end.0 == self.text.len()).count();
        if self.is_blank() { 0 } else { self.len() + 1 - empty_tail }
    }

    pub fn is_blank(&self) -> bool {
        self.text.is_empty() || self.ends.is_empty()
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell<'_>> + Clone {
        let mut start = 0;
        self.ends.iter().map(move |&(end, typed)| Cell {
            text: &self.text[std::mem::replace(&mut start, end)..end],
            typed,
        })
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> + Clone {
        self.cells().map(|cell| cell.text)
    }

    /// The cells that have text.
    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.texts().filter(|text| !text.is_empty())
    }

    pub fn first(&self) -> &str {
        self.texts().next().unwrap_or("")
    }

    pub fn same_cells(&self, other: &Self) -> bool {
        self.text == other.text && self.filled().eq(other.filled())
    }
}
