//! Reads a column as categories.

use std::{borrow::Cow, collections::HashMap};

use unicode_normalization::UnicodeNormalization;

use super::base::Column;
use crate::{cell::number, store::Kind};

/// A column's cells as categories.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Labels {
    codes: Vec<u32>,
    names: Vec<String>,
}

impl Labels {
    /// Each row's index into [`Labels::names`].
    pub fn codes(&self) -> &[u32] {
        &self.codes
    }

    /// The distinct cells in order of first appearance, trimmed but otherwise as written.
    pub fn names(&self) -> &[String] {
        &self.names
    }
}

impl Column {
    /// The cells as categories. Ids such as 007, 1.10 and NA stay as they are; an empty cell is "".
    ///
    /// Unicode's two ways to store an accent are one category, under the spelling that comes first.
    pub fn labels(&self) -> Labels {
        let mut labels = Labels { codes: Vec::with_capacity(self.sheet().rows), names: Vec::new() };
        let mut known = HashMap::<Box<str>, u32>::new();
        self.cells().each(|_, cell| {
            let Labels { codes, names } = &mut labels;
            // An instance's rows usually stand together.
            let repeated = codes.last().copied().filter(|&code| names[code as usize] == cell.text);
            let code = repeated.unwrap_or_else(|| {
                let key: Cow<str> = match cell.text.is_ascii() {
                    true => cell.text.into(),
                    false => cell.text.nfc().collect(),
                };
                known.get(&*key).copied().unwrap_or_else(|| {
                    known.insert(key.into(), names.len() as u32);
                    names.push(cell.text.into());
                    names.len() as u32 - 1
                })
            });
            codes.push(code);
        });
        labels
    }

    /// Whether the cells are codes, however much they look like numbers: the source declares the
    /// column categorical, or some cell is digits with a leading zero, as in 007, and none is a
    /// number with a sign, a mark or a unit.
    pub fn is_codes(&self) -> bool {
        if self.field().declared.is_categorical {
            return true;
        }
        if !matches!(self.kind(), Kind::Number | Kind::Text) {
            return false;
        }
        let mut has_zero = false;
        let stray = self.cells().find(|_, cell| {
            if self.sheet().is_missing(cell.text) {
                return None;
            }
            let is_digits = cell.text.bytes().all(|byte| byte.is_ascii_digit());
            has_zero |= is_digits && cell.text.len() > 1 && cell.text.starts_with('0');
            let is_amount = !is_digits && number::parse_either(cell.text).is_some();
            (is_amount || cell.typed && !is_digits).then_some(())
        });
        stray.is_none() && has_zero
    }
}
