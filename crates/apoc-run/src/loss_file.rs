//! `loss.json`: the losses that a run trained with.

use std::path::{Path, PathBuf};

use apoc_search::Candidate;
use serde::{Deserialize, Serialize};

use crate::{Error, Result, files, folder};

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

pub(crate) fn loss_path(run: &Path) -> PathBuf {
    if run.is_dir() { run.join(folder::LOSS) } else { run.into() }
}
