//! Grows one tree, always dividing the leaf that gains most.

use std::ops::Range;

use multiversion::multiversion;

use super::bins::Feature;
use super::forest::Tree;
use super::histogram::{self, Pull};
use super::split::{self, Codes, Restraint, Split};
use super::targets::Targets;

struct Leaf {
    /// Its stretch of the targets' rows.
    span: Range<usize>,
    total: Pull,
    split: Option<Split>,
}

/// Space that one tree after another uses.
pub(super) struct Grower {
    /// One for each leaf that a tree may have.
    histograms: Vec<Vec<Pull>>,
    moved_rows: Vec<u32>,
    moved_pulls: Vec<Pull>,
    /// The last tree's leaf for every binned row, whether it learned from that row or not.
    pub(super) leaf_of: Vec<u8>,
}

impl Grower {
    /// For trees of at most 256 `leaves`, on features of this many `rows`.
    pub(super) fn new(leaves: usize, rows: usize) -> Self {
        Self {
            histograms: vec![Vec::new(); leaves],
            moved_rows: Vec::new(),
            moved_pulls: Vec::new(),
            leaf_of: vec![0; rows],
        }
    }

    /// The tree that fits `targets`, whose rows it reorders, with its leaves' values times `rate`.
    pub(super) fn grow(
        &mut self,
        features: &[&Feature],
        targets: &mut Targets,
        restraint: Restraint,
        rate: f64,
    ) -> Tree {
        let leaf = |span, total: Pull, histogram: &[Pull]| {
            let divisible = total.weight() >= 2.0 * restraint.least;
            let split = divisible.then(|| split::best(features, histogram, total, restraint));
            Leaf { span, total, split: split.flatten() }
        };
        self.leaf_of.fill(0);
        histogram::fill(features, &targets.rows, &targets.pulls, &mut self.histograms[0]);
        let total = targets.pulls.iter().copied().sum();
        let mut leaves = vec![leaf(0..targets.rows.len(), total, &self.histograms[0])];
        let mut splits = Vec::new();
        while let Some((old, split)) = most_gainful(&leaves) {
            let (new, feature) = (leaves.len(), features[split.feature]);
            splits.push((old as u8, split.codes.question(feature)));
            reassign(&mut self.leaf_of, &feature.codes, split.codes, old as u8, new as u8);
            let kept = leaves[old].total - split.moved;
            if new + 1 == self.histograms.len() {
                leaves[old].total = kept;
                leaves.push(Leaf { span: 0..0, total: split.moved, split: None });
                break;
            }
            let [stay, go] =
                self.partition(targets, leaves[old].span.clone(), feature, split.codes);
            // Only the smaller part is summed: the other is what remains of the whole.
            let smaller = if go.len() <= stay.len() { go.clone() } else { stay.clone() };
            let (earlier, later) = self.histograms.split_at_mut(new);
            let (whole, part) = (&mut earlier[old], &mut later[0]);
            histogram::fill(
                features,
                &targets.rows[smaller.clone()],
                &targets.pulls[smaller],
                part,
            );
            whole.iter_mut().zip(&*part).for_each(|(sum, &taken)| *sum = *sum - taken);
            if go.len() > stay.len() {
                std::mem::swap(whole, part);
            }
            leaves[old] = leaf(stay, kept, whole);
            leaves.push(leaf(go, split.moved, part));
        }
        let value = |Leaf { total, .. }: &Leaf| {
            (rate * targets.unit * total.target() / (total.weight() + restraint.ridge)) as f32
        };
        Tree { splits, values: leaves.iter().map(value).collect() }
    }

    /// Puts the rows of `span` that have one of `codes` after the others, and gives both stretches.
    fn partition(
        &mut self,
        targets: &mut Targets,
        span: Range<usize>,
        feature: &Feature,
        codes: Codes,
    ) -> [Range<usize>; 2] {
        if self.moved_rows.len() < span.len() {
            self.moved_rows.resize(span.len(), 0);
            self.moved_pulls.resize(span.len(), Pull::default());
        }
        let (rows, pulls) = (&mut targets.rows[span.clone()], &mut targets.pulls[span.clone()]);
        let moved_rows = &mut self.moved_rows[..rows.len()];
        let moved_pulls = &mut self.moved_pulls[..rows.len()];
        let (row_codes, mut kept) = (&feature.codes[..], 0);
        for at in 0..rows.len() {
            // Writing to both sides avoids a branch that cannot be predicted.
            let (row, pull, moved) = (rows[at], pulls[at], at.wrapping_sub(kept));
            (rows[kept], pulls[kept]) = (row, pull);
            (moved_rows[moved], moved_pulls[moved]) = (row, pull);
            kept = kept.wrapping_add(usize::from(!codes.contain(row_codes[row as usize])));
        }
        rows[kept..].copy_from_slice(&moved_rows[..span.len() - kept]);
        pulls[kept..].copy_from_slice(&moved_pulls[..span.len() - kept]);
        [span.start..span.start + kept, span.start + kept..span.end]
    }
}

fn most_gainful(leaves: &[Leaf]) -> Option<(usize, Split)> {
    let splits = leaves.iter().enumerate().filter_map(|(at, leaf)| Some((at, leaf.split?)));
    splits.max_by(|a, b| a.1.gain.total_cmp(&b.1.gain))
}

#[multiversion(targets("x86_64+avx2"))]
fn reassign(leaf_of: &mut [u8], row_codes: &[u8], codes: Codes, old: u8, new: u8) {
    for (leaf, &code) in leaf_of.iter_mut().zip(row_codes) {
        *leaf = if (*leaf == old) & codes.contain(code) { new } else { *leaf };
    }
}
