//! The scenarios of a table under a schema that is already settled.

use super::cases::Cases;
use crate::arrange::arrange;
use crate::error::invalid;
use crate::features::outliers::{Fences, Sample};
use crate::table::Table;
use crate::{Result, Scenario, Schema, Warning};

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
    /// The instances that were left out because they have too few items, or no feasible decision.
    pub unsolvable: Vec<String>,
    /// How many of the oldest instances serve only as the history of lags.
    pub history: usize,
    /// A sentence for each thing that was left out, or that could fool the user.
    pub warnings: Vec<String>,
    /// What is broken in the instances that the model did not learn from.
    pub faults: Vec<Warning>,
}

impl Schema {
    /// The scenarios of `table`, each solved under its targets.
    ///
    /// An instance that no trip belongs to, or in which no item is available, has no decision, and
    /// is passed over. So is one that has too few items or is infeasible, unless over a third are.
    pub fn scenarios(&self, table: &Table) -> Result<Labelled> {
        let mut arranged = self.arrange(table)?;
        if self.is_list() && self.fill.is_none() {
            let targets = arranged.table.column(&self.columns.target)?.numbers()?.into_owned();
            arranged.keep_rows(|row| !targets[row].is_nan());
        }
        let mut cases = Cases::new(self, &arranged, self.fill.is_some(), 0)?;
        let all = cases.sample(|_| true);
        let mut outliers = Vec::new();
        let inputs = self.inputs(&arranged, None, &all.rows, &mut outliers)?;
        cases.report.warnings.extend(outliers.into_iter().map(|warning| warning.message));
        self.fill.iter().for_each(|fill| cases.fill(fill));
        cases.solve(self)?;
        let (target, none) = (&self.columns.target, Sample::default());
        let outliers = Fences::survey(&arranged.table, target, &cases.targets, &none, &all);
        cases.report.warnings.extend(outliers.1);
        let labelled = cases.finish(&inputs).0;
        Ok(Labelled { faults: self.guard_labelled(&arranged, &labelled.scenarios)?, ..labelled })
    }

    /// The numbers in `column` for the items of each of `scenarios`, which came from `table`. In the
    /// wide shape, `column` is a pattern.
    pub fn values(
        &self,
        table: &Table,
        column: &str,
        scenarios: &[Scenario],
    ) -> Result<Vec<Vec<f64>>> {
        let arranged =
            arrange(self.stacked(table, Some(column))?, &self.columns, Some(&self.timing))?;
        let table = &arranged.table;
        let numbers = self.as_forecast(&arranged, table.column(column)?)?;
        let value = |&row: &usize| match numbers.get(row) {
            Some(&number) if !number.is_nan() => Ok(number),
            _ => invalid!("{}: `{column}` is missing; fill it in", table.place(row)),
        };
        scenarios
            .iter()
            .map(|scenario| scenario.instance.rows().iter().map(value).collect())
            .collect()
    }
}
