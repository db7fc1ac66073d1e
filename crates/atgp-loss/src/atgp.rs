use multiversion::multiversion;
use pto_losses::{Example, Loss, Output, Result};

use crate::definition::sign;
use crate::rows::{Comparisons, Rows};
use crate::tanh::tanh;

/// The ATGP loss (equation 3) over one family of rows, with its analytic gradient.
///
/// `Σ_r w_r (tanh(γ L_r·ĉ) − sign(L_r·c))²`, where `w_r = 1` unless gap weighting is on.
#[derive(Debug, Clone)]
pub struct Atgp<R> {
    rows: R,
    gamma: f64,
    gap: f64,
    mean: bool,
    comparisons: Comparisons,
}

impl<R: Rows> Atgp<R> {
    /// Equation 3 as the paper has it, with temperature `gamma`.
    pub fn new(rows: R, gamma: f64) -> Self {
        Self { rows, gamma, gap: 0.0, mean: false, comparisons: Comparisons::default() }
    }

    /// Weights each row by `|L_r·c|` to the power `gap`, from 0 to 1. Powers other than 0, ½ and 1
    /// are blends of the nearest two, which is far quicker.
    ///
    /// `|L_r·c|` is what getting that comparison wrong costs. At 1, the best prediction under noisy
    /// costs has the sign of the comparison's mean, which is what regret rewards; at 0, of its
    /// median, which outliers move less.
    pub(crate) fn with_gap_weighting(self, gap: f64) -> Self {
        Self { gap, ..self }
    }

    /// Takes the mean over rows in place of the sum, so that families can be weighed together.
    pub fn averaged(self) -> Self {
        Self { mean: true, ..self }
    }
}

impl<R: Rows> Loss for Atgp<R> {
    fn accumulate(
        &mut self,
        example: Example,
        predicted: &[f64],
        gradient: &mut [f64],
    ) -> Result<f64> {
        self.comparisons.clear();
        self.rows.compare(example, predicted, &mut self.comparisons)?;
        let share = if self.mean { 1.0 / self.comparisons.count().max(1) as f64 } else { 1.0 };
        let (truth, predicted) = self.comparisons.sides();
        let gap = 2.0 * self.gap;
        let blend =
            [1.0 - gap, 1.0 - (gap - 1.0).abs(), gap - 1.0].map(|part| share * part.max(0.0));
        values_and_slopes(truth, predicted, self.gamma, blend);
        self.rows.pull_back(predicted, gradient);
        Ok(truth.iter().sum())
    }

    fn output(&self) -> Output {
        self.rows.output()
    }
}

/// Replaces each `L_r·c` by its row's loss, and each `L_r·ĉ` by that loss's derivative in it.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn values_and_slopes(truth: &mut [f64], predicted: &mut [f64], gamma: f64, blend: [f64; 3]) {
    for (truth, predicted) in truth.iter_mut().zip(predicted) {
        let soft = tanh(gamma * *predicted);
        let error = soft - sign(*truth);
        let weight = blend[0] + blend[1] * truth.abs().sqrt() + blend[2] * truth.abs();
        *truth = weight * error * error;
        *predicted = 2.0 * weight * error * gamma * (1.0 - soft * soft);
    }
}
