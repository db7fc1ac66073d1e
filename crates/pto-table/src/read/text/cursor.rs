//! A place in a text.

use crate::{error::Result, limits::Limit, store::Origin};

/// The lines with their ends, which may be those of any system.
pub(super) fn lines(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let length = match memchr::memchr2(b'\n', b'\r', rest.as_bytes()) {
            Some(end) => end + if rest[end..].starts_with("\r\n") { 2 } else { 1 },
            None => rest.len(),
        };
        let line;
        (line, rest) = rest.split_at(length);
        (length > 0).then_some(line)
    })
}

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub origin: &'a Origin,
    pub line: usize,
    pub rest: &'a str,
}

impl<'a> Cursor<'a> {
    /// What is left of this line, with its end.
    pub fn peek_line(&self) -> Result<&'a str> {
        let line = lines(self.rest).next().unwrap_or("");
        Limit::RowBytes.check(line.len(), || self.origin.at(self.line)).map(|()| line)
    }

    /// Goes to the start of the next line, and tells whether there was anything to pass.
    pub fn pass_line(&mut self) -> Result<bool> {
        let length = if self.rest.starts_with('\n') { 1 } else { self.peek_line()?.len() };
        Limit::Rows.check(self.line - 1, || self.origin.file.clone())?;
        (self.rest, self.line) = (&self.rest[length..], self.line + 1);
        Ok(length > 0)
    }
}
