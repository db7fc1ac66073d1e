//! Families of comparison rows: the TGP matrix `L`, applied without being stored.

mod decisions;
mod dense;
mod filters;
mod pairs;

use pto_losses::{Example, Output, Result};

pub use decisions::Decisions;
pub use dense::Dense;
pub use filters::Filters;
pub use pairs::Pairs;

/// A family of rows. It may draw different rows at every call.
pub trait Rows: Send {
    /// Chooses the rows `L` for this example, and adds `L c` and `L ĉ` to `out`.
    fn compare(&mut self, example: Example, predicted: &[f64], out: &mut Comparisons)
    -> Result<()>;

    /// `gradient += Lᵀ slopes`, for the rows that [`Self::compare`] last chose.
    fn pull_back(&mut self, slopes: &[f64], gradient: &mut [f64]);

    /// What getting these comparisons right teaches a predictor.
    fn output(&self) -> Output {
        Output::Scores
    }
}

/// Each row's product with the true costs and with the predicted ones.
#[derive(Debug, Clone, Default)]
pub struct Comparisons {
    truth: Vec<f64>,
    predicted: Vec<f64>,
    zero_rows: usize,
}

impl Comparisons {
    /// Adds one row's `L_r·c` and `L_r·ĉ`.
    pub fn push(&mut self, truth: f64, predicted: f64) {
        self.truth.push(truth);
        self.predicted.push(predicted);
    }

    /// Counts a row of zeros, which has no loss and no slope but belongs in a mean over rows.
    pub(crate) fn push_zero_row(&mut self) {
        self.zero_rows += 1;
    }

    /// Adds `rows` rows at 0, and returns their `L c` and `L ĉ` to fill in.
    pub fn grow(&mut self, rows: usize) -> (&mut [f64], &mut [f64]) {
        let start = self.truth.len();
        self.truth.resize(start + rows, 0.0);
        self.predicted.resize(start + rows, 0.0);
        (&mut self.truth[start..], &mut self.predicted[start..])
    }

    pub(crate) fn clear(&mut self) {
        self.truth.clear();
        self.predicted.clear();
        self.zero_rows = 0;
    }

    pub(crate) fn count(&self) -> usize {
        self.truth.len() + self.zero_rows
    }

    pub(crate) fn sides(&mut self) -> (&mut [f64], &mut [f64]) {
        (&mut self.truth, &mut self.predicted)
    }
}
