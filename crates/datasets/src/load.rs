//! A table and a schema become instances, or scenarios where the targets are known.

use crate::error::invalid;
use crate::feature::Cells;
use crate::group::{Group, groups};
use crate::table::Table;
use crate::{Error, Instance, Result, Scenario, Schema};

/// Features are held as one dense block; this bounds it at 8 GB.
const MAX_FEATURE_VALUES: usize = 1_000_000_000;

/// The scenarios of a table with targets.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Labelled {
    /// Oldest first.
    pub scenarios: Vec<Scenario>,
    /// The instances that were left out because a target is missing.
    pub incomplete: Vec<String>,
}

impl Schema {
    /// The instances of `table`, oldest first. The target column is not read.
    pub fn instances(&self, table: &Table) -> Result<Vec<Instance>> {
        let mut instances = Vec::new();
        self.each_instance(table, |instance, _| {
            instances.push(instance);
            Ok(())
        })?;
        Ok(instances)
    }

    /// The scenarios of `table`, each solved under its targets.
    ///
    /// An instance that no trip belongs to has no decision, and is passed over.
    pub fn scenarios(&self, table: &Table) -> Result<Labelled> {
        let targets = table.column(&self.columns.target)?.numbers()?;
        let mut labelled = Labelled { scenarios: Vec::new(), incomplete: Vec::new() };
        self.each_instance(table, |instance, group| {
            let values: Vec<f64> = group.rows.iter().map(|&row| targets[row]).collect();
            if values.iter().any(|value| value.is_nan()) {
                labelled.incomplete.push(instance.id);
            } else if !instance.problems.is_empty() {
                let located = |source| Error::Problem { place: group.place(table), source };
                labelled.scenarios.push(Scenario::new(instance, &values).map_err(located)?);
            }
            Ok(())
        })?;
        if labelled.scenarios.is_empty() {
            invalid!(
                "{}: no instance has `{}` in all its rows; fill in the targets",
                table.name(),
                self.columns.target
            );
        }
        Ok(labelled)
    }

    fn each_instance(
        &self,
        table: &Table,
        mut take: impl FnMut(Instance, &Group) -> Result<()>,
    ) -> Result<()> {
        let cells: Vec<Cells> =
            self.features.iter().map(|feature| feature.cells(table)).collect::<Result<_>>()?;
        let width: usize = cells.iter().map(Cells::width).sum();
        if width.saturating_mul(table.rows()) > MAX_FEATURE_VALUES {
            invalid!(
                "{}: {} rows of {width} encoded features pass the limit of {MAX_FEATURE_VALUES} \
                 values; list fewer columns in data.features",
                table.name(),
                table.rows()
            );
        }
        let groups = groups(table, &self.columns)?;
        let mut pose = self.problem.poser(table, self, &groups)?;
        for group in &groups {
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
