//! Where the instances of a training table leave time or items uncovered, or cover time twice.

use std::collections::HashMap;

use super::Arranged;
use super::group::Group;
use crate::Columns;
use crate::time::when::each_series;
use crate::time::{DAY, HOUR, REPEAT};

/// Items recur if they come this often on average.
const RECURRING: usize = 3;

impl Arranged {
    /// A warning if rows are missing, and the config does not say what that means.
    pub(crate) fn holes(&self, columns: &Columns) -> Option<String> {
        Some(format!(
            "{}. What has no row is taken as unavailable; to confirm that, set data.missing_rows = \
             \"unavailable\". Set it to \"zero\" if its target is 0, or to \"previous\" if the \
             last row still holds",
            self.first_hole(columns)?
        ))
    }

    /// Where they are.
    pub(crate) fn first_hole(&self, columns: &Columns) -> Option<String> {
        if columns.missing_rows.is_some() {
            return None;
        }
        let thin =
            |row| format!("{}: the rows cover only a part of this slot", self.table.place(row));
        match self.groups.iter().any(|group| timed(group).is_some()) {
            true => self.missing_slots(columns).or(self.thin.map(thin)),
            false => columns.item.as_ref().and_then(|_| self.missing_item()),
        }
    }

    fn missing_slots(&self, columns: &Columns) -> Option<String> {
        let lacks_slots = |(group, is_partial): &(&Group, bool)| {
            let Some(slots) = group.slots.as_ref().filter(|_| timed(group).is_some()) else {
                return false;
            };
            let mut taken = [&slots.positions[..], &slots.unavailable].concat();
            taken.sort_unstable();
            // Weekends leave gaps between days, but not between the slots of one.
            let is_gap =
                |pair: &[usize]| pair[1] > pair[0] + 1 && slots.after_skip != Some(pair[1]);
            timed(group) < Some(DAY) && slots.even && taken.windows(2).any(is_gap)
                || !is_partial && self.shortfall(group, &self.timing, columns.period).is_some()
        };
        let mut found = self.groups.iter().zip(self.partial_ends()).filter(lacks_slots);
        let place = found.next().filter(|_| self.miscut.is_none())?.0.place(&self.table);
        Some(format!("{place}{}: some slots have no row", crate::warning::and_more(found.count())))
    }

    /// The first recurring item that an instance lacks, though an earlier and a later one have it.
    fn missing_item(&self) -> Option<String> {
        each_series(self.groups.iter().map(|group| &group.when)).into_iter().find_map(|series| {
            let (mut latest, mut rows, mut found) = (HashMap::new(), 0, None);
            for (position, &at) in series.iter().enumerate() {
                let group = &self.groups[at];
                for (_, item) in group.all().filter(|item| !item.1.ends_with(REPEAT)) {
                    rows += 1;
                    let lacking = latest.insert(&**item, position).map(|before| before + 1);
                    let lacking = lacking
                        .filter(|&next| next < position)
                        .map(|next| &self.groups[series[next]]);
                    let is_skip = |group: &&Group| {
                        group.slots.as_ref().is_some_and(|slots| slots.after_skip.is_some())
                    };
                    found = found
                        .or(lacking.filter(|group| !is_skip(group)).map(|group| (group, item)));
                }
            }
            let (group, item) = found.filter(|_| rows >= RECURRING * latest.len())?;
            Some(format!("{}: `{item}` has no row, though it recurs", group.place(&self.table)))
        })
    }

    /// A warning if an instance starts before the one before it ends.
    pub(super) fn overlap(&self, columns: &Columns) -> Option<String> {
        let span = |at: usize| self.groups[at].slots.as_ref()?.span;
        let series = each_series(self.groups.iter().map(|group| &group.when));
        let (series, at, count) = series.iter().find_map(|series| {
            (0..series.len()).find_map(|at| {
                let [start, end] = span(series[at])?;
                // Without a zone, a day of 25 hours seems to reach into the next.
                let is_within = |&&later: &&usize| {
                    span(later)
                        .is_some_and(|later| later[0] + HOUR < end && start + HOUR < later[1])
                };
                let count = series[at + 1..].iter().take_while(is_within).count();
                (count > 0 && !self.is_cut).then_some((series, at, count))
            })
        })?;
        let numbered = match columns.clock.slot.filter(|_| self.times.is_none()) {
            Some(slot) => format!(". If its slots are shorter than {slot}, correct data.slot"),
            None => String::new(),
        };
        Some(format!(
            "{}: it overlaps `{}` in time, so totals count the shared slots twice, and its targets \
             are not all known when that one is due; keep one instance for each slot, or give a \
             data.delay of at least {}{numbered}",
            self.groups[series[at]].place(&self.table),
            self.groups[series[at + 1]].id,
            count + 1
        ))
    }
}

/// The seconds in a slot of `group`, if its items are slots of time.
fn timed(group: &Group) -> Option<i64> {
    group.slots.as_ref()?.step
}
