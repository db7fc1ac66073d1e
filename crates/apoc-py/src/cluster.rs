//! Both ends of a trial that runs in another process. Python carries the JSON between them.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Instant, SystemTime};

use apoc_run::Job;
use apoc_search::{Error, Executor, Study, Trial};
use pto_train::Fit;
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};
use tracing::subscriber::{self, NoSubscriber};

use crate::callable::Callable;
use crate::config::Config;
use crate::error::{from_job, invalid, to_json};
use crate::table::Tables;

#[derive(Serialize, Deserialize)]
struct Request {
    trial: Trial,
    /// By the wall clock, since the trial may wait for a worker.
    deadline: Option<SystemTime>,
}

#[derive(Serialize, Deserialize)]
enum Outcome {
    Fit(Box<Fit>),
    /// The deadline came before it had a predictor.
    Late,
    Failed(String),
    /// The whole job must end.
    Fatal(String),
}

/// A callable that submits a trial. It returns another, which waits a moment for the outcome.
#[derive(Debug)]
pub struct Remote(pub Py<PyAny>);

impl Remote {
    fn outcome(&self, study: &Study, trial: &Trial) -> PyResult<Option<Outcome>> {
        let deadline = study.time_left().map(|left| SystemTime::now() + left);
        let trial = to_json(&Request { trial: trial.clone(), deadline })?;
        let text = Python::attach(|py| {
            let wait = self.0.bind(py).call1((trial,))?;
            while !study.is_stopped() {
                if let Some(text) = wait.call0()?.extract::<Option<String>>()? {
                    return Ok(Some(text));
                }
            }
            PyResult::Ok(None)
        })?;
        text.map(|text| serde_json::from_str(&text).map_err(invalid)).transpose()
    }
}

impl Executor for Remote {
    fn run(
        &self,
        study: &Study,
        trial: &Trial,
        _: &mut dyn FnMut(usize) -> ControlFlow<()>,
    ) -> apoc_search::Result<Fit> {
        match self.outcome(study, trial) {
            Ok(Some(Outcome::Fit(fit))) => Ok(*fit),
            Ok(Some(Outcome::Failed(cause))) => Err(Error::Trial(cause)),
            Ok(Some(Outcome::Fatal(cause))) => Err(Error::Executor(cause)),
            Ok(Some(Outcome::Late) | None) => Err(Error::Interrupted(None)),
            Err(cause) => Err(Error::Executor(format!(
                "the cluster could not run a trial ({cause}); fix that, then resume"
            ))),
        }
    }

    fn is_remote(&self) -> bool {
        true
    }
}

/// One job's data on a worker.
#[pyclass(frozen, module = "apoc._native")]
pub struct Worker {
    study: Study,
    stop: Arc<AtomicBool>,
}

#[pymethods]
impl Worker {
    #[new]
    fn new(
        py: Python,
        config: &Config,
        tables: Tables,
        custom: Option<&Bound<PyAny>>,
    ) -> PyResult<Self> {
        let mut job = Job::default();
        job.solver = Callable::own_solver(custom)?;
        tables.give_to(&mut job, &config.0)?;
        // The client has given the same warnings, with the files' real names.
        let study = || subscriber::with_default(NoSubscriber::new(), || job.study(&config.0));
        Ok(Self { study: py.detach(study).map_err(from_job)?, stop: job.stop })
    }

    fn run(&self, py: Python, trial: &str) -> PyResult<String> {
        let Request { trial, deadline } = serde_json::from_str(trial).map_err(invalid)?;
        let left = deadline.map(|own| own.duration_since(SystemTime::now()).unwrap_or_default());
        let timed = left.map(|left| self.study.with_deadline(Instant::now() + left));
        let study = timed.as_ref().unwrap_or(&self.study);
        let is_due = || study.is_stopped() || study.time_left().is_some_and(|left| left.is_zero());
        let progress =
            |_| if is_due() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        let text = py.detach(|| {
            to_json(&match study.run(&trial, progress) {
                Ok(fit) => Outcome::Fit(fit.into()),
                Err(error) if error.is_fatal() => Outcome::Fatal(error.to_string()),
                Err(_) if is_due() => Outcome::Late,
                Err(error) => Outcome::Failed(error.to_string()),
            })
        });
        // A trial that was cut short must not pass for a whole one.
        if self.study.is_stopped() { Err(invalid("the worker was stopped")) } else { text }
    }

    fn stop(&self) {
        self.stop.store(true, Ordering::Relaxed);
    }
}
