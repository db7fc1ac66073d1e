//! What the user states about a table's times.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::span::TimeSpan;
use super::zone::Zone;
use super::{DAY, HOUR, time_of_day};
use crate::error::invalid;
use crate::{Error, Result};

/// How a table's times are to be read.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Clock {
    /// The clock that days are cut on and items are named by. Times with an offset are converted,
    /// and others are taken as on it.
    pub zone: Option<Zone>,
    /// The fixed offset, such as UTC, of timestamps that state none and are not on `zone`.
    pub written_in: Option<Zone>,
    /// Where a day begins, if not at midnight. It is named by the date on which it begins.
    pub day_start: Option<DayStart>,
    /// Which end of its slot a time names.
    pub stamps: Stamps,
    /// Whether the user said so, and times that look like the ends of slots are no fault.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub are_starts_stated: bool,
    /// Brings every row to this step: finer rows are averaged, and coarser ones repeated. Where
    /// slots are numbered, it says how long each is.
    pub slot: Option<TimeSpan>,
}

/// Which end of its slot a time names.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Stamps {
    /// 00:00 is a day's first slot.
    #[default]
    Start,
    /// 24:00, or the next date's 00:00, is a day's last slot.
    End,
}

/// The time of day at which a day begins, written like `22:00`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct DayStart(pub(crate) i64);

impl Clock {
    /// Refuses a slot that days cannot be divided into, and a conversion that is not settled.
    pub(crate) fn check(&self) -> Result<()> {
        match &self.written_in {
            Some(written) if written.fixed_offset().is_none() => invalid!(
                "data.written_in is {written}, whose clock changes; give \"UTC\" or a fixed offset \
                 such as \"+10:00\", or give that zone as data.zone alone"
            ),
            Some(_) if self.zone.is_none() => {
                invalid!("data.written_in needs a clock to convert the times to; set data.zone")
            }
            _ => {}
        }
        match self.slot {
            Some(slot) if DAY % slot.0 != 0 => invalid!(
                "data.slot is {slot}, which does not divide a day; give a step such as \"15m\" or \
                 \"1h\""
            ),
            _ => Ok(()),
        }
    }

    /// The seconds from midnight to the start of a day.
    pub(crate) fn day_start(&self) -> i64 {
        self.day_start.map_or(0, |start| start.0)
    }

    /// How far before its stamp a time lies that is surely within the slot.
    pub(crate) fn inset(&self) -> i64 {
        i64::from(self.stamps == Stamps::End)
    }
}

impl FromStr for DayStart {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parts: Option<Vec<u8>> = text.trim().split(':').map(|part| part.parse().ok()).collect();
        match parts.as_deref() {
            Some(&[hour @ ..24, minute @ ..60] | &[hour @ ..24, minute @ ..60, 0]) => {
                Ok(Self(i64::from(hour) * HOUR + i64::from(minute) * 60))
            }
            _ => invalid!(
                "data.day_start is `{text}`; give a time of day from \"00:00\" to \"23:59\""
            ),
        }
    }
}

impl TryFrom<String> for DayStart {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<DayStart> for String {
    fn from(start: DayStart) -> Self {
        time_of_day(start.0)
    }
}
