//! Where a table says when each row's slot is.

use std::collections::HashMap;
use std::sync::Arc;

use super::Arranger;
use super::group::Group;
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
    items: Option<Ids>,
    /// Each row's seconds, where its number shows them; otherwise empty.
    pub(super) lengths: Vec<i64>,
    /// How the item column writes each number, or each time of day.
    spellings: HashMap<i64, Arc<str>>,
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
    /// The item column counts the slots of those dates from `first`. Unless they are known to be
    /// timed, they may as well be ids, and an instance does not say how long they last.
    Number { first: i64, is_timed: bool },
}

impl Timeline {
    pub(super) fn new(
        moments: Vec<Moment>,
        source: Source,
        items: Option<Ids>,
        period: Option<Period>,
    ) -> Self {
        let mut spellings = HashMap::new();
        for ids in items.iter().filter(|_| source != Source::Item) {
            let mut is_seen = vec![false; ids.names.len()];
            for (row, moment) in moments.iter().enumerate() {
                let code = ids.code(row);
                if !std::mem::replace(&mut is_seen[code], true) {
                    let key = match (source, &ids.keys) {
                        (Source::Number { .. }, Some(numbers)) => numbers[code] as i64,
                        _ => moment.local.rem_euclid(DAY),
                    };
                    spellings.insert(key, ids.names[code].clone());
                }
            }
        }
        Self { moments, source, items, lengths: Vec::new(), spellings, period }
    }

    pub(super) fn with_lengths(self, lengths: Vec<i64>) -> Self {
        Self { lengths, ..self }
    }

    /// What the item column would call a slot that has no row of its own.
    pub(super) fn spelling(&self, moment: Moment, length: i64) -> Option<Arc<str>> {
        let time = moment.local.rem_euclid(DAY);
        let Source::Number { first, .. } = self.source else {
            return self.spellings.get(&time).cloned();
        };
        let number = time / length + first;
        Some(self.spellings.get(&number).cloned().unwrap_or_else(|| number.to_string().into()))
    }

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
        &mut self,
        instances: Option<(&Ids, &[Group])>,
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
            let Some((ids, dates)) = instances else { return Ok(None) };
            let Some(days) = ids.days() else { return Ok(None) };
            let Some(times) = item.times_of_day() else { return self.numbered(dates, item) };
            let moment = |(row, time): (usize, &i64)| {
                self.reading.place(days[ids.code(row)].local + time - clock.inset())
            };
            (times.iter().enumerate().map(moment).collect(), Source::TimeOfDay)
        };
        // A date's last slot may be written as the next date's 00:00.
        let is_recut = clock.day_start.is_some() || clock.stamps == Stamps::End;
        let period = (source != Source::Item && is_recut).then_some(Period::Day);
        Ok(Some(Timeline::new(moments, source, Some(self.ids(item, false)?), period)))
    }
}
