/// Why training, predicting or opening a model failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting or a shape is wrong. The text gives the cause and the remedy.
    #[error("{0}")]
    Invalid(String),
    /// The weights or the predictions stopped being finite.
    #[error("training diverged; lower train.learning_rate")]
    Diverged,
    /// The bytes are not a model that this version can open.
    #[error("{0}")]
    Format(String),
    /// An instance does not fit the model.
    #[error(transparent)]
    Data(#[from] datasets::Error),
    /// The loss failed.
    #[error(transparent)]
    Loss(#[from] pto_losses::Error),
    /// The solver failed.
    #[error(transparent)]
    Solver(#[from] pto_solvers::Error),
    /// A back end's own library failed.
    #[error(transparent)]
    Backend(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// The solver's error, if that is the cause, whether a loss or a check met it.
    pub fn solver(&self) -> Option<&pto_solvers::Error> {
        match self {
            Self::Solver(cause) | Self::Loss(pto_losses::Error::Solver(cause)) => Some(cause),
            _ => None,
        }
    }
}

/// None if the solver was interrupted, after which a training keeps what it has.
pub(crate) fn unless_interrupted<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.solver() == Some(&pto_solvers::Error::Interrupted) => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// The result of training, predicting or opening a model.
pub type Result<T> = std::result::Result<T, Error>;
