use pto_train::Model;

use crate::Candidate;

/// Why a search or a comparison failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is unknown or out of range. The text gives the cause and the remedy.
    #[error("{0}")]
    Invalid(String),
    /// No trial gave a model. The text is the reason for the first failure.
    #[error("every trial failed: {0}")]
    AllFailed(String),
    /// The study's stop flag was set. The best model so far comes with it, if there is one.
    #[error("interrupted")]
    Interrupted(Option<Box<BestSoFar>>),
    /// A trial failed in another process, for this reason.
    #[error("{0}")]
    Trial(String),
    /// An [`crate::Executor`] can run no more trials, for this reason.
    #[error("{0}")]
    Executor(String),
    /// The data does not suit the settings.
    #[error(transparent)]
    Data(#[from] datasets::Error),
    /// A loss is misconfigured or does not apply.
    #[error(transparent)]
    Loss(#[from] pto_losses::Error),
    /// Training or predicting failed.
    #[error(transparent)]
    Train(#[from] pto_train::Error),
}

impl From<pto_sim::Error> for Error {
    fn from(error: pto_sim::Error) -> Self {
        match error {
            pto_sim::Error::Undecided { cause, .. } => Self::Train(cause.into()),
            _ => Self::Interrupted(None),
        }
    }
}

impl Error {
    /// Whether it ends a whole job, not just one trial: the executor failed, or the user's solver
    /// answered with an `error`.
    pub fn is_fatal(&self) -> bool {
        matches!(self, Self::Executor(_)) || self.solver().is_some_and(|cause| cause.is_reported())
    }

    /// Whether work was given up for the stop flag or a deadline.
    pub(crate) fn is_halt(&self) -> bool {
        matches!(self, Self::Interrupted(_))
            || self.solver() == Some(&pto_solvers::Error::Interrupted)
    }

    fn solver(&self) -> Option<&pto_solvers::Error> {
        match self {
            Self::Train(error) => error.solver(),
            Self::Loss(pto_losses::Error::Solver(cause)) => Some(cause),
            _ => None,
        }
    }
}

/// What an interrupted job leaves: the leading trial's one predictor.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct BestSoFar {
    /// What it was trained with.
    pub loss: Candidate,
    /// The model.
    pub model: Model,
    /// Whether its predictions are forecasts of the target.
    pub forecasts: bool,
}

/// The result of a search or a comparison.
pub type Result<T> = std::result::Result<T, Error>;

/// Fails with "`key` is `value`; give `remedy`" unless `valid` accepts the value.
pub(crate) fn require<T: Copy + std::fmt::Display>(
    key: &str,
    value: Option<T>,
    valid: impl Fn(T) -> bool,
    remedy: &str,
) -> Result<()> {
    match value {
        Some(value) if !valid(value) => {
            Err(Error::Invalid(format!("{key} is {value}; give {remedy}")))
        }
        _ => Ok(()),
    }
}

pub(crate) fn require_positive(key: &str, value: Option<f64>) -> Result<()> {
    require(key, value, |value| value > 0.0 && value.is_finite(), "a number above 0")
}

pub(crate) fn require_count(
    key: &str,
    value: Option<usize>,
    least: usize,
    most: usize,
) -> Result<()> {
    let remedy = format!("a whole number from {least} to {most}");
    require(key, value, |value| (least..=most).contains(&value), &remedy)
}
