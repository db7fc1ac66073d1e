//! `slot`: every row brought to one step.

use super::Arranger;
use super::merge::Merge;
use super::track::{Slot, Track};
use crate::error::invalid;
use crate::table::limits;
use crate::time::HOUR;
use crate::time::moment::Moment;
use crate::{Duplicates, Result, TimeSpan};

impl Arranger<'_> {
    /// Gives each slot of `step` the mean of the rows that overlap it, by the time that they do.
    pub(super) fn resample(&mut self, tracks: &mut [Track], step: TimeSpan) -> Result<()> {
        let (inset, day_start) = (self.columns.clock.inset(), self.columns.clock.day_start());
        let all = || tracks.iter().flat_map(|track| &track.slots);
        if all().map(|slot| slot.length / step.0).sum::<i64>() > limits::ROWS as i64 {
            invalid!(
                "{}: at a step of {step} it would pass the limit of {} rows; give a longer data.slot",
                self.table.name(),
                limits::ROWS
            );
        }
        let mut merge = Merge::default();
        for track in tracks.iter_mut() {
            let mut pieces = Vec::with_capacity(track.slots.len());
            for &Slot { row, moment, length, .. } in &track.slots {
                let mut local = moment.local + inset * (1 - length);
                let end = local + length;
                while local < end {
                    let start = local - (local - day_start).rem_euclid(step.0);
                    let seconds = end.min(start + step.0) - local;
                    pieces.push((Moment { local: start, ..moment }, (row, seconds as f64)));
                    local += seconds;
                }
            }
            // An hour that the clock repeats is a slot of its own, or a part of a longer one.
            let is_same = |a: &Moment, b: &Moment| {
                a.local == b.local && (a.offset == b.offset || step.0 > HOUR)
            };
            let slot = |run: &[(Moment, _)]| Slot {
                row: merge.push(run.iter().map(|piece| piece.1)),
                moment: Moment { local: run[0].0.local + inset * (step.0 - 1), ..run[0].0 },
                length: step.0,
                name: None,
            };
            track.slots = pieces.chunk_by(|a, b| is_same(&a.0, &b.0)).map(slot).collect();
        }
        let rows = tracks.iter_mut().flat_map(|track| &mut track.slots).map(|slot| &mut slot.row);
        self.table = merge.apply(&self.table, self.columns, Duplicates::Mean, rows)?;
        Ok(())
    }
}
