//! A table's stamps, read on one clock.

use jiff::tz::AmbiguousOffset;

use super::zone::Zone;
use crate::table::{Column, Stamp};

/// A time on the clock that the table is read on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Moment {
    pub(crate) local: i64,
    pub(crate) offset: i32,
    pub(crate) pass: Pass,
}

/// How sure a moment's offset is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Pass {
    /// The stamp or the zone gives it.
    Known,
    /// The clock shows this time twice. The offset is the first pass's, and this the second's.
    Twice(i32),
    /// The clock skips this time.
    Skipped,
    /// Neither the stamp nor a zone gives one, so it is taken as 0.
    Unknown,
}

impl Moment {
    pub(crate) fn instant(self) -> i64 {
        self.local - i64::from(self.offset)
    }
}

/// The clock that one table is read on.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Reading {
    /// Times are taken as the file stores them, as models of format version 1 take them.
    Stored,
    /// Times are taken as written, which for a column with a zone is on that zone's clock.
    Written,
    /// Times with an offset are converted to this fixed one, and others taken as written.
    Offset(Zone),
    /// Times with an offset are converted to this zone, and others taken as on it.
    Zone(Zone),
}

impl Reading {
    /// The zone, if its clock changes are known.
    pub(crate) fn zone(&self) -> Option<&Zone> {
        match self {
            Self::Zone(zone) => Some(zone),
            _ => None,
        }
    }

    /// The seconds by which the clock may change in the day from `local`: those of the zone, or
    /// else of each common one.
    pub(crate) fn changes_in_day(&self, local: i64) -> impl Iterator<Item = i64> {
        let zones = self.zone().map_or_else(|| Zone::common(), std::slice::from_ref);
        zones.iter().map(move |zone| zone.change_in_day(local)).filter(|&change| change != 0)
    }

    /// What reads each stamp of `column`, `inset` seconds early.
    pub(crate) fn reader(&self, column: &Column, inset: i64) -> impl FnMut(Stamp) -> Moment {
        let stored_zone = column.zone().filter(|_| *self == Self::Written);
        let stored_zone: Option<Zone> = stored_zone.and_then(|name| name.parse().ok());
        let mut latest: Option<(Stamp, Moment)> = None;
        move |stamp| match latest {
            // The rows of several items or series repeat a stamp.
            Some((same, moment)) if same == stamp => moment,
            _ => {
                let local = stamp.civil - inset;
                let moment = match (stamp.offset, self) {
                    (None, _) => self.place(local),
                    (Some(offset), Self::Offset(zone) | Self::Zone(zone)) => {
                        convert(local, offset, Some(zone))
                    }
                    (Some(offset), _) => convert(local, offset, stored_zone.as_ref()),
                };
                latest.insert((stamp, moment)).1
            }
        }
    }

    /// The moment of an `instant`. Without a zone it has the `offset` of the rows around it.
    pub(crate) fn at(&self, instant: i64, offset: i32) -> Moment {
        convert(instant + i64::from(offset), offset, self.zone())
    }

    /// The instant at which the clock first reaches `local`, likewise.
    pub(crate) fn instant_of(&self, local: i64, offset: i32) -> i64 {
        match self.place(local) {
            Moment { pass: Pass::Unknown, .. } => local - i64::from(offset),
            Moment { pass: Pass::Skipped, .. } => self.place(local - 1).instant() + 1,
            moment => moment.instant(),
        }
    }

    /// The moment of a `local` time that came without an offset.
    pub(crate) fn place(&self, local: i64) -> Moment {
        let (offset, pass) = match self.zone().map(|zone| zone.offsets_of(local)) {
            None => return Moment { local, offset: 0, pass: Pass::Unknown },
            Some(AmbiguousOffset::Unambiguous { offset }) => (offset, Pass::Known),
            Some(AmbiguousOffset::Fold { before, after }) => (before, Pass::Twice(after.seconds())),
            Some(AmbiguousOffset::Gap { after, .. }) => (after, Pass::Skipped),
        };
        Moment { local, offset: offset.seconds(), pass }
    }
}

fn convert(local: i64, offset: i32, zone: Option<&Zone>) -> Moment {
    let instant = local - i64::from(offset);
    let offset = zone.map_or(offset, |zone| zone.offset_at(instant));
    Moment { local: instant + i64::from(offset), offset, pass: Pass::Known }
}
