use pto_losses::{Example, Result};

use super::{Comparisons, Rows};
use crate::definition::dot;

/// An explicit matrix, as in the paper's ablation.
///
/// A row and an instance of different lengths are compared on the items that both have.
#[derive(Debug, Clone)]
pub struct Dense {
    matrix: Vec<Vec<f64>>,
    centre: f64,
}

impl Dense {
    /// The rows of `matrix`, as given.
    pub fn new(matrix: Vec<Vec<f64>>) -> Self {
        Self { matrix, centre: 0.0 }
    }

    /// Compares costs less `centre`, since the rows need not sum to zero.
    pub(crate) fn centred_on(self, centre: f64) -> Self {
        Self { centre, ..self }
    }
}

impl Rows for Dense {
    fn compare(
        &mut self,
        example: Example,
        predicted: &[f64],
        out: &mut Comparisons,
    ) -> Result<()> {
        for row in &self.matrix {
            let shift = self.centre * row.iter().take(predicted.len()).sum::<f64>();
            out.push(dot(row, example.truth.costs()) - shift, dot(row, predicted) - shift);
        }
        Ok(())
    }

    fn pull_back(&mut self, slopes: &[f64], gradient: &mut [f64]) {
        for (row, slope) in self.matrix.iter().zip(slopes) {
            gradient.iter_mut().zip(row).for_each(|(sum, entry)| *sum += slope * entry);
        }
    }
}
