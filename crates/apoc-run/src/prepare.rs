//! From a config to split scenarios and a study.

use std::fs::File;
use std::io::{self, IsTerminal, Read};

use apoc_search::{SpaceKind, Study};
use datasets::table::Table;
use datasets::{Loaded, Loader, OwnSolver, Scenario, Schema, Splits};
use serde::{Deserialize, Serialize};

use crate::stamp::{Checksums, Summing};
use crate::{Config, Error, MissingTargets, Result, tables};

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
    /// What was left out, and what could fool the user. They have been logged.
    pub(crate) warnings: Vec<String>,
}

/// The table that `config` names, with its checksum if it cannot be read again.
pub(crate) fn read_table(config: &Config) -> Result<(Table, Checksums)> {
    let path = &config.data.path;
    let stream: Option<(String, Box<dyn Read>)> = if path.as_os_str() == "-" {
        let piped = !io::stdin().is_terminal();
        piped.then(|| ("standard input".into(), Box::new(io::stdin()) as _))
    } else {
        let pipe = (!path.is_file() && !path.is_dir()).then(|| File::open(path).ok()).flatten();
        pipe.map(|pipe| (path.display().to_string(), Box::new(pipe) as _))
    };
    match stream {
        Some((name, stream)) => read_stream(config, &name, stream),
        None => Ok((tables::read(path, &config.data.format)?, Checksums::new())),
    }
}

/// A stream's checksum is taken on the way.
pub(crate) fn read_stream(
    config: &Config,
    name: &str,
    stream: impl Read,
) -> Result<(Table, Checksums)> {
    let mut stream = Summing::new(stream);
    let table = Table::from_reader(name, &mut stream, &config.data.format)?;
    Ok((table, [("data.path".into(), stream.checksum())].into()))
}

impl Prepared {
    pub(crate) fn new(
        config: &Config,
        (table, checksums): (Table, Checksums),
        loader: &Loader,
    ) -> Result<Self> {
        let Loaded { schema, splits, history, warnings, .. } =
            loader.load(&table, &config.data.split)?;
        let [train, validation, test] =
            [&splits.train, &splits.validation, &splits.test].map(Vec::len);
        tracing::info!(rows = table.rows(), train, validation, test, "read {}", table.name());
        log(&table, &warnings, history);
        Ok(Self { schema, splits, checksums, warnings })
    }

    /// The training data, then the validation data.
    pub(crate) fn known(&self) -> Vec<&Scenario> {
        self.splits.train.iter().chain(&self.splits.validation).collect()
    }

    /// The paper trains one final model, so its spaces do too unless the config says otherwise.
    pub(crate) fn search_study(&self, config: &Config) -> Result<Study> {
        self.study(config, config.search.space == SpaceKind::Mixed)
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
        let study =
            Study::new(train, validation, self.schema.columns.ordered, &config.model, options);
        study.map_err(|error| Error::from(error).within(&config.file))
    }
}

pub(crate) fn filled_share(scenarios: &[Scenario]) -> f64 {
    let filled: usize = scenarios.iter().map(|scenario| scenario.filled).sum();
    let all: usize = scenarios.iter().map(|scenario| scenario.instance.items().len()).sum();
    filled as f64 / all.max(1) as f64
}

/// What loads the table of `config`.
pub(crate) fn loader(config: &Config, solver: Option<&OwnSolver>) -> Result<Loader> {
    Ok(Loader::new(config.data.columns()?, config.problem.clone())
        .with_filled_targets(config.data.missing_targets == MissingTargets::Fill)
        .with_solver(solver.cloned()))
}

/// Logs what loading `table` had to say, and how many instances served only as `history`.
pub(crate) fn log(table: &Table, warnings: &[String], history: usize) {
    warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    if history > 0 {
        tracing::info!("{}: the oldest {history} instances serve only as history", table.name());
    }
}
