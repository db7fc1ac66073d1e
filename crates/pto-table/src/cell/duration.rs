//! Reads a duration as pandas writes it.

/// The seconds in `2 days 01:30:00` or `-1 days +23:59:59.5`.
pub(super) fn seconds(text: &str) -> Option<f64> {
    let (days, clock) = text.split_once(" days ")?;
    let (hours, rest) = clock.split_once(':')?;
    let (minutes, seconds) = rest.split_once(':')?;
    let hours = 24 * i64::from(days.parse::<i32>().ok()?) + i64::from(hours.parse::<u8>().ok()?);
    let minutes = 60 * hours + i64::from(minutes.parse::<u8>().ok()?);
    let seconds = seconds.parse().ok().filter(|seconds: &f64| (0.0..60.0).contains(seconds))?;
    Some((60 * minutes) as f64 + seconds)
}
