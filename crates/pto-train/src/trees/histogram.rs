//! Sums of the rows' pulls by feature and bin.

use std::iter::Sum;
use std::ops::{Add, Sub};

use super::bins::Feature;

/// Features that share one pass over the rows, so that their additions overlap in time.
const TOGETHER: usize = 4;
const WEIGHT_BITS: u32 = 29;

/// A sum of targets and a sum of weights, as whole numbers packed into one. A histogram then takes
/// one addition per row, and the difference of two is exact.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Pull(i64);

impl Pull {
    /// What the sizes of all rows' targets may add up to, with room left for rounding.
    pub(super) const TARGETS: f64 = (1u64 << (62 - WEIGHT_BITS)) as f64;
    /// The same for their weights.
    pub(super) const WEIGHTS: f64 = (1u64 << (WEIGHT_BITS - 1)) as f64;

    pub(super) fn new(target: i64, weight: u32) -> Self {
        Self((target << WEIGHT_BITS) | i64::from(weight))
    }

    pub(super) fn target(self) -> f64 {
        (self.0 >> WEIGHT_BITS) as f64
    }

    pub(super) fn weight(self) -> f64 {
        (self.0 & ((1 << WEIGHT_BITS) - 1)) as f64
    }
}

impl Add for Pull {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
}

impl Sub for Pull {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.wrapping_sub(other.0))
    }
}

impl Sum for Pull {
    fn sum<I: Iterator<Item = Self>>(pulls: I) -> Self {
        pulls.fold(Self::default(), Add::add)
    }
}

/// Overwrites `out` with the bins of each of `features` in turn, summed over `rows`.
pub(super) fn fill(features: &[&Feature], rows: &[u32], pulls: &[Pull], out: &mut Vec<Pull>) {
    out.clear();
    let (groups, rest) = features.as_chunks::<TOGETHER>();
    groups.iter().for_each(|&group| append(group, rows, pulls, out));
    match *rest {
        [a] => append([a], rows, pulls, out),
        [a, b] => append([a, b], rows, pulls, out),
        [a, b, c] => append([a, b, c], rows, pulls, out),
        _ => {}
    }
}

fn append<const N: usize>(
    features: [&Feature; N],
    rows: &[u32],
    pulls: &[Pull],
    out: &mut Vec<Pull>,
) {
    // Equal lengths leave one bounds check per row.
    let length = features[0].codes.len();
    let codes: [&[u8]; N] = std::array::from_fn(|at| &features[at].codes[..length]);
    let mut sums = [[Pull::default(); 256]; N];
    for (&row, &pull) in rows.iter().zip(pulls) {
        for at in 0..N {
            let sum = &mut sums[at][usize::from(codes[at][row as usize])];
            *sum = *sum + pull;
        }
    }
    for (feature, sums) in features.iter().zip(&sums) {
        out.extend_from_slice(&sums[..feature.bins()]);
    }
}
