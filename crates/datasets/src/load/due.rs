//! The instances that a table asks to have decided.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::pose::{Fault, Posing};
use crate::arrange::group::Group;
use crate::arrange::{Arranged, arrange};
use crate::error::invalid;
use crate::features::past::{Entry, Past};
use crate::table::Table;
use crate::{Columns, Error, Instance, Result, Schema};

/// What a table asks to have decided.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Due {
    /// Oldest first.
    pub instances: Vec<Instance>,
    /// The rows whose item cannot be chosen.
    pub unavailable: Vec<Unavailable>,
    /// The instances whose problem cannot be stated. Only [`Schema::due_in_part`] gives any.
    pub undecided: Vec<Undecided>,
    /// How many instances serve only as the history of lags.
    pub history: usize,
    /// A sentence for each way in which the table differs from the training table: empty cells,
    /// new categories, another clock or step, a part of a day.
    pub warnings: Vec<String>,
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
    /// The instances of [`Self::due`].
    pub fn instances(&self, table: &Table) -> Result<Vec<Instance>> {
        Ok(self.due(table)?.instances)
    }

    /// The instances to decide. The target column is read only as the past.
    ///
    /// With lags or history, the instances that have no target at all are due and the rest are history. If
    /// every instance has one, all are due.
    pub fn due(&self, table: &Table) -> Result<Due> {
        let (due, fault) = self.due_and_first_fault(table, None)?;
        fault.map_or(Ok(due), Err)
    }

    /// The same, but an instance whose problem cannot be stated is listed, and the rest go on.
    ///
    /// If `history` holds the past, every instance of `table` is due. It needs only the columns that
    /// name instances and items, the target and the outcomes.
    pub fn due_in_part(&self, table: &Table, history: Option<&Table>) -> Result<Due> {
        Ok(self.due_and_first_fault(table, history)?.0)
    }

    fn due_and_first_fault(
        &self,
        table: &Table,
        history: Option<&Table>,
    ) -> Result<(Due, Option<Error>)> {
        let earlier = history.map(|history| self.arrange_past(history)).transpose()?;
        let arranged = &self.arrange(table).or_else(|error| {
            // Of several faults, a feature's is named first.
            let unarranged = Arranged::without_instances(self.stacked(table, None)?);
            self.features.iter().try_for_each(|feature| feature.cells(&unarranged).map(drop))?;
            self.as_one(table).ok_or(error)
        })?;
        let (table, mut due) = (&arranged.table, Due::default());
        let mut groups: Vec<&Group> = arranged.groups.iter().collect();
        let reads_own_past = self.columns.reads_past() && earlier.is_none();
        if let Some(column) = table.column(&self.columns.target).ok().filter(|_| reads_own_past) {
            let targets = column.numbers()?;
            let is_open = |group: &&Group| group.all().all(|(row, _)| targets[row].is_nan());
            if groups.iter().any(is_open) {
                groups.retain(is_open);
                due.history = arranged.groups.len() - groups.len();
            }
        }
        due.warnings = arranged.cautions(false);
        let rows: Vec<usize> = groups.iter().flat_map(|group| &group.rows).copied().collect();
        let inputs = self.inputs(arranged, earlier.as_ref(), &rows, &mut due.warnings)?;
        // A table in which every instance has its targets is no request for the next decision.
        if let Some(history) = self
            .columns
            .history
            .as_ref()
            .filter(|_| due.history > 0 || earlier.is_some() || !self.has_targets(arranged))
        {
            let past = Past::new(arranged, earlier.as_ref(), &self.columns)?;
            let ids: HashSet<&str> = groups.iter().map(|group| group.id.as_str()).collect();
            let is_due = |entry: &Entry| entry.own.is_some() && ids.contains(&*entry.group.id);
            due.warnings.extend(history.doubt(&past, &self.columns.target, is_due));
        }
        let lags = self.columns.lags.iter().flat_map(|lags| lags.list());
        let names = (self.feature_columns().map(|name| format!("`{name}`")))
            .chain(lags.map(|lag| format!("lag {lag} of `{}`", self.columns.target)));
        let doubts = names.zip(&inputs.cells).filter_map(|own| own.1.doubt(&own.0, table, &rows));
        due.warnings.extend(doubts);

        let Posing { posed, faults, warnings } = self.pose(arranged, &groups)?;
        due.undecided =
            faults.iter().map(|own| Undecided::new(&own.group.id, &own.error)).collect();
        let failed: HashSet<_> = faults.iter().map(|own| &own.group.id).collect();
        groups.retain(|group| !failed.contains(&group.id));
        if let Some(timing) = &self.timing {
            let (period, counts_slots) = (self.columns.period, self.problem.counts_slots());
            due.warnings.extend(arranged.differences(&groups, timing, period, counts_slots));
        }
        due.warnings.extend(warnings);
        for group in groups {
            due.unavailable.extend(group.unavailable.iter().map(|(row, item)| Unavailable {
                row: *row,
                instance: group.id.clone(),
                item: item.to_string(),
            }));
        }
        due.instances = posed.into_iter().map(|own| inputs.complete(own.1)).collect();
        Ok((due, faults.into_iter().next().map(|Fault { error, .. }| error)))
    }

    fn has_targets(&self, arranged: &Arranged) -> bool {
        let targets =
            arranged.table.column(&self.columns.target).ok().and_then(|own| own.numbers().ok());
        targets.is_some_and(|targets| targets.iter().any(|target| !target.is_nan()))
    }

    fn arrange_past(&self, history: &Table) -> Result<Arranged> {
        if !self.columns.reads_past() {
            invalid!("this model reads no past targets; leave out --history");
        }
        let columns = Columns { available: None, unavailable: None, ..self.columns.clone() };
        arrange(self.stacked(history, None)?, &columns, self.memory())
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
            arrange(self.stacked(table, None).ok()?, &columns, self.memory()).ok()?;
        let warning =
            format!("it has no column `{instance}`, so its rows are taken as one decision");
        arranged.warnings.push(format!("{}: {warning}", table.name()));
        Some(arranged)
    }
}
