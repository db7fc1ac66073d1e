use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use apoc_search::{
    Error, Executor, Found, ModelKind, ModelOptions, Result, SearchOptions, Silent, Study,
    TrainOptions, Trial, search,
};
use datasets::{Instance, Scenario};
use pto_solvers::{Sense, TopK};
use pto_train::Fit;

fn days() -> Vec<Scenario> {
    let problem = Arc::new(TopK::new(6, 2, Sense::Min).unwrap());
    let day = |day: i32| {
        let features: Vec<f64> = (0..12).map(|at| f64::from(12 * day + at).powi(2).sin()).collect();
        let costs: Vec<f64> = features.chunks(2).map(|x| 5.0 + x[0] - 2.0 * x[1]).collect();
        Scenario::new(Instance::new(day.to_string(), features, problem.clone()).unwrap(), &costs)
    };
    (0..50).map(day).collect::<pto_solvers::Result<_>>().unwrap()
}

/// Trains as usual, unless `fault` gives an error for the trial.
#[derive(Debug)]
struct Faulty {
    fault: fn(&Trial, &AtomicBool) -> Result<()>,
    stop: Arc<AtomicBool>,
}

impl Executor for Faulty {
    fn run(
        &self,
        study: &Study,
        trial: &Trial,
        progress: &mut dyn FnMut(usize) -> ControlFlow<()>,
    ) -> Result<Fit> {
        (self.fault)(trial, &self.stop).and_then(|()| study.run(trial, progress))
    }
}

fn search_with(fault: fn(&Trial, &AtomicBool) -> Result<()>) -> Result<Found> {
    let (mut model, mut training) = (ModelOptions::default(), TrainOptions::default());
    (model.kind, training.epochs) = (ModelKind::Linear, Some(20));
    let (days, stop) = (days(), Arc::<AtomicBool>::default());
    let study = Study::new(&days[..30], &days[30..40], false, &model, &training)?;
    let study = study.with_stop_flag(stop.clone()).with_executor(Arc::new(Faulty { fault, stop }));
    search(&study, &SearchOptions::default(), 0, &Silent)
}

#[test]
fn a_failed_trial_is_recorded_and_never_chosen() {
    let found = search_with(|trial, _| match trial.candidate.learning_rate > 0.025 {
        true => Err(Error::Trial("too fast".into())),
        false => Ok(()),
    });
    let found = found.unwrap();
    assert!(found.records.iter().any(|record| record.failure.as_deref() == Some("too fast")));
    assert!(found.losses.iter().all(|loss| loss.learning_rate <= 0.025));
}

#[test]
fn if_every_trial_fails_or_the_executor_does_the_error_says_why() {
    let error = search_with(|_, _| Err(Error::Trial("no licence".into()))).unwrap_err();
    assert_eq!(error.to_string(), "every trial failed: no licence");
    let error = search_with(|trial, _| match trial.fold {
        Some(3) => Err(Error::Executor("the cluster is gone".into())),
        _ => Ok(()),
    });
    assert_eq!(error.unwrap_err().to_string(), "the cluster is gone");
}

#[test]
fn an_interrupted_search_leaves_a_trained_model_and_not_one_that_was_cut_short() {
    let error = search_with(|trial, stop| {
        stop.fetch_or(trial.fold == Some(3), Ordering::Relaxed);
        Ok(())
    });
    let Err(Error::Interrupted(Some(best))) = error else { panic!("{error:?}") };
    assert!(best.model.regret(&days()[40..]).unwrap().normalized().unwrap() < 0.002);
}
