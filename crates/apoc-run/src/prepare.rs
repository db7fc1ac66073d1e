//! From a config to split scenarios and a study.

use apoc_search::{Study, TrainOptions};
use datasets::table::Table;
use datasets::{Labelled, Scenario, Schema, Splits};

use crate::{Config, Error, Result};

/// A config's data, read, solved and split.
pub(crate) struct Prepared {
    pub(crate) schema: Schema,
    pub(crate) splits: Splits,
}

impl Prepared {
    pub(crate) fn read(config: &Config) -> Result<Self> {
        Self::new(config, &Table::read(&config.data.path, &config.data.format)?)
    }

    pub(crate) fn new(config: &Config, table: &Table) -> Result<Self> {
        let schema = Schema::infer(table, config.data.columns(), config.problem.clone())?;
        let splits = Splits::new(scenarios(&schema, table)?, &config.data.split, &schema, table)?;
        let [train, validation, test] =
            [&splits.train, &splits.validation, &splits.test].map(Vec::len);
        tracing::info!(rows = table.rows(), train, validation, test, "read {}", table.name());
        Ok(Self { schema, splits })
    }

    pub(crate) fn study(&self, config: &Config, options: &TrainOptions) -> Result<Study> {
        let Splits { train, validation, .. } = &self.splits;
        let study = Study::new(train, validation, config.data.ordered, &config.model, options);
        study.map_err(|error| Error::from(error).within(&config.file))
    }
}

/// The scenarios of `table`, with a warning for what weakens the regret measured on them.
pub(crate) fn scenarios(schema: &Schema, table: &Table) -> Result<Vec<Scenario>> {
    let Labelled { scenarios, incomplete, .. } = schema.scenarios(table)?;
    if let Some(first) = incomplete.first() {
        tracing::warn!(
            "{}: left out {} instances with a missing `{}`, the first being `{first}`",
            table.name(),
            incomplete.len(),
            schema.columns.target
        );
    }
    let tasks = scenarios.iter().flat_map(|scenario| scenario.truth.tasks());
    let unproven = tasks.filter(|task| !task.proven()).count();
    if unproven > 0 {
        tracing::warn!(
            "{}: {unproven} optima are unproven, so the true regret may be higher",
            table.name()
        );
    }
    Ok(scenarios)
}
