//! The rows of one instance.

use std::sync::Arc;

use super::order::{Ids, required_labels};
use crate::error::invalid;
use crate::table::{Column, Table};
use crate::time::HOUR;
use crate::time::period::Period;
use crate::time::when::When;
use crate::{Error, Result};

/// The id of the one instance of a table that has no instance column.
const WHOLE_TABLE: &str = "all";

/// Where an instance's items lie in a sequence of slots.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Slots {
    /// Each item's slot, rising from 0. A gap is a slot that is missing or unavailable.
    pub(crate) positions: Vec<usize>,
    /// The slots of the unavailable items.
    pub(crate) unavailable: Vec<usize>,
    /// The slots up to the last one that has a row.
    pub(crate) count: usize,
    /// The seconds in a slot, or in the shortest one.
    pub(crate) step: Option<i64>,
    /// Whether all slots are equally long.
    pub(crate) even: bool,
    /// The seconds that its rows cover, or without a step their count.
    pub(crate) extent: i64,
    /// The instants at which its first slot starts and its last one ends, where they are known.
    pub(crate) span: Option<[i64; 2]>,
    /// The slot after a gap that is taken as an hour which an unknown clock skipped.
    pub(crate) after_skip: Option<usize>,
}

impl Slots {
    /// `count` slots of unknown length, with none missing.
    pub(super) fn in_a_row(count: usize) -> Self {
        Self {
            positions: (0..count).collect(),
            unavailable: Vec::new(),
            count,
            step: None,
            even: true,
            extent: count as i64,
            span: None,
            after_skip: None,
        }
    }

    /// The positions and their count, without any hour that the clock skipped.
    pub(crate) fn in_time(&self) -> (Vec<usize>, usize) {
        let skip =
            self.after_skip.zip(self.step).map(|(after, step)| (after, (HOUR / step) as usize));
        let moved = |position: usize| {
            skip.filter(|skip| position >= skip.0)
                .map_or(position, |skip| position.saturating_sub(skip.1))
        };
        let mut positions: Vec<usize> = self.positions.iter().copied().map(moved).collect();
        (1..positions.len())
            .for_each(|at| positions[at] = positions[at].max(positions[at - 1] + 1));
        let count = positions.last().map_or(0, |last| last + 1).max(moved(self.count));
        (positions, count)
    }
}

/// The rows of one instance.
#[derive(Debug, Clone, Default)]
pub(crate) struct Group {
    pub(crate) id: String,
    pub(crate) when: When,
    /// The rows of the items that can be chosen, and their names.
    pub(crate) rows: Vec<usize>,
    pub(crate) items: Vec<Arc<str>>,
    /// Those of the items that cannot.
    pub(crate) unavailable: Vec<(usize, Arc<str>)>,
    /// Set where the items are ordered, or are times or whole numbers.
    pub(crate) slots: Option<Slots>,
    /// Its share of the rows, if it is a list or was dealt from one.
    pub(crate) share: Option<f64>,
}

impl Group {
    pub(crate) fn new(when: When, rows: Vec<usize>) -> Self {
        let id = match &when.series {
            Some(series) if when.name.is_empty() => series.to_string(),
            Some(series) => format!("{} {series}", when.name),
            None if when.name.is_empty() => WHOLE_TABLE.into(),
            None => when.name.to_string(),
        };
        Self { id, when, rows, ..Self::default() }
    }

    /// Where the instance starts, for messages.
    pub(crate) fn place(&self, table: &Table) -> String {
        let first = self.rows.iter().chain(self.unavailable.iter().map(|member| &member.0)).min();
        format!("{}, instance `{}`", table.place(first.copied().unwrap_or(0)), self.id)
    }

    /// Every row and its item, available or not.
    pub(crate) fn all(&self) -> impl Iterator<Item = (usize, &Arc<str>)> {
        let unavailable = self.unavailable.iter().map(|(row, item)| (*row, item));
        self.rows.iter().copied().zip(&self.items).chain(unavailable)
    }

    /// The same, with each unavailable slot in its place.
    pub(crate) fn in_order(&self) -> Vec<(usize, &str)> {
        let all = self.all().map(|(row, item)| (row, &**item));
        let Some(slots) = self
            .slots
            .as_ref()
            .filter(|slots| slots.positions.len() + slots.unavailable.len() == self.size())
        else {
            return all.collect();
        };
        let mut placed: Vec<_> =
            slots.positions.iter().chain(&slots.unavailable).zip(all).collect();
        placed.sort_by_key(|placed| placed.0);
        placed.into_iter().map(|placed| placed.1).collect()
    }

    pub(crate) fn size(&self) -> usize {
        self.rows.len() + self.unavailable.len()
    }

    /// The error that leaves this instance out, and lets the others go on.
    pub(crate) fn fault(&self, table: &Table, cause: String) -> Error {
        Error::Problem { place: self.place(table), source: pto_solvers::Error::Invalid(cause) }
    }

    /// The seconds in each of its slots, if the table or the config gives them.
    pub(crate) fn step(&self, table: &Table) -> Result<Option<i64>> {
        match &self.slots {
            Some(slots) if !slots.even => Err(self.fault(
                table,
                "its slots are not all equally long; set data.slot to bring them to one step"
                    .into(),
            )),
            slots => Ok(slots.as_ref().and_then(|slots| slots.step)),
        }
    }

    /// The same instance from the item at `first` on, as if it began there.
    pub(crate) fn rest(&self, first: usize) -> Self {
        let mut rest = Self {
            rows: self.rows[first..].into(),
            items: self.items[first..].into(),
            ..self.clone()
        };
        if let Some(slots) = &mut rest.slots {
            let start = slots.positions[first];
            rest.unavailable = self
                .unavailable
                .iter()
                .zip(&slots.unavailable)
                .filter(|pair| *pair.1 > start)
                .map(|pair| pair.0.clone())
                .collect();
            for positions in [&mut slots.positions, &mut slots.unavailable] {
                *positions =
                    positions.iter().filter_map(|position| position.checked_sub(start)).collect();
            }
            (slots.count, slots.after_skip) = (
                slots.count - start,
                slots.after_skip.filter(|&after| after > start).map(|after| after - start),
            );
        }
        rest
    }

    /// A `count` for a whole list, as one for this part of it.
    pub(crate) fn scaled(&self, count: f64) -> f64 {
        self.share.map_or(count, |share| (count * share).round().max(count.min(1.0)))
    }

    /// Moves the items whose row is not `available` to [`Self::unavailable`].
    fn set_aside(&mut self, available: impl Fn(usize) -> bool) {
        if let Some(slots) = &mut self.slots {
            let shut = slots.positions.iter().zip(&self.rows).filter(|slot| !available(*slot.1));
            slots.unavailable.extend(shut.map(|slot| *slot.0));
            let mut rows = self.rows.iter();
            slots.positions.retain(|_| rows.next().is_some_and(|&row| available(row)));
        }
        let all = std::mem::take(&mut self.rows).into_iter().zip(std::mem::take(&mut self.items));
        for (row, item) in all {
            if available(row) {
                self.rows.push(row);
                self.items.push(item);
            } else {
                self.unavailable.push((row, item));
            }
        }
    }
}

/// A group for each id of the instance column, oldest first. Ids without an order keep the file's.
pub(super) fn by_value(table: &Table, ids: &Ids) -> Vec<Group> {
    let when = |(code, name): (usize, &Arc<str>)| When {
        name: name.clone(),
        key: ids.keys.as_ref().map(|keys| keys[code]),
        date: ids.moments.as_ref().map(|moments| moments[code].local),
        series: None,
    };
    let whens = ids.names.iter().enumerate().map(when);
    let mut groups: Vec<Group> = whens.map(|when| Group::new(when, Vec::new())).collect();
    (0..table.rows()).for_each(|row| groups[ids.code(row)].rows.push(row));
    groups.sort_by(|a, b| a.when.key.unwrap_or(0.0).total_cmp(&b.when.key.unwrap_or(0.0)));
    if ids.days().is_some() || ids.renamed {
        // One day spelled in two ways is one instance.
        groups.dedup_by(|later, first| {
            let same = later.when.key == first.when.key;
            if same {
                first.rows.append(&mut later.rows);
                first.rows.sort_unstable();
            }
            same
        });
    }
    groups
}

/// Cuts `group` into periods, given the local time of each of its rows less the start of a day.
/// Gives each period's place, and the positions of its rows in `group`.
pub(super) fn by_period(
    period: Period,
    series: &Option<Arc<str>>,
    locals: impl Iterator<Item = i64>,
) -> Vec<(When, Vec<usize>)> {
    let mut found = std::collections::BTreeMap::<i64, (When, Vec<usize>)>::new();
    let indexed: Vec<(i64, i64)> = locals.map(|local| (period.index(local), local)).collect();
    let mut position = 0;
    for run in indexed.chunk_by(|a, b| a.0 == b.0) {
        let (index, local) = run[0];
        let when = || When {
            name: period.id(local).into(),
            key: Some(index as f64),
            date: Some(period.start(local)),
            series: series.clone(),
        };
        let positions = &mut found.entry(index).or_insert_with(|| (when(), Vec::new())).1;
        positions.extend(position..position + run.len());
        position += run.len();
    }
    found.into_values().collect()
}

/// Divides each group by its rows' values in `column`, in the order of their names.
pub(super) fn by_series(table: &Table, column: &Column, groups: Vec<Group>) -> Result<Vec<Group>> {
    let labels = required_labels(table, column)?;
    let names: Vec<Arc<str>> = labels.names().iter().map(|name| name.as_str().into()).collect();
    let (mut parts, mut divided) = (vec![Vec::new(); names.len()], Vec::new());
    for group in groups {
        let mut present = Vec::new();
        for row in group.rows {
            let code = labels.codes()[row] as usize;
            present.extend(parts[code].is_empty().then_some(code));
            parts[code].push(row);
        }
        present.sort_unstable_by_key(|&code| &names[code]);
        divided.extend(present.into_iter().map(|code| {
            let when = When { series: Some(names[code].clone()), ..group.when.clone() };
            Group::new(when, std::mem::take(&mut parts[code]))
        }));
    }
    Ok(divided)
}

/// Whether `column` lets each row's item be chosen.
pub(super) fn availability(
    table: &Table,
    column: &Column,
    means_available: bool,
) -> Result<Vec<bool>> {
    let marks = column.numbers()?;
    // A column that marks the exceptions is usually empty elsewhere.
    let is_clear = |mark: f64| mark == 0.0 || mark == 1.0 || mark.is_nan() && !means_available;
    if let Some(row) = marks.iter().position(|&mark| !is_clear(mark)) {
        invalid!(
            "{}: `{}` does not say whether the item is available; write yes or no, or 1 or 0",
            table.place(row),
            column.name()
        );
    }
    Ok(marks.iter().map(|&mark| (mark == 1.0) == means_available).collect())
}

/// Takes the items that are not `available` out of each group's problem.
pub(super) fn set_aside(groups: &mut [Group], available: &[bool]) {
    groups.iter_mut().for_each(|group| group.set_aside(|row| available[row]));
}
