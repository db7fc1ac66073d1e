//! What can go wrong while filling `datasets/`.

use std::io;
use std::path::{Path, PathBuf};

use super::nasdaq::KEY_VARIABLE;

/// Why a table could not be made.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot write {}: {source}; choose another folder with --out", path.display())]
    Write { path: PathBuf, source: io::Error },
    #[error("{}: {cause}; put the published file there, or run without a mirror", path.display())]
    Mirror { path: PathBuf, cause: String },
    #[error(
        "cannot download {address}: {cause}; try again later, or use --mirror (docs/benchmarks/data.md)"
    )]
    Download { address: String, cause: String },
    #[error("Nasdaq Data Link: {0}; unset {KEY_VARIABLE} to use the copy that needs no key")]
    Nasdaq(String),
    #[error(transparent)]
    Prepare(#[from] datasets::benchmarks::Error),
    #[error("{} would have no rows; check that its source is complete", .0.display())]
    Empty(PathBuf),
    #[error("could not prepare {}", .0.join(", "))]
    Incomplete(Vec<String>),
}

impl Error {
    pub(super) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        |source| Self::Write { path: path.to_owned(), source }
    }
}
