//! A table and a schema become instances, or scenarios where the targets are known.

pub(crate) mod fill;
pub(crate) mod scenario;
pub(crate) mod split;
pub(crate) mod ties;

use std::borrow::Cow;

use crate::arrange::group::{Group, groups};
use crate::arrange::period::is_partial;
use crate::error::invalid;
use crate::features::feature::{Cells, Feature};
use crate::table::Table;
use crate::{Error, Instance, Result, Scenario, Schema};

/// Features are held as one dense block; this bounds it at 2 GB.
const MAX_FEATURE_VALUES: usize = 250_000_000;

/// Sums of squares of larger targets would overflow. Such a value is usually a code for "missing".
const MAX_TARGET: f64 = 1e100;

/// The scenarios of a table with targets.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Labelled {
    /// Oldest first.
    pub scenarios: Vec<Scenario>,
    /// The instances that were left out because a target is missing.
    pub incomplete: Vec<String>,
    /// The first or last period, if it was left out because the table covers only a part of it.
    pub partial: Vec<String>,
    /// How many of the oldest instances serve only as the history of lags.
    pub history: usize,
}

/// What a table asks to have decided.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Due {
    /// Oldest first.
    pub instances: Vec<Instance>,
    /// The rows whose item cannot be chosen.
    pub unavailable: Vec<Unavailable>,
    /// How many instances serve only as the history of lags.
    pub history: usize,
    /// A sentence for each feature that has empty cells, or categories that training did not have.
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

/// A table's instances and features, before any problem is posed.
struct Rows<'a> {
    groups: Vec<Group>,
    /// The features' cells, then the lags'.
    cells: Vec<Cells<'a>>,
    warm_up: usize,
}

impl Schema {
    /// The instances of [`Self::due`].
    pub fn instances(&self, table: &Table) -> Result<Vec<Instance>> {
        Ok(self.due(table)?.instances)
    }

    /// The instances to decide. The target column is read only for lags.
    ///
    /// With lags, the instances that have no target at all are due and the rest are history. If
    /// every instance has one, all are due.
    pub fn due(&self, table: &Table) -> Result<Due> {
        let table = &self.arrange(table)?;
        let Rows { mut groups, cells, .. } = self.rows(table)?;
        let mut due = Due::default();
        if self.columns.lags.is_some() {
            let targets = table.column(&self.columns.target)?.numbers()?;
            let is_open = |group: &Group| group.all().all(|(row, _)| targets[row].is_nan());
            if groups.iter().any(is_open) {
                due.history = groups.iter().filter(|group| !is_open(group)).count();
                groups.retain(is_open);
            }
        }
        let rows: Vec<usize> = groups.iter().flat_map(|group| &group.rows).copied().collect();
        let lags = self.columns.lags.iter().flat_map(|lags| lags.list());
        let names = (self.feature_columns().map(|name| format!("`{name}`")))
            .chain(lags.map(|lag| format!("lag {lag} of `{}`", self.columns.target)));
        due.warnings = names
            .zip(&cells)
            .filter_map(|(name, cells)| cells.doubt(&name, table, &rows))
            .collect();
        for group in &groups {
            due.unavailable.extend(group.unavailable.iter().map(|(row, item)| Unavailable {
                row: *row,
                instance: group.id.clone(),
                item: item.to_string(),
            }));
        }
        self.each_instance(table, &groups, &cells, |instance, _| {
            due.instances.push(instance);
            Ok(())
        })?;
        Ok(due)
    }

    /// The scenarios of `table`, each solved under its targets.
    ///
    /// An instance that no trip belongs to, or in which no item is available, has no decision, and
    /// is passed over.
    pub fn scenarios(&self, table: &Table) -> Result<Labelled> {
        let (table, mut scenarios) = (&self.arrange(table)?, Vec::new());
        let left_out =
            self.each_labelled(table, self.fill.is_some(), |instance, mut values, group| {
                let mut filled = 0;
                for (value, item) in values.iter_mut().zip(instance.items()) {
                    if let Some(fill) = self.fill.as_ref().filter(|_| value.is_nan()) {
                        (*value, filled) = (fill.value(item), filled + 1);
                    }
                }
                let located = |source| Error::Problem { place: group.place(table), source };
                scenarios.push(Scenario {
                    filled,
                    ..Scenario::new(instance, &values).map_err(located)?
                });
                Ok(())
            })?;
        if scenarios.is_empty() {
            let (name, target) = (table.name(), &self.columns.target);
            match (left_out.incomplete.len(), left_out.history) {
                (0, 0) => invalid!("{name}: no instance has an item to choose; add one"),
                (0, history) => invalid!(
                    "{name}: the longest of data.lags needs {history} instances as history, which \
                     leaves none; add instances"
                ),
                _ => invalid!(
                    "{name}: no instance has `{target}` in all its rows; fill in the targets, or \
                     train with data.missing_targets = \"fill\""
                ),
            }
        }
        Ok(Labelled { scenarios, ..left_out })
    }

    /// The numbers in `column` for the items of each of `scenarios`, which came from `table`. In the
    /// wide shape, `column` is a pattern.
    pub fn values(
        &self,
        table: &Table,
        column: &str,
        scenarios: &[Scenario],
    ) -> Result<Vec<Vec<f64>>> {
        let table = self.arrange_with(table, Some(column))?;
        let numbers = table.column(column)?.numbers()?;
        let value = |&row: &usize| match numbers.get(row) {
            Some(&number) if !number.is_nan() => Ok(number),
            _ => invalid!("{}: `{column}` is missing; fill it in", table.place(row)),
        };
        scenarios.iter().map(|own| own.instance.rows().iter().map(value).collect()).collect()
    }

    /// Gives `take` each instance that can be learned from, with its targets, and returns the rest.
    /// With `gaps`, some of those targets may be NaN.
    pub(crate) fn each_labelled(
        &self,
        table: &Table,
        gaps: bool,
        mut take: impl FnMut(Instance, Vec<f64>, &Group) -> Result<()>,
    ) -> Result<Labelled> {
        let targets = table.column(&self.columns.target)?.numbers()?;
        if let Some(row) = targets.iter().position(|target| target.abs() > MAX_TARGET) {
            invalid!(
                "{}: `{}` passes the limit of {MAX_TARGET:e}; if that value means missing, list it in data.format.missing",
                table.place(row),
                self.columns.target
            );
        }
        let Rows { groups, cells, warm_up } = self.rows(table)?;
        let partial: Vec<bool> = (0..groups.len())
            .map(|position| self.columns.period.is_some() && is_partial(&groups, position))
            .collect();
        let (mut left_out, mut kept) = (Labelled::default(), Vec::new());
        for (position, group) in groups.into_iter().enumerate() {
            let missing = group.rows.iter().filter(|&&row| targets[row].is_nan()).count();
            if position < warm_up {
                left_out.history += 1;
            } else if partial[position] {
                left_out.partial.push(group.id);
            } else if missing > 0 && (!gaps || missing == group.rows.len()) {
                left_out.incomplete.push(group.id);
            } else {
                kept.push(group);
            }
        }
        self.each_instance(table, &kept, &cells, |instance, group| {
            if instance.problems.is_empty() {
                return Ok(());
            }
            take(instance, group.rows.iter().map(|&row| targets[row]).collect(), group)
        })?;
        Ok(left_out)
    }

    /// The count of features per item.
    fn width(&self) -> usize {
        let lags = self.columns.lags.as_ref().map_or(0, |lags| lags.list().len());
        self.features.iter().map(Feature::width).sum::<usize>() + lags
    }

    fn rows<'a>(&self, table: &'a Table) -> Result<Rows<'a>> {
        let (lags, width) = (self.columns.lags.as_ref(), self.width());
        if width.saturating_mul(table.rows()) > MAX_FEATURE_VALUES {
            invalid!(
                "{}: {} rows of {width} encoded features pass the limit of {MAX_FEATURE_VALUES} \
                 values; list fewer columns in data.features",
                table.name(),
                table.rows()
            );
        }
        let mut cells: Vec<Cells> =
            self.features.iter().map(|feature| feature.cells(table)).collect::<Result<_>>()?;
        let groups = groups(table, &self.columns)?;
        let past = lags.map(|lags| lags.past(table, &self.columns, &groups)).transpose()?;
        let past = past.unwrap_or_default();
        cells.extend(past.values.into_iter().map(|values| Cells::Numbers(Cow::Owned(values))));
        Ok(Rows { groups, cells, warm_up: past.warm_up })
    }

    fn each_instance(
        &self,
        table: &Table,
        groups: &[Group],
        cells: &[Cells],
        mut take: impl FnMut(Instance, &Group) -> Result<()>,
    ) -> Result<()> {
        if groups.is_empty() {
            return Ok(());
        }
        let mut pose = self.problem.factory(table, self, groups)?;
        let width = self.width();
        for group in groups.iter().filter(|group| !group.rows.is_empty()) {
            let mut features = Vec::with_capacity(width * group.rows.len());
            for &row in &group.rows {
                cells.iter().for_each(|cells| cells.append(row, &mut features));
            }
            let posed = pose(group)?;
            let instance = Instance {
                id: group.id.clone(),
                items: group.items.clone(),
                features,
                problems: posed.problems,
                rows: group.rows.clone(),
                trips: posed.trips,
            };
            take(instance, group)?;
        }
        Ok(())
    }
}
