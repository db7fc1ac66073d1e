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
