//! Instances whose items are slots of time.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::Arranger;
use super::group::{Group, Slots, by_period};
use super::miscut::Miscut;
use super::order;
use super::timeline::{Source, Timeline};
use super::track::{Slot, Track};
use crate::time::moment::{Moment, Pass};
use crate::time::slots::SlotTimes;
use crate::time::step::{self, gap, lengths};
use crate::time::when::{When, each_series};
use crate::time::{DAY, HOUR, REPEAT};
use crate::{Period, Result, TimeSpan};

impl Arranger<'_> {
    /// The instances that `groups` hold. Each is one instance, or a series if there is a period.
    pub(super) fn sequence(
        &mut self,
        timeline: &Timeline,
        groups: Vec<Group>,
    ) -> Result<Vec<Group>> {
        let clock = &self.columns.clock;
        let mut tracks = self.tracks(timeline, groups)?;
        if timeline.lengths.is_empty() {
            self.measure(&mut tracks);
        }
        self.miscut = self.find_miscut(timeline, &tracks);
        self.fill_slots(timeline, &mut tracks)?;
        let is_numbered = matches!(timeline.source, Source::Number { .. });
        let is_due = |step: &TimeSpan| {
            let mut slots = tracks.iter().flat_map(|track| &track.slots);
            !is_numbered || slots.any(|slot| slot.length != step.0)
        };
        if let Some(step) = clock.slot.filter(is_due) {
            self.resample(&mut tracks, step)?;
        }
        let stamp = |slot: &Slot| slot.moment.local + clock.inset();
        let all = || tracks.iter().flat_map(|track| &track.slots);
        let with_clock = all().any(|slot| stamp(slot) % DAY != 0);
        let stamped = match timeline.source {
            Source::Instance => Some(&self.columns.instance),
            Source::Item => self.columns.item.as_ref(),
            Source::TimeOfDay | Source::Number { .. } => None,
        };
        if let Some(column) = stamped {
            let mut times = vec![None; self.table.rows()];
            all().for_each(|slot| times[slot.row] = Some(stamp(slot)));
            self.times = Some((column.clone(), times));
        }
        if !matches!(timeline.source, Source::Number { is_timed: false, .. }) {
            let slots = all().map(|slot| (slot.row, slot.start(clock.inset()), slot.length));
            self.slot_times = SlotTimes::new(&self.reading, self.table.rows(), slots);
        }
        let mut instances: Vec<(When, Vec<&Slot>)> = Vec::new();
        for Track { when, slots } in &tracks {
            let Some(period) = timeline.period else {
                instances.push((when.clone(), slots.iter().collect()));
                continue;
            };
            let locals = slots.iter().map(|slot| slot.moment.local - clock.day_start());
            let cut = by_period(period, &when.series, locals).into_iter();
            instances
                .extend(cut.map(|(when, at)| (when, at.iter().map(|&at| &slots[at]).collect())));
        }
        let firsts = instances.iter().filter_map(|(when, slots)| self.since_start(when, slots[0]));
        self.timing.origin = firsts.min().unwrap_or(0);
        let mut names = HashMap::<i64, Arc<str>>::new();
        let mut name = |slot: &Slot| match (&slot.name, timeline.source) {
            (Some(name), _) => name.clone(),
            (None, Source::Item) => order::name(
                Moment { local: stamp(slot), ..slot.moment },
                !with_clock,
                &self.reading,
            ),
            (None, _) if is_numbered => {
                timeline.spelling(slot.moment, slot.length).unwrap_or_default()
            }
            (None, _) => {
                let (period, local) = (timeline.period.unwrap_or(Period::Day), slot.moment.local);
                let new = || Arc::from(period.slot(local, clock.inset(), with_clock));
                names.entry(local - period.start(local)).or_insert_with(new).clone()
            }
        };
        let group = |(when, slots): (When, Vec<&Slot>)| Group {
            items: mark_repeats(&slots, slots.iter().map(|slot| name(slot)).collect()),
            slots: Some(self.place(timeline, &when, &slots)),
            ..Group::new(when, slots.iter().map(|slot| slot.row).collect())
        };
        Ok(instances.into_iter().map(group).collect())
    }

    /// A sign that the slots do not tile the days that they are cut into.
    fn find_miscut(&self, timeline: &Timeline, tracks: &[Track]) -> Option<Miscut> {
        let clock = &self.columns.clock;
        if let Some(period) = timeline.period {
            return tracks.iter().find_map(|track| {
                match Miscut::find(&track.slots, period, clock)? {
                    Miscut::EndStamps
                        if track.slots[0].moment.instant() % DAY == 0
                            && self.is_written_in_utc() =>
                    {
                        Some(Miscut::EndStampsOrUtcDays)
                    }
                    found => Some(found),
                }
            });
        }
        // Beside dates, the table's two ends show whether its times are those at which slots end.
        let (first, last) = (tracks.first()?.slots.first()?, tracks.last()?.slots.last()?);
        let is_dated = timeline.source == Source::TimeOfDay && timeline.lengths.is_empty();
        let found = Miscut::find(&[first.clone(), last.clone()], Period::Day, clock);
        let is_own_date = Some(last.moment.local - DAY) == tracks.last()?.when.date;
        match found
            .filter(|&found| found == Miscut::EndStamps && is_dated && self.model.is_none())?
        {
            _ if is_own_date && clock.zone.is_none() && clock.slot.is_none() => {
                Some(Miscut::EndStampsInDay)
            }
            found => Some(found),
        }
    }

    /// Whether the instance column's times are in UTC, by their cells or by the config.
    fn is_written_in_utc(&self) -> bool {
        let column = self.table.column(&self.columns.instance).ok();
        let stamps = column.and_then(|column| column.stamps().ok()?).unwrap_or_default();
        let implied = self.columns.clock.written_in.as_ref().and_then(|zone| zone.fixed_offset());
        stamps.iter().flatten().next().and_then(|stamp| stamp.offset.or(implied)) == Some(0)
    }

    /// Finds each slot's length. An instance with few rows takes it from its neighbours.
    fn measure(&self, tracks: &mut [Track]) {
        let stated = self.columns.clock.slot.map(|slot| slot.0);
        let otherwise = stated.or(self.model.and_then(|model| model.step)).unwrap_or(0);
        for series in each_series(tracks.iter().map(|track| &track.when)) {
            let mut gaps = Vec::new();
            for &track in &series {
                let moments: Vec<Moment> =
                    tracks[track].slots.iter().map(|slot| slot.moment).collect();
                gaps.extend(step::gaps(&moments).into_iter().chain([0]));
            }
            let found = lengths(&gaps).unwrap_or_default();
            let mut found = found.into_iter();
            for track in series {
                for slot in &mut tracks[track].slots {
                    slot.length = found.next().unwrap_or(otherwise);
                }
            }
        }
    }

    /// The seconds from the start of an instance's date to that of its `first` slot.
    fn since_start(&self, when: &When, first: &Slot) -> Option<i64> {
        let clock = &self.columns.clock;
        Some(first.start(clock.inset()).local - when.date? - clock.day_start())
    }

    fn place(&self, timeline: &Timeline, when: &When, slots: &[&Slot]) -> Slots {
        let step = slots.iter().map(|slot| slot.length).min().filter(|&step| step > 0);
        let steps =
            |seconds: i64| step.map_or(0, |step| (seconds.max(0) + step / 2) / step) as usize;
        let origin = self.model.map_or(self.timing.origin, |model| model.origin);
        let (origin, is_timed) = match timeline.source {
            Source::Number { first, is_timed }
                if self.is_version_2() && timeline.period.is_none() =>
            {
                (origin.saturating_sub(first).saturating_mul(slots[0].length), is_timed)
            }
            Source::Number { is_timed, .. } => (origin, is_timed),
            _ => (origin, true),
        };
        let mut after_skip = None;
        let first =
            self.since_start(when, slots[0]).map_or(0, |seconds| seconds.saturating_sub(origin));
        let mut positions = vec![steps(first.min(i64::from(i32::MAX)))];
        for (at, pair) in slots.windows(2).enumerate() {
            // Slots of several hours keep to the wall clock.
            let seconds = match step {
                Some(step) if step > HOUR => pair[1].moment.local - pair[0].moment.local,
                _ => gap(pair[0].moment, pair[1].moment),
            };
            positions.push(positions[at] + steps(seconds).max(1));
            after_skip = after_skip.or(self.is_skip(pair[0], pair[1]).then_some(positions[at + 1]));
        }
        let (inset, last) = (self.columns.clock.inset(), slots[slots.len() - 1]);
        let span = [slots[0].start(inset).instant(), last.start(inset).instant() + last.length];
        Slots {
            count: positions[slots.len() - 1] + 1,
            positions,
            unavailable: Vec::new(),
            step: step.filter(|_| is_timed),
            even: slots.iter().all(|slot| slot.length == slots[0].length),
            extent: slots.iter().map(|slot| if is_timed { slot.length.max(1) } else { 1 }).sum(),
            span: Some(span).filter(|_| is_timed),
            after_skip,
        }
    }

    /// Without a zone, an hour that is missing on a night when clocks go forward is their doing.
    fn is_skip(&self, before: &Slot, after: &Slot) -> bool {
        let local = after.moment.local;
        after.moment.pass == Pass::Unknown
            && gap(before.moment, after.moment) == before.length + HOUR
            && before.length <= HOUR
            && local.rem_euclid(DAY) < 5 * HOUR
            && !self.is_version_2()
            && self.reading.changes_in_day(local - DAY / 2).any(|change| change > 0)
    }
}

/// `names`, with a mark on each that the clock's going back gives for the second time.
fn mark_repeats(slots: &[&Slot], mut names: Vec<Arc<str>>) -> Vec<Arc<str>> {
    let (mut seen, goes_back) =
        (HashSet::new(), |pair: &[&Slot]| pair[1].moment.offset < pair[0].moment.offset);
    if slots.windows(2).any(goes_back) {
        for name in names.iter_mut().filter(|name| !seen.insert(Arc::clone(name))) {
            *name = format!("{name}{REPEAT}").into();
        }
    }
    names
}
