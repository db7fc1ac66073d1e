//! `journal.jsonl`: a run's stamp, then a line for each finished trial and for each
//! task that a round of the pool has solved.
//!
//! A trial is a pure function, and so is the job that asks for trials. Resuming therefore runs the
//! job from its start, and looks up the trials that are here.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use apoc_search::{Executor, PoolStore, Study, Trial};
use pto_solvers::Decision;
use pto_train::Fit;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::files::{MAX_SAVED_BYTES, parse_versioned, write_whole};
use crate::folder::JOURNAL;
use crate::stamp::Stamp;
use crate::{Error, Result};

const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct FirstLine {
    version: u64,
    #[serde(flatten)]
    stamp: Stamp,
}

#[derive(Serialize, Deserialize)]
struct Entry<T, F> {
    trial: T,
    fit: F,
}

#[derive(Serialize, Deserialize)]
struct PoolEntry {
    /// The round, the task, and in a back-test the window.
    pool: Vec<usize>,
    /// Each one's entries and fixed cost.
    decisions: Vec<(Vec<(usize, f64)>, f64)>,
}

/// The executor that remembers what another one gave.
#[derive(Debug)]
pub(crate) struct Journal {
    path: PathBuf,
    inner: Arc<dyn Executor>,
    index: Mutex<Index>,
}

#[derive(Debug)]
struct Index {
    file: File,
    /// Where each line starts. The fits stay on disk, since they hold weights.
    lines: HashMap<[u8; 32], u64>,
    has_warned: bool,
}

impl Journal {
    /// Begins a journal in `folder`, in place of any that is there.
    pub(crate) fn begin(folder: &Path, stamp: &Stamp, inner: Arc<dyn Executor>) -> Result<Self> {
        let first_line = serde_json::to_vec(&FirstLine { version: VERSION, stamp: stamp.clone() });
        let written = first_line.map_err(io::Error::from);
        written
            .and_then(|line| write_whole(folder, JOURNAL, &line))
            .map_err(|cause| Error::unwritable(&folder.join(JOURNAL), cause))?;
        Self::resume(folder, stamp, inner)
    }

    /// Continues the journal in `folder`, which must have the same `stamp`.
    pub(crate) fn resume(folder: &Path, stamp: &Stamp, inner: Arc<dyn Executor>) -> Result<Self> {
        let path = folder.join(JOURNAL);
        let unreadable = |cause| Error::unreadable(&path, &cause);
        let file = File::options().read(true).append(true).open(&path).map_err(unreadable)?;
        let mut reader = BufReader::new(&file);
        let first = next_line(&mut reader).map_err(unreadable)?;
        let damaged = |cause| format!("this is not a journal ({cause}); start afresh with --force");
        let first_line: FirstLine =
            parse_versioned(&first, VERSION, damaged).map_err(|error| error.within(&path))?;
        stamp.check_continues(&first_line.stamp, folder)?;
        if first_line.stamp.apoc != stamp.apoc {
            let (path, version) = (path.display(), first_line.stamp.apoc);
            tracing::warn!(
                "{path}: apoc {version} began this run, so it may not end as an unbroken one would"
            );
        }

        let (mut lines, mut start, mut trials) = (HashMap::new(), first.len() as u64, 0);
        loop {
            let line = next_line(&mut reader).map_err(unreadable)?;
            if line.is_empty() {
                break;
            }
            // A line that a crash cut short is passed over, and its trial runs again.
            if let Ok(entry) = serde_json::from_slice::<Entry<Trial, serde::de::IgnoredAny>>(&line)
            {
                lines.insert(key(&entry.trial), start);
                trials += 1;
            } else if let Ok(entry) = serde_json::from_slice::<PoolEntry>(&line) {
                lines.insert(key(&entry.pool), start);
            }
            start += line.len() as u64;
        }
        if !lines.is_empty() {
            tracing::info!(trials, "resuming {}", folder.display());
        }
        Ok(Self { path, inner, index: Mutex::new(Index { file, lines, has_warned: false }) })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.index().lines.is_empty()
    }

    /// Once the results are saved, the trials' weights are only bulk.
    pub(crate) fn discard(&self) {
        // If it stays, resuming saves the same results again.
        let _ = fs::remove_file(&self.path);
    }

    fn index(&self) -> MutexGuard<'_, Index> {
        self.index.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn look_up<T: DeserializeOwned>(&self, subject: &impl Serialize) -> Option<T> {
        let mut index = self.index();
        let start = *index.lines.get(&key(subject))?;
        index.file.seek(SeekFrom::Start(start)).ok()?;
        serde_json::from_slice(&next_line(&mut BufReader::new(&index.file)).ok()?).ok()
    }

    /// Adds `entry` under `subject`. The job can go on without it, so a failure only warns, once.
    fn note(&self, subject: &impl Serialize, entry: &impl Serialize) {
        let write = || -> io::Result<()> {
            // The line break comes first, so that it also ends a line that was cut short.
            let mut line = b"\n".to_vec();
            serde_json::to_writer(&mut line, entry)?;
            let mut index = self.index();
            let end = index.file.seek(SeekFrom::End(0))?;
            index.file.write_all(&line)?;
            index.lines.insert(key(subject), end + 1);
            Ok(())
        };
        if let Err(cause) = write()
            && !std::mem::replace(&mut self.index().has_warned, true)
        {
            let path = self.path.display();
            tracing::warn!(
                "{path}: cannot be written ({cause}); free some space before the job ends"
            );
        }
    }
}

impl Executor for Journal {
    fn run(
        &self,
        study: &Study,
        trial: &Trial,
        progress: &mut dyn FnMut(usize) -> ControlFlow<()>,
    ) -> apoc_search::Result<Fit> {
        if let Some(entry) = self
            .look_up::<Entry<Trial, Fit>>(trial)
            .filter(|entry| study.can_reuse(trial, &entry.fit))
        {
            return Ok(entry.fit);
        }
        let mut is_whole = true;
        // A failure is not noted: its cause, such as a solver that Ctrl-C ended, may have passed.
        let fit = self.inner.run(study, trial, &mut |steps| {
            let flow = progress(steps);
            is_whole &= flow.is_continue();
            flow
        })?;
        // These can also cut a trial short between two solves, after its last step.
        if is_whole && !study.is_stopped() && study.time_left() != Some(Duration::ZERO) {
            self.note(trial, &Entry { trial, fit: &fit });
        }
        Ok(fit)
    }

    fn is_remote(&self) -> bool {
        self.inner.is_remote()
    }
}

/// The pool of one study, as a journal keeps it.
#[derive(Debug)]
pub(crate) struct PoolJournal {
    journal: Arc<Journal>,
    window: Option<usize>,
}

impl PoolJournal {
    pub(crate) fn new(journal: &Arc<Journal>, window: Option<usize>) -> Self {
        Self { journal: journal.clone(), window }
    }

    fn subject(&self, round: usize, task: usize) -> Vec<usize> {
        [round, task].into_iter().chain(self.window).collect()
    }
}

impl PoolStore for PoolJournal {
    fn recall(&self, round: usize, task: usize) -> Option<Vec<Decision>> {
        let restore = |(entries, fixed_cost): (Vec<(usize, f64)>, f64)| {
            let mut decision = Decision::new();
            entries.into_iter().for_each(|(item, amount)| decision.push(item, amount));
            decision.set_fixed_cost(fixed_cost);
            decision
        };
        let entry: PoolEntry = self.journal.look_up(&self.subject(round, task))?;
        Some(entry.decisions.into_iter().map(restore).collect())
    }

    fn keep(&self, round: usize, task: usize, decisions: &[Decision]) {
        let decisions =
            decisions.iter().map(|decision| (decision.entries().to_vec(), decision.fixed_cost()));
        let entry = PoolEntry { pool: self.subject(round, task), decisions: decisions.collect() };
        self.journal.note(&entry.pool, &entry);
    }
}

/// A hash, since a trial may hold a large matrix.
fn key(subject: &impl Serialize) -> [u8; 32] {
    Sha256::digest(serde_json::to_vec(subject).unwrap_or_default()).into()
}

fn next_line(reader: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    reader.take(MAX_SAVED_BYTES).read_until(b'\n', &mut line)?;
    Ok(line)
}
