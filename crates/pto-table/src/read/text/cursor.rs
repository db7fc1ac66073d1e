//! A place in a stream of text, of which only a window is in memory.

use super::encoding::Blocks;
use crate::{
    error::{Result, TableError},
    limits::Limit,
    store::Origin,
};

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

pub(super) struct Cursor<'a> {
    pub origin: &'a Origin,
    pub line: usize,
    text: String,
    at: usize,
    blocks: Option<Blocks<'a>>,
    keeps_tabs: bool,
}

impl<'a> Cursor<'a> {
    /// Stands at the start of `text`, which is on `line` and goes on with any `blocks`.
    pub fn new(origin: &'a Origin, line: usize, text: &str, blocks: Option<Blocks<'a>>) -> Self {
        Self { origin, line, text: text.into(), at: 0, blocks, keeps_tabs: true }
    }

    #[inline]
    pub fn rest(&self) -> &str {
        &self.text[self.at..]
    }

    #[inline]
    pub fn advance(&mut self, bytes: usize) {
        self.at += bytes;
    }

    pub fn skip(&mut self, is_skipped: impl Fn(char) -> bool) {
        self.at = self.text.len() - self.rest().trim_start_matches(is_skipped).len();
    }

    pub fn take_tabs_as_spaces(&mut self) {
        (self.text, self.keeps_tabs) = (self.text.replace('\t', " "), false);
    }

    /// Makes the rest at least this long, unless the stream ends first.
    #[inline]
    pub fn look_ahead(&mut self, bytes: usize) -> Result<()> {
        while self.text.len() - self.at < bytes && self.blocks.is_some() {
            self.read_block()?;
        }
        Ok(())
    }

    fn read_block(&mut self) -> Result<()> {
        let Some(blocks) = &mut self.blocks else { return Ok(()) };
        self.text.drain(..std::mem::take(&mut self.at));
        match blocks.append(&mut self.text).map_err(|e| TableError::io(&self.origin.file, e))? {
            Ok(true) => {}
            Ok(false) => self.blocks = None,
            Err(problem) => {
                let passed = lines(&self.text).filter(|line| line.ends_with(['\r', '\n'])).count();
                return Err(TableError::layout(self.origin.at(self.line + passed), problem));
            }
        }
        if !self.keeps_tabs && self.text.contains('\t') {
            self.take_tabs_as_spaces();
        }
        Ok(())
    }

    /// The line that starts this many bytes ahead, with its end. Messages give it `number`.
    pub fn line_at(&mut self, ahead: usize, number: usize) -> Result<&str> {
        loop {
            let length = lines(&self.rest()[ahead..]).next().map_or(0, str::len);
            Limit::RowBytes.check(length, || self.origin.at(number))?;
            if ahead + length < self.rest().len() || self.blocks.is_none() {
                return Ok(&self.rest()[ahead..ahead + length]);
            }
            self.read_block()?;
        }
    }

    /// Goes to the start of the next line, and tells whether there was anything to pass.
    pub fn pass_line(&mut self) -> Result<bool> {
        let length = match self.rest().as_bytes() {
            [b'\n', ..] => 1,
            _ => self.line_at(0, self.line)?.len(),
        };
        Limit::Rows.check(self.line - 1, || self.origin.file.clone())?;
        (self.at, self.line) = (self.at + length, self.line + 1);
        Ok(length > 0)
    }
}
