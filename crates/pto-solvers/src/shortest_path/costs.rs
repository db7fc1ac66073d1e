//! Arc costs, checked and made safe to add up.

use std::borrow::Cow;

use crate::error::check_values;
use crate::{Result, headroom};

/// While the costs' magnitudes total less than this, no distance overflows.
const HUGE: f64 = 1e300;

pub(super) struct Costs<'a> {
    /// Scaled down if they were huge.
    pub values: Cow<'a, [f64]>,
    /// The least of them, or 0 if none is negative.
    pub least: f64,
    /// The sum of their absolute values.
    pub magnitude: f64,
}

impl<'a> Costs<'a> {
    #[inline]
    pub fn new(values: &'a [f64], size: usize) -> Result<Self> {
        let (least, magnitude) = survey(values);
        if values.len() == size && magnitude < HUGE {
            return Ok(Self { values: values.into(), least, magnitude });
        }
        check_values(values, size)?;
        let values: Vec<f64> = values.iter().map(|cost| cost / u64::MAX as f64).collect();
        let (least, magnitude) = survey(&values);
        Ok(Self { values: values.into(), least, magnitude })
    }
}

/// The least of 0 and the `values`, and their total magnitude, in which any NaN survives.
fn survey(values: &[f64]) -> (f64, f64) {
    // Independent lanes let the loop vectorise.
    let (mut least, mut total) = ([0.0; 8], [0.0; 8]);
    let (chunks, rest) = values.as_chunks::<8>();
    for chunk in chunks {
        for lane in 0..8 {
            least[lane] = headroom::least(least[lane], chunk[lane]);
            total[lane] += chunk[lane].abs();
        }
    }
    let magnitude = total.iter().chain(rest).map(|value| value.abs()).sum();
    (least.iter().chain(rest).copied().fold(0.0, headroom::least), magnitude)
}
