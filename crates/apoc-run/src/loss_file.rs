//! `loss.json`: the losses that a run trained with.

use std::path::{Path, PathBuf};

use apoc_search::Candidate;
use serde::{Deserialize, Serialize};

use crate::stamp::Stamp;
use crate::{Config, Error, Result, files, folder, record};

/// A loss of version 1 has no predictor and no share, which are optional in version 2.
const VERSION: u64 = 2;

#[derive(Serialize, Deserialize)]
pub(crate) struct LossFile {
    version: u64,
    losses: Vec<Candidate>,
}

impl LossFile {
    pub(crate) fn new(losses: &[Candidate]) -> Self {
        Self { version: VERSION, losses: losses.to_vec() }
    }
}

/// The losses of a run, best first, from its folder or its `loss.json`.
pub fn load_losses(run: &Path) -> Result<Vec<Candidate>> {
    let path = loss_path(run);
    let bytes = files::read(&path, files::MAX_SAVED_BYTES, "a saved loss")?;
    let damaged = |cause| format!("this is not a saved loss ({cause}); give a run folder");
    let file: LossFile =
        files::parse_versioned(&bytes, VERSION, damaged).map_err(|error| error.within(&path))?;
    if file.losses.is_empty() {
        let message = "it holds no loss; give the folder of a finished run";
        return Err(Error::Input(message.into()).within(&path));
    }
    Ok(file.losses)
}

/// Refuses the losses of `run` unless it finished, on the data keys and the problem of `config`.
/// A `loss.json` outside a run folder has no record to check.
pub(crate) fn check_source(run: &Path, config: &Config) -> Result<()> {
    let path = loss_path(run);
    let saved = path.with_file_name(folder::RUN);
    let refuse = |message: String| Err(Error::Input(message).within(run));
    if !saved.exists() && path.with_file_name(folder::JOURNAL).exists() {
        return refuse("the search of loss.from did not finish; repeat it with --resume".into());
    }
    if !saved.exists() || !path.ends_with(folder::LOSS) {
        return Ok(());
    }
    let changes = record::read::<Stamp>(&saved)?.changes_of_task(config);
    if changes.is_empty() {
        return Ok(());
    }
    refuse(format!(
        "the search of loss.from was for another task: {}; give the keys that it had, search \
         again, or to try its losses untested, copy its {} to another folder and give that file",
        changes.join(", "),
        folder::LOSS
    ))
}

pub(crate) fn loss_path(run: &Path) -> PathBuf {
    if run.is_dir() { run.join(folder::LOSS) } else { run.into() }
}
