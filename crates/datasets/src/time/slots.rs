use std::sync::Arc;

use super::moment::{Moment, Pass, Reading};
use super::zone::{Zone, offset_name};
use super::{HOUR, datetime};

/// When the slot of each [row](crate::Instance::rows) starts and ends, where a table tells that.
#[derive(Debug, Clone, Default)]
pub struct SlotTimes {
    zone: Option<Zone>,
    /// Each row's start and its seconds.
    slots: Arc<[Option<(Moment, i64)>]>,
}

impl SlotTimes {
    /// From the row, the start and the seconds of each slot.
    pub(crate) fn new(
        reading: &Reading,
        rows: usize,
        known: impl Iterator<Item = (usize, Moment, i64)>,
    ) -> Self {
        let mut slots = vec![None; rows];
        known
            .filter(|slot| slot.2 > 0)
            .for_each(|(row, start, length)| slots[row] = Some((start, length)));
        Self { zone: reading.zone().cloned(), slots: slots.into() }
    }

    /// The start and the end of `row` in RFC 3339, with the offset where that is known.
    pub fn of(&self, row: usize) -> Option<[String; 2]> {
        let (start, length) = (*self.slots.get(row)?)?;
        let reading = self.zone.clone().map_or(Reading::Written, Reading::Zone);
        // Slots of several hours keep to the wall clock.
        let end = if length > HOUR {
            reading.instant_of(start.local + length, start.offset)
        } else {
            start.instant() + length
        };
        let spell = |moment: Moment| {
            let offset = if start.pass == Pass::Unknown {
                String::new()
            } else {
                offset_name(moment.offset)
            };
            format!("{}{offset}", datetime(moment.local))
        };
        Some([reading.at(start.instant(), start.offset), reading.at(end, start.offset)].map(spell))
    }

    /// The seconds since 1970 at which `row` starts.
    pub fn instant(&self, row: usize) -> Option<i64> {
        Some((*self.slots.get(row)?)?.0.instant())
    }

    /// The local time at which `row` starts.
    pub(crate) fn local(&self, row: usize) -> Option<i64> {
        Some((*self.slots.get(row)?)?.0.local)
    }

    /// The present moment in RFC 3339, in UTC.
    pub fn now() -> String {
        let since = std::time::SystemTime::now().duration_since(std::time::UNIX_EPOCH);
        format!("{}Z", datetime(since.map_or(0, |since| since.as_secs() as i64)))
    }
}
