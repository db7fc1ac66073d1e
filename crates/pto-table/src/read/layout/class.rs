//! Tells names from values, before any column's own conventions are known.

use super::row::Row;
use crate::cell::{clock, date, number, words};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    Missing,
    Number,
    Date,
    Word,
}

impl Class {
    pub fn is_value(self) -> bool {
        matches!(self, Self::Number | Self::Date)
    }
}

pub(super) fn class(text: &str) -> Class {
    match text {
        _ if words::is_missing(text) => Class::Missing,
        // "1 day" is a good name for a column.
        _ if number::parse_either(text).is_some_and(|n| !n.unit.is_word()) => Class::Number,
        _ if date::parse(text).is_some() => Class::Date,
        _ => Class::Word,
    }
}

pub(super) fn is_value(text: &str) -> bool {
    class(text).is_value()
}

/// What each column holds in the first rows with values, up to the last one that holds anything.
/// One word among values makes it words, and a time of day counts as a date.
pub(super) fn column_classes(rows: &[Row]) -> Vec<Class> {
    let mut classes = Vec::new();
    for row in rows.iter().take(12).filter(|row| row.texts().any(is_value)) {
        classes.resize(classes.len().max(row.used()), Class::Missing);
        for (known, text) in classes.iter_mut().zip(row.texts()) {
            *known = match (*known, class(text)) {
                (Class::Word, _) | (_, Class::Missing) => *known,
                _ if words::is_dash(text) => *known,
                _ if clock::parse(text).is_some() => Class::Date,
                (_, class) => class,
            };
        }
    }
    classes
}
