//! Trained trees: their layout as weights, and their predictions.

use datasets::Input;
use multiversion::multiversion;
use pto_solvers::LEVELS;

use super::columns;
use crate::{Error, Result};

pub(super) const MAX_LEAVES: usize = 256;
/// Inputs are gathered until they have this many items, and go through the trees together.
const BLOCK: usize = 512;
/// This many items go through a tree at once, with their leaves in registers.
const LANES: usize = 32;

/// Whether a value is above a threshold.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Question {
    pub(super) column: usize,
    pub(super) threshold: f32,
    /// The answer for a missing value.
    pub(super) takes_missing: bool,
}

/// All items start in leaf 0. Split `k`, counted from 1, moves those of one earlier leaf that answer
/// yes to leaf `k`. Every such list is a tree, so no file can make a prediction loop.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Tree {
    pub(super) splits: Vec<(u8, Question)>,
    /// What each leaf adds to each of an item's outputs, leaf after leaf.
    pub(super) values: Vec<f32>,
}

impl Tree {
    /// The number of weights in a tree of this many `leaves`, and `outputs` for each item.
    pub(super) fn weight_count(leaves: usize, outputs: usize) -> usize {
        1 + 4 * (leaves - 1) + leaves * outputs
    }

    /// Adds to each item's `outputs` the values of its one of `leaves`.
    #[inline(always)]
    pub(super) fn add(&self, leaves: impl Iterator<Item = usize>, outputs: &mut [f32]) {
        if self.values.len() == self.splits.len() + 1 {
            return outputs
                .iter_mut()
                .zip(leaves)
                .for_each(|(sum, leaf)| *sum += self.values[leaf]);
        }
        let values = self.values.as_chunks::<{ LEVELS.len() }>().0;
        for (sums, leaf) in outputs.as_chunks_mut::<{ LEVELS.len() }>().0.iter_mut().zip(leaves) {
            sums.iter_mut().zip(&values[leaf]).for_each(|(sum, value)| *sum += value);
        }
    }

    /// Appends its count of splits, four numbers for each, and its leaves' values.
    pub(super) fn write(&self, weights: &mut Vec<f32>) {
        weights.push(self.splits.len() as f32);
        for &(leaf, Question { column, threshold, takes_missing }) in &self.splits {
            weights.extend([leaf.into(), column as f32, threshold, takes_missing.into()]);
        }
        weights.extend(&self.values);
    }

    /// Takes what [`Self::write`] wrote off the front of `weights`.
    fn read(weights: &mut &[f32], columns: usize, outputs: usize) -> Option<Self> {
        let below = |number: f32, limit: usize| {
            Some(number as usize).filter(|&whole| whole as f32 == number && whole < limit)
        };
        let count = below(*weights.split_off_first()?, MAX_LEAVES)?;
        let split = |(&[leaf, column, threshold, missing], leaves): (&[f32; 4], usize)| {
            let (column, takes_missing) = (below(column, columns)?, below(missing, 2)? == 1);
            Some((below(leaf, leaves)? as u8, Question { column, threshold, takes_missing }))
        };
        let splits = weights.split_off(..4 * count)?.as_chunks().0.iter().zip(1..).map(split);
        Some(Self {
            splits: splits.collect::<Option<_>>()?,
            values: weights.split_off(..(count + 1) * outputs)?.to_vec(),
        })
    }
}

/// Trees whose values add up.
pub(super) struct Forest {
    /// Their questions' columns are positions in `used`.
    trees: Vec<Tree>,
    used: Vec<usize>,
    outputs: usize,
}

impl Forest {
    /// The trees in `weights`, for inputs of this many `columns`.
    pub(super) fn read(mut weights: &[f32], columns: usize, outputs: usize) -> Result<Self> {
        let (mut trees, is_finite) = (Vec::new(), weights.iter().all(|weight| weight.is_finite()));
        while !weights.is_empty() {
            let tree = Tree::read(&mut weights, columns, outputs)
                .filter(|_| is_finite)
                .ok_or_else(|| {
                    Error::Invalid(format!(
                        "tree {} is damaged, or is for other inputs",
                        trees.len() + 1
                    ))
                })?;
            trees.push(tree);
        }
        let mut used: Vec<usize> =
            trees.iter().flat_map(|tree| &tree.splits).map(|split| split.1.column).collect();
        used.sort_unstable();
        used.dedup();
        for (_, question) in trees.iter_mut().flat_map(|tree| &mut tree.splits) {
            question.column = used.partition_point(|&column| column < question.column);
        }
        Ok(Self { trees, used, outputs })
    }

    /// Overwrites `outputs` with those of each item of each of `inputs`.
    pub(super) fn predict(&self, mut inputs: &[&Input], outputs: &mut Vec<f64>) {
        outputs.clear();
        let mut values = Vec::new();
        while !inputs.is_empty() {
            let (mut count, mut items) = (0, 0);
            while count < inputs.len() && items < BLOCK {
                (count, items) = (count + 1, items + inputs[count].items());
            }
            let block;
            (block, inputs) = inputs.split_at(count);
            values.clear();
            for &column in &self.used {
                block.iter().for_each(|input| columns::append(input, column, &mut values));
                values.resize(values.len().next_multiple_of(LANES), 0.0);
            }
            outputs
                .extend(sums(&self.trees, &values, items, self.outputs).into_iter().map(f64::from));
        }
    }
}

/// `values` holds one column after another, each padded to whole [`LANES`]. Asking every item every
/// question is quicker than following each item's own path, because it has no branches.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn sums(trees: &[Tree], values: &[f32], items: usize, outputs: usize) -> Vec<f32> {
    let (values, blocks) = (values.as_chunks::<LANES>().0, items.div_ceil(LANES));
    let mut sums = vec![0.0; items * outputs];
    for tree in trees {
        for (block, sums) in sums.chunks_mut(LANES * outputs).enumerate() {
            let mut leaves = [0u32; LANES];
            for (new, &(old, question)) in (1..).zip(&tree.splits) {
                let Question { column, threshold, takes_missing } = question;
                for (leaf, &value) in leaves.iter_mut().zip(&values[column * blocks + block]) {
                    let moves = (value > threshold) | (takes_missing & value.is_nan());
                    *leaf = if (*leaf == u32::from(old)) & moves { new } else { *leaf };
                }
            }
            tree.add(leaves.iter().map(|&leaf| leaf as usize), sums);
        }
    }
    sums
}
