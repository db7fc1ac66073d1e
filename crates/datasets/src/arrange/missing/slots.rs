//! The slots of time that have no row.

use std::collections::HashMap;

use super::{Donor, Hole};
use crate::arrange::Arranger;
use crate::arrange::timeline::{Source, Timeline};
use crate::arrange::track::{Slot, Track};
use crate::time::moment::Moment;
use crate::time::{DAY, HOUR, time_of_day};
use crate::{MissingRows, Period, Result};

/// No instance reaches further from its date.
const LONGEST: i64 = 36_600 * DAY;

impl Arranger<'_> {
    /// Gives each instance in `tracks` a slot for every time that those of the table cover.
    pub(in crate::arrange) fn fill_slots(
        &mut self,
        timeline: &Timeline,
        tracks: &mut [Track],
    ) -> Result<()> {
        let Some(rule) = self.columns.filling() else { return Ok(()) };
        let (clock, is_open) = (&self.columns.clock, self.openness()?);
        let (inset, day_start) = (clock.inset(), clock.day_start());
        let period_of = |slot: &Slot| {
            timeline.period.map(|period| period.start(slot.moment.local - day_start) + day_start)
        };
        let instances = |track: &Track| -> Vec<(Option<i64>, Vec<Slot>)> {
            let runs = track.slots.chunk_by(|a, b| period_of(a) == period_of(b));
            runs.map(|slots| (period_of(&slots[0]).or(track.when.date), slots.to_vec())).collect()
        };
        let instances: Vec<_> = tracks.iter().map(instances).collect();
        let all = || instances.iter().flatten();
        let covered = all().filter_map(|(start, slots)| {
            let last = &slots[slots.len() - 1];
            Some([
                slots[0].start(inset).local - (*start)?,
                last.start(inset).local + last.length - (*start)?,
            ])
        });
        let found = covered.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        self.timing.window = self.model.map_or(found, |model| model.window.or(found));
        let rows = |slots: &[Slot]| slots.iter().map(|slot| slot.row).collect::<Vec<_>>();
        let item = self.columns.item.as_ref().and_then(|name| self.table.column(name).ok());
        let varying = self.varying(all().map(|instance| rows(&instance.1)), item);

        // Without a period a track is one date, so a series has many, oldest first.
        let series: Vec<_> = tracks.iter().map(|track| track.when.series.clone()).collect();
        let newest: HashMap<_, usize> = series.iter().zip(0..).collect();
        let (mut holes, mut latest_rows) = (Vec::new(), HashMap::new());
        for (number, (track, instances)) in tracks.iter_mut().zip(&instances).enumerate() {
            let latest: &mut Option<usize> = latest_rows.entry(&series[number]).or_default();
            let (is_oldest, is_newest) = (latest.is_none(), newest[&series[number]] == number);
            for (at, (start, slots)) in instances.iter().enumerate() {
                let (beside, is_open) = (slots[0].row, is_open(&rows(slots)));
                let [from, to] = match start.zip(self.timing.window) {
                    Some((start, window)) => {
                        let next = |period: Period| period.next(start - day_start) + day_start;
                        let end = timeline.period.map_or(i64::MAX, next);
                        window.map(|bound| Some(end.min(start + bound.clamp(-LONGEST, LONGEST))))
                    }
                    None => [None; 2],
                };
                // A table that starts or ends well within an instance was exported then.
                let is_cut_short = |is_outer: bool, missing: i64| {
                    let whole = from.zip(to).map_or(0, |(from, to)| to - from);
                    is_outer && !is_open && 4 * missing > whole
                };
                let (first, last) = (&slots[0], &slots[slots.len() - 1]);
                let from = from
                    .filter(|from| !is_cut_short(is_oldest && at == 0, first.moment.local - from));
                let to = to.filter(|to| {
                    !is_cut_short(
                        is_newest && at + 1 == instances.len(),
                        to - last.moment.local - last.length,
                    )
                });
                for position in 0..=slots.len() {
                    let (before, after) =
                        (position.checked_sub(1).map(|at| &slots[at]), slots.get(position));
                    *latest = before.map(|slot| slot.row).or(*latest);
                    let like = latest.or((rule == MissingRows::Zero || is_open).then_some(beside));
                    let Some(like) = like else { continue };
                    for (moment, length) in self.between(before, after, [from, to], holes.len())? {
                        let name = timeline.spelling(moment, length);
                        let stamp = || time_of_day(moment.local.rem_euclid(DAY) + inset);
                        let cell = name.as_deref().map(String::from);
                        let cell =
                            cell.or_else(|| (timeline.source == Source::TimeOfDay).then(stamp));
                        let row = self.table.rows() + holes.len();
                        track.slots.push(Slot { row, moment, length, name, copy: 0 });
                        holes.push(Hole { beside, like: Donor::Row(like), name: cell, is_open });
                    }
                }
            }
            track.slots.sort_by_key(|slot| slot.moment.instant());
        }
        self.add_rows(&holes, &varying)
    }

    /// The moment and the length of each slot that is missing from `before` to `after`. In place
    /// of one that is absent stands the local time in `bounds`.
    fn between(
        &self,
        before: Option<&Slot>,
        after: Option<&Slot>,
        bounds: [Option<i64>; 2],
        added: usize,
    ) -> Result<Vec<(Moment, i64)>> {
        let (clock, reading) = (&self.columns.clock, &self.reading);
        let Some(near) = before.or(after).filter(|slot| slot.length > 0) else {
            return Ok(Vec::new());
        };
        let (inset, offset) = (clock.inset(), near.moment.offset);
        let step = clock.slot.map_or(near.length, |slot| slot.0.max(near.length));
        // Slots of several hours keep to the wall clock.
        let on_wall = step > HOUR;
        let time = |moment: Moment| if on_wall { moment.local } else { moment.instant() };
        let bound = |local: i64| if on_wall { local } else { reading.instant_of(local, offset) };
        let from =
            before.map(|slot| time(slot.start(inset)) + slot.length).or(bounds[0].map(bound));
        let to = after.map(|slot| time(slot.start(inset))).or(bounds[1].map(bound));
        let Some((from, to)) = from.zip(to).filter(|(from, to)| from < to) else {
            return Ok(Vec::new());
        };
        self.check_room(added + ((to - from) / step) as usize)?;
        let slot = |start: i64| {
            let length = step.min(to - start);
            let within = start + inset * (length - 1);
            match on_wall {
                true => (Moment { local: within, ..near.moment }, length),
                false => (reading.at(within, offset), length),
            }
        };
        Ok((from..to).step_by(step as usize).map(slot).collect())
    }
}
