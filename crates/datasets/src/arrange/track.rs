//! The rows of one series or one instance, put in the order of time across clock changes.

use std::ops::Range;
use std::sync::Arc;

use super::group::Group;
use super::merge::Merge;
use super::timeline::{Source, Timeline};
use super::{Arranger, twice_remedy};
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
    /// How often the file had gone back in time before it, as it does where a day is appended again.
    pub(super) copy: usize,
}

impl Slot {
    /// When it starts, if its stamp lies `inset` seconds after its moment.
    pub(super) fn start(&self, inset: i64) -> Moment {
        Moment { local: self.moment.local + inset * (1 - self.length), ..self.moment }
    }
}

/// Slots in the order of time, no two at one instant.
pub(super) struct Track {
    pub(super) when: When,
    pub(super) slots: Vec<Slot>,
}

fn is_same_instant(a: &Slot, b: &Slot) -> bool {
    a.moment.instant() == b.moment.instant()
}

/// Each run of `slots` at one instant, with the fewer and the more rows that the slots an hour
/// before and after it have. The clock repeats only what comes more often than those.
fn repeats(slots: &[Slot]) -> Vec<(Range<usize>, [usize; 2])> {
    let before = |instant: i64| slots.partition_point(|slot| slot.moment.instant() < instant);
    let copies = |at: usize| {
        let instant = slots.get(at)?.moment.instant();
        Some(before(instant + 1) - before(instant))
    };
    let runs = slots.chunk_by(is_same_instant).filter(|run| run.len() > 1);
    let found = runs.map(|run| {
        let instant = run[0].moment.instant();
        let near = [before(instant - HOUR + 1).wrapping_sub(1), before(instant + HOUR)].map(copies);
        let range = [near.iter().flatten().min(), near.iter().flatten().max()];
        (before(instant)..before(instant + 1), range.map(|count| count.copied().unwrap_or(1)))
    });
    found.collect()
}

/// The later half of `run`, or of each copy of the day in it if they all have both passes.
fn second_halves(run: &mut [Slot]) -> impl Iterator<Item = &mut Slot> {
    let in_copies = run.chunk_by(|a, b| a.copy == b.copy).all(|copy| copy.len() % 2 == 0);
    run.chunk_by_mut(move |a, b| !in_copies || a.copy == b.copy).flat_map(|copy| {
        let half = copy.len() / 2;
        &mut copy[half..]
    })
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
            let (mut copy, mut latest) = (0, i64::MIN);
            let slot = |row| {
                let moment: Moment = timeline.moments[row];
                copy +=
                    usize::from(moment.local + HOUR < std::mem::replace(&mut latest, moment.local));
                let length = timeline.lengths.get(row).copied().unwrap_or(0);
                Slot { row, moment, length, name: timeline.name(row), copy }
            };
            let mut slots: Vec<Slot> = rows.into_iter().map(slot).collect();
            slots.sort_by_key(|slot| slot.moment.instant());
            self.drop_skipped(&mut slots, &mut lost);
            if slots.windows(2).any(|pair| is_same_instant(&pair[0], &pair[1])) {
                self.move_to_first_pass(&mut slots);
                self.find_second_passes(&mut slots, timeline.source);
                slots.sort_by_key(|slot| slot.moment.instant());
            }
            tracks.extend((!slots.is_empty()).then_some(Track { when, slots }));
        }
        self.warn_of_skipped(&lost)?;
        self.merge_repeats(&mut tracks, timeline.source)?;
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
            let ends = match self.columns.clock.stamps {
                Stamps::Start => {
                    ", and if its times are the ends of slots, set data.stamps = \"end\""
                }
                Stamps::End => "",
            };
            self.warnings.push(format!(
                "{}: the clock of {zone} skips {}, so this row is left out ({} such rows in all); \
                 if the table stays on standard time, give data.zone as a fixed offset{ends}",
                self.table.place(first.row),
                self.written(first),
                filled.len()
            ));
        }
        Ok(())
    }

    /// The slot that ends as the clock goes back may be stamped with either clock's name for that
    /// instant. With the new one, it looks like a repeat of the slot an hour earlier.
    fn move_to_first_pass(&self, slots: &mut [Slot]) {
        let inset = self.columns.clock.inset();
        for (run, [_, most]) in repeats(slots) {
            let first = slots[run.start].clone();
            let next =
                self.reading.place(first.moment.local + if inset > 0 { 1 } else { first.length });
            let Pass::Twice(after) = next.pass else { continue };
            if first.moment.pass == Pass::Known && run.len() > most {
                let moment =
                    self.reading.place(first.moment.local + i64::from(next.offset - after));
                second_halves(&mut slots[run]).for_each(|slot| slot.moment = moment);
                // The sort is stable, so these stay before the rows that were stamped so.
                slots.sort_by_key(|slot| (slot.moment.instant(), slot.copy));
                return self.move_to_first_pass(slots);
            }
        }
    }

    /// Gives the rows of an hour's second pass their offset. The file's order says which they are.
    fn find_second_passes(&mut self, slots: &mut [Slot], source: Source) {
        let mut doubled = Vec::new();
        for (run, [fewest, most]) in repeats(slots) {
            match slots[run.start].moment.pass {
                Pass::Twice(offset) if run.len() > fewest => {
                    second_halves(&mut slots[run]).for_each(|slot| slot.moment.offset = offset);
                }
                Pass::Unknown if run.len() > most => {
                    doubled.push((slots[run.start].clone(), run.len() == 2 * most, run));
                }
                _ => {}
            }
        }
        // Without a zone, an hour of the night that comes twice is taken as the clock's doing.
        let night = |slot: &Slot| (slot.moment.local + HOUR).div_euclid(DAY);
        let mut hours = Vec::new();
        for repeats in doubled.chunk_by(|a, b| night(&a.0) == night(&b.0)) {
            let (first, last) = (&repeats[0].0, repeats[repeats.len() - 1].0.moment.local);
            let fits = (last + HOUR).rem_euclid(DAY) < 5 * HOUR
                && last - first.moment.local < HOUR
                && repeats.iter().all(|repeat| repeat.1)
                && slots.iter().any(|slot| slot.moment.local % DAY != 0);
            if fits && self.is_clock_change(first, source) {
                hours.push(last);
                for (_, _, run) in repeats {
                    second_halves(&mut slots[run.clone()])
                        .for_each(|slot| slot.moment.offset = -(HOUR as i32));
                }
            }
        }
        for Slot { moment, .. } in slots.iter_mut().filter(|_| !hours.is_empty()) {
            moment.offset -=
                HOUR as i32 * hours.partition_point(|&last| last < moment.local) as i32;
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
    fn merge_repeats(&mut self, tracks: &mut [Track], source: Source) -> Result<()> {
        let all = || tracks.iter().flat_map(|track| &track.slots);
        let mut pairs = tracks.iter().flat_map(|track| track.slots.windows(2));
        if !pairs.any(|pair| is_same_instant(&pair[0], &pair[1])) {
            return Ok(());
        }
        let mut merge = Merge::default();
        for run in tracks.iter().flat_map(|track| track.slots.chunk_by(is_same_instant)) {
            merge.push(run.iter().map(|slot| (slot.row, 1.0)));
        }
        if let Some(slot) = self.conflict(&merge).and_then(|row| all().find(|slot| slot.row == row))
        {
            let night = slot.moment.local - DAY / 2;
            let aside = match self.reading.zone() {
                Some(zone) if zone.change_in_day(night) < 0 && self.columns.clock.inset() == 0 => {
                    format!(
                        ". The clock of {zone} repeats another hour that night; if the times are \
                         the ends of slots, set data.stamps = \"end\""
                    )
                }
                _ => String::new(),
            };
            let named = match (source, &slot.name) {
                (Source::Number { .. }, Some(name)) => format!("item `{name}`"),
                _ => format!("`{}`", self.written(slot)),
            };
            invalid!(
                "{}: {named} appears twice; {}{aside}",
                self.table.place(slot.row),
                twice_remedy(self.columns)
            );
        }
        for track in tracks.iter_mut() {
            let (row, size) = (track.slots[0].row, track.slots.len());
            track.slots.dedup_by(|later, first| is_same_instant(later, first));
            self.warn_if_pasted(row, size, track.slots.len());
        }
        let rows = tracks.iter_mut().flat_map(|track| &mut track.slots).map(|slot| &mut slot.row);
        self.merge_duplicates(&merge, rows)
    }

    /// A slot's stamp, for messages.
    fn written(&self, slot: &Slot) -> String {
        let local = slot.moment.local + self.columns.clock.inset();
        format!("{} {}", datetime(local).date(), time_of_day(local.rem_euclid(DAY)))
    }
}
