//! The errors that both formats share.

use crate::{Error, Result};

pub(super) fn malformed<T>(line: usize, cause: impl Into<String>) -> Result<T> {
    Err(Error::Format { line, cause: cause.into() })
}

pub(super) fn unsupported<T>(line: usize, what: &str) -> Result<T> {
    let remedy = "restate the model with linear constraints and binary variables";
    malformed(line, format!("{what} are not supported; {remedy}"))
}

pub(super) fn cut_short<T>(text: &str, last_word: &str) -> Result<T> {
    let cause = format!("the file stops without `{last_word}`; if it is complete, add that line");
    malformed(text.lines().count().max(1), cause)
}
