//! The instances that a table asks to have decided.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::pose::Posing;
use crate::arrange::group::Group;
use crate::arrange::{Arranged, arrange};
use crate::error::invalid;
use crate::schema::guard::finding::{Finding, summarise};
use crate::schema::inputs::Inputs;
use crate::table::Table;
use crate::{Columns, Instance, Result, Schema, SlotTimes, Today, Warning, WarningCode};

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
    /// Each way in which an instance's input is broken. It is among [`Self::instances`] if it can be
    /// posed, and the caller chooses whether to decide it.
    pub broken: Vec<Undecided>,
    /// How many instances serve only as the history of lags.
    pub history: usize,
    /// Each way in which the table differs from the training table: empty cells, new categories,
    /// another clock or step, a part of a day.
    pub warnings: Vec<Warning>,
    /// For each of the instances, the targets that its rows have, item by item, with NaN for the others.
    pub known: Vec<Vec<f64>>,
    /// When the rows' slots are.
    pub times: SlotTimes,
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
    /// The warning that it was refused for, if allowing that would let it through.
    #[serde(default)]
    pub code: Option<WarningCode>,
}

impl Undecided {
    /// The instance with this id has no decision, for this `reason`.
    pub fn new(instance: impl Into<String>, reason: impl ToString) -> Self {
        Self { instance: instance.into(), reason: reason.to_string(), code: None }
    }

    /// The same, as one that is refused for a warning with this `code`.
    pub fn with_code(self, code: WarningCode) -> Self {
        Self { code: Some(code), ..self }
    }
}

impl Schema {
    /// The instances to decide. The target column is read only as the past.
    ///
    /// With lags or history, the instances that have no target at all are due and the rest are
    /// history. If every instance has one, all are due. So they are if `history` holds the past: it
    /// needs only the columns that name instances and items, the target and the outcomes.
    pub fn due(&self, table: &Table, history: Option<&Table>) -> Result<Due> {
        self.due_today(table, history, &Today::default())
    }

    /// The same, with what differs `today`.
    pub fn due_today(&self, table: &Table, history: Option<&Table>, today: &Today) -> Result<Due> {
        let earlier = history.map(|history| self.arrange_past(history)).transpose()?;
        let arranged = &self.arrange(table).or_else(|error| {
            // Of several faults, a feature's is named first.
            let unarranged = Arranged::without_instances(self.stacked(table, None)?);
            self.features.iter().try_for_each(|feature| feature.cells(&unarranged).map(drop))?;
            self.as_one(table).ok_or(error)
        })?;
        let (table, mut due) = (&arranged.table, Due::default());
        // Today's problem may read other columns than training's did.
        if self.problem.columns().iter().any(|name| {
            table.column(name).is_ok_and(|column| self.columns.is_afterwards(table, column))
        }) {
            self.check_known_beforehand(table)?;
        }
        let mut groups: Vec<&Group> = arranged.groups.iter().collect();
        let holds_past = self.columns.reads_past() && earlier.is_none();
        if holds_past
            && let open = self.open_groups(arranged, today)?
            && !open.is_empty()
        {
            (due.history, groups) = (groups.len() - open.len(), open);
        }
        let coded = |code, messages: Vec<String>| {
            messages.into_iter().map(move |message| Warning::new(code, message))
        };
        due.warnings.extend(coded(WarningCode::Table, arranged.cautions(false)));
        let rows: Vec<usize> = groups.iter().flat_map(|group| &group.rows).copied().collect();
        let mut outliers = Vec::new();
        let inputs = self.inputs(arranged, earlier.as_ref(), &rows, &mut outliers)?;
        let is_request = due.history > 0 || earlier.is_some();
        let count = groups.len();
        let mut found = self.guard_input(
            (arranged, earlier.as_ref()),
            &inputs,
            &mut groups,
            (is_request, today),
        )?;
        let rests = self.rests(arranged, &groups, today)?;
        due.history += count - groups.len();
        // Of two warnings about one column's values, the one that names the cause is kept.
        let causes = found.iter().filter(|finding| finding.code.is_broken());
        let causes: HashSet<_> = causes.map(|finding| &finding.column).collect();
        outliers.retain(|outlier| !causes.contains(&outlier.column));
        found.retain(|finding| {
            outliers
                .iter()
                .all(|other| (other.code, &other.column) != (finding.code, &finding.column))
        });
        due.warnings.extend(outliers);

        let planned: Vec<&Group> =
            groups.iter().map(|&group| rests.get(&group.id).unwrap_or(group)).collect();
        let Posing { posed, faults, warnings } = self.pose(arranged, &planned)?;
        due.undecided =
            faults.iter().map(|fault| Undecided::new(&fault.group.id, &fault.error)).collect();
        let failed: HashSet<_> = faults.iter().map(|fault| &fault.group.id).collect();
        groups.retain(|group| !failed.contains(&group.id));
        found.extend(groups.iter().flat_map(|group| self.guard_items(arranged, group)));
        let broken = found.iter().filter(|finding| finding.code.is_broken());
        due.broken = broken
            .map(|finding| {
                Undecided::new(&finding.instance, finding.message()).with_code(finding.code)
            })
            .collect();
        due.warnings.extend(summarise(&found));
        due.warnings.extend(arranged.differences(&groups, &self.timing, self.columns.period));
        due.warnings.extend(coded(WarningCode::Problem, warnings));
        due.unavailable = planned
            .iter()
            .filter(|group| !failed.contains(&group.id))
            .flat_map(|group| Unavailable::all_in(group))
            .collect();
        let wholes: HashMap<&str, &Group> = groups
            .iter()
            .filter(|group| rests.contains_key(&group.id))
            .map(|&group| (&*group.id, group))
            .collect();
        // The items that are over are still predicted, since the others are predicted beside them.
        let whole = |mut instance: Instance| {
            if let Some(whole) = wholes.get(&*instance.id) {
                instance.elapsed = whole.rows.len() - instance.rows.len();
                (instance.rows, instance.items) = (whole.rows.clone(), whole.items.clone());
                if let Some(slots) = whole.slots.as_ref().filter(|_| !instance.positions.is_empty())
                {
                    instance.positions = slots.positions.clone();
                }
            }
            instance
        };
        due.instances = posed.into_iter().map(|posed| inputs.complete(whole(posed.1))).collect();
        (due.known, due.times) =
            (self.known_targets(arranged, &due.instances, today)?, arranged.slot_times.clone());
        Ok(due)
    }

    /// What the guards find in all that the decisions of `groups` rest on. Unless it `is_request`, a
    /// table that has targets is one of the past, which may well lack a series or a history. An old
    /// instance that is broken leaves `groups`, so that it does not fail every later day.
    fn guard_input(
        &self,
        (arranged, earlier): (&Arranged, Option<&Arranged>),
        inputs: &Inputs,
        groups: &mut Vec<&Group>,
        (is_request, today): (bool, &Today),
    ) -> Result<Vec<Finding>> {
        let has_targets = self.has_targets(arranged);
        let is_request = is_request || !has_targets;
        let past = (self.columns.reads_past() && is_request).then(|| self.past(arranged, earlier));
        let past = past.transpose()?;
        // An old hole in a table that holds its own past is decided too, but nobody waits for that.
        let entries = past.iter().flat_map(|past| past.series.iter().flatten());
        let awaited = entries.filter(|entry| entry.is_upcoming || earlier.is_some());
        let awaited: HashSet<&str> = awaited.map(|entry| entry.group.id.as_str()).collect();
        let mut upcoming = groups.to_vec();
        upcoming.retain(|group| is_request && (past.is_none() || awaited.contains(&*group.id)));
        let ids: HashSet<&str> = upcoming.iter().map(|group| group.id.as_str()).collect();
        let is_upcoming = |group: &Group| ids.contains(&*group.id);
        // Today's state and time must not go to such a hole.
        let kind = self.problem.kind();
        if !upcoming.is_empty()
            && (today.from.is_some()
                || kind.needs_distributions()
                || !kind.state_columns().is_empty())
        {
            groups.retain(|group| is_upcoming(group));
        }

        let mut found: Vec<_> =
            groups.iter().filter_map(|group| self.guard_step(arranged, group)).collect();
        if let Some(past) = &past {
            found.extend(self.guard_history(past, is_upcoming)?);
        }
        if !has_targets {
            found.extend(self.guard_repeat(arranged, past.as_ref(), groups)?);
        }
        found.extend(self.guard_features(arranged, groups)?);
        // A stale history is the cause of its missing lags.
        let stale = found.iter().filter(|finding| finding.code == WarningCode::StaleHistory);
        let stale: HashSet<String> = stale.map(|finding| finding.instance.clone()).collect();
        let lags = self.guard_lags(arranged, inputs, groups, is_upcoming);
        found.extend(lags.into_iter().filter(|finding| !stale.contains(&finding.instance)));
        found.extend(self.guard_limits(arranged, groups)?);
        found.extend(self.guard_series(arranged, &upcoming));
        let (mut series, rests) = (HashSet::new(), self.rests(arranged, groups, today)?);
        for group in upcoming
            .iter()
            .filter(|group| !group.rows.is_empty() && series.insert(&group.when.series))
        {
            let doubt = kind.doubt_state(&arranged.table, rests.get(&group.id).unwrap_or(group));
            found.extend(
                doubt.map(|(code, words)| Finding::new(&arranged.table, group, code, words)),
            );
        }
        if !upcoming.is_empty() {
            let broken = found.iter().filter(|finding| finding.code.is_broken());
            let broken: HashSet<&str> = broken.map(|finding| finding.instance.as_str()).collect();
            let is_old = |group: &mut &Group| !is_upcoming(group) && broken.contains(&*group.id);
            let old: HashSet<&str> =
                groups.extract_if(.., is_old).map(|group| &*group.id).collect();
            found.retain(|finding| !old.contains(&*finding.instance));
        }
        let mut seen = HashSet::new();
        found.retain(|finding| {
            seen.insert((finding.instance.clone(), finding.code, finding.column.clone()))
        });
        Ok(found)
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

    /// A table that lacks the instance column as one decision, if its items or its size show that it is one.
    fn as_one(&self, table: &Table) -> Option<Arranged> {
        let Columns { instance, item, period, duplicates, wide, .. } = &self.columns;
        let is_plain = period.is_none()
            && !self.columns.reads_past()
            && duplicates.is_none()
            && wide.is_none();
        let may_be_one = item.is_some() || self.may_be_one_instance(table.rows());
        if !is_plain || !may_be_one || table.column(instance).is_ok() {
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
