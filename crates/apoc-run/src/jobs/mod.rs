//! One file per command.

pub(crate) mod compare;
pub(crate) mod decide;
mod demo;
pub(crate) mod evaluate;
mod fit;
pub(crate) mod request;
pub(crate) mod solve;

use std::path::Path;

use apoc_search::{Observer, Silent};
use pto_train::ModelFile;

use crate::{Error, Output, Result, folder};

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
    /// Watches the progress.
    pub observer: &'a dyn Observer,
}

impl Default for Job<'_> {
    fn default() -> Self {
        Self { seed: 0, threads: None, output: Output::None, observer: &Silent }
    }
}

impl Job<'_> {
    fn on_threads<T: Send>(
        &self,
        work: impl FnOnce() -> apoc_search::Result<T> + Send,
    ) -> Result<T> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0)).build();
        let pool = pool.map_err(|cause| {
            Error::Failed(format!("cannot start the threads ({cause}); lower --threads"))
        })?;
        Ok(pool.install(work)?)
    }
}

/// Opens a model file, or the one in a run folder.
pub fn open_model(path: &Path) -> Result<ModelFile> {
    let path = if path.is_dir() { path.join(folder::MODEL) } else { path.into() };
    let bytes = std::fs::read(&path).map_err(|cause| Error::unreadable(&path, &cause))?;
    ModelFile::from_bytes(&bytes).map_err(|error| Error::from(error).within(&path))
}
