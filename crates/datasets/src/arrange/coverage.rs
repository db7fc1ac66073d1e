//! How much of its period each instance covers, and at what step.

use super::Arranged;
use super::group::Group;
use crate::time::timing::Timing;
use crate::time::when::each_series;
use crate::time::{DAY, HOUR};
use crate::{Columns, Period, TimeSpan, Warning, WarningCode};

const DURATIONS: &str = ", or give the problem durations such as \"4h\"";

/// The seconds or the rows that a group covers.
fn extent(group: &Group) -> i64 {
    group.slots.as_ref().map_or(group.size() as i64, |slots| slots.extent)
}

fn step(group: &Group) -> Option<i64> {
    group.slots.as_ref()?.step
}

fn median(values: impl Iterator<Item = i64>) -> Option<i64> {
    let mut values: Vec<i64> = values.collect();
    values.sort_unstable();
    values.get(values.len() / 2).copied()
}

fn minutes(seconds: i64) -> f64 {
    seconds as f64 / 60.0
}

/// Whether the groups are dated sequences of slots, nearly all of one step each.
fn are_regular(groups: &[Group], columns: &Columns) -> bool {
    let is_regular = |group: &&Group| {
        let is_sequence = columns.ordered || step(group).is_some();
        group.when.date.is_some()
            && is_sequence
            && group.slots.as_ref().is_some_and(|slots| slots.even)
    };
    let count = groups.iter().filter(is_regular).count();
    count > 0 && groups.len() - count <= 1 + groups.len() / 10
}

impl Group {
    /// What to say if it has another step than `model` was trained on.
    pub(crate) fn changed_step(&self, model: &Timing, counts_slots: bool) -> Option<String> {
        let (now, then) = step(self).zip(model.step).filter(|steps| steps.0 != steps.1)?;
        let (effect, more) = match counts_slots {
            true => (", so a count of slots no longer means the same time", DURATIONS),
            false => ("", ""),
        };
        Some(format!(
            "the step changes from {} minutes in training to {} here{effect}; train with data.slot \
             to bring rows to one step{more}",
            minutes(then),
            minutes(now)
        ))
    }
}

impl Arranged {
    /// Notes the usual step and extent in its timing.
    pub(super) fn survey(&mut self, columns: &Columns) {
        if are_regular(&self.groups, columns) {
            self.timing.step = self.groups.iter().rev().find_map(step);
            self.timing.extent = median(self.groups.iter().map(extent));
        }
    }

    /// Whether the table starts or ends well within each group's period.
    pub(crate) fn partial_ends(&self) -> Vec<bool> {
        let (groups, mut partial) = (&self.groups, vec![false; self.groups.len()]);
        for series in
            each_series(groups.iter().map(|group| &group.when)).iter().filter(|_| self.is_cut)
        {
            let usual = median(series.iter().map(|&at| extent(&groups[at]))).unwrap_or(0);
            for &end in [series.first(), series.last()].into_iter().flatten() {
                partial[end] = 4 * extent(&groups[end]) < 3 * usual;
            }
        }
        partial
    }

    /// The warnings about the table as a whole. A change of step matters to a problem that
    /// `counts_slots`.
    pub(crate) fn cautions(&self, counts_slots: bool) -> Vec<String> {
        let miscut = self.miscut.map(|miscut| format!("{}: {miscut}", self.table.name()));
        let step = counts_slots.then(|| self.change_of_step()).flatten();
        self.warnings.iter().cloned().chain(miscut).chain(step).collect()
    }

    /// Whether some common clock skips an hour of `group`, in a table whose own clock is unknown.
    pub(crate) fn may_skip_an_hour(&self, group: &Group) -> bool {
        let skips = |date| self.reading.changes_in_day(date).any(|change| change > 0);
        self.reading.zone().is_none() && step(group).is_some() && group.when.date.is_some_and(skips)
    }

    /// The first instance whose step differs from the one before it in its series, or from another
    /// series', between those steps.
    pub(crate) fn first_change_of_step(&self) -> Option<(i64, &Group, i64)> {
        self.timing.step?;
        let series = each_series(self.groups.iter().map(|group| &group.when));
        let change = |at: &[usize]| {
            let group = &self.groups[at[1]];
            Some((step(&self.groups[at[0]])?, group, step(group)?))
        };
        let firsts: Vec<usize> = series.iter().map(|members| members[0]).collect();
        series
            .iter()
            .chain([&firsts])
            .flat_map(|members| members.windows(2))
            .filter_map(change)
            .find(|change| change.0 != change.2)
    }

    /// A warning if the slots are not equally long throughout a series.
    fn change_of_step(&self) -> Option<String> {
        let (before, group, after) = self.first_change_of_step()?;
        Some(format!(
            "{}: the step changes from {} to {} minutes, so a count of slots no longer means the \
             same time; set data.slot = \"{}\" to bring all rows to one step{DURATIONS}",
            group.place(&self.table),
            minutes(before),
            minutes(after),
            TimeSpan(after)
        ))
    }

    /// Warnings for those of `groups` that cover less or more than the instances of `model` did.
    pub(crate) fn differences(
        &self,
        groups: &[&Group],
        model: &Timing,
        period: Option<Period>,
    ) -> Vec<Warning> {
        let mut warnings = Vec::new();
        let short =
            groups.iter().filter_map(|group| Some((group, self.shortfall(group, model, period)?)));
        let long =
            groups.iter().filter_map(|group| Some((group, self.excess(group, model, period)?)));
        for (code, found) in [
            (WarningCode::MissingSlots, short.collect::<Vec<_>>()),
            (WarningCode::ExtraSlots, long.collect()),
        ] {
            let Some((group, words)) = found.first() else { continue };
            let others = match found.len() - 1 {
                0 => String::new(),
                more => format!(" and {more} more"),
            };
            let message = format!("{}{others}: {words}", group.place(&self.table));
            let instances = found.iter().map(|found| found.0.id.clone()).collect();
            warnings.push(Warning { instances, ..Warning::new(code, message) });
        }
        warnings
    }

    /// How far the extent of `group` may be from the `usual` one, if it is longer or shorter by `sign`.
    fn allowance(&self, group: &Group, usual: i64, period: Option<Period>, sign: i64) -> i64 {
        let hour = if step(group).is_some() { HOUR } else { usual / 24 };
        let days = (0..(usual / DAY).max(1)).filter_map(|day| Some(group.when.date? + day * DAY));
        let mut changes =
            days.flat_map(|day| [day, day + DAY]).flat_map(|day| self.reading.changes_in_day(day));
        match period {
            // February is short.
            Some(Period::Month) => usual / 7,
            _ if changes.any(|change| change.signum() == -sign) => hour,
            _ => 0,
        }
    }

    /// What to say of a group that covers more than the instances of `usual` do.
    fn excess(&self, group: &Group, usual: &Timing, period: Option<Period>) -> Option<String> {
        let (covered, usual) = (extent(group), usual.extent?.min(400 * DAY));
        (covered > usual && covered > usual + self.allowance(group, usual, period, 1)).then(|| {
            format!(
                "it has {} slots, and those in training had {}; check that all belong to it",
                group.size(),
                usual / step(group).unwrap_or(1)
            )
        })
    }

    /// What to say of a group that covers less than the instances of `usual` do.
    pub(crate) fn shortfall(
        &self,
        group: &Group,
        usual: &Timing,
        period: Option<Period>,
    ) -> Option<String> {
        let (covered, step, usual) = (extent(group), step(group), usual.extent?.min(400 * DAY));
        if self.are_holes_meant
            || covered >= usual
            || covered >= usual - self.allowance(group, usual, period, -1)
        {
            return None;
        }
        let remedy = self
            .miscut
            .map_or("add the missing rows, or train with data.missing_rows".into(), |cut| {
                cut.to_string()
            });
        Some(format!(
            "it is only a part of a {}, with {} of the usual {} slots; {remedy}",
            period.map_or("day", Period::word),
            group.size(),
            usual / step.unwrap_or(1)
        ))
    }
}
