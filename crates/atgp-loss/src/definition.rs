//! The paper's definitions, written as they are stated. [`crate::Atgp`] is the fast version.

use pto_losses::{Error, Result};

/// The largest item count whose `3^d` pairs of groups [`total_group_preorder`] will list.
const MAX_ITEMS: usize = 12;

/// Definition 1: every pair `(A, B)` of disjoint, non-empty groups with `Σ_A c ≥ Σ_B c`.
///
/// Items count from 0. Fails for more than 12 items, since there are about `3^d` pairs.
pub fn total_group_preorder(c: &[f64]) -> Result<Vec<(Vec<usize>, Vec<usize>)>> {
    if c.len() > MAX_ITEMS {
        return Err(Error::Invalid(format!(
            "the total group preorder of {} items is too large to list; give at most {MAX_ITEMS}",
            c.len()
        )));
    }
    let sum = |group: &[usize]| group.iter().map(|&item| c[item]).sum::<f64>();
    // Each item's base-3 digit puts it in neither group, in A, or in B.
    let group = |code: usize, side: usize| -> Vec<usize> {
        (0..c.len()).filter(|&item| code / 3usize.pow(item as u32) % 3 == side).collect()
    };
    Ok((0..3usize.pow(c.len() as u32))
        .map(|code| (group(code, 1), group(code, 2)))
        .filter(|(a, b)| !a.is_empty() && !b.is_empty() && sum(a) >= sum(b))
        .collect())
}

/// Equation 2: `‖sign(L ĉ) − sign(L c)‖²`.
pub fn tgp_loss(predicted: &[f64], c: &[f64], l: &[Vec<f64>]) -> f64 {
    l.iter().map(|row| (sign(dot(row, predicted)) - sign(dot(row, c))).powi(2)).sum()
}

/// Equation 3: `‖tanh(γ L ĉ) − sign(L c)‖²`.
pub fn atgp_loss(predicted: &[f64], c: &[f64], l: &[Vec<f64>], gamma: f64) -> f64 {
    l.iter().map(|row| ((gamma * dot(row, predicted)).tanh() - sign(dot(row, c))).powi(2)).sum()
}

/// Unlike `f64::signum`, 0 for 0: a tie is neither way round.
#[inline(always)]
pub(crate) fn sign(x: f64) -> f64 {
    f64::from(u8::from(x > 0.0)) - f64::from(u8::from(x < 0.0))
}

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
