//! A model file, and its decisions for a table.

use std::path::PathBuf;

use apoc_run::{Output, Request, Scoring, WarningCode};
use datasets::table::Table;
use pto_train::ModelFile;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::ThreadPoolBuilder;
use serde::Deserialize;

use crate::callable::Callable;
use crate::error::{from_job, invalid, take_exception, to_json};
use crate::logs;
use crate::table::{Column, NAME, table};

#[pyclass(frozen, module = "apoc._native")]
pub struct Model(ModelFile);

/// A table in a file or in memory.
#[derive(FromPyObject)]
enum Rows<'py> {
    File(PathBuf),
    Columns(Vec<Column<'py>>),
}

/// The flags of `decide` and `evaluate`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Flags {
    partial: bool,
    explain: bool,
    strict: bool,
    allow: Vec<String>,
    set: Vec<String>,
    known: bool,
    start: Option<String>,
    plan: Vec<PathBuf>,
    plans: Option<PathBuf>,
    forecast: Option<String>,
    last: Option<usize>,
    unseen: bool,
    regret_only: bool,
    threads: Option<usize>,
    /// Where the model came from.
    model: Option<PathBuf>,
    out: Option<PathBuf>,
    force: bool,
}

#[pymethods]
impl Model {
    #[new]
    fn new(bytes: &[u8]) -> PyResult<Self> {
        ModelFile::from_bytes(bytes).map(Self).map_err(invalid)
    }

    #[staticmethod]
    fn open(path: PathBuf) -> PyResult<Self> {
        apoc_run::open_model(&path).map(Self).map_err(from_job)
    }

    /// For pickle.
    fn __getnewargs__(&self) -> PyResult<(Vec<u8>,)> {
        Ok((self.0.to_bytes().map_err(invalid)?,))
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        apoc_run::save_model(&self.0, &path).map_err(from_job)
    }

    fn schema(&self) -> PyResult<String> {
        to_json(&self.0.schema)
    }

    /// The training targets' standard deviation and mean.
    fn scaling(&self) -> (f64, f64) {
        let encoding = self.0.model.encoding();
        (encoding.unit(), encoding.sense().sign() * encoding.mean_cost() * encoding.unit())
    }

    fn decide(
        &self,
        py: Python,
        rows: Rows,
        history: Option<Rows>,
        custom: Option<&Bound<PyAny>>,
        flags: &str,
    ) -> PyResult<String> {
        let Flags { partial, explain, strict, allow, threads, set, known, start, plan, .. } =
            serde_json::from_str(flags).map_err(invalid)?;
        let mut request = self.request(rows, custom)?;
        (request.explain, request.strict) = (explain, strict);
        (request.overrides, request.known, request.from, request.plans) = (set, known, start, plan);
        request.allow = WarningCode::named(&allow).map_err(invalid)?;
        match history {
            Some(Rows::File(path)) => request.history = Some(path),
            Some(Rows::Columns(columns)) => {
                request.history_table = Some(self.table("history", columns)?)
            }
            None => {}
        }
        answer(py, threads, || {
            let decide = if partial { apoc_run::decide_in_part } else { apoc_run::decide };
            decide(&self.0, &request).inspect(|decisions| {
                decisions
                    .undecided
                    .iter()
                    .for_each(|undecided| tracing::warn!("{}", undecided.reason));
            })
        })
    }

    fn evaluate(
        &self,
        py: Python,
        rows: Rows,
        custom: Option<&Bound<PyAny>>,
        flags: &str,
    ) -> PyResult<String> {
        let flags: Flags = serde_json::from_str(flags).map_err(invalid)?;
        let (request, mut scoring) = (self.request(rows, custom)?, Scoring::default());
        (scoring.forecast, scoring.last, scoring.unseen) =
            (flags.forecast, flags.last, flags.unseen);
        scoring.plans = flags.plans;
        (scoring.regret_only, scoring.run) =
            (flags.regret_only, flags.model.as_deref().and_then(apoc_run::run_of));
        scoring.output = flags
            .out
            .map_or(Output::None, if flags.force { Output::Replacing } else { Output::In });
        answer(py, flags.threads, || apoc_run::evaluate(&self.0, &request, &scoring))
    }
}

impl Model {
    fn table(&self, name: &str, columns: Vec<Column>) -> PyResult<Table> {
        table(name, columns, &self.0.format)
    }

    fn request(&self, rows: Rows, custom: Option<&Bound<PyAny>>) -> PyResult<Request> {
        let mut request = match rows {
            Rows::File(path) => Request::new(path),
            Rows::Columns(columns) => Request::of(self.table(NAME, columns)?),
        };
        request.solver = Callable::own_solver(custom)?;
        Ok(request)
    }
}

/// Does `work` on threads that end with it. A forked child would wait forever on a lasting pool.
fn answer<T: serde::Serialize + Send>(
    py: Python,
    threads: Option<usize>,
    work: impl FnOnce() -> apoc_run::Result<T> + Send,
) -> PyResult<String> {
    logs::start();
    // A custom solver's exception waits on the thread that called it.
    let work = || work().map_err(|error| take_exception().unwrap_or(from_job(error)));
    let result = py.detach(|| {
        let mut started = Vec::new();
        let pool =
            ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).spawn_handler(|thread| {
                std::thread::Builder::new()
                    .spawn(|| thread.run())
                    .map(|handle| started.push(handle))
            });
        let result = pool.build().map(|pool| pool.install(work));
        // Dropping a pool only tells its threads to end. `install` has passed on any panic.
        started.into_iter().for_each(|handle| drop(handle.join()));
        result
    });
    logs::pass_on(py)?;
    let result = result.map_err(|cause| {
        PyRuntimeError::new_err(format!("cannot start the threads ({cause}); lower `threads`"))
    })?;
    to_json(&result?)
}
