//! The calendar's days, weeks and months, and the names of the slots within them.

use serde::{Deserialize, Serialize};

use super::{DAY, datetime, time_of_day};

const WEEKDAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

/// The stretch of time that one decision covers, on the table's [`crate::Clock`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Period {
    /// Midnight to midnight, named like `2024-03-31`.
    Day,
    /// Monday to Sunday, named like `2024-W13`.
    Week,
    /// A calendar month, named like `2024-03`.
    Month,
}

impl Period {
    /// The midnight at which the period of `local` starts.
    pub(crate) fn start(self, local: i64) -> i64 {
        let day = local.div_euclid(DAY);
        DAY * match self {
            Self::Day => day,
            // 1970 began on a Thursday.
            Self::Week => day - (day + 3).rem_euclid(7),
            Self::Month => day + 1 - i64::from(datetime(local).day()),
        }
    }

    /// The midnight at which the period after the one from `start` starts.
    pub(crate) fn next(self, start: i64) -> i64 {
        let longest = match self {
            Self::Day => 1,
            Self::Week => 7,
            Self::Month => 31,
        };
        self.start(start + longest * DAY)
    }

    /// Counts the periods.
    pub(crate) fn index(self, local: i64) -> i64 {
        match self {
            Self::Day => local.div_euclid(DAY),
            Self::Week => (local.div_euclid(DAY) + 3).div_euclid(7),
            Self::Month => {
                let time = datetime(local);
                12 * i64::from(time.year()) + i64::from(time.month())
            }
        }
    }

    pub(crate) fn id(self, local: i64) -> String {
        let date = datetime(local).date();
        let week = date.iso_week_date();
        match self {
            Self::Day => date.to_string(),
            Self::Week => format!("{}-W{:02}", week.year(), week.week()),
            Self::Month => format!("{}-{:02}", date.year(), date.month()),
        }
    }

    /// The name that the slot at `local` has in every period. Its stamp is `inset` seconds later.
    pub(crate) fn slot(self, local: i64, inset: i64, with_clock: bool) -> String {
        let clock = time_of_day(local.rem_euclid(DAY) + inset);
        let time = datetime(local);
        let day = match self {
            Self::Day => return clock,
            Self::Week => WEEKDAYS[time.weekday().to_monday_zero_offset() as usize].into(),
            Self::Month => format!("{:02}", time.day()),
        };
        if with_clock { format!("{day} {clock}") } else { day }
    }

    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Day => "day",
            Self::Week => "week",
            Self::Month => "month",
        }
    }
}
