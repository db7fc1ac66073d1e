use crate::table::TableError;

/// Why a table could not become scenarios. Each message gives the place, the cause and the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file could not be read, or a column or cell is not what is needed.
    #[error(transparent)]
    Table(#[from] TableError),
    /// The data or the settings do not describe a task that can be learned.
    #[error("{0}")]
    Invalid(String),
    /// An instance's problem could not be stated or solved.
    #[error("{place}: {source}")]
    #[non_exhaustive]
    Problem {
        /// The file, the line and the instance.
        place: String,
        /// What the solver said.
        source: pto_solvers::Error,
    },
}

/// The result of preparing data.
pub type Result<T> = std::result::Result<T, Error>;

/// Returns an [`Error::Invalid`] with a formatted message.
macro_rules! invalid {
    ($($message:tt)*) => { return Err($crate::Error::Invalid(format!($($message)*))) };
}
pub(crate) use invalid;
