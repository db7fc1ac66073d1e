//! `slot`: every row brought to one step.

use super::Arranger;
use super::merge::{Cause, Merge};
use super::track::{Slot, Track};
use crate::error::invalid;
use crate::table::limits;
use crate::time::HOUR;
use crate::time::moment::Moment;
use crate::{Result, TimeSpan};

impl Arranger<'_> {
    /// Gives each slot of `step` the mean of the rows that overlap it, by the time that they do. Of
    /// an amount, it gets their shares added up.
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
        merge.lengths = vec![1.0; self.table.rows()];
        for track in tracks.iter_mut() {
            let mut pieces = Vec::with_capacity(track.slots.len());
            for &Slot { row, moment, length, .. } in &track.slots {
                let mut local = moment.local + inset * (1 - length);
                let end = local + length;
                merge.lengths[row] = length as f64;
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
                copy: 0,
            };
            let runs: Vec<_> = pieces.chunk_by(|a, b| is_same(&a.0, &b.0)).collect();
            track.slots = runs.iter().copied().map(slot).collect();
            // The clock may take an hour from a longer slot, and the table may start within one.
            let least = 0.9 * (step.0 - if step.0 > HOUR { HOUR } else { 0 }) as f64;
            let is_thin = |&at: &usize| runs[at].iter().map(|piece| piece.1.1).sum::<f64>() < least;
            let found = (1..runs.len().saturating_sub(1)).find(is_thin);
            self.thin = self.thin.or(found.map(|at| track.slots[at].row));
        }
        let rows = tracks.iter_mut().flat_map(|track| &mut track.slots).map(|slot| &mut slot.row);
        let rows = rows.chain(&mut self.thin);
        self.table = merge.apply(&self.table, self.columns, Cause::Slot, rows)?;
        self.merged.clear();
        Ok(())
    }
}
