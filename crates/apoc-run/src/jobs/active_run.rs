//! What every job that trains does around its work: the folder, the journal and resuming.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use apoc_search::{Executor, Study, Trial};
use pto_train::{Fit, ModelFile};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::folder::{self, Files, Folder};
use crate::journal::{Journal, PoolJournal};
use crate::prepare::Prepared;
use crate::record;
use crate::report::report_or_warn;
use crate::stamp::{Command, Stamp};
use crate::{Config, Error, Job, Output, Result, save_model};

/// A run that this process is working on.
pub(super) struct ActiveRun {
    pub(super) study: Study,
    pub(super) stamp: Stamp,
    executor: Arc<dyn Executor>,
    stop: Arc<AtomicBool>,
    // Declared before the folder, whose lock must outlast it.
    journal: Option<Arc<Journal>>,
    pub(super) folder: Option<Folder>,
}

/// Marks each trial with its window, so that the journal and a cluster can tell equal ones apart.
#[derive(Debug)]
struct InWindow {
    window: usize,
    inner: Arc<dyn Executor>,
}

impl Executor for InWindow {
    fn run(
        &self,
        study: &Study,
        trial: &Trial,
        progress: &mut dyn FnMut(usize) -> ControlFlow<()>,
    ) -> apoc_search::Result<Fit> {
        let mut trial = trial.clone();
        trial.window = Some(self.window);
        self.inner.run(study, &trial, progress)
    }

    fn is_remote(&self) -> bool {
        self.inner.is_remote()
    }
}

impl ActiveRun {
    pub(super) fn open(
        job: &Job,
        command: Command,
        config: &Config,
        data: &Prepared,
        study: Study,
    ) -> Result<Self> {
        let stamp = Stamp::new(command, config, job.seed, data.checksums.clone())?;
        let folder = Folder::open(&job.output, &config.file, job.resume)?;
        if let Some(open) = folder.as_ref().filter(|_| command == Command::Backtest) {
            open.spare(&[folder::DECISIONS, folder::BASELINES, folder::BACKTEST])?;
        }
        let (inner, replaces) = (job.executor.clone(), matches!(job.output, Output::Replacing(_)));
        let journal = match &folder {
            Some(folder) if job.resume && folder.has(folder::JOURNAL) => {
                Some(Journal::resume(&folder.path, &stamp, inner.clone())?)
            }
            // A run that ended has no journal left, and `finished` gives its result.
            Some(folder) if job.resume && !replaces && folder.holds_results() => None,
            Some(folder) => Some(Journal::begin(&folder.path, &stamp, inner.clone())?),
            None => None,
        };
        let journal = journal.map(Arc::new);
        let executor = journal.clone().map_or(inner, |journal| journal as _);
        let mut study = study.with_executor(executor.clone()).with_stop_flag(job.stop.clone());
        if let Some(journal) = &journal {
            study = study.with_pool_store(Arc::new(PoolJournal::new(journal, None)));
        }
        Ok(Self { study, stamp, executor, stop: job.stop.clone(), journal, folder })
    }

    /// `study` as that of one `window` of a back-test, whose trials and pool are its own.
    pub(super) fn in_window(&self, study: Study, window: usize) -> Study {
        let executor = Arc::new(InWindow { window, inner: self.executor.clone() });
        let study = study.with_executor(executor).with_stop_flag(self.stop.clone());
        match &self.journal {
            Some(journal) => {
                study.with_pool_store(Arc::new(PoolJournal::new(journal, Some(window))))
            }
            None => study,
        }
    }

    /// The saved result, and its folder, if the run that was to be resumed has already ended.
    pub(super) fn finished<T: DeserializeOwned>(&self) -> Result<Option<(T, &Folder)>> {
        #[derive(Deserialize)]
        struct Saved {
            #[serde(flatten)]
            stamp: Stamp,
            summary: serde_json::Value,
        }
        let Some(folder) = self.folder.as_ref().filter(|_| self.journal.is_none()) else {
            return Ok(None);
        };
        let nothing = || folder.refuse("holds no run to resume; start afresh with --force");
        let saved: Saved = record::read(&folder.path.join(folder.record().ok_or_else(nothing)?))?;
        self.stamp.check_continues(&saved.stamp, &folder.path)?;
        Ok(Some((serde_json::from_value(saved.summary).map_err(|_| nothing())?, folder)))
    }

    /// Saves the results, with the config that repeats them. Gives the report's path.
    pub(super) fn finish(
        &self,
        config: &Config,
        mut files: Files,
    ) -> Result<Option<std::path::PathBuf>> {
        let Some(folder) = &self.folder else { return Ok(None) };
        if let Some(text) = config.resolved() {
            let Stamp { apoc, command, seed, .. } = &self.stamp;
            let (command, name) = (command.words(), folder::RESOLVED);
            let how = format!(
                "# With apoc {apoc}, repeat this run by\n#   apoc {command} {name} --seed {seed}"
            );
            files.add(name, format!("{how}\n\n{text}").into());
        }
        folder
            .save(&files)
            .map_err(|error| Error::Failed(format!("{error}{}", self.how_to_resume())))?;
        let report = report_or_warn(folder);
        self.journal.iter().for_each(|journal| journal.discard());
        Ok(report)
    }

    /// Saves what an interrupted job has of a model and its `files`, and gives the job's error.
    pub(super) fn interrupted(&self, best: Option<(&ModelFile, &Files)>) -> Error {
        let save = |(folder, (model, files)): (&Folder, _)| {
            // With --force, the earlier run stays until this one is finished.
            let is_taken = folder.record().is_some();
            let path = folder.path.join(if is_taken { folder::INTERRUPTED } else { folder::MODEL });
            if is_taken { save_model(model, &path) } else { folder.save(files) }.map(|()| path)
        };
        let (note, model) = match self.folder.as_ref().zip(best).map(save) {
            Some(Ok(path)) => {
                (format!("; the best model so far is {}", path.display()), Some(path))
            }
            Some(Err(error)) => (format!("; {error}"), None),
            None => (String::new(), None),
        };
        Error::Interrupted { message: format!("interrupted{note}{}", self.how_to_resume()), model }
    }

    fn how_to_resume(&self) -> &'static str {
        if self.journal.is_some() { ". To continue, repeat the command with --resume" } else { "" }
    }
}

impl Drop for ActiveRun {
    fn drop(&mut self) {
        // A job that was refused or failed before any trial ended must not block the next one.
        let journal =
            self.journal.iter().filter(|journal| journal.is_empty() && !self.study.is_stopped());
        journal.for_each(|journal| journal.discard());
    }
}
