//! A config in the making: what the user gave, and what was guessed.

use std::path::{Path, PathBuf};

use datasets::Guess;
use datasets::table::Table;
use toml::Value;

use super::{Finding, Init, problem};
use crate::config::{apply, explain};
use crate::{DataConfig, Error, Result};

const PATHS: [&str; 5] = ["data.path", "data.items", "problem.file", "problem.trips", "loss.from"];

#[derive(Clone)]
pub(super) struct Draft {
    pub(super) config: toml::Table,
    /// The keys of `config` that the user did not give.
    pub(super) guessed: Vec<String>,
    pub(super) left_out: Vec<Finding>,
    pub(super) exclude: Vec<String>,
    pub(super) confirmed: bool,
}

impl Draft {
    pub(super) fn new(init: &Init) -> Result<Self> {
        let mut draft = Self {
            config: toml::Table::new(),
            guessed: Vec::new(),
            left_out: Vec::new(),
            exclude: init.exclude.clone(),
            confirmed: init.confirmed || !init.exclude.is_empty(),
        };
        init.settings.iter().try_for_each(|setting| apply(&mut draft.config, setting))?;
        draft.set("data.path", &*init.data.to_string_lossy());
        draft.confirmed |= draft.get("data.features").is_some();
        Ok(draft)
    }

    /// The value of `section.key`.
    pub(super) fn get(&self, key: &str) -> Option<&Value> {
        let (section, key) = key.split_once('.')?;
        self.config.get(section)?.get(key)
    }

    pub(super) fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    pub(super) fn set(&mut self, key: &str, value: impl Into<Value>) {
        if let Some((section, key)) = key.split_once('.')
            && let Value::Table(section) =
                self.config.entry(section).or_insert(toml::Table::new().into())
        {
            section.insert(key.into(), value.into());
        }
    }

    /// Sets `key` as a guess, unless the user gave it.
    pub(super) fn propose(&mut self, key: &str, value: Option<impl Into<Value>>) {
        if let Some(value) = value.filter(|_| self.get(key).is_none()) {
            self.set(key, value);
            self.guessed.push(key.into());
        }
    }

    /// `[data]` as far as it is known.
    pub(super) fn data(&self) -> Result<DataConfig> {
        let mut data = self.config["data"].clone();
        if let Value::Table(data) = &mut data {
            data.entry("target").or_insert("".into());
        }
        data.try_into().map_err(|error| Error::Input(format!("[data]: {}", explain(&error))))
    }

    /// Fills in what the table suggests.
    pub(super) fn guess(&mut self, table: &Table) -> Result<()> {
        problem::guess(self, table);
        let mut data = self.data()?;
        data.wide |= data.items.is_some() || !data.item_columns.is_empty();
        let reserved = problem::columns(self);
        let reserved: Vec<&str> = reserved.iter().map(String::as_str).collect();
        let Guess { columns, mut left_out, .. } = Guess::new(table, data.columns()?, &reserved)?;
        let named = |name: String| Some(name).filter(|name| !name.is_empty());
        self.propose("data.instance", named(columns.instance));
        self.propose("data.period", columns.period.and_then(|period| Value::try_from(period).ok()));
        self.propose("data.item", columns.item);
        self.propose("data.target", named(columns.target));
        self.propose("data.ordered", columns.ordered.then_some(true));
        self.propose("data.split", columns.ignored.first().cloned());
        let marks =
            [("data.available", columns.available), ("data.unavailable", columns.unavailable)];
        for (key, column) in marks {
            if self.text("problem.kind") == Some("linear-program") {
                let why = "in a linear program, only a limit set by problem.rhs rules an item out";
                left_out.extend(column.map(|column| (column, why.into())));
            } else {
                self.propose(key, column);
            }
        }
        if let Some(wide) = columns.wide {
            self.propose("data.wide", Some(true));
            self.propose(
                "data.item_columns",
                Some(wide.item_columns).filter(|own| !own.is_empty()),
            );
        }
        if self.get("data.features").is_some() {
            return Ok(());
        }
        let mut features = columns.features.unwrap_or_default();
        // An item's weight is known beforehand, and often says much about its value.
        features.extend(self.text("problem.weight").map(String::from));
        self.left_out = left_out.into_iter().map(|(name, why)| Finding::new(name, why)).collect();
        for name in &self.exclude {
            let name = table.column(name).map_or(name.as_str(), |column| column.name());
            if let Some(at) = features.iter().position(|feature| feature == name) {
                self.left_out
                    .push(Finding::new(features.remove(at), "it is known only afterwards"));
            }
        }
        self.propose("data.features", Some(features));
        Ok(())
    }

    /// Rewrites each path of the config.
    pub(super) fn move_paths(&mut self, rewrite: impl Fn(&Path) -> PathBuf) {
        for key in PATHS {
            if let Some(path) = self.text(key).map(|path| rewrite(Path::new(path))) {
                self.set(key, &*path.to_string_lossy());
            }
        }
    }
}
