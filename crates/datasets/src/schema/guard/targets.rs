//! Guards on targets: the past that a decision reads, and the rows that a model is scored on.

use std::collections::HashSet;

use super::column::Glance;
use super::{Warning, WarningCode, first_of, glances};
use crate::arrange::Arranged;
use crate::arrange::group::Group;
use crate::features::feature::Cells;
use crate::features::past::{Entry, Past};
use crate::schema::inputs::Inputs;
use crate::{Result, Scenario, Schema};

/// Prices have spikes, so targets must be this much further out than a feature.
const MARGIN: f64 = 3.0;

/// The newest of `entries` that has targets in the table that holds the past, and those targets.
fn newest<'a>(past: &Past, entries: &[Entry<'a>], target: &str) -> Option<(Entry<'a>, Glance)> {
    let targets = past.known(target).ok()?;
    entries.iter().rev().find_map(|entry| {
        let values = || entry.known().rows.iter().map(|&row| targets.at(entry, row));
        let is_held = entry.is_in_second_table() == past.earlier.is_some();
        (is_held && values().any(|value| !value.is_nan())).then(|| (*entry, Glance::of(values())))
    })
}

impl Schema {
    /// A warning for the first of these instances whose targets are unlike those in training.
    fn guard_targets<'a>(
        &self,
        holder: &Arranged,
        seen: impl Iterator<Item = (&'a Group, Glance)>,
    ) -> Option<Warning> {
        let (usual, name) = (&self.profile.as_ref()?.target, &self.columns.target);
        let faults: Vec<_> = seen
            .filter_map(|(group, glance)| Some((group, usual.fault(&glance, MARGIN)?)))
            .collect();
        let code = faults.iter().map(|fault| fault.1.code).min()?;
        let worst = faults.into_iter().filter(|fault| fault.1.code == code);
        let worded = worst.map(|(group, fault)| (group, format!("`{name}` {}", fault.words)));
        Some(Warning::new(code, first_of(&holder.table, worded)?).about(name))
    }

    /// A warning if the newest known targets of some series are unlike those in training.
    pub(crate) fn guard_past(&self, past: &Past) -> Option<Warning> {
        let seen =
            past.series.iter().filter_map(|entries| newest(past, entries, &self.columns.target));
        let holder = past.earlier.unwrap_or(past.arranged);
        self.guard_targets(holder, seen.map(|(entry, glance)| (entry.known(), glance)))
    }

    /// A warning if `groups`, which have no targets, are over already, as when yesterday's file comes
    /// again: the model learned from them, or the history ends with them.
    pub(crate) fn guard_repeat(
        &self,
        arranged: &Arranged,
        past: Option<&Past>,
        groups: &[&Group],
    ) -> Option<Warning> {
        let learned = &self.profile.as_ref()?.learned;
        let ends = past.iter().flat_map(|past| {
            past.series.iter().filter_map(|entries| newest(past, entries, &self.columns.target))
        });
        let ends: HashSet<&str> = ends.map(|end| end.0.group.id.as_str()).collect();
        let is_over = |group: &&&Group| {
            ends.contains(&*group.id) || group.when.date.is_some() && learned.contains(&group.id)
        };
        let words = "its targets are known already; check that this is not an earlier file";
        let message = first_of(
            &arranged.table,
            groups.iter().filter(is_over).map(|group| (*group, words.into())),
        )?;
        Some(Warning::new(WarningCode::PastInstance, message))
    }

    /// The features and targets that did not arrive or are in other units, in those of `scenarios`
    /// that the model did not learn from.
    pub(crate) fn guard_labelled(
        &self,
        arranged: &Arranged,
        inputs: &Inputs,
        scenarios: &[Scenario],
    ) -> Result<Vec<Warning>> {
        let unseen =
            scenarios.iter().filter(|scenario| self.has_learned_from(scenario) == Some(false));
        let unseen: HashSet<&str> = unseen.map(|scenario| scenario.instance.id()).collect();
        let groups: Vec<&Group> =
            arranged.groups.iter().filter(|group| unseen.contains(&*group.id)).collect();
        let targets = Cells::Numbers(arranged.table.column(&self.columns.target)?.numbers()?);
        let seen = groups.iter().copied().zip(glances(&targets, &groups));
        let mut warnings = self.guard_columns(arranged, inputs, &groups)?;
        warnings.extend(self.guard_targets(arranged, seen));
        warnings.retain(|warning| warning.code.is_broken_column());
        Ok(warnings)
    }
}
