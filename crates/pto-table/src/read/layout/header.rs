//! Finds the column names among a file's first rows, none of which is blank.

use std::collections::{BTreeMap, HashSet};

use super::{
    class::{Class, class, column_classes, is_value},
    row::Row,
    totals::is_labelled,
};
use crate::{
    cell::{clock, date, number, words},
    format::Format,
};

/// How many rows are looked at.
pub(crate) const SAMPLE_ROWS: usize = 200;

/// The table's width: the count of cells that most cells' rows have, less trailing empty columns.
fn width(rows: &[Row]) -> usize {
    let mut votes = BTreeMap::<usize, usize>::new();
    // The lower half has the last word, since titles may outnumber a short table's rows.
    for (index, row) in rows.iter().enumerate() {
        *votes.entry(row.len()).or_default() += if 2 * index < rows.len() { 1 } else { 2 };
    }
    let usual = votes.into_iter().max_by_key(|&(len, votes)| (votes * len.min(2), len));
    let alike = rows.iter().filter(|row| Some(row.len()) == usual.map(|usual| usual.0));
    alike.map(Row::used).max().unwrap_or(0)
}

fn fits(row: &Row, width: usize) -> bool {
    row.used() <= width && width <= row.len()
}

/// How many different names a row offers, if it holds no value and is more than a title.
fn names(row: &Row, width: usize) -> Option<usize> {
    if row.texts().any(is_value) {
        return None;
    }
    let count = row.filled().collect::<HashSet<_>>().len();
    // An index column has no name.
    let lacks_index = row.first().is_empty() && count + 1 == width;
    let is_full = row.filled().count() == width;
    let has_word = row.filled().any(|text| !words::is_missing(text));
    (has_word && (2 * count > width || lacks_index || is_full)).then_some(count)
}

/// Which row holds the names, or else which row starts the data without any.
pub(crate) fn find(rows: &[Row]) -> Result<usize, usize> {
    let width = width(rows);
    let is_wide = |row: &Row| 2 * row.filled().count() > width;
    let follows_gap = |index: usize| index > 0 && rows[index].line > rows[index - 1].line + 1;
    // A row such as "Exported,2024-01-31" is not yet data if a row of names soon follows.
    let is_data = |index: usize| {
        let row = &rows[index];
        let is_detail = row.filled().count() <= 2 && !is_value(row.first());
        let is_headed = || {
            let mut below = rows.iter().enumerate().skip(index + 1).take(30);
            let found = below.find(|(_, row)| names(row, width).is_some());
            found.is_some_and(|(at, row)| {
                let is_named = row.filled().all(|text| !words::is_missing(text));
                (width > 2 || follows_gap(at) && is_named) && at + 1 < rows.len()
            })
        };
        fits(row, width) && is_wide(row) && row.texts().any(is_value) && !(is_detail && is_headed())
    };
    let data = (0..rows.len()).find(|&index| is_data(index));
    let above = &rows[..data.unwrap_or(rows.len())];

    let mut best: Option<(usize, (bool, usize))> = None;
    for (index, row) in above.iter().enumerate() {
        let Some(count) = names(row, width) else { continue };
        let rank = (fits(row, width), count);
        let wins = best.is_none_or(|(at, top)| match data {
            // Group names stand above the names and units below, and both repeat themselves.
            Some(data) if data - at <= 12 => {
                rank > top || rank == top && follows_gap(index) && is_steady(&rows[index + 1..])
            }
            // Among rows of text alone, only the shape tells names from data.
            _ => rank.0 && !top.0,
        });
        if wins {
            best = Some((index, rank));
        }
    }
    match (best, data) {
        (Some((index, (true, _))), _) => Ok(index),
        (Some((index, _)), Some(data))
            if is_value(rows[data].first())
                && short_width(&rows[index], &rows[data..]).is_some() =>
        {
            Ok(index)
        }
        (_, Some(data)) if names_with_values(&rows[data..]) => Ok(data),
        (Some((index, _)), _) => Ok(index),
        // Many columns may lack a name.
        (None, Some(data)) => above
            .iter()
            .rposition(|row| fits(row, width) && row.used() > 1 && !row.texts().any(is_value))
            .ok_or(data),
        (None, None) => Ok(rows.iter().position(|row| fits(row, width)).unwrap_or(0)),
    }
}

/// Whether these rows are surely data with values, and not text with a stray number.
fn is_steady(rows: &[Row]) -> bool {
    rows.len() > 1 && rows.iter().take(4).all(|row| row.texts().any(is_value))
}

/// Whether the first row is a header although it holds numbers or dates, as in "day,1,2,3".
fn names_with_values(rows: &[Row]) -> bool {
    let Some((first, below)) = rows.split_first() else { return false };
    let classes = |row: &Row| row.texts().map(class).collect::<Vec<_>>();
    let below: Vec<_> = below.iter().take(8).map(classes).collect();
    let heads_values = first.texts().enumerate().any(|(index, name)| {
        let column = below.iter().filter_map(|row| row.get(index).copied());
        let mut column = column.filter(|&class| class != Class::Missing);
        let Some(usual) = column.next() else { return false };
        column.all(|class| class == usual)
            && match (class(name), usual) {
                (Class::Word, Class::Date) | (Class::Date, Class::Number) => true,
                (Class::Word, Class::Number) => name.starts_with(char::is_alphabetic),
                _ => false,
            }
    });
    let numbered: Option<Vec<u32>> =
        first.filled().filter(|text| is_value(text)).map(|text| text.parse().ok()).collect();
    let counts_up = numbered.is_some_and(|names| {
        let starts_right = match names[..] {
            [0, _, _, ..] | [1900..=2100, _, ..] => true,
            [1, _, _, ..] => !is_value(first.first()),
            _ => false,
        };
        starts_right && names.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]))
    });
    heads_values || counts_up
}

/// How well rows split by some delimiter make a table: whether a header fits, and how many rows do.
pub(crate) fn score(rows: &[Row], format: &Format, delimiter: u8) -> Option<(bool, usize)> {
    let width = width(rows);
    let fitting = rows.iter().filter(|row| fits(row, width)).count();
    let is_split = rows.iter().filter(|row| row.len() > 1).count() >= fitting;
    if !is_split || fitting == 0 {
        return None;
    }
    let header = if format.header_line.is_some() { Ok(0) } else { find(rows) };
    let is_named = header.is_ok_and(|index| {
        // Splitting the texts of a single column must not turn its name into a title.
        let is_whole = fits(&rows[index], width)
            || delimiter != b' ' && short_width(&rows[index], &rows[index + 1..]).is_some();
        is_whole && (index == 0 || has_values(&rows[index..]))
    });
    Some((is_named, fitting))
}

/// The count of cells in the rows of data, if all have the same and the header has more names.
pub(super) fn short_width(header: &Row, below: &[Row]) -> Option<usize> {
    let is_data = |row: &&Row| row.used() > 1 && !row.same_cells(header) && !is_labelled(row);
    let mut lengths = below.iter().filter(is_data).map(Row::len);
    let length = lengths.next().filter(|&length| length < header.used())?;
    (lengths.all(|other| other == length) && has_values(below)).then_some(length)
}

/// Whether a row holds nothing but units, as in "[kg]" and "€/MWh". Beside a dash, which stands for
/// no unit, any word above a column of values is one.
pub(super) fn is_units(row: &Row, below: &[Row]) -> bool {
    let is_unit = |text: &str| {
        let is_bracketed = text.starts_with(['[', '(']) && text.ends_with([']', ')']);
        is_bracketed && !is_value(text) || text.split('/').all(number::is_known_unit)
    };
    let is_telling =
        |text: &str| is_unit(text) && (text.len() > 1 || !text.starts_with(char::is_alphabetic));
    let (has_dash, columns) = (row.filled().any(words::is_dash), column_classes(below));
    let has_unit = row.filled().any(is_telling);
    let mut cells = row.texts().enumerate().filter(|cell| !cell.1.is_empty());
    row.len() > 1
        && (has_dash || has_unit)
        && cells.all(|(index, text)| {
            let heads_values = columns.get(index).is_some_and(|column| column.is_value());
            let is_word = class(text) == Class::Word && clock::parse(text).is_none();
            words::is_dash(text) || has_unit && is_unit(text) || has_dash && heads_values && is_word
        })
}

pub(crate) fn has_values(rows: &[Row]) -> bool {
    rows.iter().any(|row| row.texts().any(is_value))
}

/// Whether unsplit lines are a name above whole values, such as "1,5" or "2024-01-31 12:00".
pub(crate) fn is_one_column(rows: &[Row]) -> bool {
    rows.split_first().is_some_and(|(name, below)| {
        class(name.first()) == Class::Word
            && !name.first().contains([',', ';', '\t', '|'])
            && below.iter().all(|row| class(row.first()) != Class::Word)
    })
}

/// Whether unsplit lines are a name above times such as "2024-01-31 12:00" or "1:00 PM", which a
/// name with a space would otherwise cut in two.
pub(crate) fn is_column_of_times(rows: &[Row]) -> bool {
    let is_time = |text: &str| {
        let last = text.rsplit(' ').next().unwrap_or(text);
        (date::parse(text).is_some() || clock::parse(text).is_some())
            && text.contains(':')
            && !text.contains("  ")
            && last.parse::<i8>().is_err()
    };
    let is_name = |row: &Row| class(row.first()) == Class::Word && !row.first().starts_with("# ");
    let start = rows.iter().position(|row| is_time(row.first()));
    start.is_some_and(|start| {
        start > 0
            && is_name(&rows[start - 1])
            && rows[start..].iter().all(|row| is_time(row.first()))
    })
}
