//! A table whose rows are each made from one or more rows of another.

use super::Arranger;
use super::group::availability;
use crate::describe::columns::is_named;
use crate::table::{Column, Kind, Table};
use crate::{Columns, Duplicates, Result};

/// A row of the old table, and its weight in a new one.
pub(super) type WeightedRow = (usize, f64);

/// Why rows become one.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cause {
    /// They are parts of one slot.
    Slot,
    /// They name one item.
    Repeats(Duplicates),
    /// The same, for a model of format 2, which averages the other numbers under every rule.
    RepeatsInVersion2(Duplicates),
}

/// The rows to make.
#[derive(Default)]
pub(super) struct Merge {
    parts: Vec<WeightedRow>,
    ends: Vec<usize>,
    /// The seconds that each old row lasts, where parts are weighted by those.
    pub(super) lengths: Vec<f64>,
}

impl Merge {
    /// Plans a row of at least one part. Gives a number for it, which [`Self::apply`] replaces.
    pub(super) fn push(&mut self, parts: impl IntoIterator<Item = WeightedRow>) -> usize {
        self.parts.extend(parts);
        self.ends.push(self.parts.len());
        self.ends.len() - 1
    }

    /// The later of two parts of one row that differ in one of `columns`, and that column.
    fn difference<'a>(
        &self,
        mut columns: impl Iterator<Item = &'a Column>,
    ) -> Option<(usize, &'a str)> {
        columns.find_map(|column| {
            let labels = column.labels();
            let differ =
                |pair: &&[WeightedRow]| labels.codes()[pair[0].0] != labels.codes()[pair[1].0];
            let pair =
                (0..self.ends.len()).flat_map(|row| self.parts(row).windows(2)).find(differ)?;
            Some((pair[0].0.max(pair[1].0), column.name()))
        })
    }

    fn parts(&self, row: usize) -> &[WeightedRow] {
        &self.parts[row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]]
    }

    /// The new table, in the old one's order, with each of `rows` changed to its place there.
    ///
    /// Sums and means follow [`numbers`]. Every other cell is the first part's, or under
    /// [`Duplicates::Last`] the last's.
    pub(super) fn apply<'a>(
        &self,
        table: &Table,
        columns: &Columns,
        cause: Cause,
        rows: impl Iterator<Item = &'a mut usize>,
    ) -> Result<Table> {
        use Duplicates::Last;
        let is_last = matches!(cause, Cause::Repeats(Last) | Cause::RepeatsInVersion2(Last));
        let source = |planned: usize| {
            let parts = self.parts(planned).iter().map(|part| part.0);
            if is_last { parts.max() } else { parts.min() }.unwrap_or(0)
        };
        let mut order: Vec<usize> = (0..self.ends.len()).collect();
        order.sort_by_cached_key(|&planned| source(planned));
        let mut places = vec![0; order.len()];
        order.iter().enumerate().for_each(|(row, &planned)| places[planned] = row);
        rows.for_each(|row| *row = places[*row]);
        let sources: Vec<usize> = order.iter().map(|&planned| source(planned)).collect();

        let mut changed = Vec::new();
        let is_changed = |column: &&Column| {
            self.parts.len() > self.ends.len() || is_amount(table, column, columns, cause)
        };
        for column in table.columns().iter().filter(is_changed) {
            let Some((old, how)) = numbers(table, column, columns, cause)? else { continue };
            let combine = |&planned: &usize| how.combine(self.parts(planned), &old, &self.lengths);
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

impl Arranger<'_> {
    /// A row that `merge` may not make one with another: there is no rule, and they are no copies.
    pub(super) fn conflict(&self, merge: &Merge) -> Option<usize> {
        let columns = self.table.columns().iter().filter(|_| self.columns.duplicates.is_none());
        Some(merge.difference(columns.filter(|column| !column.is_index()))?.0)
    }

    /// Makes the table that `merge` plans. `rows` stand for its rows in turn, and get their places.
    pub(super) fn merge_duplicates<'a>(
        &mut self,
        merge: &Merge,
        rows: impl Iterator<Item = &'a mut usize>,
    ) -> Result<()> {
        let (table, rule) =
            (self.table.clone(), self.columns.duplicates.unwrap_or(Duplicates::First));
        let read = self.columns.constraints.iter().filter_map(|name| table.column(name).ok());
        let is_blended = matches!(rule, Duplicates::Sum | Duplicates::Mean);
        let read = read.filter(|column| is_blended && column.kind() == Kind::Number);
        if let Some((row, name)) = merge.difference(read).filter(|_| self.model.is_none()) {
            self.warnings.push(format!(
                "{}: `{name}` differs between rows that data.duplicates merges, and the problem \
                 takes the last one's; if that is wrong, correct it",
                table.place(row)
            ));
        }
        let cause = if self.is_version_2() { Cause::RepeatsInVersion2 } else { Cause::Repeats };
        let mut places: Vec<usize> = (0..merge.ends.len()).collect();
        self.table = merge.apply(&table, self.columns, cause(rule), places.iter_mut())?;
        self.merged = vec![1.0; places.len()];
        for (planned, (row, place)) in rows.zip(places).enumerate() {
            (*row, self.merged[place]) = (place, merge.parts(planned).len() as f64);
        }
        Ok(())
    }

    /// Warns if an instance from `row` on, whose `rows` add up to `items`, seems to be there twice.
    pub(super) fn warn_if_pasted(&mut self, row: usize, rows: usize, items: usize) {
        if self.columns.is_summed() && rows == 2 * items {
            self.warn_once(format!(
                "{}: this instance has twice as many rows as items, and data.duplicates adds them \
                 up; if it was pasted twice, remove one copy",
                self.table.place(row)
            ));
        }
    }
}

#[derive(Clone, Copy)]
enum Combine {
    Sum,
    /// Of each part's share of its row.
    Shares,
    /// Of the parts that are not missing.
    Mean,
    /// Missing if any part is.
    WholeMean,
    Last,
    Least,
    Greatest,
}

impl Combine {
    fn combine(self, parts: &[WeightedRow], old: &[f64], lengths: &[f64]) -> f64 {
        let values = || parts.iter().map(|part| old[part.0]);
        match self {
            Self::Sum => values().sum(),
            Self::Shares => {
                parts.iter().map(|&(row, seconds)| old[row] * (seconds / lengths[row])).sum()
            }
            Self::Least => values().fold(f64::INFINITY, f64::min),
            Self::Greatest => values().fold(f64::NEG_INFINITY, f64::max),
            Self::Last => parts.iter().map(|part| part.0).max().map_or(f64::NAN, |row| old[row]),
            Self::WholeMean if values().any(f64::is_nan) => f64::NAN,
            Self::Mean | Self::WholeMean => {
                // Measured from the first, equal values keep their last bit.
                let known = || parts.iter().filter(|part| !old[part.0].is_nan());
                let Some(first) = known().next().map(|part| old[part.0]) else { return f64::NAN };
                let sum: f64 = known().map(|&(row, weight)| weight * (old[row] - first)).sum();
                first + sum / known().map(|part| part.1).sum::<f64>()
            }
        }
    }
}

fn is_amount(table: &Table, column: &Column, columns: &Columns, cause: Cause) -> bool {
    cause == Cause::Slot && columns.amounts.iter().any(|name| is_named(table, column, name))
}

/// The numbers of `column` and how they combine, unless it takes one part's cell.
fn numbers(
    table: &Table,
    column: &Column,
    columns: &Columns,
    cause: Cause,
) -> Result<Option<(Vec<f64>, Combine)>> {
    let is = |name: &String| is_named(table, column, name);
    if is_amount(table, column, columns, cause) {
        return Ok(Some((column.numbers()?.into(), Combine::Shares)));
    }
    let of_targets = match cause {
        Cause::Slot => Some(Combine::WholeMean),
        Cause::Repeats(Duplicates::First | Duplicates::Last) => return Ok(None),
        Cause::Repeats(rule) | Cause::RepeatsInVersion2(rule) => match rule {
            Duplicates::Sum => Some(Combine::Sum),
            Duplicates::Mean => Some(Combine::Mean),
            Duplicates::First | Duplicates::Last => None,
        },
    };
    if columns.is_afterwards(table, column) {
        return of_targets.map(|how| Ok((column.numbers()?.into(), how))).transpose();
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
    // A level or a limit that no row states must not reach a decision.
    let is_limit =
        cause != Cause::Slot && columns.constraints.iter().chain(&columns.states).any(is);
    match column.numbers() {
        Ok(numbers) if is_limit => Ok(Some((numbers.into(), Combine::Last))),
        Ok(numbers) => Ok(Some((numbers.into(), Combine::Mean))),
        // A fault in a column that nothing reads does no harm.
        Err(_) if columns.features.as_ref().is_some_and(|names| !names.iter().any(is)) => Ok(None),
        Err(error) => Err(error.into()),
    }
}
