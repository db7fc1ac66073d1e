//! One file per command.

mod active_run;
pub(crate) mod backtest;
mod compare;
pub(crate) mod decide;
mod demo;
mod describe;
mod drift;
pub(crate) mod evaluate;
mod fit;
mod refusal;
pub(crate) mod request;
mod search;
pub(crate) mod solve;
mod train;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use apoc_search::{Executor, Local, Observer, Silent, Study};
use datasets::table::Table;
use datasets::{Loader, OwnSolver};
use pto_train::ModelFile;

use crate::prepare::{Prepared, loader, read_table};
use crate::stamp::{Checksums, table_checksum};
use crate::{Config, Error, Output, Result, files, folder};

/// What the jobs that train have in common: a seed, threads, a place for results and an observer.
#[derive(Clone)]
#[non_exhaustive]
pub struct Job<'a> {
    /// Seeds everything random.
    pub seed: u64,
    /// Trials at a time; by default, one per core. The result does not depend on it.
    pub threads: Option<usize>,
    /// Where the results go.
    pub output: Output,
    /// Continues the run that `output` holds, if it holds one.
    pub resume: bool,
    /// Watches the progress.
    pub observer: &'a dyn Observer,
    /// Setting it ends the job with [`Error::Interrupted`], after saving the best model so far.
    pub stop: Arc<AtomicBool>,
    /// Runs the trials that the journal does not have.
    pub executor: Arc<dyn Executor>,
    /// Solves a `command` problem in this process, in place of the config's program.
    pub solver: Option<OwnSolver>,
    /// A table in memory, in place of the file that `data.path` names.
    pub table: Option<Table>,
    /// Likewise the table of a wide table's items, in place of `data.items`.
    pub items: Option<Table>,
}

impl Default for Job<'_> {
    fn default() -> Self {
        Self {
            seed: 0,
            threads: None,
            output: Output::None,
            resume: false,
            observer: &Silent,
            stop: Arc::default(),
            executor: Arc::new(Local),
            solver: None,
            table: None,
            items: None,
        }
    }
}

impl Job<'_> {
    /// The study on which an [`Executor`] in another process runs the trials of a search or a
    /// comparison of `config`.
    pub fn study(&self, config: &Config) -> Result<Study> {
        Ok(self.prepare(config)?.study(config, false)?.with_stop_flag(self.stop.clone()))
    }

    fn prepare(&self, config: &Config) -> Result<Prepared> {
        self.prepare_by(config, loader(config, self.solver.as_ref())?)
    }

    fn prepare_by(&self, config: &Config, loader: Loader) -> Result<Prepared> {
        Prepared::new(config, self.table(config)?, &loader.with_items(self.items.clone()))
    }

    /// The table, with the checksums of the inputs that cannot be read again.
    fn table(&self, config: &Config) -> Result<(Table, Checksums)> {
        let (table, mut checksums) = match &self.table {
            Some(table) => (table.clone(), Checksums::new()),
            None => read_table(config)?,
        };
        for (key, table) in [("data.path", &self.table), ("data.items", &self.items)] {
            checksums.extend(table.as_ref().map(|table| (key.into(), table_checksum(table))));
        }
        Ok((table, checksums))
    }

    fn on_threads<T: Send>(&self, work: impl FnOnce() -> T + Send) -> Result<T> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0)).build();
        let pool = pool.map_err(|cause| {
            Error::Failed(format!("cannot start the threads ({cause}); lower --threads"))
        })?;
        Ok(pool.install(work))
    }
}

/// Opens a model file, or the one in a run folder.
pub fn open_model(path: &Path) -> Result<ModelFile> {
    for (record, job) in [(folder::COMPARISON, "comparison"), (folder::BACKTEST, "back-test")] {
        if path.join(record).exists() && !path.join(folder::MODEL).exists() {
            let message =
                format!("a {job} saves no model; make one with `apoc search` or `apoc train`");
            return Err(Error::Input(message).within(path));
        }
    }
    let path = if path.is_dir() { path.join(folder::MODEL) } else { path.into() };
    let bytes = files::read(&path, files::MAX_SAVED_BYTES, "a model file")?;
    ModelFile::from_bytes(&bytes).map_err(|error| Error::from(error).within(&path))
}

/// The run folder that a path to a model is, or lies in under its own name.
pub fn run_of(model: &Path) -> Option<std::path::PathBuf> {
    match model.is_dir() {
        true => Some(model.into()),
        false => model.parent().filter(|_| model.ends_with(folder::MODEL)).map(Into::into),
    }
}

/// Writes a model file, whole or not at all.
pub fn save_model(model: &ModelFile, path: &Path) -> Result<()> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    files::write_whole(path.parent().unwrap_or(path), &name, &model.to_bytes()?).map_err(|cause| {
        Error::Failed(format!("cannot be written ({cause}); choose another path")).within(path)
    })
}
