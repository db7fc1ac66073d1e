/// Why a loss could not be built or evaluated.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is unknown or out of range. The text gives the cause and the remedy.
    #[error("{0}")]
    Invalid(String),
    /// The loss is not defined for this kind of problem. The text says why.
    #[error("{0}")]
    NotApplicable(String),
    /// The solver failed, or a vector does not fit the problem.
    #[error(transparent)]
    Solver(#[from] pto_solvers::Error),
}

/// The result of building or evaluating a loss.
pub type Result<T> = std::result::Result<T, Error>;
