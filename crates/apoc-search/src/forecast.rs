//! The forecaster that goes beside a model whose predictions are only scores.
//!
//! With squared error as the problem in place of the user's, the usual training stops early on it,
//! and never calls the user's solver.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::sync::Arc;

use atgp_loss::Recipe;
use datasets::Scenario;
use pto_solvers::{Decision, Problem, Sense, State, Truth};
use pto_train::{Fit, Forecaster, Model, PredictorSpec};

use crate::{Candidate, Result, Study, TrainOptions, Trial};

/// The newest share of the instances calibrates the intervals, and chooses nothing.
const CALIBRATING: f64 = 0.15;
/// The share before that stops the trainings and chooses between them.
const CHOOSING: f64 = 0.15;
const FEWEST_INSTANCES: usize = 5;
/// It learns from the newest instances with at most this many items between them, and this many
/// numbers in their features.
const MOST: (usize, usize) = (60_000, 2_000_000);
/// The kinds that are tried, with their learning rates and their shares of a full training.
const KINDS: [(&str, f64, f64); 2] = [("trees", 0.1, 0.5), ("linear", 0.02, 0.3)];

/// The decision is a forecast for each of this many items, and its cost the squared error.
#[derive(Debug)]
struct SquaredError(usize, Sense);

impl Problem for SquaredError {
    fn size(&self) -> usize {
        self.0
    }

    fn sense(&self) -> Sense {
        self.1
    }

    fn decide(
        &self,
        predicted: &[f64],
        _: &State,
        decision: &mut Decision,
    ) -> pto_solvers::Result<bool> {
        decision.clear();
        predicted.iter().enumerate().for_each(|(item, &value)| decision.push(item, value));
        Ok(true)
    }

    fn realize(&self, decision: &Decision, actual: &[f64], _: &mut State) -> f64 {
        let errors =
            decision.entries().iter().map(|&(item, forecast)| (forecast - actual[item]).powi(2));
        self.1.sign() * errors.sum::<f64>()
    }

    fn is_linear(&self) -> bool {
        false
    }

    fn effort(&self) -> f64 {
        self.0 as f64
    }
}

/// The newest of `known`, each once, with squared error as their regret.
fn posed(known: &[&Scenario]) -> Result<Vec<Scenario>> {
    let (mut seen, mut posed, mut size) = (HashSet::new(), Vec::new(), (0, 0));
    for &scenario in
        known.iter().rev().filter(|scenario| seen.insert(Arc::as_ptr(&scenario.instance)))
    {
        let values = scenario.truth.values();
        let mut scenario = scenario.clone();
        size = (size.0 + values.len(), size.1 + scenario.instance.features().len());
        if posed.len() >= 4 * FEWEST_INSTANCES && (size.0 > MOST.0 || size.1 > MOST.1) {
            break;
        }
        let problem = SquaredError(values.len(), scenario.truth.sense());
        scenario.truth = Truth::single(&values, problem).map_err(pto_train::Error::from)?;
        posed.push(scenario);
    }
    posed.reverse();
    Ok(posed)
}

fn predictor(kind: &str, timed: &Study) -> PredictorSpec {
    let mut spec = PredictorSpec::new(kind);
    (spec.inputs.context, spec.inputs.items, spec.inputs.per_item) =
        (Some(false), Some(!timed.folds.is_list()), Some(false));
    spec
}

/// Trains boosted trees and a linear model for squared error on `known`, oldest first, and keeps the
/// better one or their mean. There is none if there are too few instances, or if the stop flag or
/// the deadline of `timed` leaves no time. It runs on this thread.
pub fn forecaster(timed: &Study, known: &[&Scenario], seed: u64) -> Result<Option<Forecaster>> {
    // A model of distributions has intervals of its own.
    let posed = if timed.folds.has_distributions() { Vec::new() } else { posed(known)? };
    if posed.len() < FEWEST_INSTANCES {
        return Ok(None);
    }
    let count = |share: f64| (share * posed.len() as f64).ceil() as usize;
    let (learned, calibrating) = posed.split_at(posed.len() - count(CALIBRATING));
    let (train, choosing) = learned.split_at(learned.len() - count(CHOOSING));
    let study_of = |train, held_out| {
        Study::around(
            train,
            held_out,
            timed.folds.ordered,
            predictor("linear", timed),
            &TrainOptions::default(),
        )
    };
    let run = |study: &Study, trial: &Trial| {
        let is_due = || timed.halt.is_due();
        let go_on = |_| if is_due() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        (!is_due()).then(|| study.run(trial, go_on).ok()).flatten().filter(|_| !is_due())
    };

    let (study, mut fits) = (study_of(train, choosing)?, Vec::<(Trial, Fit)>::new());
    for (kind, rate, share) in KINDS {
        let candidate = Candidate::new(Recipe::baseline("l2", None), rate)
            .with_predictor(predictor(kind, timed));
        let trial = study.trial(&candidate, seed, share);
        fits.extend(run(&study, &trial).map(|fit| (trial, fit)));
    }
    let mut best: Option<(f64, _, Model)> = None;
    for chosen in fits.chunks(1).chain(fits.windows(2)) {
        let model = study.model(chosen.iter().map(|(_, fit)| fit.member.clone()).collect())?;
        let error = model.regret(choosing)?.total;
        if best.as_ref().is_none_or(|best| error < best.0) {
            best = Some((error, chosen, model));
        }
    }
    let Some((_, chosen, checked)) = best else { return Ok(None) };
    let forecasts =
        checked.predict(calibrating.iter().map(|scenario| &*scenario.instance))?.concat();
    let actual = calibrating.iter().flat_map(|scenario| scenario.truth.values());
    let pairs = forecasts.into_iter().zip(actual).map(Into::into).collect();

    let (study, growth) =
        (study_of(learned, calibrating)?, posed.len() as f64 / train.len() as f64);
    let refit = |(trial, fit): &(Trial, Fit)| {
        let steps = (fit.best_step.max(1) as f64 * growth) as usize;
        run(&study, &Trial { steps, ..trial.clone().on(None) })
            .unwrap_or_else(|| fit.clone())
            .member
    };
    let model = study.model(chosen.iter().map(refit).collect())?;
    let non_negative =
        posed.iter().flat_map(|scenario| scenario.truth.values()).all(|value| value >= 0.0);
    Ok(Some(Forecaster::new(model, pairs, non_negative)))
}
