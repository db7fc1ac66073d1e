//! Boosting distributions: a tree has one shape, and each of its leaves a value for every quantile.

use std::ops::Range;

use pto_losses::{Loss, Observed, Output};
use pto_solvers::LEVELS;

use super::forest::Tree;
use super::targets::Targets;
use crate::{Result, Sample};

const COUNT: usize = LEVELS.len();
type Quantiles = [f64; COUNT];

/// An error beyond this many of an item's spreads says no more about the size of a step.
const LARGEST_ERROR: f64 = 4.0;

/// The weighted quantiles of `observed`, which it sorts.
pub(super) fn weighted_quantiles(observed: &mut [Observed]) -> [f32; COUNT] {
    observed
        .sort_unstable_by(|a, b| a.value.total_cmp(&b.value).then(a.weight.total_cmp(&b.weight)));
    let total: f64 = observed.iter().map(|one| f64::from(one.weight)).sum();
    let (mut at, mut below) = (0, 0.0);
    LEVELS.map(|level| {
        while at + 1 < observed.len() && below + f64::from(observed[at].weight) < level * total {
            (below, at) = (below + f64::from(observed[at].weight), at + 1);
        }
        observed.get(at).map_or(0.0, |one| one.value)
    })
}

/// The tree without a split that boosting starts from.
pub(super) fn stump(train: &[Sample], output: Output) -> Tree {
    let mut all: Vec<Observed> =
        train.iter().flat_map(|sample| sample.observed.iter().copied()).collect();
    let values =
        if output == Output::Quantiles { weighted_quantiles(&mut all) } else { [0.0; COUNT] };
    Tree { splits: Vec::new(), values: values.into() }
}

/// One row of a round.
struct Row {
    position: u32,
    weight: f64,
    /// Its outcome's distance from its median.
    error: f64,
}

/// The gradient of one round.
#[derive(Default)]
pub(super) struct Round {
    rows: Vec<Row>,
    slopes: Vec<f64>,
    predicted: Vec<f64>,
}

impl Round {
    /// Evaluates `loss` on `batch`, and sets the `targets` of the tree at this `step`. Most trees are
    /// shaped to move all quantiles one way, and every third to move them apart.
    pub(super) fn aim<'a>(
        &mut self,
        (loss, step): (&mut dyn Loss, usize),
        batch: impl Iterator<Item = (usize, &'a Sample, Range<usize>)>,
        outputs: &[f32],
        targets: &mut Targets,
    ) -> Result<()> {
        self.rows.clear();
        self.slopes.clear();
        for (id, sample, rows) in batch {
            self.predicted.clear();
            self.predicted.extend(
                outputs[rows.start * COUNT..rows.end * COUNT].iter().copied().map(f64::from),
            );
            self.slopes.resize((self.rows.len() + rows.len()) * COUNT, 0.0);
            let slopes = &mut self.slopes[self.rows.len() * COUNT..];
            loss.evaluate(sample.example().with_id(id), &self.predicted, slopes)?;
            // The loss is a mean over the instance, and here every item counts the same.
            slopes.iter_mut().for_each(|slope| *slope *= rows.len() as f64);
            let all =
                (rows.start as u32..).zip(sample.observed.iter()).zip(self.predicted.chunks(COUNT));
            self.rows.extend(all.map(|((position, observed), quantiles)| Row {
                position,
                weight: observed.weight.into(),
                error: (f64::from(observed.value) - quantiles[COUNT / 2]).abs(),
            }));
        }
        let is_spreading = step % 3 == 2 && loss.output() == Output::Quantiles;
        let signs: Quantiles =
            LEVELS.map(|level| if is_spreading { 2.0 * level - 1.0 } else { 1.0 });
        let along = |slopes: &Quantiles| {
            slopes.iter().zip(signs).map(|(slope, sign)| slope * sign).sum::<f64>()
        };
        let slopes: Vec<f64> = self.slopes.as_chunks().0.iter().map(along).collect();
        targets.set_weighted(
            self.rows.iter().zip(&slopes).map(|(row, &slope)| (row.position, slope, row.weight)),
        );
        Ok(())
    }

    /// The values of this many `leaves`: each level's mean slope, brought to the size of the errors and
    /// times `rate`. With l2 that is the Newton step.
    pub(super) fn values(
        &self,
        output: Output,
        (leaves, leaf_of): (usize, &[u8]),
        ridge: f64,
        rate: f64,
    ) -> Vec<f32> {
        let (mut sums, mut squares) = (vec![([0.0; COUNT], 0.0, 0.0); leaves], [0.0; COUNT]);
        let (mut total, mut squared_error) = (f64::MIN_POSITIVE, 0.0);
        for (row, slopes) in self
            .rows
            .iter()
            .zip(self.slopes.as_chunks::<COUNT>().0)
            .filter(|pair| pair.0.weight > 0.0)
        {
            let (slope_sums, weight, error) =
                &mut sums[usize::from(leaf_of[row.position as usize])];
            let inverse = 1.0 / row.weight;
            for ((sum, square), slope) in slope_sums.iter_mut().zip(&mut squares).zip(slopes) {
                *sum += slope;
                *square += slope * slope * inverse;
            }
            (*weight, *error) =
                (*weight + row.weight, *error + row.weight * row.error.min(LARGEST_ERROR));
            (total, squared_error) =
                (total + row.weight, squared_error + row.weight * row.error * row.error);
        }
        let ridge = ridge * total / self.rows.len().max(1) as f64 + f64::MIN_POSITIVE;
        let of_leaf = |&(slopes, weight, error): &(Quantiles, f64, f64)| -> [f32; COUNT] {
            let size = match output {
                Output::Quantiles => 1.25 * error / (weight + ridge),
                _ => (squared_error / total).sqrt(),
            };
            std::array::from_fn(|at| {
                let step =
                    -rate * size * slopes[at] / (weight + ridge) / (squares[at] / total).sqrt();
                if squares[at] > 0.0 { step as f32 } else { 0.0 }
            })
        };
        sums.iter().flat_map(of_leaf).collect()
    }
}
