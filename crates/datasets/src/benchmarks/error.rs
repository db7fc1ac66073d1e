//! What can go wrong with a published file.

use std::fmt::Display;
use std::path::{Path, PathBuf};

/// Why a benchmark's files could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file could not be opened.
    #[error("cannot open {}: {source}", path.display())]
    Open {
        /// The file.
        path: PathBuf,
        /// The operating system's reason.
        source: std::io::Error,
    },
    /// The file is not laid out as published.
    #[error("{}: {cause}; replace the file with a fresh copy", path.display())]
    Malformed {
        /// The file.
        path: PathBuf,
        /// The place in it, and what is wrong there.
        cause: String,
    },
}

impl Error {
    pub(super) fn malformed(path: &Path, cause: impl Display) -> Self {
        Self::Malformed { path: path.to_owned(), cause: cause.to_string() }
    }
}
