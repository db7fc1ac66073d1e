//! Splits text into rows, with `csv`'s parser.
//!
//! It is fed a cell at a time, so that padding before a quote can be skipped, and so that a quote
//! left open, which it would let swallow the rest of the file, can be reported.

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};

use super::cursor::{Cursor, lines};
use crate::{
    cell::Cell,
    error::{Result, TableError},
    limits::{CELL_BYTES, Limit},
    read::layout::Row,
};

pub(super) struct Splitter<'a> {
    pub cursor: Cursor<'a>,
    delimiter: u8,
    reader: Reader,
    unquoted: Vec<u8>,
}

impl<'a> Splitter<'a> {
    /// A space stands for any run of spaces.
    pub fn new(cursor: Cursor<'a>, delimiter: u8) -> Self {
        let reader = ReaderBuilder::new().delimiter(delimiter).build();
        Self { cursor, delimiter, reader, unquoted: vec![0; CELL_BYTES + 256] }
    }

    /// Puts the next row into `row`, or returns false at the end.
    pub fn next(&mut self, row: &mut Row) -> Result<bool> {
        if self.cursor.rest.is_empty() {
            return Ok(false);
        }
        row.start(self.cursor.line);
        // Files that were joined together have a byte-order mark in the middle too.
        self.cursor.rest = self.cursor.rest.trim_start_matches('\u{feff}');
        loop {
            let delimiter = char::from(self.delimiter);
            if self.cursor.rest.as_bytes().first().is_some_and(|&byte| byte <= b' ') {
                let is_padding = |letter| letter == ' ' || letter == '\t' && letter != delimiter;
                self.cursor.rest = self.cursor.rest.trim_start_matches(is_padding);
            }
            let rest = self.cursor.rest;
            let is_over = rest.as_bytes().first().is_none_or(|byte| b"\r\n".contains(byte));
            if delimiter == ' ' && row.len() == 0 && rest.starts_with("# ") {
                // NumPy starts its header this way. The mark joins the first name.
                self.cursor.rest = &rest[2..];
                row.mark_as_comment();
            } else if is_over && row.len() == 0 || self.cell(row, is_over)? {
                return self.cursor.pass_line().map(|_| true);
            }
        }
    }

    /// Reads a cell and its delimiter, and tells whether the line ends here instead.
    #[inline]
    fn cell(&mut self, row: &mut Row, is_over: bool) -> Result<bool> {
        let (rest, origin) = (self.cursor.rest, self.cursor.origin);
        let (result, read, written, ended) =
            self.reader.read_record(rest.as_bytes(), &mut self.unquoted, &mut [0]);
        if written == self.unquoted.len() {
            self.cursor.peek_line()?;
            return Err(Limit::CellBytes.error(origin.at(row.line)));
        }
        let is_last = ended == 0 || result == ReadRecordResult::Record;
        let raw = &rest[..read.saturating_sub(ended)];
        let inside = raw.strip_prefix('"').and_then(|inside| inside.strip_suffix('"'));
        let mut breaks = 0;
        match inside.filter(|text| memchr::memchr3(b'"', b'\r', b'\n', text.as_bytes()).is_none()) {
            Some(plain) => row.push(Cell::text(plain), origin)?,
            None if raw.starts_with('"') => {
                let inside = String::from_utf8_lossy(&self.unquoted[..written]);
                let quotes = |text: &str| text.matches('"').count();
                breaks = lines(raw).count() - 1;
                if quotes(raw) == 2 + 2 * quotes(&inside) && raw.trim_end().ends_with('"') {
                    let text = inside.replace("\r\n", "\n").replace('\r', "\n");
                    row.push(Cell::text(&text), origin)?;
                } else if breaks == 0 && (ended == 1 || quotes(raw) % 2 == 0) {
                    // The quotes are part of the text, as in: "Big" screen.
                    row.push(Cell::text(raw), origin)?;
                } else {
                    self.cursor.rest = &rest[raw.len()..];
                    let problem =
                        "a cell opens a quote (\") that is never closed; close or remove it";
                    return Err(TableError::layout(origin.at(row.line), problem));
                }
            }
            None if is_over && self.delimiter == b' ' => {}
            None => row.push(Cell::text(raw), origin)?,
        }
        self.cursor.rest = &rest[raw.len() + usize::from(!is_last)..];
        self.cursor.line += breaks;
        Ok(is_last)
    }
}
