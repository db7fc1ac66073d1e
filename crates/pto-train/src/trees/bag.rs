//! A quantile forest (Meinshausen 2006): trees that are grown apart, whose leaves hold the quantiles of
//! the past outcomes that fell into them. It has no loss.

use std::ops::ControlFlow;

use pto_losses::Observed;
use pto_solvers::LEVELS;

use super::bins::Binned;
use super::boost::{Draws, look_up, rows};
use super::forest::Tree;
use super::grow::Grower;
use super::quantiles::weighted_quantiles;
use super::targets::Targets;
use super::{MAX_WEIGHTS, Shape};
use crate::{Fit, Result, Settings, Validator};

/// A tree is shaped by outcomes up to this many of their items' spreads.
const LARGEST: f32 = 4.0;

/// Adds a tree at each step. `binned` holds all of `validator`'s samples.
pub(super) fn bag(
    shape: &Shape,
    binned: &Binned,
    validator: &Validator,
    settings: &Settings,
    progress: &mut dyn FnMut(usize) -> ControlFlow<()>,
) -> Result<Fit> {
    let (train, mut draws) = (validator.train(), Draws::new(settings.seed));
    let (mut grower, mut targets) = (Grower::new(shape.leaves, binned.rows), Targets::default());
    let most = settings.steps.min(MAX_WEIGHTS / Tree::weight_count(shape.leaves, LEVELS.len()));
    let mut trees = Vec::new();
    while trees.len() < most {
        let mut batch: Vec<(u32, Observed)> = Vec::new();
        for sample in
            draws.choose(settings.batch_size, train.len()).into_iter().map(|at| &train[at])
        {
            batch.extend(
                (rows(binned, &sample.input)?.start as u32..).zip(sample.observed.iter().copied()),
            );
        }
        let pull = |&(row, Observed { value, weight, .. }): &(u32, Observed)| {
            (row, f64::from(weight * value.clamp(-LARGEST, LARGEST)), f64::from(weight))
        };
        targets.set_weighted(batch.iter().map(pull));
        let restraint = shape.restraint(&targets);
        let mut tree = grower.grow(&draws.features(shape, binned), &mut targets, restraint, 0.0);
        let mut leaves = vec![Vec::new(); tree.splits.len() + 1];
        for (row, observed) in batch {
            leaves[usize::from(grower.leaf_of[row as usize])].push(observed);
        }
        tree.values = leaves.iter_mut().flat_map(|leaf| weighted_quantiles(leaf)).collect();
        trees.push((tree, grower.leaf_of.clone()));
        if progress(trees.len()).is_break() {
            break;
        }
    }
    let (steps, mut weights, mut outputs) =
        (trees.len(), Vec::new(), vec![0.0; binned.rows * LEVELS.len()]);
    for (mut tree, leaf_of) in trees {
        tree.values.iter_mut().for_each(|value| *value /= steps as f32);
        tree.add(leaf_of.into_iter().map(usize::from), &mut outputs);
        tree.write(&mut weights);
    }
    let fit =
        validator.finish(&mut |inputs, out| look_up(binned, &outputs, inputs, out), weights)?;
    Ok(Fit { best_step: steps, steps, ..fit })
}
