//! The config file.

mod data;
mod evidence;
mod loss;
mod overrides;

use std::path::{Path, PathBuf};

use apoc_search::{ModelOptions, SearchOptions, TrainOptions};
use datasets::ProblemSpec;
use serde::{Deserialize, Serialize};

pub use data::{ColumnNames, DataConfig, MissingTargets};
pub use evidence::{BacktestConfig, ExplainConfig};
pub use loss::LossConfig;
pub(crate) use overrides::{apply, format_with, set_problem};

use crate::loss_file::loss_path;
use crate::{Error, Result, files};

const MAX_BYTES: u64 = 1 << 22;

/// A whole config. Only `[data]` and `[problem]` are required.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Config {
    /// The table and its columns.
    pub data: DataConfig,
    /// The decision.
    pub problem: ProblemSpec,
    /// The predictor.
    #[serde(default)]
    pub model: ModelOptions,
    /// How it is trained.
    #[serde(default)]
    pub train: TrainOptions,
    /// The loss that `train` uses.
    #[serde(default)]
    pub loss: LossConfig,
    /// How `search` searches.
    #[serde(default)]
    pub search: SearchOptions,
    /// What `compare` compares.
    #[serde(default)]
    pub compare: CompareConfig,
    /// How `backtest` walks through the table.
    #[serde(default)]
    pub backtest: BacktestConfig,
    /// What is worked out to explain a model.
    #[serde(default)]
    pub explain: ExplainConfig,
    /// The file that it came from, for messages and for the run folder's name.
    #[serde(skip)]
    pub(crate) file: PathBuf,
}

/// `[compare]`
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CompareConfig {
    /// The methods' names; by default `l2`, `spo-plus`, `pfy` and `apoc`.
    pub methods: Option<Vec<String>>,
    /// How many seeds each method is trained with; 5 by default.
    pub seeds: Option<usize>,
}

impl Config {
    /// Reads the file at `path`, then applies each `section.key=value` of `overrides`.
    pub fn load(path: &Path, overrides: &[String]) -> Result<Self> {
        let text = String::from_utf8(files::read(path, MAX_BYTES, "a config")?).map_err(|_| {
            Error::Input("this is not UTF-8 text; give a config, saved as UTF-8".into())
                .within(path)
        })?;
        Self::parse(&text, path, overrides)
    }

    /// [`Self::load`] for a config whose `text` is at hand. Its paths are relative to `file`.
    pub fn parse(text: &str, file: &Path, overrides: &[String]) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        let located = |error: toml::de::Error| {
            let line = error
                .span()
                .map(|span| text.bytes().take(span.start).filter(|&b| b == b'\n').count() + 1);
            let place = line.map_or(String::new(), |line| format!(", line {line}"));
            Error::Input(format!("{}{place}: {}", file.display(), explain(&error)))
        };
        let mut table: toml::Table = toml::from_str(text).map_err(located)?;
        table.iter_mut().for_each(|(_, value)| quote_dates(value));
        overrides.iter().try_for_each(|setting| apply(&mut table, setting))?;
        let mut config: Self =
            table.try_into().map_err(|error| match toml::from_str::<Self>(text) {
                // The fault is the file's own, and reading the file alone gives its line.
                Err(in_file) if in_file.message() == error.message() => located(in_file),
                _ => Error::Input(format!(
                    "--set {}: {}",
                    overrides.join(" --set "),
                    explain(&error)
                )),
            })?;
        config
            .data
            .check()
            .and_then(|()| config.loss.check())
            .map_err(|error| error.within(file))?;

        let folder = file.parent().unwrap_or(Path::new(""));
        config.paths_mut().for_each(|path| *path = folder.join(&*path));
        config.file = file.into();
        Ok(config)
    }

    /// The files that it names, each with its key.
    pub fn files(&self) -> Vec<(&'static str, PathBuf)> {
        let mut files = vec![("data.path", self.data.path.clone())];
        files.extend(self.data.items.clone().map(|path| ("data.items", path)));
        files.extend(self.problem.files().into_iter().map(|(key, path)| (key, path.into())));
        files.extend(self.loss.from.as_deref().map(|path| ("loss.from", loss_path(path))));
        files
    }

    /// As TOML that means the same in any folder; none if a path is not Unicode.
    pub fn resolved(&self) -> Option<String> {
        let mut config = self.clone();
        for path in config.paths_mut() {
            *path = std::path::absolute(Path::new(".").join(&*path)).ok()?;
        }
        toml::to_string(&config).ok()
    }

    fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let paths = [&mut self.data.path]
            .into_iter()
            .chain(&mut self.data.items)
            .chain(self.problem.paths_mut())
            .chain(&mut self.loss.from);
        // `-` is standard input.
        paths.filter(|path| path.as_os_str() != "-")
    }
}

/// Lets a date or a time of day stand without quotes, as TOML allows.
fn quote_dates(value: &mut toml::Value) {
    match value {
        toml::Value::Datetime(date) => *value = date.to_string().into(),
        toml::Value::Array(values) => values.iter_mut().for_each(quote_dates),
        toml::Value::Table(table) => table.iter_mut().for_each(|(_, value)| quote_dates(value)),
        _ => {}
    }
}

/// serde's message, in a config's words.
pub(crate) fn explain(error: &toml::de::Error) -> String {
    let message = error.message().trim_end().replace("unknown field", "unknown key");
    match message.strip_prefix("missing field ") {
        Some(key) => format!("the key {key} is missing; add it"),
        None => message
            .replace("unknown variant", "unknown value")
            .replace("usize", "a whole number, 0 or more")
            .replace("f64", "a number"),
    }
}
