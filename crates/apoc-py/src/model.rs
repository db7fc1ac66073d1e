//! A model file, and its decisions for a table.

use std::path::PathBuf;

use apoc_run::{Request, Scoring};
use pto_train::ModelFile;
use pyo3::prelude::*;

use crate::callable::Callable;
use crate::error::{from_job, invalid, take_exception, to_json};
use crate::logs;
use crate::table::{Column, NAME, table};

#[pyclass(frozen, module = "apoc._native")]
pub struct Model(ModelFile);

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
        table: Vec<Column>,
        custom: Option<&Bound<PyAny>>,
        partial: bool,
    ) -> PyResult<String> {
        self.answer(py, table, custom, |request| {
            let decide = if partial { apoc_run::decide_in_part } else { apoc_run::decide };
            decide(&self.0, request).inspect(|decisions| {
                decisions.undecided.iter().for_each(|own| tracing::warn!("{}", own.reason));
            })
        })
    }

    fn evaluate(
        &self,
        py: Python,
        table: Vec<Column>,
        custom: Option<&Bound<PyAny>>,
    ) -> PyResult<String> {
        self.answer(py, table, custom, |request| {
            apoc_run::evaluate(&self.0, request, &Scoring::default())
        })
    }
}

impl Model {
    fn answer<T: serde::Serialize + Send>(
        &self,
        py: Python,
        columns: Vec<Column>,
        custom: Option<&Bound<PyAny>>,
        work: impl FnOnce(&Request) -> apoc_run::Result<T> + Send,
    ) -> PyResult<String> {
        let mut request = Request::of(table(NAME, columns, &self.0.format)?);
        request.solver = Callable::own_solver(custom)?;
        let result = py.detach(|| work(&request));
        logs::pass_on(py)?;
        to_json(&result.map_err(|error| take_exception().unwrap_or(from_job(error)))?)
    }
}
