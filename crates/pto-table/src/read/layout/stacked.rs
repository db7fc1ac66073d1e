//! Recognises names that take several rows, as pandas and pivot tables write them.
//!
//! ```text
//! Price,Close,Close,Volume,Volume     a level
//! Ticker,AAA,BBB,AAA,BBB              another level
//! Date,,,,                            the names of the index, in some files
//! ```

use std::{collections::HashSet, ops::Range};

use super::{
    class::{Class, class, column_classes, is_value},
    header::is_units,
    row::Row,
};
use crate::cell::clock;

/// The most rows that a header may take.
const DEPTH: usize = 5;

pub(super) struct Stacked {
    /// The parts of each column's name, from the top.
    pub names: Vec<Vec<String>>,
    pub rows: Range<usize>,
}

/// `header` is the row that holds the names if only one does.
pub(super) fn find(rows: &[Row], header: Option<usize>) -> Option<Stacked> {
    let last = rows.len().min(header.unwrap_or(0) + DEPTH);
    let indexed = (1..last).find_map(|at| above_index(rows, at));
    indexed
        .filter(|found| header.is_none_or(|at| at >= found.rows.start || !is_unique(&rows[at])))
        .or_else(|| without_index(rows, header?))
}

/// The header whose last row, `at`, names the index and nothing else.
fn above_index(rows: &[Row], at: usize) -> Option<Stacked> {
    let (index, below) = (&rows[at], &rows[at + 1..]);
    let (depth, width) = (index.used(), rows[at - 1].used());
    if depth >= width || !index.texts().take(depth).all(|text| class(text) == Class::Word) {
        return None;
    }
    let is_level = |row: &Row| {
        let (corner, first) = (row.texts().take(depth), row.texts().nth(depth).unwrap_or(""));
        (row.used()..=row.len()).contains(&width)
            // Such as "Exported,2024-01-31".
            && !(row.used() == depth + 1 && is_value(first))
            && class(first) != Class::Missing
            && corner.clone().filter(|text| !text.is_empty()).count() <= 1
            && !corner.into_iter().any(is_value)
    };
    let start = (at.saturating_sub(DEPTH - 1)..at)
        .rev()
        .take_while(|&above| is_level(&rows[above]))
        .last()
        .filter(|start| at - start > 1)?;
    let (levels, columns) = (&rows[start..at], column_classes(below));
    let holds_values = |at: usize| columns.get(at).is_some_and(|class| class.is_value());
    // Where the index is text too, these rows could be a header and rows of data with gaps.
    let is_sure = (0..depth).any(holds_values)
        || (depth..width).any(holds_values)
            && (levels.iter().all(|level| repeats(level, depth..width))
                || levels[0].texts().take(width).skip(depth).all(|text| !text.is_empty())
                    && (repeats(&levels[0], depth..width) && levels[0].first().is_empty()
                        || levels[1..].iter().all(|level| heads(level, &columns, depth))));
    let mut names = join(levels, width, depth);
    for (parts, name) in names.iter_mut().zip(index.filled()) {
        *parts = vec![name.into()];
    }
    (is_sure && are_distinct(&names)).then_some(Stacked { names, rows: start..at + 1 })
}

/// The header that needs the rows beside `header` because its own names repeat, or because the row
/// below it cannot be data.
fn without_index(rows: &[Row], header: usize) -> Option<Stacked> {
    let is_wordy = |row: &Row| !row.texts().any(is_value);
    let data = (header + 1..rows.len().min(header + DEPTH)).find(|&at| !is_wordy(&rows[at]))?;
    let columns = column_classes(&rows[data..]);
    let is_level = |row: &Row| {
        let lead = row.texts().take_while(|text| text.is_empty()).count();
        let is_no_data = lead > 0 || columns.first().is_some_and(|class| class.is_value());
        row.used() >= columns.len()
            && heads(row, &columns, lead)
            && !is_units(row, &rows[data..])
            && (is_no_data || repeats(&rows[header], 0..columns.len()))
    };
    let end = (header + 1..data).find(|&at| !is_level(&rows[at])).unwrap_or(data);
    let width = rows[header..end].iter().map(Row::used).max()?;
    let is_group = |at: &usize| is_wordy(&rows[*at]) && rows[*at].used() <= width;
    let mut start = header;
    loop {
        let names = join(&rows[start..end], width, 0);
        if are_distinct(&names) {
            return (end - start > 1).then_some(Stacked { names, rows: start..end });
        }
        start = start.checked_sub(1).filter(is_group).filter(|start| end - start <= DEPTH)?;
    }
}

/// Whether the row names the columns from `from` on, some of which hold values. Only numbers must
/// have a name.
fn heads(row: &Row, columns: &[Class], from: usize) -> bool {
    let is_name = |text: &str| {
        class(text) == Class::Word && !text.starts_with(['=', '#']) && clock::parse(text).is_none()
    };
    let cells = || row.texts().zip(columns).skip(from);
    cells().all(|(text, &column)| is_name(text) || text.is_empty() && column != Class::Number)
        && cells().any(|(text, column)| column.is_value() && !text.is_empty())
}

/// Whether a name in these columns stands twice, or is merged across cells.
fn repeats(row: &Row, columns: Range<usize>) -> bool {
    let (mut seen, cells) = (HashSet::new(), row.texts().take(columns.end).skip(columns.start));
    cells.skip_while(|text| text.is_empty()).any(|text| text.is_empty() || !seen.insert(text))
}

fn is_unique(row: &Row) -> bool {
    !repeats(row, 0..row.used()) && row.used() > 1
}

fn are_distinct(names: &[Vec<String>]) -> bool {
    let mut seen = HashSet::new();
    names.iter().all(|parts| parts.is_empty() || seen.insert(parts))
}

/// Each column's parts from column `from` on. A merged cell holds for the empty ones after it, as
/// far as the level below has names.
fn join(levels: &[Row], width: usize, from: usize) -> Vec<Vec<String>> {
    let mut names = vec![Vec::<String>::new(); width];
    for level in levels.iter().rev() {
        let (mut merged, cells) = ("", level.texts().chain(std::iter::repeat("")));
        for (parts, text) in names.iter_mut().zip(cells).skip(from) {
            let name = if text.is_empty() && !parts.is_empty() { merged } else { text };
            // A name with nothing below it is merged downwards, and not across.
            merged = if parts.is_empty() { "" } else { name };
            if !name.is_empty() && parts.first().is_none_or(|below| below != name) {
                parts.insert(0, name.into());
            }
        }
    }
    names
}
