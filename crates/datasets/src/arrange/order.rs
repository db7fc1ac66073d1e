//! The order that a column's values give its rows, whatever the order of the file.

use crate::Result;
use crate::table::{Column, Kind, Labels, short_month};

pub(crate) const DAY: i64 = 86_400;

/// A sort key per row.
pub(crate) struct Keys {
    pub(crate) values: Vec<f64>,
    /// Whether they are dates, in seconds.
    pub(crate) dated: bool,
}

impl Keys {
    /// The keys of a column of dates or numbers. With `counting`, also of texts that count, such
    /// as `day 7`, `2024-W05`, `Jan-24` or `9:30`.
    pub(crate) fn of(column: &Column, labels: &Labels, counting: bool) -> Result<Option<Self>> {
        let times = match column.kind() {
            Kind::Time => column.times()?,
            Kind::Number => column.times().ok().flatten(),
            _ => None,
        };
        if let Some(times) = times {
            let times: Option<Vec<i64>> = times.into_iter().collect();
            return Ok(times.map(|times| Self { values: instants(&times, labels), dated: true }));
        }
        let values = match column.kind() {
            // Ids that are only mostly numbers are text.
            Kind::Number => column.numbers().ok().map(Vec::from),
            Kind::Text if counting => (counts(labels.names()).or_else(|| months(labels.names())))
                .map(|counts| labels.codes().iter().map(|&code| counts[code as usize]).collect()),
            _ => None,
        };
        let values = values.filter(|values| values.iter().all(|value| value.is_finite()));
        Ok(values.map(|values| Self { values, dated: false }))
    }

    pub(crate) fn are_days(&self) -> bool {
        self.dated && self.values.iter().all(|&time| time as i64 % DAY == 0)
    }
}

/// Times of day are taken less their zone, so that the hour which a clock repeats sorts rightly.
fn instants(times: &[i64], labels: &Labels) -> Vec<f64> {
    if times.iter().all(|time| time % DAY == 0) {
        return times.iter().map(|&time| time as f64).collect();
    }
    let offsets: Vec<i64> = labels.names().iter().map(|name| zone(name).unwrap_or(0)).collect();
    let instant = |(time, &code): (&i64, &u32)| (time - offsets[code as usize]) as f64;
    times.iter().zip(labels.codes()).map(instant).collect()
}

/// The seconds in a timestamp's closing `+01:00`, `+0100` or `+01`.
pub(crate) fn zone(text: &str) -> Option<i64> {
    let (clock, offset) = text.split_at(text.rfind(['+', '-'])?);
    let digits = offset[1..].replace(':', "");
    let number = i64::from(digits.parse::<u16>().ok().filter(|_| clock.contains(':'))?);
    let minutes = if digits.len() > 2 { number / 100 * 60 + number % 100 } else { number * 60 };
    Some(if offset.starts_with('-') { -60 * minutes } else { 60 * minutes })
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
        |(name, own): (&String, &Vec<u32>)| own.len() == first.len() && words(name) == pattern;
    if first.is_empty() || !names.iter().zip(&numbers).all(fits) {
        return None;
    }
    let varying: Vec<usize> =
        (0..first.len()).filter(|&at| numbers.iter().any(|own| own[at] != first[at])).collect();
    if varying.len() <= 1 {
        let at = varying.first().copied().unwrap_or(0);
        return Some(numbers.iter().map(|own| f64::from(own[at])).collect());
    }
    // A year or an hour outweighs what follows it, and a year the one number before it.
    let is_year = |at: usize| numbers.iter().all(|own| (1900..2100).contains(&own[at]));
    if pattern[0] != ":" && !is_year(0) {
        if first.len() != 2 || !is_year(1) {
            return None;
        }
        numbers.iter_mut().for_each(|own| own.reverse());
    }
    let mut sorted: Vec<_> = numbers.iter().collect();
    sorted.sort();
    Some(numbers.iter().map(|own| sorted.partition_point(|&o| o < own) as f64).collect())
}

/// A key for each of a spreadsheet's months, like `Jan-24`. That could also be the 24th of January,
/// but days read as months leave gaps, so the months must have none.
fn months(names: &[String]) -> Option<Vec<f64>> {
    let months: Vec<u32> = names.iter().map(|name| short_month(name)).collect::<Option<_>>()?;
    let mut sorted = months.clone();
    sorted.sort_unstable();
    let is_unbroken = sorted.windows(2).all(|pair| pair[1] - pair[0] == 1);
    is_unbroken.then(|| months.into_iter().map(f64::from).collect())
}
