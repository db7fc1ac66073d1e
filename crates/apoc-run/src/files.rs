//! Reading the product's own files, within limits, and writing them whole or not at all.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

/// The most bytes in a model file, or in any other file of a run.
pub(crate) const MAX_SAVED_BYTES: u64 = 1 << 29;

/// The bytes of `what`, such as "a config", refused before they are read if there are too many.
pub(crate) fn read(path: &Path, limit: u64, what: &str) -> Result<Vec<u8>> {
    let unreadable = |cause| Error::unreadable(path, &cause);
    let file = File::open(path).map_err(unreadable)?;
    let (size, mut bytes) = (file.metadata().map_err(unreadable)?.len(), Vec::new());
    // A pipe or a device does not know its size.
    if size > limit
        || file.take(limit + 1).read_to_end(&mut bytes).map_err(unreadable)? as u64 > limit
    {
        let message = format!("passes the limit of {limit} bytes in {what}; check that it is one");
        return Err(Error::Input(message).within(path));
    }
    Ok(bytes)
}

/// A JSON object with a `version` of at most `newest`. `damaged` words any other fault.
pub(crate) fn parse_versioned<T: DeserializeOwned>(
    bytes: &[u8],
    newest: u64,
    damaged: impl Fn(serde_json::Error) -> String,
) -> Result<T> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u64,
    }
    let damaged = |cause| Error::Input(damaged(cause));
    let Versioned { version } = serde_json::from_slice(bytes).map_err(damaged)?;
    if version > newest {
        return Err(Error::Input(format!(
            "it has version {version}, and this apoc reads up to {newest}; install a newer apoc"
        )));
    }
    serde_json::from_slice(bytes).map_err(damaged)
}

/// A file that is written in full, and takes its name only when it is published.
pub(crate) struct Draft<'a> {
    folder: &'a Path,
    name: &'a str,
}

impl<'a> Draft<'a> {
    pub(crate) fn new(folder: &'a Path, name: &'a str, bytes: &[u8]) -> io::Result<Self> {
        let draft = Self { folder, name };
        let mut file = File::create(draft.path())?;
        file.write_all(bytes)?;
        file.sync_all()?;
        Ok(draft)
    }

    pub(crate) fn publish(self) -> io::Result<()> {
        fs::rename(self.path(), self.folder.join(self.name))
    }

    fn path(&self) -> std::path::PathBuf {
        self.folder.join(format!(".{}.part", self.name))
    }
}

impl Drop for Draft<'_> {
    fn drop(&mut self) {
        // A published draft is gone already, and any other is of no use.
        let _ = fs::remove_file(self.path());
    }
}

/// Writes a draft, then renames it, so that no reader sees half a file.
pub(crate) fn write_whole(folder: &Path, name: &str, bytes: &[u8]) -> io::Result<()> {
    Draft::new(folder, name, bytes)?.publish()
}
