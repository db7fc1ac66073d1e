//! Both ends of a trial that runs in another process. Python carries the JSON between them.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use apoc_run::Job;
use apoc_search::{Error, Executor, Study, Trial};
use pto_train::Fit;
use pyo3::prelude::*;

use crate::callable::Callable;
use crate::error::{from_job, invalid, to_json};
use crate::job::Config;

/// A fit, or why the trial failed.
type Outcome = Result<Fit, String>;

/// A callable that submits a trial. It returns another, which waits a moment for the outcome.
#[derive(Debug)]
pub struct Remote(pub Py<PyAny>);

impl Remote {
    fn outcome(&self, study: &Study, trial: &Trial) -> PyResult<Option<Outcome>> {
        let trial = to_json(trial)?;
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
            Ok(Some(outcome)) => outcome.map_err(Error::Trial),
            Ok(None) => Err(Error::Interrupted(None)),
            Err(cause) => Err(Error::Executor(format!(
                "the cluster could not run a trial ({cause}); fix that, then resume"
            ))),
        }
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
    fn new(py: Python, config: &Config, custom: Option<&Bound<PyAny>>) -> PyResult<Self> {
        let mut job = Job::default();
        job.solver = Callable::own_solver(custom)?;
        Ok(Self { study: py.detach(|| job.study(&config.0)).map_err(from_job)?, stop: job.stop })
    }

    fn run(&self, py: Python, trial: &str) -> PyResult<String> {
        let trial: Trial = serde_json::from_str(trial).map_err(invalid)?;
        let progress = |_| match self.study.is_stopped() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        };
        let text = py.detach(|| {
            let outcome: Outcome =
                self.study.run(&trial, progress).map_err(|error| error.to_string());
            to_json(&outcome)
        });
        // A trial that was cut short must not pass for a whole one.
        if self.study.is_stopped() { Err(invalid("the worker was stopped")) } else { text }
    }

    fn stop(&self) {
        self.stop.store(true, Ordering::Relaxed);
    }
}
