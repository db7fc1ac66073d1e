//! The run folder. Every file in it appears whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::{Error, Result};

pub(crate) const MODEL: &str = "model.safetensors";
pub(crate) const RUN: &str = "run.json";
pub(crate) const COMPARISON: &str = "comparison.json";
pub(crate) const COMPARISON_TABLE: &str = "comparison.csv";
pub(crate) const SEEDS: &str = "seeds.json";
pub(crate) const REGRETS: &str = "regret.csv";
pub(crate) const REPORT: &str = "report.html";
/// What a job trained, and the files that describe a job.
const TRAINED: [&str; 2] = [MODEL, crate::loss_file::NAME];
const DESCRIPTIONS: [&str; 6] = [RUN, COMPARISON, COMPARISON_TABLE, SEEDS, REGRETS, REPORT];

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

pub(crate) struct Folder {
    pub(crate) path: PathBuf,
}

impl Folder {
    /// Makes the folder before the work starts, so that a bad path costs none of it.
    pub(crate) fn open(output: &Output, config: &Path) -> Result<Option<Self>> {
        let holds_a_run =
            |path: &Path| TRAINED.iter().chain(&DESCRIPTIONS).any(|name| path.join(name).exists());
        let path = match output {
            Output::None => return Ok(None),
            Output::Under(parent) => {
                let name = config.file_stem().unwrap_or_default().to_string_lossy();
                let numbered = (2..).map(|number| format!("{name}-{number}"));
                let mut free =
                    [name.to_string()].into_iter().chain(numbered).map(|name| parent.join(name));
                free.find(|path| !path.exists()).unwrap_or_default()
            }
            Output::In(path) if holds_a_run(path) => {
                return Err(Error::Input(format!(
                    "{}: already holds a run; choose another folder, or add --force to replace it",
                    path.display()
                )));
            }
            Output::In(path) | Output::Replacing(path) => path.clone(),
        };
        let unusable = |cause| {
            Error::Input(format!(
                "{}: cannot be used as the run folder ({cause}); choose another with --out",
                path.display()
            ))
        };
        fs::create_dir_all(&path).and_then(|()| tempfile::tempfile_in(&path)).map_err(unusable)?;
        Ok(Some(Self { path }))
    }

    /// Removes what describes an earlier run, so that it cannot pass for the one being saved.
    /// A model is only ever replaced by another.
    pub(crate) fn forget_earlier_run(&self) {
        for name in DESCRIPTIONS {
            // Most are absent, and one that is stuck gives its error when it is written.
            let _ = fs::remove_file(self.path.join(name));
        }
    }

    pub(crate) fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        write_whole(&self.path, name, bytes).map_err(|cause| self.unwritable(name, cause))
    }

    /// The file that `fill` writes.
    pub(crate) fn write_with(
        &self,
        name: &str,
        fill: impl FnOnce(&mut Vec<u8>) -> io::Result<()>,
    ) -> Result<()> {
        let mut bytes = Vec::new();
        fill(&mut bytes).map_err(|cause| self.unwritable(name, cause))?;
        self.write(name, &bytes)
    }

    pub(crate) fn write_json(&self, name: &str, value: &impl Serialize) -> Result<()> {
        self.write_with(name, |out| Ok(serde_json::to_writer_pretty(out, value)?))
    }

    fn unwritable(&self, name: &str, cause: io::Error) -> Error {
        Error::unwritable(&self.path.join(name), cause)
    }
}

/// Writes a draft, then renames it, so that no reader sees half a file.
pub(crate) fn write_whole(folder: &Path, name: &str, bytes: &[u8]) -> io::Result<()> {
    let draft = folder.join(format!(".{name}.part"));
    let write = || {
        let mut file = fs::File::create(&draft)?;
        file.write_all(bytes)?;
        file.sync_all()?;
        fs::rename(&draft, folder.join(name))
    };
    write().inspect_err(|_| {
        // The draft is of no use, and failing to remove it changes nothing.
        let _ = fs::remove_file(&draft);
    })
}
