//! The instances that a table asks to have decided.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::pose::Posing;
use crate::arrange::group::Group;
use crate::arrange::{Arranged, arrange};
use crate::error::invalid;
use crate::features::past::{Entry, Past};
use crate::table::Table;
use crate::{Columns, Instance, Result, Schema, Warning, WarningCode};

/// What a table asks to have decided.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Due {
    /// Oldest first.
    pub instances: Vec<Instance>,
    /// The rows whose item cannot be chosen.
    pub unavailable: Vec<Unavailable>,
    /// The instances whose problem cannot be stated. The rest go on.
    pub undecided: Vec<Undecided>,
    /// How many instances serve only as the history of lags.
    pub history: usize,
    /// Each way in which the table differs from the training table: empty cells, new categories,
    /// another clock or step, a part of a day.
    pub warnings: Vec<Warning>,
}

/// A row that is marked as unavailable.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Unavailable {
    /// Its position, as in [`Instance::rows`].
    pub row: usize,
    /// The instance's id.
    pub instance: String,
    /// The item's id.
    pub item: String,
}

impl Unavailable {
    pub(super) fn all_in(group: &Group) -> impl Iterator<Item = Self> {
        let one = |(row, item): &(usize, std::sync::Arc<str>)| Self {
            row: *row,
            instance: group.id.clone(),
            item: item.to_string(),
        };
        group.unavailable.iter().map(one)
    }
}

/// An instance that has no decision.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Undecided {
    /// Its id.
    pub instance: String,
    /// The place, the cause and the remedy.
    pub reason: String,
}

impl Undecided {
    /// The instance with this id has no decision, for this `reason`.
    pub fn new(instance: impl Into<String>, reason: impl ToString) -> Self {
        Self { instance: instance.into(), reason: reason.to_string() }
    }
}

impl Schema {
    /// The instances to decide. The target column is read only as the past.
    ///
    /// With lags or history, the instances that have no target at all are due and the rest are
    /// history. If every instance has one, all are due. So they are if `history` holds the past: it
    /// needs only the columns that name instances and items, the target and the outcomes.
    pub fn due(&self, table: &Table, history: Option<&Table>) -> Result<Due> {
        let earlier = history.map(|history| self.arrange_past(history)).transpose()?;
        let arranged = &self.arrange(table).or_else(|error| {
            // Of several faults, a feature's is named first.
            let unarranged = Arranged::without_instances(self.stacked(table, None)?);
            self.features.iter().try_for_each(|feature| feature.cells(&unarranged).map(drop))?;
            self.as_one(table).ok_or(error)
        })?;
        let (table, mut due) = (&arranged.table, Due::default());
        let mut groups: Vec<&Group> = arranged.groups.iter().collect();
        let holds_past = self.columns.reads_past() && earlier.is_none();
        if let Some(column) = table.column(&self.columns.target).ok().filter(|_| holds_past) {
            let targets = column.numbers()?;
            let is_open = |group: &&Group| group.all().all(|(row, _)| targets[row].is_nan());
            if groups.iter().any(is_open) {
                groups.retain(is_open);
                due.history = arranged.groups.len() - groups.len();
            }
        }
        let coded = |code, messages: Vec<String>| {
            messages.into_iter().map(move |message| Warning::new(code, message))
        };
        due.warnings.extend(coded(WarningCode::Table, arranged.cautions(false)));
        let rows: Vec<usize> = groups.iter().flat_map(|group| &group.rows).copied().collect();
        let mut outliers = Vec::new();
        let inputs = self.inputs(arranged, earlier.as_ref(), &rows, &mut outliers)?;
        // A table in which every instance has its targets is no request for the next decision.
        let has_targets = self.has_targets(arranged);
        let is_request = due.history > 0 || earlier.is_some() || !has_targets;
        let past = (self.columns.reads_past() && is_request)
            .then(|| Past::new(arranged, earlier.as_ref(), &self.columns))
            .transpose()?;
        if let Some(past) = &past {
            let ids: HashSet<&str> = groups.iter().map(|group| group.id.as_str()).collect();
            let is_due = |entry: &Entry| entry.index.is_some() && ids.contains(&*entry.group.id);
            let history = self.columns.history.as_ref();
            due.warnings.extend(
                history.and_then(|history| history.doubt(past, &self.columns.target, is_due)),
            );
            due.warnings.extend(self.guard_past(past));
        }
        if !has_targets {
            due.warnings.extend(self.guard_repeat(arranged, past.as_ref(), &groups));
        }
        // Of two warnings about one column's values, the one that names the cause is kept.
        let mut columns = self.guard_columns(arranged, &inputs, &groups)?;
        let is_cause = |warning: &&Warning| {
            matches!(warning.code, WarningCode::ConstantColumn | WarningCode::OtherUnits)
        };
        outliers.retain(|outlier| {
            columns.iter().filter(is_cause).all(|other| other.column != outlier.column)
        });
        columns.retain(|warning| {
            outliers
                .iter()
                .all(|other| (other.code, &other.column) != (warning.code, &warning.column))
        });
        due.warnings.extend(outliers.into_iter().chain(columns));

        let Posing { posed, faults, warnings } = self.pose(arranged, &groups)?;
        due.undecided =
            faults.iter().map(|fault| Undecided::new(&fault.group.id, &fault.error)).collect();
        let failed: HashSet<_> = faults.iter().map(|fault| &fault.group.id).collect();
        groups.retain(|group| !failed.contains(&group.id));
        let (period, counts_slots) = (self.columns.period, self.problem.kind().counts_slots());
        due.warnings.extend(arranged.differences(&groups, &self.timing, period, counts_slots));
        due.warnings.extend(self.guard_instances(arranged, &groups));
        due.warnings.extend(coded(WarningCode::Problem, warnings));
        due.unavailable = groups.into_iter().flat_map(Unavailable::all_in).collect();
        due.instances = posed.into_iter().map(|posed| inputs.complete(posed.1)).collect();
        Ok(due)
    }

    fn has_targets(&self, arranged: &Arranged) -> bool {
        let targets = arranged
            .table
            .column(&self.columns.target)
            .ok()
            .and_then(|column| column.numbers().ok());
        targets.is_some_and(|targets| targets.iter().any(|target| !target.is_nan()))
    }

    fn arrange_past(&self, history: &Table) -> Result<Arranged> {
        if !self.columns.reads_past() {
            invalid!("this model reads no past targets; leave out --history");
        }
        let columns = Columns { available: None, unavailable: None, ..self.columns.clone() };
        arrange(self.stacked(history, None)?, &columns, Some(&self.timing))
    }

    /// A table that lacks the instance column as one decision, if its items show that it is one.
    fn as_one(&self, table: &Table) -> Option<Arranged> {
        let Columns { instance, item, period, duplicates, wide, .. } = &self.columns;
        let is_plain = period.is_none()
            && !self.columns.reads_past()
            && duplicates.is_none()
            && wide.is_none();
        if !is_plain || item.is_none() || table.column(instance).is_ok() {
            return None;
        }
        let columns = Columns { instance: String::new(), ..self.columns.clone() };
        let mut arranged =
            arrange(self.stacked(table, None).ok()?, &columns, Some(&self.timing)).ok()?;
        let warning =
            format!("it has no column `{instance}`, so its rows are taken as one decision");
        arranged.warnings.push(format!("{}: {warning}", table.name()));
        Some(arranged)
    }
}
