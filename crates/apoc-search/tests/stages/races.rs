use std::sync::Arc;

use apoc_search::{
    ModelOptions, SearchOptions, Silent, Study, TrainOptions, Trial, search, train, tune,
};
use datasets::{Instance, Scenario};
use pto_solvers::{Sense, TopK};

use crate::support::{ITEMS, Meter, Scripted, brief, knapsacks, noise, plain, study};

/// Its learning rate, as a multiple of a linear model's own.
fn rate(trial: &Trial) -> f64 {
    trial.candidate.learning_rate / 0.02
}

#[test]
fn a_race_drops_the_worst_and_does_not_trust_one_lucky_fold() {
    let executor = Scripted::new(|trial| {
        let handicap = if trial.candidate.recipe == plain("l2").recipe { 0.0 } else { 10.0 };
        let regret = match (rate(trial), trial.fold) {
            (4.0, Some(0)) => 1.0,
            (0.25, _) => 3.0,
            // The best on the second fold, but not over both.
            (16.0, Some(1)) => 2.0,
            _ => 6.0,
        };
        vec![handicap + regret; 3]
    });
    let days = knapsacks(40, &Meter::claiming(1e-6));
    let study = study(&days, 8, brief(10)).with_executor(executor.clone());
    let winner = tune(&study, &["spo-plus", "l2"].map(|kind| plain(kind).recipe), 0, &Silent);
    assert_eq!(winner.unwrap(), apoc_search::Candidate::new(plain("l2").recipe, 0.005));

    // 32 instances make two batches, so ten epochs are 20 steps.
    let [first, second] = [0, 1].map(|fold| executor.on(Some(fold)));
    assert_eq!((first.len(), second.len()), (8, 4));
    assert!(first.iter().all(|trial| (trial.steps, trial.seed) == (10, first[0].seed)));
    assert!(second.iter().all(|trial| (trial.steps, trial.seed) == (20, second[0].seed)));
    assert!(second.iter().all(|trial| trial.candidate.recipe == plain("l2").recipe));
    assert_ne!(first[0].seed, second[0].seed);
}

/// From day to day a cost rises with `x`, and within a day it falls. A line through all the rows
/// has the wrong slope for deciding, so squared error must lose to any loss on comparisons.
#[test]
fn the_search_beats_l2_where_forecasting_misleads() {
    let problem = Arc::new(TopK::new(ITEMS, 3, Sense::Min).unwrap());
    let day = |day: usize| {
        let level = 10.0 * noise(day + 5000);
        let offsets = || (0..ITEMS).map(|item| noise(ITEMS * day + item + 1));
        let features: Vec<f64> = offsets().map(|offset| level + offset).collect();
        let costs: Vec<f64> = offsets().map(|offset| 50.0 + level - offset).collect();
        let instance = Instance::new(day.to_string(), features, problem.clone()).unwrap();
        Scenario::new(instance, &costs).unwrap()
    };
    let days: Vec<Scenario> = (0..90).map(day).collect();
    let (study, test) = (study(&days[..60], 10, brief(30)), &days[60..]);
    for seed in 0..3 {
        let found = search(&study, &SearchOptions::default(), seed, &Silent).unwrap();
        let l2 = tune(&study, &[plain("l2").recipe], seed, &Silent).unwrap();
        let l2 = train(&study, &[l2], seed, &Silent).unwrap().model.regret(test).unwrap();
        assert!(l2.mean() > study.simulator().chance(test, seed).unwrap().regret().mean());
        assert!(found.trained.model.regret(test).unwrap().mean() < 1e-9 * l2.mean());
    }
}

#[test]
fn a_refit_counts_as_much_in_a_blend_as_all_its_folds() {
    let days = knapsacks(32, &Meter::claiming(1e-6));
    let (model, options) = (ModelOptions::default(), TrainOptions::default().averaged());
    let study = Study::new(&days[..24], &days[24..], false, &model, &options).unwrap();
    let found = search(&study, &SearchOptions::default(), 0, &Silent).unwrap().trained;
    // The days make four folds.
    let shares = found.model.shares();
    assert_eq!(shares.len(), 5 * found.parts.len());
    for part in shares.chunks(5) {
        assert!(part[..4].iter().all(|fold| (4.0 * fold - part[4]).abs() < 1e-12), "{part:?}");
    }
}

#[test]
fn a_stored_fit_serves_only_a_study_with_the_same_inputs() {
    let days = knapsacks(40, &Meter::claiming(1e-6));
    let [first, same, other] =
        [&days[..], &days[..], &days[4..]].map(|days| study(days, 8, brief(2)));
    let trial = Trial::new(plain("l2"), 0, 4);
    let fit = first.run(&trial, |_| std::ops::ControlFlow::Continue(())).unwrap();
    let stored = serde_json::from_str(&serde_json::to_string(&fit).unwrap()).unwrap();
    assert!(same.can_reuse(&trial, &stored) && !other.can_reuse(&trial, &stored));
}

/// A cost jumps about with one column, which trees can follow and a small network cannot.
#[test]
fn the_rounds_search_the_loss_of_trees_where_those_lead() {
    let problem = Arc::new(TopK::new(ITEMS, 3, Sense::Min).unwrap());
    let day = |day: usize| {
        let features: Vec<f64> = (0..4 * ITEMS).map(|at| noise(4 * ITEMS * day + at + 1)).collect();
        let costs: Vec<f64> =
            features.chunks(4).map(|x| (20.0 * x[0]).floor().rem_euclid(3.0)).collect();
        Scenario::new(Instance::new(day.to_string(), features, problem.clone()).unwrap(), &costs)
            .unwrap()
    };
    let days: Vec<Scenario> = (0..120).map(day).collect();
    let (model, options) = (ModelOptions::default(), TrainOptions::default());
    let study = Study::new(&days[..90], &days[90..], false, &model, &options).unwrap();
    let records = search(&study, &SearchOptions::default(), 0, &Silent).unwrap().records;
    let sampled = records.iter().filter(|record| record.stage.starts_with("round"));
    let kinds: Vec<_> =
        sampled.map(|record| &record.trial.candidate.predictor.as_ref().unwrap().kind).collect();
    assert_eq!(kinds, ["trees"; 8]);
}
