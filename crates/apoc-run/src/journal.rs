//! `journal.jsonl`: a run's stamp, then a line for each finished trial.
//!
//! A trial is a pure function, and so is the job that asks for trials. Resuming therefore runs the
//! job from its start, and looks up the trials that are here.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use apoc_search::{Executor, Study, Trial};
use pto_train::Fit;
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
    /// Where each trial's line starts. The fits stay on disk, since they hold weights.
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

        let (mut lines, mut start) = (HashMap::new(), first.len() as u64);
        loop {
            let line = next_line(&mut reader).map_err(unreadable)?;
            if line.is_empty() {
                break;
            }
            // A line that a crash cut short is passed over, and its trial runs again.
            if let Ok(entry) = serde_json::from_slice::<Entry<Trial, serde::de::IgnoredAny>>(&line)
            {
                lines.insert(key(&entry.trial), start);
            }
            start += line.len() as u64;
        }
        if !lines.is_empty() {
            tracing::info!(trials = lines.len(), "resuming {}", folder.display());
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

    fn look_up(&self, trial: &Trial) -> Option<Fit> {
        let mut index = self.index();
        let start = *index.lines.get(&key(trial))?;
        index.file.seek(SeekFrom::Start(start)).ok()?;
        let line = next_line(&mut BufReader::new(&index.file)).ok()?;
        serde_json::from_slice::<Entry<Trial, Fit>>(&line).ok().map(|entry| entry.fit)
    }

    fn note(&self, trial: &Trial, fit: &Fit) -> io::Result<()> {
        // The line break comes first, so that it also ends a line that was cut short.
        let mut line = b"\n".to_vec();
        serde_json::to_writer(&mut line, &Entry { trial, fit })?;
        let mut index = self.index();
        let end = index.file.seek(SeekFrom::End(0))?;
        index.file.write_all(&line)?;
        index.lines.insert(key(trial), end + 1);
        Ok(())
    }
}

impl Executor for Journal {
    fn run(
        &self,
        study: &Study,
        trial: &Trial,
        progress: &mut dyn FnMut(usize) -> ControlFlow<()>,
    ) -> apoc_search::Result<Fit> {
        if let Some(fit) = self.look_up(trial) {
            return Ok(fit);
        }
        let mut is_whole = true;
        // A failure is not noted: its cause, such as a solver that Ctrl-C ended, may have passed.
        let fit = self.inner.run(study, trial, &mut |steps| {
            let flow = progress(steps);
            is_whole &= flow.is_continue();
            flow
        })?;
        if is_whole
            && let Err(cause) = self.note(trial, &fit)
            && !std::mem::replace(&mut self.index().has_warned, true)
        {
            let path = self.path.display();
            tracing::warn!(
                "{path}: cannot be written ({cause}); free some space before the job ends"
            );
        }
        Ok(fit)
    }
}

/// A hash, since a trial may hold a large matrix.
fn key(trial: &Trial) -> [u8; 32] {
    Sha256::digest(serde_json::to_vec(trial).unwrap_or_default()).into()
}

fn next_line(reader: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    reader.take(MAX_SAVED_BYTES).read_until(b'\n', &mut line)?;
    Ok(line)
}
