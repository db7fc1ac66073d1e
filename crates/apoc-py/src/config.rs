//! A config, read as the command reads one.

use std::path::PathBuf;

use pyo3::prelude::*;

use crate::error::{from_job, invalid};

#[pyclass(frozen, module = "apoc._native")]
pub struct Config(pub apoc_run::Config);

#[pymethods]
impl Config {
    /// TOML `text` whose paths are relative to `file`.
    #[new]
    fn new(text: &str, file: PathBuf, overrides: Vec<String>) -> PyResult<Self> {
        apoc_run::Config::parse(text, &file, &overrides).map(Self).map_err(from_job)
    }

    #[staticmethod]
    fn load(file: PathBuf, overrides: Vec<String>) -> PyResult<Self> {
        apoc_run::Config::load(&file, &overrides).map(Self).map_err(from_job)
    }

    #[staticmethod]
    fn from_json(json: &str, file: PathBuf, overrides: Vec<String>) -> PyResult<Self> {
        let table: toml::Table = serde_json::from_str(json).map_err(invalid)?;
        Self::new(&table.to_string(), file, overrides)
    }

    fn resolved(&self) -> PyResult<String> {
        self.0.resolved().ok_or_else(|| invalid("a path in the config is not Unicode; rename it"))
    }

    /// The files that it names, each with its key. A pattern gives all that fit it.
    fn files(&self) -> PyResult<Vec<(&'static str, PathBuf)>> {
        let tables = self.0.data.tables().map_err(from_job)?;
        let others = self.0.files().into_iter().filter(|file| file.0 != "data.path");
        Ok(tables.into_iter().map(|path| ("data.path", path)).chain(others).collect())
    }
}
