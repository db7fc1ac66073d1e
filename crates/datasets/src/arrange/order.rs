//! A column's distinct ids, and the order that their values give them, whatever the file's.

use std::sync::Arc;

use crate::Result;
use crate::error::invalid;
use crate::table::{Column, Kind, Labels, Table};
use crate::time::moment::{Moment, Reading};
use crate::time::{DAY, datetime, months, time_of_day};

/// The labels of a column in which every row needs one.
pub(crate) fn required_labels(table: &Table, column: &Column) -> Result<Labels> {
    let labels = column.labels();
    if let Some(empty) = labels.names().iter().position(String::is_empty) {
        let row = labels.codes().iter().position(|&code| code as usize == empty).unwrap_or(0);
        invalid!(
            "{}: `{}` is empty; fill it in or remove the row",
            table.place(row),
            column.name()
        );
    }
    Ok(labels)
}

/// The distinct values of a column that names instances or items.
pub(crate) struct Ids {
    labels: Labels,
    pub(crate) names: Vec<Arc<str>>,
    /// Each one's sort key, if they have an order.
    pub(crate) keys: Option<Vec<f64>>,
    /// Each one's time, if they are dates.
    pub(crate) moments: Option<Vec<Moment>>,
    /// Whether they are named by their time on the table's clock, and not as they were written.
    pub(crate) renamed: bool,
}

impl Ids {
    /// Dates and numbers have keys. With `counting`, so have texts that count, such as `day 7`,
    /// `2024-W05`, `Jan-24` or `9:30`. With `is_stated`, the user has chosen the zone of `reading`.
    pub(crate) fn read(
        table: &Table,
        column: &Column,
        counting: bool,
        (reading, is_stated): (&Reading, bool),
    ) -> Result<Self> {
        let labels = required_labels(table, column)?;
        let mut firsts = Vec::with_capacity(labels.names().len());
        for (row, &code) in labels.codes().iter().enumerate() {
            if code as usize == firsts.len() {
                firsts.push(row);
            }
        }
        let names = labels.names().iter().map(|name| name.as_str().into()).collect();
        let mut ids = Self { labels, names, keys: None, moments: None, renamed: false };
        let stamps = match column.kind() {
            Kind::Time => column.stamps()?,
            Kind::Number => column.stamps().ok().flatten(),
            _ => None,
        };
        if let Some(stamps) = stamps {
            let Some(stamps) = firsts.iter().map(|&row| stamps[row]).collect::<Option<Vec<_>>>()
            else {
                return Ok(ids);
            };
            let moments: Vec<_> = stamps.iter().copied().map(reading.reader(column, 0)).collect();
            let are_days = are_days(&moments);
            ids.renamed = (stamps.iter().zip(&moments)).any(|(stamp, moment)| {
                stamp.civil != moment.local || is_stated && stamp.offset.is_some()
            });
            if ids.renamed {
                ids.names = moments.iter().map(|&moment| name(moment, are_days, reading)).collect();
            }
            let key =
                |moment: &Moment| if are_days { moment.local } else { moment.instant() } as f64;
            (ids.keys, ids.moments) = (Some(moments.iter().map(key).collect()), Some(moments));
            return Ok(ids);
        }
        let names = ids.labels.names();
        let keys = match months::dotted(names).filter(|_| counting) {
            Some(Ok(keys)) => Some(keys),
            Some(Err(name)) => invalid!(
                "{}: `{name}` in `{}` stands for January and for October, whose 0 was lost when the \
                 months were saved as numbers; write them like 2024-10",
                table.name(),
                column.name()
            ),
            // Ids that are only mostly numbers are text.
            None if column.kind() == Kind::Number => {
                column.numbers().ok().map(|all| firsts.iter().map(|&row| all[row]).collect())
            }
            None if column.kind() == Kind::Text && counting => {
                counts(names).or_else(|| months::named(names))
            }
            None => None,
        };
        ids.keys = keys.filter(|keys: &Vec<f64>| keys.iter().all(|key| key.is_finite()));
        Ok(ids)
    }

    /// The position of the id of `row`.
    pub(crate) fn code(&self, row: usize) -> usize {
        self.labels.codes()[row] as usize
    }

    /// Their times, if they are dates without a time of day.
    pub(crate) fn days(&self) -> Option<&[Moment]> {
        self.moments.as_deref().filter(|moments| are_days(moments))
    }
}

fn are_days(moments: &[Moment]) -> bool {
    moments.iter().all(|moment| moment.local % DAY == 0)
}

/// `2024-03-31 13:30`, or the date alone.
pub(crate) fn name(moment: Moment, is_day: bool, reading: &Reading) -> Arc<str> {
    let date = datetime(moment.local).date();
    if is_day {
        return date.to_string().into();
    }
    let is_second = reading.zone().is_some() && reading.place(moment.local).offset > moment.offset;
    let again = if is_second { crate::time::REPEAT } else { "" };
    format!("{date} {}{again}", time_of_day(moment.local.rem_euclid(DAY))).into()
}

/// A key for each name, if the names differ only in numbers whose weight is plain.
fn counts(names: &[String]) -> Option<Vec<f64>> {
    fn words(name: &str) -> Vec<&str> {
        name.split(|letter: char| letter.is_ascii_digit()).filter(|word| !word.is_empty()).collect()
    }
    let numbers = |name: &String| -> Option<Vec<u32>> {
        let runs = name.split(|letter: char| !letter.is_ascii_digit());
        runs.filter(|run| !run.is_empty()).map(|run| run.parse().ok()).collect()
    };
    let pattern = words(names.first()?);
    let mut numbers: Vec<Vec<u32>> = names.iter().map(numbers).collect::<Option<_>>()?;
    let first = &numbers[0];
    let fits =
        |(name, parts): (&String, &Vec<u32>)| parts.len() == first.len() && words(name) == pattern;
    if first.is_empty() || !names.iter().zip(&numbers).all(fits) {
        return None;
    }
    let varying: Vec<usize> =
        (0..first.len()).filter(|&at| numbers.iter().any(|parts| parts[at] != first[at])).collect();
    if varying.len() <= 1 {
        let at = varying.first().copied().unwrap_or(0);
        return Some(numbers.iter().map(|parts| f64::from(parts[at])).collect());
    }
    // A year or an hour outweighs what follows it, and a year the one number before it.
    let is_year = |at: usize| numbers.iter().all(|parts| (1900..2100).contains(&parts[at]));
    if pattern[0] != ":" && !is_year(0) {
        if first.len() != 2 || !is_year(1) {
            return None;
        }
        numbers.iter_mut().for_each(|parts| parts.reverse());
    }
    let mut sorted: Vec<_> = numbers.iter().collect();
    sorted.sort();
    Some(numbers.iter().map(|parts| sorted.partition_point(|&o| o < parts) as f64).collect())
}
