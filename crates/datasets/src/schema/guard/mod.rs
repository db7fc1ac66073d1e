//! Guards: how the rows to decide differ from those that a model learned from.
//!
//! Each limit comes from the training data, so that what was normal there gets no warning.

mod column;
mod fingerprints;
mod instances;
mod targets;

use serde::{Deserialize, Serialize};

use crate::arrange::Arranged;
use crate::arrange::group::Group;
use crate::arrange::wide::ROW;
use crate::features::feature::{Cells, Feature};
use crate::schema::inputs::Inputs;
use crate::table::Table;
use crate::warning::and_more;
use crate::{Columns, Result, Scenario, Schema, Warning, WarningCode};
use column::{ColumnProfile, Glance, quantile};
use fingerprints::Fingerprints;
use instances::InstanceProfile;

/// What the training and validation data looked like.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Profile {
    /// One for each feature, then for each lag.
    columns: Vec<ColumnProfile>,
    target: ColumnProfile,
    instances: InstanceProfile,
    /// The newest instances that were learned from.
    learned: Fingerprints,
}

fn glances(cells: &Cells, groups: &[&Group]) -> Vec<Glance> {
    groups.iter().map(|group| Glance::of(group.rows.iter().map(|&row| cells.value(row)))).collect()
}

/// The place and the words of the first of `faults`, with a count of the others.
fn first_of<'a>(
    table: &Table,
    mut faults: impl Iterator<Item = (&'a Group, String)>,
) -> Option<String> {
    let (group, words) = faults.next()?;
    Some(format!("{}{}: {words}", group.place(table), and_more(faults.count())))
}

/// A date names an instance in any table. A number may be used again, so a target comes with it, and
/// the number of a row says nothing.
fn identity(columns: &Columns, Scenario { instance, truth, .. }: &Scenario) -> String {
    let costs = truth.costs().iter().copied();
    match instance.when.date {
        Some(_) => instance.id.clone(),
        None if columns.instance == ROW => costs.map(|cost| format!("{} ", cost as f32)).collect(),
        None => format!("{} {}", instance.id, quantile(costs, 0.5) as f32),
    }
}

impl Profile {
    /// From the `learned` instances of `arranged`, oldest first.
    pub(crate) fn new(
        schema: &Schema,
        arranged: &Arranged,
        inputs: &Inputs,
        learned: &[&Group],
    ) -> Result<Self> {
        let lags = schema.columns.lags.iter().flat_map(|lags| lags.list()).map(|_| false);
        let are_numbers = schema.features.iter().map(Feature::is_number).chain(lags);
        let column = |(cells, is_number)| ColumnProfile::new(&glances(cells, learned), is_number);
        let mut targets = arranged.table.column(&schema.columns.target)?.numbers()?;
        schema.target_fences.winsorise_all(&mut targets);
        Ok(Self {
            columns: inputs.cells.iter().zip(are_numbers).map(column).collect(),
            target: column((&Cells::Numbers(targets), true)),
            instances: InstanceProfile::new(arranged, learned, &schema.columns),
            learned: Fingerprints::default(),
        })
    }

    /// Notes the `scenarios` that are learned from, oldest first.
    pub(crate) fn learn<'a>(
        &mut self,
        columns: &Columns,
        scenarios: impl DoubleEndedIterator<Item = &'a Scenario>,
    ) {
        self.learned =
            Fingerprints::of(scenarios.rev().map(|scenario| identity(columns, scenario)));
    }
}

impl Schema {
    /// Whether its model learned from `scenario`, or was chosen on it. A schema without a profile
    /// of its training data does not know.
    pub fn has_learned_from(&self, scenario: &Scenario) -> Option<bool> {
        Some(self.profile.as_ref()?.learned.contains(&identity(&self.columns, scenario)))
    }

    /// Whether it knows enough of its training data to guard the columns by itself.
    pub fn has_profile(&self) -> bool {
        self.profile.is_some()
    }

    /// At most one warning for the values of each feature and lag in `groups`, and one for its gaps.
    pub(crate) fn guard_columns(
        &self,
        arranged: &Arranged,
        inputs: &Inputs,
        groups: &[&Group],
    ) -> Result<Vec<Warning>> {
        let (table, target, mut warnings) = (&arranged.table, &self.columns.target, Vec::new());
        let profile = |at: usize| self.profile.as_ref().and_then(|profile| profile.columns.get(at));
        let gaps = |at: usize, name: &str| {
            let cells = &inputs.cells[at];
            let seen = groups.iter().zip(glances(cells, groups));
            let lacking =
                seen.filter(|seen| profile(at).is_none_or(|usual| usual.is_lacking(&seen.1)));
            let rows: Vec<usize> = lacking.flat_map(|seen| &seen.0.rows).copied().collect();
            let is_empty = rows.iter().all(|&row| cells.value(row).is_nan());
            cells.doubt(name, table, &rows).map(|message| (message, is_empty))
        };
        for (at, feature) in self.features.iter().enumerate() {
            let (name, cells) = (feature.column(), feature.cells(arranged)?);
            if let Some((message, is_empty)) = gaps(at, &format!("`{name}`")) {
                let is_blank = table.column(name)?.kind() == crate::table::Kind::Empty;
                let code = match cells {
                    Cells::Levels { .. } if !is_blank => WarningCode::NewCategories,
                    _ if is_empty => WarningCode::EmptyColumn,
                    _ => WarningCode::MissingValues,
                };
                warnings.push(Warning::new(code, message).about(name));
            }
            let Some(usual) = profile(at) else { continue };
            let seen = glances(&cells, groups);
            let mut faults: Vec<_> = seen
                .iter()
                .enumerate()
                .filter_map(|(at, glance)| Some((at, usual.fault(glance, 1.0)?)))
                .collect();
            if faults.is_empty() {
                faults.extend(usual.stuck(&seen));
            }
            let Some(code) = faults.iter().map(|fault| fault.1.code).min() else { continue };
            let worst = faults.into_iter().filter(|fault| fault.1.code == code);
            let message = first_of(
                table,
                worst.map(|(at, fault)| (groups[at], format!("`{name}` {}", fault.words))),
            );
            warnings.extend(message.map(|message| Warning::new(code, message).about(name)));
        }
        for (at, lag) in
            (self.features.len()..).zip(self.columns.lags.iter().flat_map(|lags| lags.list()))
        {
            if let Some((message, is_empty)) = gaps(at, &format!("lag {lag} of `{target}`")) {
                let code =
                    if is_empty { WarningCode::StaleHistory } else { WarningCode::MissingValues };
                warnings.push(Warning::new(code, message).about(target));
            }
        }
        Ok(warnings)
    }

    /// Warnings for the number, the names and the age of the items of `groups`.
    pub(crate) fn guard_instances(&self, arranged: &Arranged, groups: &[&Group]) -> Vec<Warning> {
        // The length of a period has a guard of its own, which knows about changes of the clock.
        let counts = self.timing.extent.is_none();
        let profile = self.profile.as_ref();
        profile.map_or(Vec::new(), |profile| profile.instances.warnings(arranged, groups, counts))
    }
}
