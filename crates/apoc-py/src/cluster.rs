//! Both ends of a trial that runs in another process. Python carries the JSON between them.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Instant, SystemTime};

use apoc_run::{Job, Windows};
use apoc_search::{Error, Executor, Study, Trial};
use pto_train::Fit;
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};
use tracing::subscriber::{self, NoSubscriber};

use crate::callable::Callable;
use crate::config::Config;
use crate::error::{from_job, invalid, to_json};
use crate::table::Tables;

/// A worker keeps the studies of this many windows of a back-test.
const KEPT_WINDOWS: usize = 8;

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

enum Studies {
    One(Box<Study>),
    /// With those that were used last.
    Windows(Box<Windows>, Mutex<Vec<(usize, Study)>>),
}

impl Studies {
    fn of(&self, trial: &Trial) -> apoc_run::Result<Study> {
        let (windows, kept) = match self {
            Self::One(study) => return Ok(Study::clone(study)),
            Self::Windows(windows, kept) => (windows, kept),
        };
        let (window, mut kept) =
            (trial.window.unwrap_or(0), kept.lock().unwrap_or_else(PoisonError::into_inner));
        let study = match kept.iter().position(|(of, _)| *of == window) {
            Some(at) => kept.remove(at).1,
            None => windows.study(window)?,
        };
        kept.insert(0, (window, study.clone()));
        kept.truncate(KEPT_WINDOWS);
        Ok(study)
    }
}

/// One job's data on a worker.
#[pyclass(frozen, module = "apoc._native")]
pub struct Worker {
    studies: Studies,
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
        is_backtest: bool,
    ) -> PyResult<Self> {
        let mut job = Job::default();
        job.solver = Callable::own_solver(custom)?;
        tables.give_to(&mut job, &config.0)?;
        // The client has given the same warnings, with the files' real names.
        let load = || match is_backtest {
            true => job
                .windows(&config.0)
                .map(|windows| Studies::Windows(windows.into(), Mutex::default())),
            false => job.study(&config.0).map(|study| Studies::One(study.into())),
        };
        let studies = py.detach(|| subscriber::with_default(NoSubscriber::new(), load));
        Ok(Self { studies: studies.map_err(from_job)?, stop: job.stop })
    }

    fn run(&self, py: Python, trial: &str) -> PyResult<String> {
        let Request { trial, deadline } = serde_json::from_str(trial).map_err(invalid)?;
        let left =
            deadline.map(|deadline| deadline.duration_since(SystemTime::now()).unwrap_or_default());
        let whole = py.detach(|| self.studies.of(&trial)).map_err(from_job)?;
        let timed = left.map(|left| whole.with_deadline(Instant::now() + left));
        let study = timed.as_ref().unwrap_or(&whole);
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
        if study.is_stopped() { Err(invalid("the worker was stopped")) } else { text }
    }

    fn stop(&self) {
        self.stop.store(true, Ordering::Relaxed);
    }
}
