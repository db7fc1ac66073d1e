use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use apoc_search::{Executor, PoolStore, Result, SearchOptions, Silent, SpaceKind, Study, Trial};
use apoc_search::{search, train, tune};
use pto_solvers::{Decision, Error};
use pto_train::Fit;

use crate::support::{Meter, brief, knapsacks, on_threads, plain, study};

fn short() -> SearchOptions {
    let mut options = SearchOptions::default();
    (options.rounds, options.samples) = (Some(1), Some(4));
    options
}

#[test]
fn a_slow_solver_is_asked_under_4000_times_for_150_instances_and_little_is_lost() {
    let fresh = &knapsacks(1150, &Meter::claiming(1e-6))[150..];
    let [(slow, solves), (quick, _)] = [0.1, 1e-6].map(|seconds| {
        let meter = Meter::claiming(seconds);
        let days = knapsacks(150, &meter);
        let study = study(&days[..120], 15, brief(40));
        let model = search(&study, &SearchOptions::default(), 0, &Silent).unwrap().trained.model;
        let l2 = tune(&study, &[plain("l2").recipe], 0, &Silent).unwrap();
        let l2 = train(&study, &[l2], 0, &Silent).unwrap().model;
        [&model, &l2].iter().for_each(|own| drop(own.regret(&days[120..]).unwrap()));
        (model.regret(fresh).unwrap().mean(), meter.solves())
    });
    assert!(solves <= 4000, "{solves}");
    assert!(slow < 1.05 * quick, "{slow} against {quick}");
}

#[test]
fn tunings_last_rung_and_the_model_are_scored_by_the_real_solver() {
    let days = knapsacks(60, &Meter::claiming(0.1));
    let study = study(&days, 20, |own| (own.epochs, own.pool) = (Some(10), Some(4)));
    let mut options = short();
    options.space = SpaceKind::Dense;
    let found = search(&study, &options, 0, &Silent).unwrap();
    assert_eq!(found.trained.validation, found.trained.model.regret(&days[40..]).unwrap());
    let mut differences = [0, 0];
    for record in &found.records {
        let fit = study.run(&record.trial, |_| ControlFlow::Continue(())).unwrap();
        let end = 60 - 20 * (record.trial.fold.unwrap() % 3);
        let real = study.model(vec![fit.member]).unwrap().regret(&days[end - 20..end]).unwrap();
        let differs = (real.mean() - record.regret.unwrap()).abs() > 1e-9;
        differences[usize::from(record.trial.is_screened())] += usize::from(differs);
        assert_eq!(
            record.trial.is_screened(),
            (&*record.stage, record.trial.fold) != ("tuning", Some(1))
        );
    }
    assert!(differences[0] == 0 && differences[1] > 0, "{differences:?}");
}

/// Runs each trial from its JSON, on a study of its own, as a cluster's worker does.
#[derive(Debug)]
struct Elsewhere(Study);

impl Executor for Elsewhere {
    fn run(
        &self,
        _: &Study,
        trial: &Trial,
        progress: &mut dyn FnMut(usize) -> ControlFlow<()>,
    ) -> Result<Fit> {
        let text = serde_json::to_string(trial).unwrap();
        self.0.run(&serde_json::from_str(&text).unwrap(), progress)
    }

    fn is_remote(&self) -> bool {
        true
    }
}

#[test]
fn a_pooled_search_is_the_same_on_any_threads_and_in_another_process() {
    let new = |meter: &Arc<Meter>| study(&knapsacks(40, meter), 8, brief(20));
    let run = |study: Study, threads| {
        let found = on_threads(threads, || search(&study, &short(), 3, &Silent)).unwrap();
        (found.trained.model, found.records)
    };
    let [one, three, client, worker] = [(); 4].map(|()| Meter::claiming(0.1));
    let alone = run(new(&one), 1);
    assert!(alone == run(new(&three), 3));
    assert!(alone == run(new(&client).with_executor(Arc::new(Elsewhere(new(&worker)))), 3));
    // No process repeats a solve. The client fills a pool too, to weigh the blend, and it alone
    // scores the model and its baseline.
    assert_eq!(
        [three.solves(), client.solves(), worker.solves()],
        [one.solves(), one.solves(), one.solves() - 16]
    );
}

#[derive(Debug, Default)]
struct InMemory(Mutex<HashMap<(usize, usize), Vec<Decision>>>);

impl PoolStore for InMemory {
    fn recall(&self, round: usize, task: usize) -> Option<Vec<Decision>> {
        self.0.lock().unwrap().get(&(round, task)).cloned()
    }

    fn keep(&self, round: usize, task: usize, decisions: &[Decision]) {
        self.0.lock().unwrap().insert((round, task), decisions.to_vec());
    }
}

#[test]
fn a_stored_pool_is_not_solved_again_but_for_what_is_missing() {
    let store = Arc::new(InMemory::default());
    let run = || {
        let meter = Meter::claiming(0.1);
        let days = knapsacks(40, &meter);
        let study = study(&days, 8, |own| (own.epochs, own.pool) = (Some(20), Some(12)));
        let study = study.with_pool_store(store.clone());
        (train(&study, &[plain("spo-plus")], 0, &Silent).unwrap().model, meter.solves() - 48)
    };
    let (model, solves) = run();
    assert_eq!(solves, 12 * 40);
    assert_eq!(run(), (model.clone(), 0));
    store.0.lock().unwrap().retain(|&(round, task), _| round < 2 || task < 30);
    assert_eq!(run(), (model, 4 * 2 * 10));
}

#[test]
fn a_round_gives_up_on_a_solver_that_keeps_failing() {
    let meter = Meter::with_hook(0.1, |solve| match solve {
        0..40 => Ok(true),
        _ => Err(Error::Solver("no answer within 60s".into())),
    });
    let study = study(&knapsacks(40, &meter), 8, |own| (own.epochs, own.pool) = (Some(5), Some(6)));
    let error = tune(&study, &[plain("l2").recipe], 0, &Silent).unwrap_err();
    assert_eq!(error.to_string(), "every trial failed: no answer within 60s");
    // Three rounds try four instances twice, and four finalists each fail once.
    assert_eq!(meter.solves(), 40 + 3 * 4 * 2 + 4);
}

#[test]
fn a_failed_solve_only_thins_the_pool_and_an_unproven_one_is_counted() {
    let meter = Meter::with_hook(0.1, |solve| match solve {
        40..200 if solve % 3 == 0 => Err(Error::Solver("it crashed".into())),
        // One validation optimum, and two decisions of the model.
        35 | 360 | 361 => Ok(false),
        _ => Ok(true),
    });
    let study =
        study(&knapsacks(40, &meter), 8, |own| (own.epochs, own.pool) = (Some(20), Some(8)));
    let trained = on_threads(1, || train(&study, &[plain("spo-plus")], 0, &Silent)).unwrap();
    assert_eq!((meter.solves(), trained.validation.unproven), (40 + 8 * 40 + 8, 3));
}
