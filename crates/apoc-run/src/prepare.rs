//! From a config to split scenarios and a study.

use std::fs::File;
use std::io::{self, IsTerminal, Read};

use apoc_search::Study;
use datasets::table::Table;
use datasets::{Columns, Labelled, OwnSolver, Scenario, Schema, Splits};
use serde::{Deserialize, Serialize};

use crate::stamp::{Checksums, Summing};
use crate::{Config, Error, MissingTargets, Result};

/// The share of each part's targets that was missing, and filled from the training data.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Filled {
    /// In the training data.
    pub train: f64,
    /// In the validation data.
    pub validation: f64,
    /// In the test data.
    pub test: f64,
}

impl std::fmt::Display for Filled {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let [train, validation, test] = [self.train, self.validation, self.test].map(|s| 100.0 * s);
        write!(
            f,
            "The regret counts filled targets as true: {test:.2}% of the test data, \
             {validation:.2}% of the validation data and {train:.2}% of the training data."
        )
    }
}

/// A config's data, read, solved and split.
pub(crate) struct Prepared {
    pub(crate) schema: Schema,
    pub(crate) splits: Splits,
    /// That of the table, if it came from a stream or from memory.
    pub(crate) checksums: Checksums,
}

impl Prepared {
    pub(crate) fn read(config: &Config, solver: Option<&OwnSolver>) -> Result<Self> {
        let path = &config.data.path;
        let stream: Option<(String, Box<dyn Read>)> = if path.as_os_str() == "-" {
            let piped = !io::stdin().is_terminal();
            piped.then(|| ("standard input".into(), Box::new(io::stdin()) as _))
        } else {
            let pipe = (!path.is_file() && !path.is_dir()).then(|| File::open(path).ok()).flatten();
            pipe.map(|pipe| (path.display().to_string(), Box::new(pipe) as _))
        };
        match stream {
            Some((name, stream)) => Self::from_stream(config, &name, stream, solver),
            None => Self::new(config, &Table::read(path, &config.data.format)?, solver),
        }
    }

    /// A stream cannot be read again for its checksum, so that is taken on the way.
    pub(crate) fn from_stream(
        config: &Config,
        name: &str,
        stream: impl Read,
        solver: Option<&OwnSolver>,
    ) -> Result<Self> {
        let mut stream = Summing::new(stream);
        let table = Table::from_reader(name, &mut stream, &config.data.format)?;
        let checksums = [("data.path".into(), stream.checksum())].into();
        Ok(Self { checksums, ..Self::new(config, &table, solver)? })
    }

    fn new(config: &Config, table: &Table, solver: Option<&OwnSolver>) -> Result<Self> {
        let mut schema = Schema::infer(table, config.data.columns()?, config.problem.clone())?;
        solver.cloned().map_or(Ok(()), |solver| schema.allow_solver(solver))?;
        if config.data.missing_targets == MissingTargets::Fill {
            schema.fill_targets(table, &config.data.split)?;
        }
        let splits = Splits::new(scenarios(&schema, table)?, &config.data.split, &schema, table)?;
        let [train, validation, test] =
            [&splits.train, &splits.validation, &splits.test].map(Vec::len);
        tracing::info!(rows = table.rows(), train, validation, test, "read {}", table.name());
        let Columns { lags, item, period, .. } = &schema.columns;
        if lags.is_some() && item.is_none() && period.is_none() {
            tracing::warn!(
                "{}: without data.item, a lag is the earlier target at the same position; name the \
                 items, or keep every instance's rows in one order",
                table.name()
            );
        }
        for column in schema.lookalikes(&splits.train) {
            tracing::warn!(
                "{}: `{column}` all but equals the target; unless it is known when the decision \
                 is made, remove it from data.features, or the regret will look far too good",
                table.name()
            );
        }
        Ok(Self { schema, splits, checksums: Checksums::new() })
    }

    /// None unless some target was filled.
    pub(crate) fn filled(&self) -> Option<Filled> {
        let Splits { train, validation, test, .. } = &self.splits;
        let [train, validation, test] = [train, validation, test].map(|part| filled_share(part));
        (train + validation + test > 0.0).then_some(Filled { train, validation, test })
    }

    /// With `averaged`, its final models are averaged and refitted unless the config says otherwise.
    pub(crate) fn study(&self, config: &Config, averaged: bool) -> Result<Study> {
        let options =
            &if averaged { config.train.clone().averaged() } else { config.train.clone() };
        let Splits { train, validation, .. } = &self.splits;
        let study = Study::new(train, validation, config.data.ordered, &config.model, options);
        study.map_err(|error| Error::from(error).within(&config.file))
    }
}

pub(crate) fn filled_share(scenarios: &[Scenario]) -> f64 {
    let filled: usize = scenarios.iter().map(|scenario| scenario.filled).sum();
    let all: usize = scenarios.iter().map(|scenario| scenario.instance.items().len()).sum();
    filled as f64 / all.max(1) as f64
}

/// The scenarios of `table`, with a warning for what weakens the regret measured on them.
pub(crate) fn scenarios(schema: &Schema, table: &Table) -> Result<Vec<Scenario>> {
    let Labelled { scenarios, incomplete, partial, history, .. } = schema.scenarios(table)?;
    if let Some(first) = incomplete.first() {
        tracing::warn!(
            "{}: left out {} instances with a missing `{}`, the first being `{first}`",
            table.name(),
            incomplete.len(),
            schema.columns.target
        );
    }
    for id in partial {
        tracing::warn!("{}: left out `{id}`, of which the table covers only a part", table.name());
    }
    if history > 0 {
        tracing::info!("{}: the oldest {history} instances serve only as history", table.name());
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
