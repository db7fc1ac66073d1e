//! What is known about a stock at today's close.

use super::quotes::Quote;

pub(super) const NAMES: [&str; 7] = [
    "return_1w",
    "return_1m",
    "return_3m",
    "return_6m",
    "volatility_1m",
    "volatility_6m",
    "relative_volume",
];

/// The features, in the order of [`NAMES`], of a history whose last entry is today. `None` unless
/// there is a price today and at each of the positions `months_ago`.
pub(super) fn of(history: &[Option<Quote>], months_ago: [usize; 6]) -> Option<[f64; NAMES.len()]> {
    let today = (*history.last()?)?;
    if months_ago.iter().any(|&day| history[day].is_none()) {
        return None;
    }
    let since = |months: usize| &history[months_ago[months - 1]..];
    let gain = |months| Some(today.return_since(since(months)[0]?));
    // The latest price that is at least five trading days old.
    let last_week = history.iter().rev().skip(5).find_map(|quote| *quote)?;
    let usual_volume = mean_volume(&since(6)[1..]);
    Some([
        today.return_since(last_week),
        gain(1)?,
        gain(3)?,
        gain(6)?,
        volatility(since(1)),
        volatility(since(6)),
        if usual_volume > 0.0 { mean_volume(&since(1)[1..]) / usual_volume } else { 1.0 },
    ])
}

/// The standard deviation of the returns from each quote to the next.
fn volatility(days: &[Option<Quote>]) -> f64 {
    let quotes = days.iter().flatten();
    let returns = quotes.clone().zip(quotes.skip(1)).map(|(old, new)| new.return_since(*old));
    let centre = mean(returns.clone());
    mean(returns.map(|value| (value - centre) * (value - centre))).sqrt()
}

fn mean_volume(days: &[Option<Quote>]) -> f64 {
    mean(days.iter().flatten().map(|quote| quote.adjusted_volume))
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}
