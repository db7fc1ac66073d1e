//! What differs on the day: a part of the instance is over, or some targets are known.

use std::collections::{HashMap, HashSet};

use crate::arrange::Arranged;
use crate::arrange::group::Group;
use crate::error::invalid;
use crate::time::{DAY, parse_local};
use crate::{DayStart, Instance, Result, Schema};

/// How a table that is due differs from a plain one.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Today {
    /// Each series' first instance is planned only from this item, time of day or time on.
    pub from: Option<String>,
    /// Whether the rows that are due may have some of their targets.
    pub known: bool,
}

impl Schema {
    /// Those of `arranged` that are due, in a table that holds its own past: the instances without any
    /// target, and if `today` allows it each series' newest ones that lack some.
    pub(super) fn open_groups<'a>(
        &self,
        arranged: &'a Arranged,
        today: &Today,
    ) -> Result<Vec<&'a Group>> {
        let Ok(column) = arranged.table.column(&self.columns.target) else { return Ok(Vec::new()) };
        let (targets, mut settled) = (column.numbers()?, HashSet::new());
        let is_open = |group: &&'a Group| {
            let missing = group.all().filter(|&(row, _)| targets[row].is_nan()).count();
            let is_under_way =
                *today != Today::default() && group.rows.iter().any(|&row| targets[row].is_nan());
            if !is_under_way && missing < group.size() {
                settled.insert(&group.when.series);
            }
            missing == group.size() || !settled.contains(&group.when.series)
        };
        let mut open: Vec<&Group> = arranged.groups.iter().rev().filter(is_open).collect();
        open.reverse();
        Ok(open)
    }

    /// By id, the rest of each series' first among `groups`, if `today` plans only that.
    pub(super) fn rests(
        &self,
        arranged: &Arranged,
        groups: &[&Group],
        today: &Today,
    ) -> Result<HashMap<String, Group>> {
        let (Some(from), mut series) = (&today.from, HashSet::new()) else {
            return Ok(HashMap::new());
        };
        let firsts = groups
            .iter()
            .filter(|group| !group.rows.is_empty() && series.insert(&group.when.series));
        firsts
            .map(|group| Ok((group.id.clone(), group.rest(self.position(arranged, group, from)?))))
            .collect()
    }

    /// The position of the item that is called `from`, or else of the first that starts then or later.
    fn position(&self, arranged: &Arranged, group: &Group, from: &str) -> Result<usize> {
        if group.slots.is_none()
            || !self.columns.ordered && arranged.slot_times.local(group.rows[0]).is_none()
        {
            invalid!(
                "{}: its items are in no order, so it has no rest to plan; leave out --from, and mark the items that are gone as unavailable",
                group.place(&arranged.table)
            );
        }
        let by_time = || {
            let day_start = group
                .when
                .date
                .unwrap_or(arranged.slot_times.local(group.rows[0])?.div_euclid(DAY) * DAY)
                + self.columns.clock.day_start();
            let in_day = from
                .parse::<DayStart>()
                .ok()
                .map(|time| day_start + (time.0 - day_start).rem_euclid(DAY));
            let time = in_day.or(parse_local(from))?;
            group.rows.iter().position(|&row| arranged.slot_times.local(row) >= Some(time))
        };
        match by_time()
            .filter(|_| self.columns.clock.inset() > 0)
            .or(group.items.iter().position(|item| **item == *from))
            .or_else(by_time)
        {
            Some(position) => Ok(position),
            None => invalid!(
                "{}: --from is `{from}`, and its items run from `{}` to `{}`; give one of them, or a time within them",
                group.place(&arranged.table),
                group.items[0],
                group.items[group.items.len() - 1]
            ),
        }
    }

    /// Each item's targets in each of `instances`, with NaN for the unknown.
    pub(super) fn known_targets(
        &self,
        arranged: &Arranged,
        instances: &[Instance],
        today: &Today,
    ) -> Result<Vec<Vec<f64>>> {
        let read = |name| match arranged.table.column(name).map(|column| column.numbers()) {
            Ok(Err(error)) if today.known => Err(error.into()),
            // A column that is not used may hold anything, such as `?`.
            numbers => Ok(numbers.ok().and_then(|numbers| numbers.ok())),
        };
        let columns: Vec<_> =
            self.columns.targets().into_iter().map(read).collect::<Result<_>>()?;
        let of_row = |&row: &usize| {
            columns
                .iter()
                .map(move |numbers| numbers.as_ref().map_or(f64::NAN, |numbers| numbers[row]))
        };
        Ok(instances
            .iter()
            .map(|instance| instance.rows.iter().flat_map(of_row).collect())
            .collect())
    }
}
