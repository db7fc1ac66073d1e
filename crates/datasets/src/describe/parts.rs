//! Several columns that name one thing, joined into one column.

use super::columns::Columns;
use crate::Result;
use crate::table::{Column, Kind, Source, Table};
use crate::time::{DAY, HOUR, datetime, time_of_day};

/// What stands between the parts in the joined column's name, and in a cell that is no time.
const IN_NAME: &str = "+";
const IN_CELL: &str = "|";

impl Columns {
    /// Has these columns together say which instance a row belongs to.
    pub fn set_instance(&mut self, parts: &[String]) {
        (self.instance, self.instance_parts) = (parts.join(IN_NAME), several(parts));
    }

    /// Has these columns together name the items.
    pub fn set_item(&mut self, parts: &[String]) {
        self.item = (!parts.is_empty()).then(|| parts.join(IN_NAME));
        self.item_parts = several(parts);
    }

    /// `table`, with a column for each list of parts that it does not yet have one for.
    pub(crate) fn joined(&self, mut table: Table) -> Result<Table> {
        let item = self.item.as_deref().unwrap_or_default();
        // Beside a date, a number is an hour only where a timestamp is wanted.
        for (name, parts, has_hours) in [
            (&*self.instance, &self.instance_parts, self.period.is_some()),
            (item, &self.item_parts, false),
        ] {
            if parts.is_empty() || table.columns().iter().any(|column| column.name() == name) {
                continue;
            }
            let parts = parts.iter().map(|part| Ok(table.column(part)?));
            let parts: Vec<&Column> = parts.collect::<Result<_>>()?;
            let cells = times(&parts, has_hours)?.unwrap_or_else(|| names(&parts));
            let kept = table.columns().iter().map(|column| (column.name(), Source::Shared(column)));
            let sources: Vec<_> = kept.chain([(name, Source::Texts(&cells))]).collect();
            let joined = table.stacked(1, &sources)?;
            table = joined;
        }
        Ok(table)
    }
}

fn several(parts: &[String]) -> Vec<String> {
    if parts.len() > 1 { parts.into() } else { Vec::new() }
}

/// Each row's parts side by side, or nothing if one of them is empty.
fn names(parts: &[&Column]) -> Vec<String> {
    let labels: Vec<_> = parts.iter().map(|part| part.labels()).collect();
    let name = |row: usize| {
        let cells = labels.iter().map(|part| &*part.names()[part.codes()[row] as usize]);
        let cells: Vec<&str> = cells.collect();
        if cells.contains(&"") { String::new() } else { cells.join(IN_CELL) }
    };
    (0..labels[0].codes().len()).map(name).collect()
}

/// Each row's date, time of day or both, if that is what all of `parts` make up.
fn times(parts: &[&Column], has_hours: bool) -> Result<Option<Vec<String>>> {
    let (dates, rest) = match parts[0].kind() {
        Kind::Time => (parts[0].times()?.and_then(days), &parts[1..]),
        _ => match parts.split_first_chunk().and_then(|(date, rest)| Some((dates(date)?, rest))) {
            Some((dates, rest)) => (Some(dates), rest),
            None => return Ok(times_of_day(parts, false)),
        },
    };
    let Some(dates) = dates else { return Ok(None) };
    if rest.is_empty() {
        return Ok(Some(dates));
    }
    let stamp = |(date, time): (String, String)| match date.is_empty() {
        true => date,
        false => format!("{date} {time}"),
    };
    let stamps = |times: Vec<String>| dates.into_iter().zip(times).map(stamp).collect();
    Ok(times_of_day(rest, has_hours).map(stamps))
}

fn days(times: Vec<Option<i64>>) -> Option<Vec<String>> {
    let day = |time: Option<i64>| match time {
        Some(time) => (time % DAY == 0).then(|| datetime(time).date().to_string()),
        None => Some(String::new()),
    };
    times.into_iter().map(day).collect()
}

/// The dates of a year, a month and a day. With the year last, the day leads unless the first
/// name starts as "month" does in most languages.
pub(crate) fn dates(&[first, second, third]: &[&Column; 3]) -> Option<Vec<String>> {
    let year = |column| whole_numbers(column, 1900, 2199);
    let (years, month, day) = match year(first) {
        Some(years) => (years, second, third),
        None if first.name().starts_with(['m', 'M']) => (year(third)?, first, second),
        None => (year(third)?, second, first),
    };
    let (months, days) = (whole_numbers(month, 1, 12)?, whole_numbers(day, 1, 31)?);
    let date = |row: usize| format!("{}-{:02}-{:02}", years[row], months[row], days[row]);
    Some((0..years.len()).map(date).collect())
}

fn times_of_day(parts: &[&Column], has_hours: bool) -> Option<Vec<String>> {
    let seconds = match *parts {
        [time] => time.times_of_day().or_else(|| {
            let hours = whole_numbers(time, 0, 24).filter(|_| has_hours)?;
            Some(hours.iter().map(|hour| hour * HOUR).collect())
        })?,
        [hour, minute] if minute.name().to_lowercase().starts_with("min") => {
            let pairs = whole_numbers(hour, 0, 24)?.into_iter().zip(whole_numbers(minute, 0, 59)?);
            pairs.map(|(hour, minute)| hour * HOUR + 60 * minute).collect()
        }
        _ => return None,
    };
    seconds.into_iter().map(|time| (time <= DAY).then(|| time_of_day(time))).collect()
}

/// The cells of `column`, if all are whole numbers from `least` to `most`.
pub(crate) fn whole_numbers(column: &Column, least: i64, most: i64) -> Option<Vec<i64>> {
    let numbers = (column.kind() == Kind::Number).then(|| column.numbers().ok())??;
    let whole = |&number: &f64| {
        Some(number as i64).filter(|whole| number.fract() == 0.0 && (least..=most).contains(whole))
    };
    numbers.iter().map(whole).collect()
}
