//! The run folder. One job holds it at a time, and its results appear together or not at all.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::files::Draft;
use crate::{Error, Result};

pub(crate) const MODEL: &str = "model.safetensors";
pub(crate) const LOSS: &str = "loss.json";
pub(crate) const RUN: &str = "run.json";
pub(crate) const COMPARISON: &str = "comparison.json";
pub(crate) const COMPARISON_TABLE: &str = "comparison.csv";
pub(crate) const SEEDS: &str = "seeds.json";
pub(crate) const REGRETS: &str = "regret.csv";
pub(crate) const BACKTEST: &str = "backtest.json";
pub(crate) const EVALUATION: &str = "evaluation.json";
pub(crate) const DECISIONS: &str = "decisions.csv";
pub(crate) const BASELINES: &str = "baselines.csv";
pub(crate) const OBJECTIVES: &str = "objectives.csv";
pub(crate) const RESOLVED: &str = "resolved.toml";
pub(crate) const REPORT: &str = "report.html";
pub(crate) const JOURNAL: &str = "journal.jsonl";
/// The best model so far, where `MODEL` still belongs to an earlier, finished run.
pub(crate) const INTERRUPTED: &str = "interrupted.safetensors";
const LOCK: &str = ".lock";
/// What a job trained, and the files that describe a job.
const TRAINED: [&str; 2] = [MODEL, LOSS];
/// A back-test's record comes last, since it is what marks its tables as ours.
const DESCRIPTIONS: [&str; 12] = [
    RUN,
    COMPARISON,
    COMPARISON_TABLE,
    SEEDS,
    REGRETS,
    RESOLVED,
    REPORT,
    EVALUATION,
    OBJECTIVES,
    DECISIONS,
    BASELINES,
    BACKTEST,
];

/// Whether the folder at `path` has a file `name` that a job wrote. Users give some of these names to
/// their own files, as with `apoc decide … > decisions.csv`.
pub(crate) fn has_own(path: &Path, name: &str) -> bool {
    let starts_with = |mark: &str| {
        let mut start = Vec::new();
        let _ = File::open(path.join(name)).and_then(|file| file.take(64).read_to_end(&mut start));
        String::from_utf8_lossy(&start).contains(mark)
    };
    match name {
        BACKTEST | EVALUATION => starts_with("\"version\":"),
        OBJECTIVES => starts_with(",hindsight,apoc"),
        DECISIONS | BASELINES => path.join(name).exists() && has_own(path, BACKTEST),
        _ => path.join(name).exists(),
    }
}

/// Where a job saves its results.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub enum Output {
    /// Nowhere.
    #[default]
    None,
    /// In a new folder under this one, named after the config.
    Under(PathBuf),
    /// In this folder, which must not hold a run yet.
    In(PathBuf),
    /// In this folder, over any run that it holds.
    Replacing(PathBuf),
}

/// Files to save together, by name.
#[derive(Default)]
pub(crate) struct Files(Vec<(&'static str, Vec<u8>)>);

impl Files {
    pub(crate) fn add(&mut self, name: &'static str, bytes: Vec<u8>) {
        self.0.push((name, bytes));
    }

    pub(crate) fn append(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// The file that `fill` writes.
    pub(crate) fn add_with(
        &mut self,
        name: &'static str,
        fill: impl FnOnce(&mut Vec<u8>) -> io::Result<()>,
    ) -> Result<()> {
        let mut bytes = Vec::new();
        fill(&mut bytes).map_err(|cause| Error::unwritable(name.as_ref(), cause))?;
        self.add(name, bytes);
        Ok(())
    }

    pub(crate) fn add_json(&mut self, name: &'static str, value: &impl Serialize) -> Result<()> {
        self.add_with(name, |out| Ok(serde_json::to_writer_pretty(out, value)?))
    }
}

pub(crate) struct Folder {
    pub(crate) path: PathBuf,
    is_new: bool,
    /// The system releases it when the process ends, however that happens.
    _lock: File,
}

impl Folder {
    /// Makes and locks the folder before the work starts, so that a bad path costs none of it.
    /// To `resume`, it may hold a run.
    pub(crate) fn open(output: &Output, config: &Path, resume: bool) -> Result<Option<Self>> {
        let folder = match output {
            Output::None if resume => {
                return Err(Error::Input("there is no run to resume; name it with --out".into()));
            }
            Output::None => return Ok(None),
            Output::Under(parent) => Self::under(parent, config, resume)?,
            Output::In(path) | Output::Replacing(path) => Self::lock(path, !path.exists())?,
        };
        if matches!(output, Output::In(_)) && !resume {
            if folder.has(JOURNAL) {
                return Err(folder.refuse(
                    "holds an unfinished run; add --resume to continue it, or --force to replace it",
                ));
            }
            if folder.holds_results() {
                return Err(folder.refuse(
                    "already holds a run; choose another folder, or add --force to replace it",
                ));
            }
        }
        Ok(Some(folder))
    }

    /// The first free one of `name`, `name-2`, …; or to `resume`, the last unfinished or else the last.
    fn under(parent: &Path, config: &Path, resume: bool) -> Result<Self> {
        let name = config.file_stem().unwrap_or_default().to_string_lossy();
        let numbered = |number: usize| match number {
            1 => parent.join(&*name),
            _ => parent.join(format!("{name}-{number}")),
        };
        if resume {
            let number =
                |entry: fs::DirEntry| match entry.file_name().to_str()?.strip_prefix(&*name)? {
                    "" => Some(1),
                    rest => rest.strip_prefix('-')?.parse().ok(),
                };
            let mut numbers: Vec<usize> =
                fs::read_dir(parent).into_iter().flatten().flatten().filter_map(number).collect();
            numbers.sort_unstable();
            let earlier: Vec<_> =
                numbers.into_iter().map(numbered).filter(|path| path.is_dir()).collect();
            let unfinished = earlier.iter().rfind(|path| path.join(JOURNAL).exists());
            if let Some(path) = unfinished.or(earlier.last()) {
                return Self::lock(path, false);
            }
        }
        fs::create_dir_all(parent).map_err(|cause| unusable(parent, &cause))?;
        let mut number = 1;
        loop {
            // Making it is what claims it, so two jobs that start together get different ones.
            match fs::create_dir(numbered(number)) {
                Ok(()) => return Self::lock(&numbered(number), true),
                Err(cause) if cause.kind() == ErrorKind::AlreadyExists => number += 1,
                Err(cause) => return Err(unusable(&numbered(number), &cause)),
            }
        }
    }

    fn lock(path: &Path, is_new: bool) -> Result<Self> {
        let lock = fs::create_dir_all(path).and_then(|()| File::create(path.join(LOCK)));
        let lock = lock.map_err(|cause| unusable(path, &cause))?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                let message =
                    "is in use by another apoc; wait for it, or choose another with --out";
                return Err(Error::Input(message.into()).within(path));
            }
            Err(TryLockError::Error(cause)) => {
                tracing::warn!("{}: cannot be locked ({cause}); run one job in it", path.display());
            }
        }
        Ok(Self { path: path.into(), is_new, _lock: lock })
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        has_own(&self.path, name)
    }

    fn has_users(&self, name: &str) -> bool {
        self.path.join(name).exists() && !self.has(name)
    }

    /// Refuses if writing these `names` would replace a file of the user's.
    pub(crate) fn spare(&self, names: &[&str]) -> Result<()> {
        names.iter().find(|name| self.has_users(name)).map_or(Ok(()), |name| {
            Err(self
                .refuse(&format!("has a {name} of your own; move it, or choose another folder")))
        })
    }

    pub(crate) fn holds_results(&self) -> bool {
        TRAINED.iter().chain(&DESCRIPTIONS).any(|name| self.has(name))
    }

    /// The name of the record of a finished run, if it holds one.
    pub(crate) fn record(&self) -> Option<&'static str> {
        [RUN, COMPARISON, BACKTEST, EVALUATION].into_iter().find(|name| self.has(name))
    }

    pub(crate) fn refuse(&self, message: &str) -> Error {
        Error::Input(message.into()).within(&self.path)
    }

    /// Replaces any earlier run with `files`. If one cannot be written, that run stays whole.
    pub(crate) fn save(&self, files: &Files) -> Result<()> {
        let unwritable = |name: &str, cause| Error::unwritable(&self.path.join(name), cause);
        let mut drafts = Vec::new();
        for (name, bytes) in &files.0 {
            if *name == OBJECTIVES && self.has_users(name) {
                tracing::warn!(
                    "{} is your own, so it is left as it is",
                    self.path.join(name).display()
                );
                continue;
            }
            let draft = Draft::new(&self.path, name, bytes);
            drafts.push((name, draft.map_err(|cause| unwritable(name, cause))?));
        }
        // What describes an earlier run must not pass for this one. A model is only ever replaced.
        for name in DESCRIPTIONS.iter().chain([&INTERRUPTED]).filter(|name| self.has(name)) {
            // One that is stuck gives its error when it is written.
            let _ = fs::remove_file(self.path.join(name));
        }
        drafts.sort_by_key(|(name, _)| **name != BACKTEST);
        for (name, draft) in drafts {
            draft.publish().map_err(|cause| unwritable(name, cause))?;
        }
        Ok(())
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        // A job that was refused leaves no empty folder behind.
        if self.is_new && !self.has(JOURNAL) && !self.holds_results() {
            let _ = fs::remove_file(self.path.join(LOCK)).and_then(|()| fs::remove_dir(&self.path));
        }
    }
}

fn unusable(path: &Path, cause: &io::Error) -> Error {
    Error::Input(format!("cannot be used as the run folder ({cause}); choose another with --out"))
        .within(path)
}

/// Whether `path` is one of the files that a job saved in its folder.
pub(crate) fn is_saved(path: &Path) -> bool {
    let is_run = [MODEL, RUN, COMPARISON, BACKTEST, EVALUATION]
        .iter()
        .any(|name| path.with_file_name(name).is_file());
    is_run && TRAINED.iter().chain(&DESCRIPTIONS).any(|name| path.ends_with(name))
}
