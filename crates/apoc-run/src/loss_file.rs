//! `loss.json`: the losses that a run trained with.

use std::path::Path;

use apoc_search::Candidate;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

pub(crate) const NAME: &str = "loss.json";
const VERSION: u64 = 1;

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
    let path = if run.is_dir() { run.join(NAME) } else { run.into() };
    let bytes = std::fs::read(&path).map_err(|cause| Error::unreadable(&path, &cause))?;
    let refuse = |cause: String| Error::Input(cause).within(&path);
    let damaged = |cause: serde_json::Error| {
        refuse(format!("this is not a saved loss ({cause}); give a run folder"))
    };
    let value: serde_json::Value = serde_json::from_slice(&bytes).map_err(damaged)?;
    if let Some(version) = value["version"].as_u64().filter(|&version| version > VERSION) {
        return Err(refuse(format!(
            "it has version {version}, and this apoc reads up to {VERSION}; install a newer apoc"
        )));
    }
    let file: LossFile = serde_json::from_value(value).map_err(damaged)?;
    if file.losses.is_empty() {
        return Err(refuse("it holds no loss; give the folder of a finished run".into()));
    }
    Ok(file.losses)
}
