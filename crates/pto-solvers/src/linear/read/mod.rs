//! The LP and MPS file formats.

mod errors;
mod fields;
mod lp;
mod mps;
mod numbers;
mod statements;
mod tokens;

use super::model::LinearModel;
use crate::Result;

impl LinearModel {
    /// Reads the text of an LP file, or of a free or fixed MPS file, telling them apart by content.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        let first = text.split_whitespace().next().unwrap_or("").to_ascii_uppercase();
        if first.starts_with('*') || ["NAME", "ROWS", "OBJSENSE", "OBJNAME"].contains(&&*first) {
            mps::parse(text)
        } else {
            lp::parse(text)
        }
    }
}
