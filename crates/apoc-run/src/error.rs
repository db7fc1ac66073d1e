use std::path::{Path, PathBuf};

/// Why a job failed. Each message gives the place, the cause and the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Something that the user gave is wrong: a config, a table, a model file or a flag.
    #[error("{0}")]
    Input(String),
    /// The input was sound, but the work could not be done.
    #[error("{0}")]
    Failed(String),
    /// `decide` left some instances undecided. The text names each with its cause.
    #[error("{message}")]
    #[non_exhaustive]
    Refused {
        /// The text.
        message: String,
        /// Those instances, the warnings, and the decisions of any others.
        decisions: Box<crate::Decisions>,
    },
    /// The job's stop flag was set. The text says what was saved, and how to go on.
    #[error("{message}")]
    #[non_exhaustive]
    Interrupted {
        /// The text.
        message: String,
        /// The best model so far, if one was saved.
        model: Option<PathBuf>,
    },
}

/// The result of a job.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// That of work that the stop flag ended, before the job has said what was saved.
    pub(crate) fn interrupted() -> Self {
        Self::Interrupted { message: "interrupted".into(), model: None }
    }

    pub(crate) fn unreadable(path: &Path, cause: &std::io::Error) -> Self {
        Self::Input(format!("{}: cannot be read ({cause}); check the path", path.display()))
    }

    pub(crate) fn unwritable(path: &Path, cause: impl std::fmt::Display) -> Self {
        Self::Failed(format!(
            "{}: cannot be written ({cause}); free some space, or choose another folder with --out",
            path.display()
        ))
    }

    /// The same error, as one in the file at `path`.
    pub(crate) fn within(self, path: &Path) -> Self {
        match self {
            Self::Input(message) => Self::Input(format!("{}: {message}", path.display())),
            Self::Failed(message) => Self::Failed(format!("{}: {message}", path.display())),
            Self::Refused { .. } | Self::Interrupted { .. } => self,
        }
    }
}

impl From<datasets::Error> for Error {
    fn from(error: datasets::Error) -> Self {
        Self::Input(error.to_string())
    }
}

impl From<datasets::table::TableError> for Error {
    fn from(error: datasets::table::TableError) -> Self {
        Self::Input(error.to_string())
    }
}

impl From<pto_train::Error> for Error {
    fn from(error: pto_train::Error) -> Self {
        use pto_train::Error::{Data, Format, Invalid};
        match error {
            Invalid(_) | Format(_) | Data(_) => Self::Input(error.to_string()),
            _ => Self::Failed(error.to_string()),
        }
    }
}

impl From<pto_sim::Error> for Error {
    fn from(error: pto_sim::Error) -> Self {
        match error {
            pto_sim::Error::Interrupted => Self::interrupted(),
            _ => Self::Failed(error.to_string()),
        }
    }
}

impl From<apoc_search::Error> for Error {
    fn from(error: apoc_search::Error) -> Self {
        use apoc_search::Error::{Data, Interrupted, Invalid, Loss, Train};
        match error {
            Invalid(_) | Data(_) | Loss(_) => Self::Input(error.to_string()),
            Interrupted(_) => Self::Interrupted { message: error.to_string(), model: None },
            Train(error) => error.into(),
            _ => Self::Failed(error.to_string()),
        }
    }
}
