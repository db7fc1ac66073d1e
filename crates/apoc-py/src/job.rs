//! The jobs that train, on another thread while Python's own stays responsive.

use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use apoc_run::{Job, Output};
use apoc_search::Observer;
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;
use serde::Deserialize;

use crate::callable::Callable;
use crate::cluster::Remote;
use crate::config::Config;
use crate::error::{from_job, invalid, to_json};
use crate::table::Tables;
use crate::{batch, logs};

#[derive(Deserialize)]
struct Options {
    seed: u64,
    threads: Option<usize>,
    out: Option<PathBuf>,
    force: bool,
    resume: bool,
}

/// The stage, and its steps done and planned.
#[derive(Default)]
struct Gauge(Mutex<(String, usize, usize)>);

impl Gauge {
    fn reading(&self) -> MutexGuard<'_, (String, usize, usize)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Observer for Gauge {
    fn begin(&self, stage: &str, steps: usize) {
        *self.reading() = (stage.into(), 0, steps);
    }

    fn advance(&self, steps: usize) {
        self.reading().1 += steps;
    }
}

/// Runs `command`, and gives what `--json` would print.
#[pyfunction]
pub fn run(
    command: &str,
    config: &Config,
    tables: Tables,
    options: &str,
    progress: &Bound<PyAny>,
    custom: Option<&Bound<PyAny>>,
    submit: Option<Py<PyAny>>,
) -> PyResult<String> {
    logs::start();
    let (py, gauge) = (progress.py(), Gauge::default());
    let options: Options = serde_json::from_str(options).map_err(invalid)?;
    let mut job = Job::default();
    tables.give_to(&mut job, &config.0)?;
    (job.seed, job.threads, job.resume) = (options.seed, options.threads, options.resume);
    job.output = options
        .out
        .map_or(Output::None, if options.force { Output::Replacing } else { Output::In });
    (job.observer, job.solver) = (&gauge, Callable::own_solver(custom)?);
    if let Some(submit) = submit {
        job.executor = Arc::new(Remote(submit));
    }
    let caller = std::thread::current();
    let work = || {
        let result = match command {
            "search" => job.search(&config.0).map(|result| to_json(&result)),
            "train" => job.train(&config.0).map(|result| to_json(&result)),
            "train-all" => job.train_on_all(&config.0).map(|result| to_json(&result)),
            "backtest" => job.backtest(&config.0).map(|result| to_json(&result)),
            _ => job.compare(&config.0).map(|result| to_json(&result)),
        };
        caller.unpark();
        result
    };
    let tend = || {
        py.check_signals()?;
        logs::pass_on(py)?;
        let reading = gauge.reading().clone();
        progress.call1(reading).map(drop)
    };
    let mut raised = None;
    let result = std::thread::scope(|scope| {
        let worker = scope.spawn(work);
        while !worker.is_finished() {
            py.detach(|| std::thread::park_timeout(batch::SLICE));
            if let Err(exception) = tend() {
                job.stop.store(true, Ordering::Relaxed);
                raised.get_or_insert(exception);
            }
        }
        // Ending a thread may drop Python objects, which must not wait for this one's GIL.
        py.detach(|| worker.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    logs::pass_on(py)?;
    match (raised, result) {
        // The job's own message says what was saved.
        (Some(exception), Err(error @ apoc_run::Error::Interrupted { .. }))
            if exception.is_instance_of::<PyKeyboardInterrupt>(py) =>
        {
            Err(from_job(error))
        }
        (Some(exception), _) => Err(exception),
        (None, result) => result.map_err(from_job)?,
    }
}
