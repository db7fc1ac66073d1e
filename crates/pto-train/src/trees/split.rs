//! The best way to divide a leaf, from its histogram.

use multiversion::multiversion;

use super::bins::{Coding, Feature};
use super::forest::Question;
use super::histogram::Pull;

/// What holds a tree back, in the units of [`Pull::weight`].
#[derive(Debug, Clone, Copy)]
pub(super) struct Restraint {
    /// The least weight in a leaf.
    pub(super) least: f64,
    /// Added to a leaf's weight, which draws its value towards 0.
    pub(super) ridge: f64,
}

impl Restraint {
    /// Whether moving these rows out of `total` is allowed and scores above `highest`. The score, which is the two
    /// leaves' `target² / weight`, follows as a numerator and a denominator, to spare a division.
    #[inline(always)]
    fn passes(self, highest: f64, moved: Pull, total: Pull) -> (bool, f64, f64) {
        let kept = total - moved;
        let (a, b) = (moved.weight() + self.ridge, kept.weight() + self.ridge);
        let score = moved.target().powi(2) * b + kept.target().powi(2) * a;
        let is_allowed = (moved.weight() >= self.least) & (kept.weight() >= self.least);
        ((score > highest * (a * b)) & is_allowed, score, a * b)
    }
}

/// The codes that go to the new leaf: `first` and the `further` next, where 0 follows 255.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Codes {
    first: u8,
    further: u8,
}

impl Codes {
    #[inline(always)]
    pub(super) fn contain(self, code: u8) -> bool {
        code.wrapping_sub(self.first) <= self.further
    }

    /// The same test on the values that `feature` codes.
    pub(super) fn question(self, feature: &Feature) -> Question {
        let (column, threshold) = match &feature.coding {
            Coding::Flags(flags) => flags[usize::from(self.first) - 1],
            Coding::Number { column, edges } => {
                (*column, usize::from(self.first).checked_sub(2).map_or(f32::MIN, |at| edges[at]))
            }
        };
        Question { column, threshold, takes_missing: self.contain(0) }
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Split {
    /// A position among the features searched.
    pub(super) feature: usize,
    pub(super) codes: Codes,
    /// The sum over the rows that go to the new leaf.
    pub(super) moved: Pull,
    /// The fall in squared error.
    pub(super) gain: f64,
}

/// The split that lowers the squared error most, if any does. Among equals the first wins.
pub(super) fn best(
    features: &[&Feature],
    mut histogram: &[Pull],
    total: Pull,
    restraint: Restraint,
) -> Option<Split> {
    let whole = total.target().powi(2) / (total.weight() + restraint.ridge);
    let (mut best, mut highest) = (None, whole);
    for (position, feature) in features.iter().enumerate() {
        let bins = histogram.split_off(..feature.bins())?;
        if matches!(feature.coding, Coding::Number { .. })
            && !may_pass(highest, bins, total, restraint)
        {
            continue;
        }
        let mut consider = |moved: Pull, first: usize, last: usize| {
            if let (true, score, scale) = restraint.passes(highest, moved, total) {
                highest = score / scale;
                let codes = Codes { first: first as u8, further: (last - first) as u8 };
                best = Some(Split { feature: position, codes, moved, gain: highest - whole });
            }
        };
        if let Coding::Flags(_) = feature.coding {
            (1..bins.len()).for_each(|code| consider(bins[code], code, code));
            continue;
        }
        let (missing, mut above) = (bins[0], Pull::default());
        for (code, &bin) in bins.iter().enumerate().skip(1).rev() {
            above = above + bin;
            if missing == Pull::default() {
                // With none to learn from, missing values follow the greater part.
                consider(above, code, 255 + usize::from(2.0 * above.weight() > total.weight()));
            } else {
                consider(above, code, 255);
                consider(above + missing, code, 256);
            }
        }
    }
    best
}

/// Whether any cut of a number's `bins` scores above `highest`. Few features have one, and asking without branches is
/// far quicker than finding it.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn may_pass(highest: f64, bins: &[Pull], total: Pull, restraint: Restraint) -> bool {
    let (mut cuts, mut above) = ([Pull::default(); 256], Pull::default());
    for (cut, &bin) in cuts.iter_mut().zip(bins[1..].iter().rev()) {
        above = above + bin;
        *cut = above;
    }
    let mut passes = false;
    for missing in
        [Pull::default(), bins[0]].into_iter().take(1 + usize::from(bins[0] != Pull::default()))
    {
        for &cut in &cuts[..bins.len() - 1] {
            passes |= restraint.passes(highest, cut + missing, total).0;
        }
    }
    passes
}
