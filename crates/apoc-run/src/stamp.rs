//! What a run was asked to do: enough to repeat it, and to tell whether a job continues it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use datasets::table::Table;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::{Config, Error, Result, tables};

/// The jobs that save a run.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Command {
    Search,
    Train,
    TrainAll,
    Compare,
    Backtest,
    Evaluate,
}

impl Command {
    pub(crate) fn words(self) -> &'static str {
        match self {
            Self::Search => "search",
            Self::Train => "train",
            Self::TrainAll => "train --all",
            Self::Compare => "compare",
            Self::Backtest => "backtest",
            Self::Evaluate => "evaluate",
        }
    }

    fn reads(self, key: &str) -> bool {
        match key.split('.').next() {
            Some("loss") => matches!(self, Self::Train | Self::TrainAll),
            Some("search") => matches!(self, Self::Search | Self::Compare | Self::Backtest),
            Some("backtest") => self == Self::Backtest,
            Some("compare") => self == Self::Compare,
            _ => true,
        }
    }
}

/// Each input file's SHA-256, by the config key that names it. That of several files is the
/// checksum of theirs.
pub(crate) type Checksums = BTreeMap<String, String>;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Stamp {
    pub(crate) apoc: String,
    pub(crate) command: Command,
    pub(crate) seed: u64,
    /// Plain data, so that a run outlives changes to the config's keys.
    pub(crate) config: Value,
    pub(crate) checksums: Checksums,
}

impl Stamp {
    /// `checksums` has those of the inputs that cannot be read twice.
    pub(crate) fn new(
        command: Command,
        config: &Config,
        seed: u64,
        mut checksums: Checksums,
    ) -> Result<Self> {
        for (key, path) in config.files() {
            if !command.reads(key) || checksums.contains_key(key) {
                continue;
            }
            let mut sums = Vec::new();
            for file in tables::paths(&path)?.iter().filter(|file| file.is_file()) {
                let sum = File::open(file).and_then(checksum);
                sums.push(sum.map_err(|cause| Error::unreadable(file, &cause))?);
            }
            if sums.len() > 1 {
                sums = checksum(sums.concat().as_bytes()).into_iter().collect();
            }
            checksums.extend(sums.pop().map(|sum| (key.into(), sum)));
        }
        // JSON cannot hold a path that is not Unicode, and the rest is worth having without it.
        let config = serde_json::to_value(config).unwrap_or_default();
        Ok(Self { apoc: env!("CARGO_PKG_VERSION").into(), command, seed, config, checksums })
    }

    /// Refuses, naming each difference, unless this job is the one that left `earlier` in `folder`.
    pub(crate) fn check_continues(&self, earlier: &Self, folder: &Path) -> Result<()> {
        let (then, now) = (earlier.settings(), self.settings());
        let mut changes = Vec::new();
        for key in then.keys().chain(now.keys().filter(|key| !then.contains_key(*key))) {
            let [then, now] = [&then, &now].map(|all| all.get(key).map_or("unset", String::as_str));
            // Before there was "auto", a run that named no kind saved "mlp".
            if then != now && (key.as_str(), then, now) != ("model.kind", "mlp", "auto") {
                changes.push(match self.checksums.contains_key(key) {
                    true => format!("the data in the file of {key} has changed"),
                    false => format!("{key} was {then} and is now {now}"),
                });
            }
        }
        if earlier.command != self.command {
            changes = vec![format!("it is from `apoc {}`", earlier.command.words())];
        }
        if changes.is_empty() {
            return Ok(());
        }
        Err(Error::Input(format!(
            "this run cannot be resumed: {}; put that back, or start afresh with --force in \
             place of --resume",
            changes.join(", ")
        ))
        .within(folder))
    }

    /// How the keys that say what the data means and what is decided differ in `config`. Which rows
    /// it has, how they are spelled and split, and who solves the problem may change.
    pub(crate) fn changes_of_task(&self, config: &Config) -> Vec<String> {
        const FREE: [&str; 8] = [
            "data.split",
            "data.format",
            "data.forecasts",
            "data.missing_targets",
            "problem.solver",
            "problem.time_limit",
            "problem.solve_time",
            "problem.command",
        ];
        let files = config.files();
        let is_task = |key: &&String| {
            (key.starts_with("data.") || key.starts_with("problem."))
                && !FREE.iter().any(|free| key.starts_with(free))
                && files.iter().all(|file| file.0 != *key)
        };
        let config = serde_json::to_value(config).unwrap_or_default();
        let (then, now) = (self.settings(), Self { config, ..self.clone() }.settings());
        let keys: BTreeSet<&String> = then.keys().chain(now.keys()).filter(is_task).collect();
        let change = |key: &String| {
            let [then, now] = [&then, &now].map(|all| all.get(key).map_or("unset", String::as_str));
            (then != now).then(|| format!("{key} was {then} and is now {now}"))
        };
        keys.into_iter().filter_map(change).collect()
    }

    /// All that the result depends on. A file counts by its contents, wherever it is.
    fn settings(&self) -> BTreeMap<String, String> {
        // Keys that were added since the run began get their defaults.
        let current = Config::deserialize(&self.config).and_then(serde_json::to_value);
        let mut settings: BTreeMap<_, _> =
            flatten(current.as_ref().unwrap_or(&self.config)).into_iter().collect();
        settings.retain(|key, _| self.command.reads(key) && key != "problem.directory");
        settings.extend(self.checksums.clone());
        settings.insert("--seed".into(), self.seed.to_string());
        settings
    }
}

/// A reader that takes the checksum of what passes through it.
pub(crate) struct Summing<R>(R, Sha256);

impl<R: Read> Summing<R> {
    pub(crate) fn new(input: R) -> Self {
        Self(input, Sha256::new())
    }

    pub(crate) fn checksum(self) -> String {
        self.1.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

impl<R: Read> Read for Summing<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| self.1.update(&buffer[..count]))
    }
}

/// The checksum of a table that has no file.
pub(crate) fn table_checksum(table: &Table) -> String {
    let mut summing = Summing::new(io::empty());
    table.digest(|bytes| summing.1.update(bytes));
    summing.checksum()
}

fn checksum(file: impl Read) -> io::Result<String> {
    let mut file = Summing::new(file);
    io::copy(&mut file, &mut io::sink())?;
    Ok(file.checksum())
}

/// Each `section.key` of a config that has a value, and that value as text.
pub(crate) fn flatten(config: &Value) -> Vec<(String, String)> {
    let mut out = Vec::new();
    for (key, value) in config.as_object().into_iter().flatten() {
        match value {
            Value::Null => {}
            Value::Object(_) => out.extend(
                flatten(value).into_iter().map(|(inner, text)| (format!("{key}.{inner}"), text)),
            ),
            Value::String(text) => out.push((key.clone(), text.clone())),
            // With spaces, so that a list wraps between its entries.
            Value::Array(entries) => {
                let entries: Vec<String> = entries.iter().map(Value::to_string).collect();
                out.push((key.clone(), format!("[{}]", entries.join(", "))));
            }
            other => out.push((key.clone(), other.to_string())),
        }
    }
    out
}
