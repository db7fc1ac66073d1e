//! The numbered slots of one date, on a clock that may change then.

use std::collections::HashMap;

use crate::Zone;
use crate::arrange::group::Group;
use crate::table::Stamp;
use crate::time::moment::{Moment, Pass, Reading};
use crate::time::{DAY, HOUR};

/// One date of one series.
pub(super) struct Day<'a> {
    pub(super) date: i64,
    pub(super) rows: &'a [usize],
    /// Its distinct slots, rising, counted from 0.
    pub(super) slots: Vec<i64>,
}

impl<'a> Day<'a> {
    pub(super) fn new(date: &'a Group, numbers: &[i64], first: i64) -> Self {
        let slots = distinct(date.rows.iter().map(|&row| numbers[row] - first));
        Self { date: date.when.date.unwrap_or(0), rows: &date.rows, slots }
    }

    pub(super) fn last(&self) -> i64 {
        self.slots[self.slots.len() - 1]
    }

    /// The slots that the clock adds to the usual `count` if `sign` is 1, or takes if it is -1.
    fn change(&self, reading: &Reading, count: i64, sign: i64) -> i64 {
        let changes = reading.changes_in_day(self.date).map(|change| -sign * change);
        changes.max().unwrap_or(0).max(0) * count / DAY
    }

    pub(super) fn fits(&self, reading: &Reading, count: i64) -> bool {
        let over = self.last() + 1 - count;
        over <= 0 || 24 * over <= count && over <= self.change(reading, count, 1)
    }

    pub(super) fn tiles(&self, reading: &Reading, count: i64) -> bool {
        let short = count - self.slots.len() as i64;
        (short <= 0 || 24 * short <= count && short == self.change(reading, count, -1))
            && self.fits(reading, count)
    }

    /// When each of its slots starts. Its numbers go by the wall clock, unless they fill a day on
    /// which that changes: then one follows the other, in their order or `in_order`.
    pub(super) fn starts(
        &self,
        reading: &Reading,
        count: i64,
        in_order: Option<Vec<i64>>,
        must_exist: bool,
    ) -> HashMap<i64, Moment> {
        let (length, size) = (DAY / count, self.slots.len() as i64);
        let goes_back = |zone: &&Zone| zone.change_in_day(self.date) < 0;
        let likely = || Zone::common().iter().filter(|_| self.last() >= count).find(goes_back);
        let zone = reading.zone().or_else(likely).filter(|_| length <= HOUR);
        let skipped = zone.map_or(0, |zone| zone.change_in_day(self.date) / length);
        let is_ranked = in_order.is_some() || skipped > 0 && size == count - skipped;
        let runs_on =
            is_ranked || self.last() >= count || !must_exist && self.rows.len() as i64 == size;
        let clock = zone.filter(|_| runs_on).map(|zone| Reading::Zone(zone.clone()));
        let start = |(rank, slot): (usize, i64)| {
            let Some(clock) = &clock else {
                let moment = reading.place(self.date + slot * length);
                let is_kept = moment.pass == Pass::Skipped && (length > HOUR || !must_exist);
                return (
                    slot,
                    if is_kept { Moment { pass: Pass::Known, ..moment } } else { moment },
                );
            };
            let midnight = clock.instant_of(self.date, 0);
            let moment =
                clock.at(midnight + length * if is_ranked { rank as i64 } else { slot }, 0);
            // Without a zone, every other day has the offset 0.
            let unknown = if reading.zone().is_some() { 0 } else { self.date - midnight };
            (slot, Moment { offset: moment.offset - unknown as i32, ..moment })
        };
        in_order.unwrap_or_else(|| self.slots.clone()).into_iter().enumerate().map(start).collect()
    }
}

fn distinct(numbers: impl Iterator<Item = i64>) -> Vec<i64> {
    let mut numbers: Vec<i64> = numbers.collect();
    numbers.sort_unstable();
    numbers.dedup();
    numbers
}

/// The numbers that the intervals of an hour have on `day`, if they divide it evenly.
pub(super) fn shares_of_hour(day: &Day, intervals: &[i64]) -> Option<Vec<i64>> {
    let shares = distinct(day.rows.iter().map(|&row| intervals[row]));
    let is_even = shares.windows(3).all(|three| three[2] - three[1] == three[1] - three[0]);
    (is_even && 60 % shares.len() == 0).then_some(shares)
}

/// The slots of a long `day` in the order of a column that stamps each with its own time. Some
/// markets give the repeated hour the last number.
pub(super) fn by_stamps(
    day: &Day,
    slot_of: impl Fn(usize) -> i64,
    columns: &[Vec<Option<Stamp>>],
) -> Option<Vec<i64>> {
    columns.iter().find_map(|stamps| {
        let timed = |&row: &usize| {
            stamps[row]
                .map(|stamp| (stamp.civil - i64::from(stamp.offset.unwrap_or(0)), slot_of(row)))
        };
        let mut timed: Vec<(i64, i64)> = day.rows.iter().map(timed).collect::<Option<_>>()?;
        timed.sort_unstable();
        timed.dedup_by_key(|slot| slot.1);
        let gaps = distinct(timed.windows(2).map(|pair| pair[1].0 - pair[0].0));
        let tiles = timed.len() == day.slots.len() && matches!(gaps[..], [1..=HOUR]);
        tiles.then(|| timed.into_iter().map(|slot| slot.1).collect())
    })
}
