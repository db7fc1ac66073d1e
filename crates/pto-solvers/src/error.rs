/// Why a problem could not be stated or solved.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The constraints make no sense. The text gives the cause and the remedy.
    #[error("{0}")]
    Invalid(String),
    /// A vector has the wrong length for its problem.
    #[error("the problem has {expected} items but {found} values were given")]
    Size {
        /// The problem's item count.
        expected: usize,
        /// The vector's length.
        found: usize,
    },
    /// A cost is NaN or infinite.
    #[error("the value of item {item} is not a finite number")]
    NotFinite {
        /// Its position, from 0.
        item: usize,
    },
    /// An LP or MPS file is malformed, or uses something other than linear constraints.
    #[error("line {line}: {cause}")]
    Format {
        /// The line, from 1.
        line: usize,
        /// What is wrong, and the remedy.
        cause: String,
    },
    /// An LP or MPS file has a product of variables.
    #[error(
        "line {line}: the model is quadratic, and only linear ones can be solved; replace the \
         products of variables with linear terms, or bring your own solver as a command"
    )]
    Quadratic {
        /// The line, from 1.
        line: usize,
    },
    /// No decision meets the constraints. The text says what is known about why.
    #[error("the model is infeasible: {0}; loosen its bounds or right-hand sides")]
    Infeasible(String),
    /// Every decision is beaten by another.
    #[error(
        "the model is unbounded: under these values its objective improves without end; give \
         its variables bounds, and check whether it should minimise or maximise"
    )]
    Unbounded,
    /// The solver found no decision in time.
    #[error(
        "the solver found no feasible decision within its time limit of {0:?}; raise the limit or \
         simplify the model"
    )]
    TimedOut(std::time::Duration),
    /// The solver broke down, or its answer failed the check. The text gives the cause.
    #[error("{0}")]
    Solver(String),
    /// The solve was not started, because its job was told to stop or ran out of time.
    #[error("the solve was interrupted")]
    Interrupted,
}

/// What comes before a user's solver's own message in an [`Error::Solver`].
pub(crate) const REPORTED: &str = "reported an error: ";

impl Error {
    /// Whether a user's solver answered with an `error`, which asks for the whole job to stop.
    pub fn is_reported(&self) -> bool {
        matches!(self, Self::Solver(message) if message.contains(REPORTED))
    }
}

/// The result of stating or solving a problem.
pub type Result<T> = std::result::Result<T, Error>;

/// Checks that `values` has `size` entries, all finite.
pub(crate) fn check_values(values: &[f64], size: usize) -> Result<()> {
    if values.len() != size {
        return Err(Error::Size { expected: size, found: values.len() });
    }
    // The scan without an early exit vectorises; the search only runs on failure.
    if values.iter().fold(true, |finite, value| finite & value.is_finite()) {
        return Ok(());
    }
    Err(Error::NotFinite { item: values.iter().position(|v| !v.is_finite()).unwrap_or(0) })
}

/// Checks that `number` is finite and not negative. Messages call it by its `name`.
pub(crate) fn check_not_negative(number: f64, name: impl FnOnce() -> String) -> Result<()> {
    if number.is_finite() && number >= 0.0 {
        return Ok(());
    }
    Err(Error::Invalid(format!("{} is {number}; make it a finite number, 0 or more", name())))
}

/// The same for one number for each of `size` items.
pub(crate) fn check_per_item(numbers: &[f64], size: usize, name: &str) -> Result<()> {
    if numbers.len() != size {
        return Err(Error::Invalid(format!(
            "there are {size} items but {} values of `{name}`; give one per item",
            numbers.len()
        )));
    }
    let check =
        |(item, &number)| check_not_negative(number, || format!("the {name} of item {item}"));
    numbers.iter().enumerate().try_for_each(check)
}
