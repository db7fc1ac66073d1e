//! Time zones, from the database that is built into the program.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::{self, AmbiguousOffset, TimeZone};
use serde::{Deserialize, Serialize};

use super::{DAY, datetime, time_of_day};
use crate::{Error, Result};

/// A zone for each widely used set of clock changes. Offsets that change as one of these does are
/// that zone's.
const COMMON: [&str; 22] = [
    "Europe/Berlin",
    "Europe/London",
    "Europe/Helsinki",
    "America/New_York",
    "America/Chicago",
    "America/Denver",
    "America/Los_Angeles",
    "America/Anchorage",
    "America/Halifax",
    "America/St_Johns",
    "Australia/Sydney",
    "Australia/Adelaide",
    "Australia/Lord_Howe",
    "Pacific/Auckland",
    "America/Santiago",
    "America/Sao_Paulo",
    "America/Mexico_City",
    "Atlantic/Azores",
    "Asia/Jerusalem",
    "Asia/Tehran",
    "Africa/Cairo",
    "Europe/Moscow",
];

/// A time zone: an IANA name such as `Europe/Berlin`, or a fixed offset such as `+01:00`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Zone {
    name: String,
    rules: TimeZone,
}

impl Zone {
    /// The zone that is always this many seconds ahead of UTC.
    pub(crate) fn fixed(offset: i32) -> Option<Self> {
        offset_name(offset).parse().ok()
    }

    /// The common zones that change their clocks.
    pub(crate) fn common() -> &'static [Self] {
        static ZONES: LazyLock<Vec<Zone>> =
            LazyLock::new(|| COMMON.iter().filter_map(|name| name.parse().ok()).collect());
        &ZONES
    }

    /// The seconds by which its clock is ahead of UTC at `instant`.
    pub(crate) fn offset_at(&self, instant: i64) -> i32 {
        let end = if instant < 0 { Timestamp::MIN } else { Timestamp::MAX };
        self.rules.to_offset(Timestamp::from_second(instant).unwrap_or(end)).seconds()
    }

    /// Its offset, if that never changes.
    pub(crate) fn fixed_offset(&self) -> Option<i32> {
        self.rules.following(Timestamp::UNIX_EPOCH).next().is_none().then(|| self.offset_at(0))
    }

    /// The offsets under which its clock shows `local`: one, two, or none.
    pub(crate) fn offsets_of(&self, local: i64) -> AmbiguousOffset {
        self.rules.to_ambiguous_timestamp(datetime(local)).offset()
    }

    /// The seconds by which its clock goes forward, or if negative back, in the day from `local`.
    pub(crate) fn change_in_day(&self, local: i64) -> i64 {
        let start = local - i64::from(self.offset_at(local - DAY));
        i64::from(self.offset_at(start + DAY) - self.offset_at(start - 1))
    }
}

/// `+01:00`
pub(crate) fn offset_name(offset: i32) -> String {
    format!("{}{}", if offset < 0 { '-' } else { '+' }, time_of_day(i64::from(offset).abs()))
}

impl PartialEq for Zone {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl FromStr for Zone {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        // The parser would also take `UTC+1` as POSIX does, which is an hour behind UTC.
        let rules = match text.starts_with(['+', '-']) {
            true => DateTimeParser::new().parse_time_zone(text),
            false => TimeZone::get(text),
        };
        match rules.ok().filter(|rules| !rules.is_unknown()) {
            Some(rules) => Ok(Self { name: rules.iana_name().unwrap_or(text).into(), rules }),
            None => {
                let city = text.rsplit('/').next().unwrap_or(text).replace(' ', "_");
                let mut names = tz::db().available().map(|name| name.to_string());
                let is_city = |name: &String| {
                    name.rsplit('/').next().is_some_and(|last| last.eq_ignore_ascii_case(&city))
                };
                let example = names.find(is_city).filter(|name| !name.starts_with("Etc/"));
                Err(Error::Invalid(format!(
                    "`{text}` is not a time zone; set data.zone to a name such as \"{}\", to \
                     \"UTC\", or to a fixed offset such as \"+01:00\"",
                    example.as_deref().unwrap_or(COMMON[0])
                )))
            }
        }
    }
}

impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl TryFrom<String> for Zone {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Zone> for String {
    fn from(zone: Zone) -> Self {
        zone.name
    }
}

/// Whether a column's `name` says that its times are in UTC, as `MTU (UTC)` and `time_utc` do.
pub(crate) fn says_utc(name: &str) -> bool {
    let mut words = name.split(|letter: char| !letter.is_alphanumeric() && !"+-".contains(letter));
    words.any(|word| word.eq_ignore_ascii_case("utc") || word.eq_ignore_ascii_case("gmt"))
}
