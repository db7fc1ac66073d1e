//! What a model remembers of its training table's times, and how it then reads another table's.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::moment::Reading;
use super::zone::{Zone, offset_name};
use crate::table::{Column, Stamp};

/// The clock and the slots of the table that a model was trained on.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Timing {
    pub(crate) basis: Basis,
    /// The seconds in a slot of the newest instances.
    pub(crate) step: Option<i64>,
    /// Where position 0 is: in seconds after a period's start, or as a slot's number.
    pub(crate) origin: i64,
    /// The distance between the numbers of neighbouring slots, if they are evenly numbered.
    pub(crate) spacing: Option<i64>,
    /// What an instance usually covers: seconds, or slots where they have no known length.
    pub(crate) extent: Option<i64>,
    /// Set if numbers count the slots of a day.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) day_slots: Option<DaySlots>,
    /// The seconds after an instance's start between which missing slots are filled in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) window: Option<[i64; 2]>,
    /// The items whose missing rows are filled in.
    #[serde(skip_serializing_if = "Roster::is_empty")]
    pub(crate) roster: Roster,
    /// Whether the model is of format 2, in which numbered slots had no length but a stated one,
    /// and repeated rows were always averaged.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_version_2: bool,
}

/// How numbers divide a day.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct DaySlots {
    /// The number of the slot that starts at midnight.
    pub(crate) first: i64,
    /// The slots in a day on which the clock does not change.
    pub(crate) count: i64,
    /// Whether most days have them all.
    pub(crate) is_whole: bool,
}

/// Each item's newest cells in the training table.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Roster {
    pub(crate) columns: Vec<String>,
    /// By series and then by item.
    pub(crate) series: BTreeMap<String, BTreeMap<String, Vec<String>>>,
}

impl Roster {
    fn is_empty(&self) -> bool {
        self.series.is_empty()
    }
}

/// The clock of a training table.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Basis {
    /// Its times had no offset, or offsets of no one clock.
    #[default]
    Unknown,
    /// They all had this offset, from the first of these instants to the second.
    Offset(i32, [i64; 2]),
    /// It was stated, or the offsets changed as this zone's do.
    Zone(Zone),
    /// Its times were taken as the table stores them, and none as a slot of a day.
    Stored,
}

/// An instant, and the offset that it was written with.
type Sample = (i64, i32);

/// The stamps that have an offset, at most one an hour.
fn samples(stamps: &[Option<Stamp>]) -> Vec<Sample> {
    let sample = |stamp: &Stamp| Some((stamp.civil - i64::from(stamp.offset?), stamp.offset?));
    let mut samples: Vec<Sample> = stamps.iter().flatten().filter_map(sample).collect();
    samples.dedup_by_key(|sample| (sample.0.div_euclid(super::HOUR), sample.1));
    samples
}

/// The first common zone that has each of these offsets at its instant.
fn zone_of<'a>(samples: impl Iterator<Item = &'a Sample> + Clone) -> Option<&'static Zone> {
    let fits = |zone: &&Zone| samples.clone().all(|&(at, offset)| zone.offset_at(at) == offset);
    Zone::common().iter().find(fits)
}

impl Basis {
    /// The clock that a training table's `column` shows, and a warning if it shows several.
    pub(crate) fn of(column: &Column, stamps: &[Option<Stamp>]) -> (Self, Option<String>) {
        if let Some(zone) = column.zone().and_then(|name| name.parse().ok()) {
            return (Self::Zone(zone), None);
        }
        let samples = samples(stamps);
        let Some(&(first, offset)) = samples.first() else { return (Self::Unknown, None) };
        let fault = if stamps.iter().flatten().any(|stamp| stamp.offset.is_none()) {
            "has times with an offset and times without".into()
        } else if let Some(other) = samples.iter().find(|sample| sample.1 != offset) {
            if let Some(zone) = zone_of(samples.iter()) {
                return (Self::Zone(zone.clone()), None);
            }
            let [one, other] = [offset, other.1].map(offset_name);
            format!("has times at {one} and at {other}, which do not change as a known clock does")
        } else {
            let widen =
                |[from, to]: [i64; 2], sample: &Sample| [from.min(sample.0), to.max(sample.0)];
            return (Self::Offset(offset, samples.iter().fold([first; 2], widen)), None);
        };
        let warning = format!(
            "`{}` {fault}, and each is taken as written; set data.zone to bring them to one clock",
            column.name()
        );
        (Self::Unknown, Some(warning))
    }

    /// How the training table itself is read.
    pub(crate) fn reading(&self) -> Reading {
        match self {
            Self::Unknown => Reading::Written,
            Self::Stored => Reading::Stored,
            Self::Offset(offset, _) => {
                Zone::fixed(*offset).map_or(Reading::Written, Reading::Offset)
            }
            Self::Zone(zone) => Reading::Zone(zone.clone()),
        }
    }

    /// How a later table with these `stamps` in `column` is read, and a warning if that is in doubt.
    pub(crate) fn reading_of(
        &self,
        column: &Column,
        stamps: &[Option<Stamp>],
    ) -> (Reading, Option<String>) {
        let (name, mut samples) = (column.name(), samples(stamps));
        if let Some(zone) = column.zone().and_then(|name| name.parse::<Zone>().ok()) {
            samples.iter_mut().for_each(|sample| sample.1 = zone.offset_at(sample.0));
        }
        match *self {
            Self::Unknown if !samples.is_empty() => {
                let warning = format!(
                    "`{name}` has times at {}, but the training table did not show its clock, so \
                     they are taken as written; train with data.zone to have them converted",
                    offset_name(samples[0].1)
                );
                (Reading::Written, Some(warning))
            }
            Self::Offset(offset, span) => {
                // Training that saw only summer cannot tell winter from a neighbour's clock.
                let months = (span[0]..span[1]).step_by(30 * super::DAY as usize).take(12);
                let trained: Vec<Sample> = months.chain([span[1]]).map(|at| (at, offset)).collect();
                let other = samples.iter().find(|sample| sample.1 != offset);
                match other
                    .and_then(|sample| Some((sample.1, zone_of(trained.iter().chain(&samples))?)))
                {
                    Some((other, zone)) => {
                        let [then, now] = [offset, other].map(offset_name);
                        let warning = format!(
                            "`{name}` has times at {now} where training had {then}, which is taken \
                             as a clock change like that of {zone}; train with data.zone to be sure"
                        );
                        (Reading::Zone(zone.clone()), Some(warning))
                    }
                    None => (self.reading(), None),
                }
            }
            _ => (self.reading(), None),
        }
    }
}
