//! One row of cells, and how lines of text are split into one.
//!
//! The `csv` crate cannot split on runs of spaces or take a quote after a space, and it lets an
//! unclosed quote swallow the rest of the file, so the splitting is done here.

use crate::{
    cell::{Cell, words::trim},
    error::{Result, TableError},
    limits::Limit,
    store::Origin,
};

/// The delimiter of a file with one column: a byte that no line holds.
pub(crate) const NO_DELIMITER: u8 = b'\n';

#[derive(Debug, Clone, Default)]
pub(crate) struct Row {
    /// The line on which the row starts, from 1.
    pub line: usize,
    text: String,
    /// Each cell's end in `text`, and whether it is a typed number.
    ends: Vec<(usize, bool)>,
    /// Where in `text` a quoted cell starts that the last line left open.
    open: Option<usize>,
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
        self.text.is_empty()
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        let mut start = 0;
        self.ends.iter().map(move |&(end, typed)| Cell {
            text: &self.text[std::mem::replace(&mut start, end)..end],
            typed,
        })
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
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

    /// Takes in one more line, and returns whether the row is now whole.
    pub fn feed(&mut self, line: &str, number: usize, by: u8, origin: &Origin) -> Result<bool> {
        let pads = |letter: char| letter == ' ' || letter == '\t' && by != b'\t';
        let mut rest = line;
        if self.open.is_some() {
            self.text.push('\n');
        } else {
            self.start(number);
            if by == b' ' {
                // NumPy starts its header with "# ", which is not a cell.
                rest = rest.trim_matches(pads);
                rest = rest.strip_prefix("# ").map_or(rest, |names| {
                    self.text.push('#');
                    names
                });
            }
        }
        loop {
            let is_bare = rest.as_bytes().first().is_none_or(|&byte| byte > b' ');
            let padded = if is_bare { rest } else { rest.trim_start_matches(pads) };
            let quoted = match (self.open.take(), padded.strip_prefix('"')) {
                (Some(start), _) => Some((start, rest, true)),
                (None, inside) => inside.map(|inside| (self.text.len(), inside, false)),
            };
            if let Some((start, inside, is_continued)) = quoted {
                let after = self.unquote(inside);
                Limit::CellBytes.check(self.text.len() - start, || origin.at(self.line))?;
                let Some(after) = after else {
                    self.open = Some(start);
                    return Ok(false);
                };
                let next = after.trim_start_matches(pads);
                let is_spaced = by == b' ' && next.len() < after.len();
                if is_spaced || next.as_bytes().first().is_none_or(|&byte| byte == by) {
                    self.close(start, origin)?;
                    if next.is_empty() {
                        return Ok(true);
                    }
                    rest = &next[usize::from(!is_spaced)..];
                    continue;
                }
                if is_continued {
                    return Err(self.unclosed(origin));
                }
                // The quotes are part of the text, as in: "Big" screen.
                self.text.truncate(start);
            }
            let end = match by {
                b' ' => memchr::memchr2(b' ', b'\t', padded.as_bytes()),
                _ => memchr::memchr(by, padded.as_bytes()),
            };
            self.push(Cell::text(&padded[..end.unwrap_or(padded.len())]), origin)?;
            let Some(end) = end else { return Ok(true) };
            rest = &padded[end + 1..];
        }
    }

    /// Copies quoted text, and returns what follows its closing quote if the line has one.
    fn unquote<'a>(&mut self, mut inside: &'a str) -> Option<&'a str> {
        while let Some((text, after)) = inside.split_once('"') {
            self.text.push_str(text);
            let Some(more) = after.strip_prefix('"') else { return Some(after) };
            self.text.push('"');
            inside = more;
        }
        self.text.push_str(inside);
        None
    }

    /// Ends the quoted cell that begins at `start`.
    fn close(&mut self, start: usize, origin: &Origin) -> Result<()> {
        if trim(&self.text[start..]).len() == self.text.len() - start {
            return self.push(Cell::text(""), origin);
        }
        let padded = self.text.split_off(start);
        self.push(Cell::text(&padded), origin)
    }

    pub fn unclosed(&self, origin: &Origin) -> TableError {
        let problem = "a cell opens a quote (\") that is never closed; close or remove it";
        TableError::layout(origin.at(self.line), problem)
    }
}
