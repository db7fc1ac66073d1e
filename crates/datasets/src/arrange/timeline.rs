//! Where a table says when each row's slot is.

use std::sync::Arc;

use super::Arranger;
use super::order::Ids;
use crate::error::invalid;
use crate::table::{Column, Kind, Stamp};
use crate::time::DAY;
use crate::time::moment::Moment;
use crate::{Period, Result, Stamps};

/// A moment within each row's slot: its start, or one second before its end.
pub(super) struct Timeline {
    pub(super) moments: Vec<Moment>,
    pub(super) source: Source,
    /// The item column, where it names the slots.
    pub(super) items: Option<Ids>,
    /// What the rows are cut into, unless the instance column says which belong together.
    pub(super) period: Option<Period>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    /// The instance column holds timestamps.
    Instance,
    /// The item column does.
    Item,
    /// The instance column holds dates, and the item column times of day.
    TimeOfDay,
    /// The item column counts the slots of those dates.
    Number,
}

impl Timeline {
    /// The name that the item column gives the slot of `row`.
    pub(super) fn name(&self, row: usize) -> Option<Arc<str>> {
        self.items.as_ref().map(|ids| ids.names[ids.code(row)].clone())
    }
}

impl Arranger<'_> {
    /// The moments of the timestamps in `column`, of which every row needs one.
    pub(super) fn stamped(
        &self,
        column: &Column,
        stamps: Option<Vec<Option<Stamp>>>,
    ) -> Result<Vec<Moment>> {
        let (table, name) = (&self.table, column.name());
        let Some(stamps) = stamps else {
            invalid!(
                "{}: `{name}` does not hold dates, which data.period needs; write them like \
                 2024-03-31 13:30, or remove data.period",
                table.name()
            );
        };
        if let Some(row) = stamps.iter().position(Option::is_none) {
            invalid!("{}: `{name}` is empty; fill it in or remove the row", table.place(row));
        }
        let reader = self.reading.reader(column, self.columns.clock.inset());
        Ok(stamps.into_iter().flatten().map(reader).collect())
    }

    /// The timeline of a table without a period, if its `item` column tells the time, alone or
    /// beside the dates of `instances`.
    pub(super) fn timeline(
        &self,
        instances: Option<&Ids>,
        item: &Column,
    ) -> Result<Option<Timeline>> {
        let clock = &self.columns.clock;
        let (moments, source) = if item.kind() == Kind::Time {
            let stamps = item.stamps()?.filter(|stamps| stamps.iter().all(Option::is_some));
            if stamps.is_none() {
                return Ok(None);
            }
            (self.stamped(item, stamps)?, Source::Item)
        } else {
            let Some((ids, days)) = instances.and_then(|ids| Some((ids, ids.days()?))) else {
                return Ok(None);
            };
            let (times, source) = match item.times_of_day() {
                Some(times) => (times, Source::TimeOfDay),
                None if clock.day_start.is_some() && item.kind() == Kind::Number => {
                    (self.numbered_times(item)?, Source::Number)
                }
                None => return Ok(None),
            };
            let moment = |(row, time): (usize, &i64)| {
                self.reading.place(days[ids.code(row)].local + time - clock.inset())
            };
            (times.iter().enumerate().map(moment).collect(), source)
        };
        // A date's last slot may be written as the next date's 00:00.
        let is_recut = clock.day_start.is_some() || clock.stamps == Stamps::End;
        let period = (source != Source::Item && is_recut).then_some(Period::Day);
        Ok(Some(Timeline { moments, source, items: Some(self.ids(item, false)?), period }))
    }

    /// The times of day of slots that are numbered from 0, or by their ends from 1.
    fn numbered_times(&self, item: &Column) -> Result<Vec<i64>> {
        let (clock, name, numbers) = (&self.columns.clock, item.name(), item.numbers()?);
        let Some(slot) = clock.slot else {
            invalid!(
                "{}: `{name}` numbers the slots, and data.day_start needs to know how long each \
                 is; set data.slot, such as \"1h\"",
                self.table.name()
            );
        };
        let first = clock.inset();
        let last = DAY / slot.0 - 1 + first;
        let fits =
            |number: &f64| number.fract() == 0.0 && (first..=last).contains(&(*number as i64));
        if let Some(row) = numbers.iter().position(|number| !fits(number)) {
            invalid!(
                "{}: `{name}` is {}, but a day's slots of {slot} run from {first} to {last}; they \
                 count from 0, or with data.stamps = \"end\" from 1",
                self.table.place(row),
                numbers[row]
            );
        }
        Ok(numbers.iter().map(|&number| number as i64 * slot.0).collect())
    }
}
