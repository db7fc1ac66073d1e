//! What the text of one cell means: a number, a date, a time of day or a special word.

pub(crate) mod clock;
pub(crate) mod date;
mod duration;
pub(crate) mod magnitude;
pub(crate) mod number;
mod scanner;
pub(crate) mod words;

/// One cell's trimmed text.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Cell<'a> {
    pub text: &'a str,
    /// The file held a binary number, which we wrote out with a decimal point.
    pub typed: bool,
}

impl<'a> Cell<'a> {
    pub fn text(text: &'a str) -> Self {
        Self { text, typed: false }
    }
}
