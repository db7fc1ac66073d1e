//! A table whose rows are each made from one or more rows of another.

use super::group::availability;
use crate::describe::columns::is_named;
use crate::table::{Column, Kind, Table};
use crate::{Columns, Duplicates, Result};

/// A row of the old table, and its weight in a new one.
pub(super) type WeightedRow = (usize, f64);

/// The rows to make.
#[derive(Default)]
pub(super) struct Merge {
    parts: Vec<WeightedRow>,
    ends: Vec<usize>,
}

impl Merge {
    /// Plans a row of at least one part. Gives a number for it, which [`Self::apply`] replaces.
    pub(super) fn push(&mut self, parts: impl IntoIterator<Item = WeightedRow>) -> usize {
        self.parts.extend(parts);
        self.ends.push(self.parts.len());
        self.ends.len() - 1
    }

    /// How many rows the planned `row` is made of.
    pub(super) fn count(&self, row: usize) -> f64 {
        self.parts(row).len() as f64
    }

    fn parts(&self, row: usize) -> &[WeightedRow] {
        &self.parts[row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]]
    }

    /// The new table, in the old one's order, with each of `rows` changed to its place there.
    ///
    /// The target follows `rule`, other numbers are averaged, and an item is available if all its
    /// parts are. Texts and codes are the first part's, or under [`Duplicates::Last`] the last's.
    pub(super) fn apply<'a>(
        &self,
        table: &Table,
        columns: &Columns,
        rule: Duplicates,
        rows: impl Iterator<Item = &'a mut usize>,
    ) -> Result<Table> {
        let source = |planned: usize| {
            let parts = self.parts(planned).iter().map(|part| part.0);
            if rule == Duplicates::Last { parts.max() } else { parts.min() }.unwrap_or(0)
        };
        let mut order: Vec<usize> = (0..self.ends.len()).collect();
        order.sort_by_cached_key(|&planned| source(planned));
        let mut places = vec![0; order.len()];
        order.iter().enumerate().for_each(|(row, &planned)| places[planned] = row);
        rows.for_each(|row| *row = places[*row]);
        let sources: Vec<usize> = order.iter().map(|&planned| source(planned)).collect();

        let mut changed = Vec::new();
        for column in table.columns().iter().filter(|_| self.parts.len() > self.ends.len()) {
            let Some((old, how)) = numbers(table, column, columns, rule)? else { continue };
            let combine = |&planned: &usize| how.combine(self.parts(planned), &old);
            let new: Vec<f64> = order.iter().map(combine).collect();
            // A column that comes out the same keeps its text.
            if new.iter().zip(&sources).any(|(new, &row)| new.to_bits() != old[row].to_bits()) {
                changed.push((column.name(), new));
            }
        }
        let changed: Vec<_> = changed.iter().map(|(name, new)| (*name, &new[..])).collect();
        Ok(table.select(&sources)?.with_numbers(&changed)?)
    }
}

#[derive(Clone, Copy)]
enum Combine {
    Sum,
    Mean,
    Least,
    Greatest,
}

impl Combine {
    fn combine(self, parts: &[WeightedRow], old: &[f64]) -> f64 {
        let values = || parts.iter().map(|part| old[part.0]);
        match self {
            Self::Sum => values().sum(),
            Self::Least => values().fold(f64::INFINITY, f64::min),
            Self::Greatest => values().fold(f64::NEG_INFINITY, f64::max),
            Self::Mean => {
                // Measured from the first, equal values keep their last bit.
                let known = || parts.iter().filter(|part| !old[part.0].is_nan());
                let Some(first) = known().next().map(|part| old[part.0]) else { return f64::NAN };
                let sum: f64 = known().map(|&(row, weight)| weight * (old[row] - first)).sum();
                first + sum / known().map(|part| part.1).sum::<f64>()
            }
        }
    }
}

/// The numbers of `column` and how they combine, unless it takes one part's cell.
fn numbers(
    table: &Table,
    column: &Column,
    columns: &Columns,
    rule: Duplicates,
) -> Result<Option<(Vec<f64>, Combine)>> {
    let is = |name: &String| is_named(table, column, name);
    if is(&columns.target) || columns.outcomes().iter().any(is) {
        return Ok(match rule {
            Duplicates::Sum => Some((column.numbers()?.into(), Combine::Sum)),
            Duplicates::Mean => Some((column.numbers()?.into(), Combine::Mean)),
            Duplicates::First | Duplicates::Last => None,
        });
    }
    for (name, yes, how) in [
        (&columns.available, true, Combine::Least),
        (&columns.unavailable, false, Combine::Greatest),
    ] {
        if name.as_ref().is_some_and(is) {
            let marks = availability(table, column, yes)?.into_iter();
            return Ok(Some((marks.map(|open| f64::from(open == yes)).collect(), how)));
        }
    }
    let mut ids = [&columns.instance].into_iter().chain(&columns.item).chain(&columns.series);
    if column.kind() != Kind::Number
        || ids.any(is)
        || columns.is_category(table, column)
        || column.is_codes()
    {
        return Ok(None);
    }
    match column.numbers() {
        Ok(numbers) => Ok(Some((numbers.into(), Combine::Mean))),
        // A fault in a column that nothing reads does no harm.
        Err(_) if columns.features.as_ref().is_some_and(|names| !names.iter().any(is)) => Ok(None),
        Err(error) => Err(error.into()),
    }
}
