//! The rows of one series or one instance, put in the order of time across clock changes.

use std::sync::Arc;

use super::group::Group;
use super::merge::Merge;
use super::timeline::{Source, Timeline};
use super::{Arranger, TWICE_REMEDY};
use crate::error::invalid;
use crate::time::moment::{Moment, Pass};
use crate::time::when::When;
use crate::time::{DAY, HOUR, datetime, time_of_day};
use crate::{Result, Stamps};

/// One row as a slot of time.
#[derive(Clone)]
pub(super) struct Slot {
    pub(super) row: usize,
    pub(super) moment: Moment,
    /// Its seconds, or 0 where nothing shows them.
    pub(super) length: i64,
    /// What the item column calls it.
    pub(super) name: Option<Arc<str>>,
}

/// Slots in the order of time, no two at one instant.
pub(super) struct Track {
    pub(super) when: When,
    pub(super) slots: Vec<Slot>,
}

fn is_same_instant(a: &Slot, b: &Slot) -> bool {
    a.moment.instant() == b.moment.instant()
}

impl Arranger<'_> {
    /// A track for each of `groups`.
    pub(super) fn tracks(&mut self, timeline: &Timeline, groups: Vec<Group>) -> Result<Vec<Track>> {
        // Files that are stacked, or days, may run the other way than the rows within them.
        let turn = |pair: &[usize]| {
            (timeline.moments[pair[1]].local - timeline.moments[pair[0]].local).signum()
        };
        let is_newest_first =
            groups.iter().flat_map(|group| group.rows.windows(2)).map(turn).sum::<i64>() < 0;
        let (mut tracks, mut lost) = (Vec::new(), Vec::new());
        for Group { when, mut rows, .. } in groups {
            if is_newest_first {
                rows.reverse();
            }
            let slot = |row| Slot {
                row,
                moment: timeline.moments[row],
                length: 0,
                name: timeline.name(row),
            };
            let mut slots: Vec<Slot> = rows.into_iter().map(slot).collect();
            slots.sort_by_key(|slot| slot.moment.instant());
            self.drop_skipped(&mut slots, &mut lost);
            if slots.windows(2).any(|pair| is_same_instant(&pair[0], &pair[1])) {
                self.find_second_passes(&mut slots, timeline.source);
                slots.sort_by_key(|slot| slot.moment.instant());
            }
            tracks.extend((!slots.is_empty()).then_some(Track { when, slots }));
        }
        self.warn_of_skipped(&lost)?;
        self.merge_repeats(&mut tracks)?;
        Ok(tracks)
    }

    /// Moves to `lost` the rows of times that the clock skips, which some exports list.
    fn drop_skipped(&self, slots: &mut Vec<Slot>, lost: &mut Vec<Slot>) {
        // The slot before the change may be stamped with either clock's name for its end.
        let kept: Vec<i64> = match self.columns.clock.stamps {
            Stamps::End if slots.iter().any(|slot| slot.moment.pass == Pass::Skipped) => {
                let kept = slots.iter().filter(|slot| slot.moment.pass != Pass::Skipped);
                kept.map(|slot| slot.moment.instant()).collect()
            }
            _ => Vec::new(),
        };
        let is_lost = |slot: &mut Slot| {
            slot.moment.pass == Pass::Skipped
                && (kept.is_empty() || kept.binary_search(&slot.moment.instant()).is_ok())
        };
        lost.extend(slots.extract_if(.., is_lost));
    }

    fn warn_of_skipped(&mut self, lost: &[Slot]) -> Result<()> {
        let column = self.table.column(&self.columns.target).ok().filter(|_| !lost.is_empty());
        let Some(targets) = column.map(|column| column.numbers()).transpose()? else {
            return Ok(());
        };
        let filled: Vec<&Slot> = lost.iter().filter(|slot| !targets[slot.row].is_nan()).collect();
        if let Some((first, zone)) = filled.first().zip(self.reading.zone()) {
            self.warnings.push(format!(
                "{}: the clock of {zone} skips {}, so this row is left out ({} such rows in all); \
                 if the table stays on standard time, give data.zone as a fixed offset, and if its \
                 times are the ends of slots, set data.stamps = \"end\"",
                self.table.place(first.row),
                self.written(first),
                filled.len()
            ));
        }
        Ok(())
    }

    /// Gives the rows of an hour's second pass their offset. The file's order says which they are.
    fn find_second_passes(&mut self, slots: &mut [Slot], source: Source) {
        let mut repeats = Vec::new();
        for run in slots.chunk_by_mut(is_same_instant).filter(|run| run.len() > 1) {
            let (first, half) = (run[0].clone(), run.len() / 2);
            match first.moment.pass {
                Pass::Twice(offset) => {
                    run[half..].iter_mut().for_each(|slot| slot.moment.offset = offset);
                }
                Pass::Unknown => repeats.push((first, run.len())),
                Pass::Known | Pass::Skipped => {}
            }
        }
        // Without a zone, an hour of the night that comes twice is taken as the clock's doing.
        let night = |slot: &Slot| (slot.moment.local + HOUR).div_euclid(DAY);
        let mut hours = Vec::new();
        for repeats in repeats.chunk_by(|a, b| night(&a.0) == night(&b.0)) {
            let (first, last) = (&repeats[0].0, repeats[repeats.len() - 1].0.moment.local);
            let fits = (last + HOUR).rem_euclid(DAY) < 5 * HOUR
                && last - first.moment.local < HOUR
                && repeats.iter().all(|repeat| repeat.1 == 2)
                && slots.iter().any(|slot| slot.moment.local % DAY != 0);
            if fits && self.is_clock_change(first, source) {
                hours.push(first.moment.local..=last);
            }
        }
        let mut previous = None;
        for Slot { moment, .. } in slots.iter_mut().filter(|_| !hours.is_empty()) {
            let passed = hours.partition_point(|hour| *hour.end() < moment.local);
            let is_second = previous.replace(moment.local) == Some(moment.local)
                && hours.get(passed).is_some_and(|hour| hour.contains(&moment.local));
            moment.offset = -(HOUR as i32) * (passed as i32 + i32::from(is_second));
        }
    }

    /// Whether to take the hour that repeats from `first` on as one that an unknown clock repeats.
    fn is_clock_change(&mut self, first: &Slot, source: Source) -> bool {
        let noon_before = first.moment.local - DAY / 2;
        if self.reading.changes_in_day(noon_before).any(|change| change < 0) {
            return self.keeps_repeated_hour(first.row);
        }
        let is_taken = source == Source::Instance && self.columns.duplicates.is_none();
        if is_taken {
            self.warn_once(format!(
                "{}: `{}` appears twice, and is taken as an hour that the clock repeats, though no \
                 common clock went back that night; set data.zone, or data.duplicates to merge them",
                self.table.place(first.row),
                self.written(first)
            ));
        }
        is_taken
    }

    /// Makes one row of those at one instant, or refuses them.
    fn merge_repeats(&mut self, tracks: &mut [Track]) -> Result<()> {
        let mut pairs = tracks.iter().flat_map(|track| track.slots.windows(2));
        let Some(pair) = pairs.find(|pair| is_same_instant(&pair[0], &pair[1])) else {
            return Ok(());
        };
        let Some(rule) = self.columns.duplicates else {
            let night = pair[1].moment.local - DAY / 2;
            let aside = match self.reading.zone() {
                Some(zone) if zone.change_in_day(night) < 0 => format!(
                    ". The clock of {zone} repeats another hour that night; if the times are the \
                     ends of slots, set data.stamps = \"end\""
                ),
                _ => String::new(),
            };
            invalid!(
                "{}: `{}` appears twice; {TWICE_REMEDY}{aside}",
                self.table.place(pair[0].row.max(pair[1].row)),
                self.written(&pair[1])
            );
        };
        let mut merge = Merge::default();
        for track in tracks.iter_mut() {
            let merged = |run: &[Slot]| Slot {
                row: merge.push(run.iter().map(|slot| (slot.row, 1.0))),
                ..run[0].clone()
            };
            track.slots = track.slots.chunk_by(is_same_instant).map(merged).collect();
        }
        let rows = tracks.iter_mut().flat_map(|track| &mut track.slots).map(|slot| &mut slot.row);
        self.table = merge.apply(&self.table, self.columns, rule, rows)?;
        Ok(())
    }

    /// A slot's stamp, for messages.
    fn written(&self, slot: &Slot) -> String {
        let local = slot.moment.local + self.columns.clock.inset();
        format!("{} {}", datetime(local).date(), time_of_day(local.rem_euclid(DAY)))
    }
}
