//! Months that a file writes so that they read as numbers or as text.

use crate::table::short_month;

/// A key for each of a spreadsheet's months, like `Jan-24`. That could also be the 24th of January,
/// but days read as months leave gaps, so the months must have none.
pub(crate) fn named(names: &[String]) -> Option<Vec<f64>> {
    let months: Vec<u32> = names.iter().map(|name| short_month(name)).collect::<Option<_>>()?;
    let mut sorted = months.clone();
    sorted.sort_unstable();
    let is_unbroken = sorted.windows(2).all(|pair| pair[1] - pair[0] == 1);
    is_unbroken.then(|| months.into_iter().map(f64::from).collect())
}

/// A key for each name, if they are all months or weeks like `01.2024` or `2024.1`.
///
/// # Errors
/// With the name that stands for two months, where saving them as numbers took October's 0 away.
pub(crate) fn dotted(names: &[String]) -> Option<Result<Vec<f64>, &str>> {
    let parts: Vec<(&str, &str)> =
        names.iter().map(|name| name.split_once('.')).collect::<Option<_>>()?;
    let is_year_first = parts.iter().all(|part| part.0.len() == 4);
    // A number's closing zeros are lost: 2024.10 beside 2024.09, and the year of 1.2020.
    let is_padded = is_year_first && parts.iter().any(|part| part.1.starts_with('0'));
    let read = |&(first, second): &(&str, &str)| {
        let (year, month) = match is_year_first {
            true if is_padded => (first.into(), format!("{second:0<2}")),
            true => (first.into(), second.into()),
            false => (format!("{second:0<4}"), first.into()),
        };
        let (year, month) = (year.parse::<u32>().ok()?, month.parse::<u32>().ok()?);
        ((1900..2100).contains(&year) && (1..=53).contains(&month)).then_some((year, month))
    };
    let months: Vec<(u32, u32)> = parts.iter().map(read).collect::<Option<_>>()?;
    let has = |year: u32, month: u32| months.contains(&(year, month));
    let hides_october = |&(year, month): &(u32, u32)| {
        is_year_first && !is_padded && month == 1 && has(year, 11) && !has(year, 10)
    };
    if let Some(at) = months.iter().position(hides_october) {
        return Some(Err(&names[at]));
    }
    let per_year = if months.iter().all(|month| month.1 <= 12) { 12 } else { 53 };
    Some(Ok(months.iter().map(|month| f64::from(per_year * month.0 + month.1)).collect()))
}
