//! What both formats make of very large numbers.

use super::errors::malformed;
use crate::Result;

/// By the formats' convention, a bound this large is no bound.
const INFINITE: f64 = 1e20;

pub(super) fn bound(number: f64) -> f64 {
    if number.abs() >= INFINITE { f64::INFINITY.copysign(number) } else { number }
}

pub(super) fn coefficient(line: usize, number: f64) -> Result<f64> {
    if number.abs() < INFINITE {
        return Ok(number);
    }
    malformed(line, format!("the coefficient {number:e} counts as infinite; use larger units"))
}
