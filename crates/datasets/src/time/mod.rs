//! Time as a market means it: a clock, the days that are cut on it, and the slots within them.
//!
//! Times are seconds since 1970. A *local* time is what a wall clock shows, and an *instant* is that
//! less the clock's offset. Days and names follow local times; order and length follow instants.

pub(crate) mod ages;
pub(crate) mod calendar;
pub(crate) mod clock;
pub(crate) mod every;
pub(crate) mod moment;
pub(crate) mod months;
pub(crate) mod period;
pub(crate) mod slots;
pub(crate) mod span;
pub(crate) mod step;
pub(crate) mod timing;
pub(crate) mod when;
pub(crate) mod zone;

use jiff::{SignedDuration, civil};

pub(crate) const HOUR: i64 = 3600;
pub(crate) const DAY: i64 = 86_400;
// As [`weekday`] counts them.
pub(crate) const SATURDAY: usize = 2;
pub(crate) const SUNDAY: usize = 3;
/// Follows the name of a slot that the clock passes for the second time.
pub(crate) const REPEAT: &str = " (2)";

const EPOCH: civil::DateTime = civil::datetime(1970, 1, 1, 0, 0, 0, 0);

/// The weekday of a `day` since 1970, counted from Thursday.
pub(crate) fn weekday(day: i64) -> usize {
    day.rem_euclid(7) as usize
}

pub(crate) fn datetime(local: i64) -> civil::DateTime {
    EPOCH.saturating_add(SignedDuration::from_secs(local))
}

/// The local time of `2024-03-31` or `2024-03-31 13:30`.
pub(crate) fn parse_local(text: &str) -> Option<i64> {
    let time = text.parse::<civil::DateTime>().ok().filter(|_| text.contains('-'))?;
    Some(time.duration_since(EPOCH).as_secs())
}

/// `13:30` for seconds since midnight, with the seconds only if there are some.
pub(crate) fn time_of_day(seconds: i64) -> String {
    let text = format!("{:02}:{:02}", seconds / HOUR, seconds / 60 % 60);
    if seconds % 60 == 0 { text } else { format!("{text}:{:02}", seconds % 60) }
}
