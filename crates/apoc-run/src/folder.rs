//! The run folder. Every file in it appears whole or not at all.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::{Error, Result};

pub(crate) const MODEL: &str = "model.safetensors";
pub(crate) const RUN: &str = "run.json";
pub(crate) const COMPARISON: &str = "comparison.json";
pub(crate) const COMPARISON_TABLE: &str = "comparison.csv";
const RESULTS: [&str; 5] = [MODEL, RUN, COMPARISON, COMPARISON_TABLE, crate::loss_file::NAME];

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
        let path = match output {
            Output::None => return Ok(None),
            Output::Under(parent) => {
                let name = config.file_stem().unwrap_or_default().to_string_lossy();
                let numbered = (2..).map(|number| format!("{name}-{number}"));
                let mut free =
                    [name.to_string()].into_iter().chain(numbered).map(|name| parent.join(name));
                free.find(|path| !path.exists()).unwrap_or_default()
            }
            Output::In(path) if RESULTS.iter().any(|name| path.join(name).exists()) => {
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

    pub(crate) fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let (path, draft) = (self.path.join(name), self.path.join(format!(".{name}.part")));
        let write = || {
            let mut file = fs::File::create(&draft)?;
            file.write_all(bytes)?;
            file.sync_all()?;
            fs::rename(&draft, &path)
        };
        write().map_err(|cause| {
            // The draft is of no use, and failing to remove it changes nothing.
            let _ = fs::remove_file(&draft);
            Error::unwritable(&path, cause)
        })
    }

    pub(crate) fn write_json(&self, name: &str, value: &impl Serialize) -> Result<()> {
        let text = serde_json::to_vec_pretty(value)
            .map_err(|cause| Error::unwritable(&self.path.join(name), cause))?;
        self.write(name, &text)
    }
}
