//! The forecaster that goes beside a model whose predictions are only scores.
//!
//! Squared error is the regret of a quadratic problem. With that problem in place of the user's, the
//! usual training stops early on squared error, and never calls the user's solver.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::sync::Arc;

use atgp_loss::Recipe;
use datasets::Scenario;
use pto_solvers::{Decision, Problem, Sense, Truth};
use pto_train::{Fit, Forecaster, Model, PredictorSpec};

use crate::{Candidate, ModelOptions, Result, Study, TrainOptions, Trial};

/// The newest share of the instances is held out.
const HELD_OUT: f64 = 0.2;
const FEWEST_INSTANCES: usize = 5;
/// It learns from the newest instances with at most this many items between them, and this many
/// numbers in their features.
const MOST: (usize, usize) = (60_000, 2_000_000);
/// The kinds that are tried, with their learning rates.
const KINDS: [(&str, f64); 2] = [("trees", 0.1), ("linear", 0.02)];

/// Minimises `c·z + |z|²/4`. Then `z = −2ĉ`, whose regret is `|ĉ − c|²`.
#[derive(Debug)]
struct SquaredError(usize, Sense);

impl Problem for SquaredError {
    fn size(&self) -> usize {
        self.0
    }

    fn sense(&self) -> Sense {
        self.1
    }

    fn minimize(&self, costs: &[f64], decision: &mut Decision) -> pto_solvers::Result<bool> {
        decision.clear();
        costs.iter().enumerate().for_each(|(item, cost)| decision.push(item, -2.0 * cost));
        decision.set_fixed_cost(costs.iter().map(|cost| cost * cost).sum());
        Ok(true)
    }

    fn ignores_scale(&self) -> bool {
        false
    }

    fn effort(&self) -> f64 {
        self.0 as f64
    }
}

fn values(scenario: &Scenario) -> Vec<f64> {
    scenario.truth.sense().costs(scenario.truth.costs())
}

/// The newest of `known`, each once, with squared error as their regret.
fn posed(known: &[&Scenario]) -> Result<Vec<Scenario>> {
    let (mut seen, mut posed, mut size) = (HashSet::new(), Vec::new(), (0, 0));
    for &scenario in known.iter().rev().filter(|own| seen.insert(Arc::as_ptr(&own.instance))) {
        let (items, mut own) = (scenario.truth.costs().len(), scenario.clone());
        size = (size.0 + items, size.1 + scenario.instance.features().len());
        if posed.len() >= 4 * FEWEST_INSTANCES && (size.0 > MOST.0 || size.1 > MOST.1) {
            break;
        }
        let problem = SquaredError(items, own.truth.sense());
        own.truth = Truth::single(&values(scenario), problem).map_err(pto_train::Error::from)?;
        posed.push(own);
    }
    posed.reverse();
    Ok(posed)
}

/// Trains boosted trees and a linear model for squared error on `known`, oldest first, and keeps the
/// better one or their mean. There is none if there are too few instances, or if the stop flag or
/// the deadline of `timed` leaves no time. It runs on this thread.
pub fn forecaster(timed: &Study, known: &[&Scenario], seed: u64) -> Result<Option<Forecaster>> {
    let posed = posed(known)?;
    if posed.len() < FEWEST_INSTANCES {
        return Ok(None);
    }
    let (train, held_out) =
        posed.split_at(posed.len() - (HELD_OUT * posed.len() as f64).ceil() as usize);
    let model = ModelOptions {
        kind: crate::ModelKind::Linear,
        per_item: Some(false),
        context: Some(false),
        hidden: None,
    };
    let options = TrainOptions { pool: Some(0), ..TrainOptions::default() };
    let study = Study::new(train, held_out, timed.ordered, &model, &options)?;
    let run = |trial: &Trial| {
        let is_due = || timed.halt.is_due();
        let go_on = |_| if is_due() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        let fit = (!is_due()).then(|| study.run(trial, go_on).ok()).flatten();
        fit.filter(|_| !is_due())
    };

    let mut fits: Vec<(Trial, Fit)> = Vec::new();
    for (kind, rate) in KINDS {
        let mut spec = PredictorSpec::new(kind);
        (spec.inputs.context, spec.inputs.items) = (Some(false), Some(true));
        spec.inputs.per_item = Some(false);
        let candidate = Candidate::new(Recipe::baseline("l2", None), rate).with_predictor(spec);
        let trial = study.trial(&candidate, seed, if kind == "trees" { 0.5 } else { 0.3 });
        fits.extend(run(&trial).map(|fit| (trial, fit)));
    }
    let mut best: Option<(f64, _, Model)> = None;
    for chosen in fits.chunks(1).chain(fits.windows(2)) {
        let model = study.model(chosen.iter().map(|own| own.1.member.clone()).collect())?;
        let error = model.regret(held_out)?.total;
        if best.as_ref().is_none_or(|best| error < best.0) {
            best = Some((error, chosen, model));
        }
    }
    let Some((_, chosen, checked)) = best else { return Ok(None) };
    let forecasts = checked.predict(held_out.iter().map(|own| &*own.instance))?.concat();
    let pairs =
        forecasts.into_iter().zip(held_out.iter().flat_map(values)).map(Into::into).collect();

    let refit = |(trial, fit): &(Trial, Fit)| {
        let steps = (fit.best_step.max(1) as f64 * study.refit_growth()) as usize;
        run(&Trial { steps, ..trial.clone().on(None) }).map_or(fit.member.clone(), |own| own.member)
    };
    let model = study.model(chosen.iter().map(refit).collect())?;
    let non_negative = posed.iter().flat_map(values).all(|value| value >= 0.0);
    Ok(Some(Forecaster::new(model, pairs, non_negative)))
}
