//! Reads a column of dates or of times of day.

use super::{
    base::Column,
    orders::{self, ORDERS},
    ranges::{Dash, Dashes},
};
use crate::{
    cell::{Cell, clock, date},
    error::Result,
    format::DateOrder::{self, DayFirst, MonthFirst, YearFirst},
    store::{Kind, OrderEvidence},
};

/// A date and time as a cell gives it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stamp {
    /// Seconds since 1970 on the clock as written.
    pub civil: i64,
    /// How many seconds that clock is ahead of UTC, where the cell states it.
    pub offset: Option<i32>,
}

impl Column {
    /// The cells as seconds since 1970 on the clock as written, whatever zone follows it, with
    /// `None` for a missing cell. `Ok(None)` if the column is not dates.
    ///
    /// A column of the form 20240131 has [`Kind::Number`] and reads as dates too. A range such as
    /// `2024-01-31 13:00 - 14:00` gives its start.
    ///
    /// # Errors
    /// A cell among dates is none, or reads two ways (03/04/2024) with nothing to settle it.
    pub fn times(&self) -> Result<Option<Vec<Option<i64>>>> {
        read(self, |_, civil, _| civil)
    }

    /// The same as [`Column::times`], each with the offset that its cell states: `Z`, `UTC`, `GMT`,
    /// `+01:00`, `+0530`, `+01` or `UTC+1`. An abbreviation such as `CET` states none. A Parquet
    /// timestamp with a zone is given in UTC.
    ///
    /// # Errors
    /// Those of [`Column::times`], or nothing shows whether `22:00-06:00` is a range or an offset.
    pub fn stamps(&self) -> Result<Option<Vec<Option<Stamp>>>> {
        let implied = self.field().declared.is_utc.then_some(0);
        let (mut dashes, mut is_iso) = (Dashes::default(), true);
        let mut dashed = Vec::new();
        let stamps = read(self, |row, civil, written| {
            if written.clock.may_be_range {
                dashes.see(row, written.clock);
                dashed.push(row);
                is_iso &= written.is_iso;
            }
            Stamp { civil, offset: written.clock.offset.or(implied) }
        });
        let Some(mut stamps) = stamps? else { return Ok(None) };
        match dashes.verdict() {
            Dash::Range => {
                for row in dashed {
                    stamps[row] = stamps[row].map(|stamp| Stamp { offset: None, ..stamp });
                }
            }
            Dash::Open(row) if !is_iso => {
                let text = self.cells().find(|at, cell| (at == row).then(|| cell.text.to_owned()));
                let problem = "could end in an offset from UTC or in the end of a range; write an \
                               offset like 22:00:00-06:00, or a range like 22:00 - 06:00";
                return Err(self.fault(row, &text.unwrap_or_default(), problem));
            }
            Dash::Offset | Dash::Open(_) => {}
        }
        Ok(Some(stamps))
    }

    /// The cells as seconds since midnight, if every one is a time of day with a colon or with AM
    /// or PM: `9:30`, `13:05:00`, `1 PM`, `24:00`, or a range, `00:00 - 01:00` or `00 - 01`, as its
    /// start.
    pub fn times_of_day(&self) -> Option<Vec<i64>> {
        let mut times = Vec::new();
        let add = |_, cell: Cell| {
            let seconds = clock::parse(cell.text).or_else(|| clock::hour_range(cell.text));
            seconds.map(|seconds| times.push(seconds.into())).ok_or(())
        };
        self.cells().try_each(add).ok()?;
        (!times.is_empty()).then_some(times)
    }
}

/// Gives `make` each date's row, its civil seconds and its parts.
fn read<T>(
    column: &Column,
    mut make: impl FnMut(usize, i64, &date::Written) -> T,
) -> Result<Option<Vec<Option<T>>>> {
    let (sheet, cells) = (column.sheet(), column.cells());
    let is_date = |text: &str| sheet.is_missing(text) || date::parse(text).is_some();
    // 20240131 is a number and a date.
    let all_dates = || cells.find(|_, cell| (!is_date(cell.text)).then_some(())).is_none();
    if !(column.kind() == Kind::Time || column.kind() == Kind::Number && all_dates()) {
        return Ok(None);
    }
    let OrderEvidence { possible, witness } = orders::settle(column)?;
    let (mut times, mut dates) = (Vec::with_capacity(sheet.rows), date::Parser::default());
    cells.try_each(|row, cell| {
        if sheet.is_missing(cell.text) {
            times.push(None);
            return Ok(());
        }
        let fault = |problem: String| Err(column.fault(row, cell.text, problem));
        let Some(written) = dates.parse(cell.text) else {
            return fault("is not a date; write it like 2024-01-31, or delete the row".into());
        };
        let choices = if written.order.is_some() { &possible[..1] } else { &possible[..] };
        let mut readings = choices.iter().filter_map(|&order| written.resolve(order));
        match readings.next() {
            Some(time) if readings.all(|other| other == time) => {
                times.push(Some(make(row, time, &written)))
            }
            Some(_) => return fault(ambiguous(&written, &possible)),
            None if ORDERS.iter().all(|&order| written.resolve(order).is_none()) => {
                return fault("is not a day of the calendar; correct it".into());
            }
            None => return fault(contradiction(witness.as_deref())),
        }
        Ok(())
    })?;
    Ok(Some(times))
}

fn ambiguous(written: &date::Written, possible: &[DateOrder]) -> String {
    let choice = |&order: &DateOrder| {
        let name = match order {
            DayFirst => "day-first",
            MonthFirst => "month-first",
            YearFirst => "year-first",
        };
        Some(format!("\"{name}\" to read it as {}", written.day(order)?))
    };
    let choices: Vec<_> = possible.iter().filter_map(choice).collect();
    format!(
        "is ambiguous, and nothing else in the file settles it; set data.format.date_order = {}",
        choices.join(", or ")
    )
}

fn contradiction(witness: Option<&str>) -> String {
    match witness {
        Some(witness) => {
            format!("has day and month in another order than {witness}; use one order throughout")
        }
        None => "does not fit data.format.date_order; correct one or the other".into(),
    }
}
