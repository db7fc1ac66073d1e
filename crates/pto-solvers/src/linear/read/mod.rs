//! The LP and MPS file formats.

mod lp;
mod mps;
mod statements;
mod tokens;

use super::LinearModel;
use crate::{Error, Result};

/// By the formats' convention, a bound this large is no bound.
const INFINITE: f64 = 1e20;

pub(super) fn parse(text: &str) -> Result<LinearModel> {
    let text = text.trim_start_matches('\u{feff}');
    let first = text.split_whitespace().next().unwrap_or("").to_ascii_uppercase();
    if first.starts_with('*') || ["NAME", "ROWS", "OBJSENSE", "OBJNAME"].contains(&&*first) {
        mps::parse(text)
    } else {
        lp::parse(text)
    }
}

fn malformed<T>(line: usize, cause: impl Into<String>) -> Result<T> {
    Err(Error::Format { line, cause: cause.into() })
}

fn unsupported<T>(line: usize, what: &str) -> Result<T> {
    let remedy = "restate the model with linear constraints and binary variables";
    malformed(line, format!("{what} are not supported; {remedy}"))
}

fn cut_short<T>(text: &str, last_word: &str) -> Result<T> {
    let cause = format!("the file stops without `{last_word}`; if it is complete, add that line");
    malformed(text.lines().count().max(1), cause)
}

fn bound(number: f64) -> f64 {
    if number.abs() >= INFINITE { f64::INFINITY.copysign(number) } else { number }
}

fn coefficient(line: usize, number: f64) -> Result<f64> {
    if number.abs() < INFINITE {
        return Ok(number);
    }
    malformed(line, format!("the coefficient {number:e} counts as infinite; use larger units"))
}
