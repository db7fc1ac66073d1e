//! Signs that a table's days are cut in the wrong place.

use std::fmt;

use super::track::Slot;
use crate::error::invalid;
use crate::time::{DAY, time_of_day};
use crate::{Clock, Period, Result, Stamps};

/// What the first and last rows of a series suggest, with times of day in seconds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Miscut {
    /// It starts one slot after midnight, and ends at midnight.
    EndStamps,
    /// The same, with `24:00` beside the day's own date, so that no row is in the wrong day.
    EndStampsInDay,
    /// The same, in a file of whole UTC days, which look so on a clock that is one slot ahead.
    EndStampsOrUtcDays,
    /// Its rows come in nights, which start and end at these times.
    Overnight(i64, i64),
    /// It holds whole days that start at this time, with what to do about the clock and the start.
    Shifted(i64, [&'static str; 2]),
}

impl Miscut {
    pub(super) fn find(slots: &[Slot], period: Period, clock: &Clock) -> Option<Self> {
        let [first, .., last] = slots else { return None };
        let start =
            |slot: &Slot| (slot.start(clock.inset()).local - clock.day_start()).rem_euclid(DAY);
        let on_wall = |time: i64| (time + clock.day_start()) % DAY;
        let may_be_ends = clock.stamps == Stamps::Start && !clock.are_starts_stated;
        if may_be_ends && start(first) == first.length && start(last) == 0 {
            return Some(Self::EndStamps);
        }
        if period != Period::Day || start(first) == 0 {
            return None;
        }
        let end = |slot: &Slot| start(slot) + slot.length;
        let morning = slots.iter().filter(|slot| start(slot) < start(first)).map(end).max()?;
        let runs_on = slots.windows(2).any(|pair| end(&pair[0]) == DAY && start(&pair[1]) == 0);
        if runs_on && clock.day_start.is_none() && morning + first.length < start(first) {
            return Some(Self::Overnight(on_wall(start(first)), on_wall(morning)));
        }
        let remedies = [
            match (&clock.zone, &clock.written_in) {
                (None, _) => "if your days are on another clock, set data.zone",
                (_, None) if first.moment.instant().rem_euclid(DAY) != 0 => {
                    "if the times are in UTC and do not say so, set data.written_in = \"UTC\""
                }
                _ => "if your days are on another clock, correct data.zone",
            },
            if clock.day_start.is_some() {
                "change data.day_start to"
            } else {
                "set data.day_start ="
            },
        ];
        (runs_on && end(last) == start(first))
            .then(|| Self::Shifted(on_wall(start(first)), remedies))
    }

    /// Refuses a training table whose instances would each hold parts of two days.
    pub(crate) fn check(self, table: &str) -> Result<()> {
        match self {
            Self::EndStamps => invalid!("{table}: {self}, and otherwise to \"start\""),
            Self::Overnight(..) => invalid!("{table}: {self}, and otherwise to \"00:00\""),
            Self::EndStampsInDay | Self::EndStampsOrUtcDays | Self::Shifted(..) => Ok(()),
        }
    }
}

impl fmt::Display for Miscut {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::EndStamps | Self::EndStampsInDay | Self::EndStampsOrUtcDays => f.write_str(
                "the times start one slot into a day and end as the next begins, as the ends of \
                 slots do; if that is what they are, set data.stamps = \"end\"",
            ),
            Self::Overnight(from, to) => {
                let [from, to] = [from, to].map(time_of_day);
                write!(
                    f,
                    "the rows run from {from} to {to}, and are cut into two days on the way; to \
                     keep each night whole, set data.day_start = \"{from}\""
                )
            }
            Self::Shifted(from, [clock, start]) => {
                let from = time_of_day(from);
                write!(
                    f,
                    "the rows cover whole days from {from}; {clock}, and if your days start then, \
                     {start} \"{from}\""
                )
            }
        }
    }
}
