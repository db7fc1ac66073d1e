//! A config in the making: what the user gave, and what was guessed.

use std::path::{Path, PathBuf};

use datasets::{Form, Guide, Key, ProblemSpec};
use toml::Value;

use super::starter::Finding;
use crate::config::{apply, explain};
use crate::{DataConfig, Error, Result};

#[derive(Clone)]
pub(super) struct Draft {
    pub(super) config: toml::Table,
    /// The keys of `config` that the user did not give.
    pub(super) guessed: Vec<String>,
    pub(super) left_out: Vec<Finding>,
    /// What to check about some keys.
    pub(super) notes: Vec<Finding>,
    pub(super) exclude: Vec<String>,
    pub(super) confirmed: bool,
}

impl Draft {
    pub(super) fn new(
        data: &Path,
        settings: &[String],
        exclude: &[String],
        confirmed: bool,
    ) -> Result<Self> {
        let mut draft = Self {
            config: toml::Table::new(),
            guessed: Vec::new(),
            left_out: Vec::new(),
            notes: Vec::new(),
            exclude: exclude.into(),
            confirmed: confirmed || !exclude.is_empty(),
        };
        settings.iter().try_for_each(|setting| apply(&mut draft.config, setting))?;
        draft.set("data.path", &*data.to_string_lossy());
        draft.confirmed |= draft.get("data.features").is_some();
        Ok(draft)
    }

    /// The value of `section.key`.
    pub(super) fn get(&self, key: &str) -> Option<&Value> {
        let (section, key) = key.split_once('.')?;
        self.config.get(section)?.get(key)
    }

    /// That of its kind of problem, once it has one.
    pub(super) fn guide(&self) -> Option<&'static Guide> {
        ProblemSpec::GUIDES.iter().find(|guide| Some(guide.name) == self.text("problem.kind"))
    }

    /// The keys that this guide explains.
    pub(super) fn keys(&self) -> &'static [Key] {
        self.guide().map_or(&[], |guide| guide.keys)
    }

    /// What there is to check about `key`.
    pub(super) fn notes_on(&self, key: &str) -> impl Iterator<Item = &str> {
        self.notes.iter().filter(move |note| note.name == key).map(|note| note.text.as_str())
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

    /// Rewrites each path of the config.
    pub(super) fn move_paths(&mut self, rewrite: impl Fn(&Path) -> PathBuf) {
        let files = self.keys().iter().filter(|key| key.form == Form::Path);
        let files = files.map(|key| format!("problem.{}", key.name));
        for key in &files
            .chain(["data.path", "data.items", "loss.from"].map(String::from))
            .collect::<Vec<_>>()
        {
            if let Some(path) = self.text(key).map(|path| rewrite(Path::new(path))) {
                self.set(key, &*path.to_string_lossy());
            }
        }
    }
}
