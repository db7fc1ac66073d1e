//! The boosting loop.

use std::ops::{ControlFlow, Range};

use datasets::Input;
use pto_losses::Loss;
use rand::SeedableRng;
use rand::seq::index;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::bins::{Binned, Feature};
use super::forest::Tree;
use super::grow::Grower;
use super::quantiles::{Round, stump};
use super::targets::Targets;
use super::{MAX_WEIGHTS, Shape};
use crate::error::unless_interrupted;
use crate::{Criterion, Error, Fit, Predict, Result, Settings, Validator};

/// Trees that stop on their loss go on until it has given back this share of what it gained.
const SLACK: f64 = 0.002;

/// How far a training had come.
#[derive(Clone, Copy)]
struct Mark {
    steps: usize,
    weights: usize,
}

/// What each tree learns from.
pub(super) struct Draws(Xoshiro256PlusPlus);

impl Draws {
    pub(super) fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// This `count` of the positions below `among`, in order.
    pub(super) fn choose(&mut self, count: usize, among: usize) -> Vec<usize> {
        let mut chosen = index::sample(&mut self.0, among, count.min(among)).into_vec();
        chosen.sort_unstable();
        chosen
    }

    pub(super) fn features<'a>(&mut self, shape: &Shape, binned: &'a Binned) -> Vec<&'a Feature> {
        let offered =
            (shape.feature_share * binned.features.len() as f64).round().max(2.0) as usize;
        self.choose(offered, binned.features.len())
            .into_iter()
            .map(|at| &binned.features[at])
            .collect()
    }
}

/// Adds a tree at each step. `binned` holds all of `validator`'s samples.
pub(super) fn boost(
    shape: &Shape,
    binned: &Binned,
    loss: &mut dyn Loss,
    validator: &Validator,
    settings: &Settings,
    progress: &mut dyn FnMut(usize) -> ControlFlow<()>,
) -> Result<Fit> {
    let train = validator.train();
    let spans: Vec<_> =
        train.iter().map(|sample| rows(binned, &sample.input)).collect::<Result<_>>()?;
    let stops_early = settings.patience > 0 && validator.can_check();
    let (mut draws, each) = (Draws::new(settings.seed), train[0].input.quantiles());
    let (mut grower, mut targets) = (Grower::new(shape.leaves, binned.rows), Targets::default());
    let (mut weights, mut outputs) = (Vec::new(), vec![0.0; binned.rows * each]);
    let mut round = validator.has_distributions().then(Round::default);
    if round.is_some() {
        let start = stump(train, loss.output());
        add(&start, &grower.leaf_of, &mut outputs)?;
        start.write(&mut weights);
    }
    let mut best: Option<(Mark, Vec<f32>)> = None;
    let (mut steps, mut stale, mut lowest, mut curve) = (0, 0, f64::INFINITY, Vec::new());
    // A decision's regret varies by about its mean, so this is two standard errors. Less than that
    // stops too early where there is little noise, and gains nothing where there is much.
    let decisions: usize =
        validator.held_out().iter().map(|sample| sample.truth.tasks().len()).sum();
    let validator = &if shape.stops_on_loss { validator.watching_error() } else { *validator };
    let is_noisy = settings.smoothing && validator.criterion() == Criterion::Regret;
    let noise = if is_noisy { 2.0 / (decisions as f64).sqrt() } else { 0.0 };
    loop {
        let batch = draws.choose(settings.batch_size, train.len());
        let batch = batch.into_iter().map(|id| (id, &train[id], spans[id].clone()));
        let aimed = match &mut round {
            Some(round) => round.aim((loss, steps), batch, &outputs, &mut targets),
            None => targets.set(loss, batch, &outputs),
        };
        let stepped = unless_interrupted(aimed)?.is_some();
        if stepped {
            let (features, restraint) = (draws.features(shape, binned), shape.restraint(&targets));
            let mut tree = grower.grow(&features, &mut targets, restraint, settings.learning_rate);
            if let Some(round) = &round {
                let leaves = (tree.splits.len() + 1, &grower.leaf_of[..]);
                tree.values =
                    round.values(loss.output(), leaves, shape.ridge, settings.learning_rate);
            }
            add(&tree, &grower.leaf_of, &mut outputs)?;
            tree.write(&mut weights);
            steps += 1;
        }
        let is_full = weights.len() + Tree::weight_count(shape.leaves, each) > MAX_WEIGHTS;
        let last = progress(steps).is_break() || !stepped || steps == settings.steps || is_full;
        if stops_early && (last || steps % settings.check_every == 0) {
            let predict: &mut Predict = &mut |inputs, out| look_up(binned, &outputs, inputs, out);
            let Some(regret) = unless_interrupted(validator.check(predict))? else { break };
            curve.push(regret);
            (lowest, stale) = (regret.min(lowest), stale + 1);
            // Regret falls steeply before its trough and rises slowly after it, so the latest
            // check that is as good as any, within noise, is the safest.
            let slack = if shape.stops_on_loss { SLACK * (curve[0] - lowest) } else { 0.0 };
            if regret <= lowest * (1.0 + noise) + slack {
                (best, stale) =
                    (Some((Mark { steps, weights: weights.len() }, outputs.clone())), 0);
            }
        }
        if last || stops_early && stale >= settings.patience {
            break;
        }
    }
    let (mark, outputs) = best.unwrap_or((Mark { steps, weights: weights.len() }, outputs));
    weights.truncate(mark.weights);
    let fit =
        validator.finish(&mut |inputs, out| look_up(binned, &outputs, inputs, out), weights)?;
    Ok(Fit { curve, best_step: mark.steps, steps, ..fit })
}

/// Adds each row's leaf to its output, exactly as a prediction from the saved trees will.
fn add(tree: &Tree, leaf_of: &[u8], outputs: &mut [f32]) -> Result<()> {
    if !tree.values.iter().all(|value| value.abs() < 1e30) {
        return Err(Error::Diverged);
    }
    tree.add(leaf_of.iter().copied().map(usize::from), outputs);
    Ok(())
}

pub(super) fn rows(binned: &Binned, input: &Input) -> Result<Range<usize>> {
    binned.rows_of(input).ok_or_else(|| Error::Invalid("an input was not binned".into()))
}

pub(super) fn look_up(
    binned: &Binned,
    outputs: &[f32],
    inputs: &[&Input],
    out: &mut Vec<f64>,
) -> Result<()> {
    out.clear();
    for input in inputs {
        let (rows, each) = (rows(binned, input)?, input.quantiles());
        out.extend(outputs[rows.start * each..rows.end * each].iter().copied().map(f64::from));
    }
    Ok(())
}
