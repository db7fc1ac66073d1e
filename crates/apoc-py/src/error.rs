//! Bad input is a `ValueError`, and work that could not be done a `RuntimeError`.

use std::cell::RefCell;
use std::fmt::Display;

use pyo3::exceptions::{PyKeyboardInterrupt, PyRuntimeError, PyValueError};
use pyo3::{PyErr, PyResult};

thread_local! {
    /// A solver's error is only text, so the exception itself waits here for the caller.
    static RAISED: RefCell<Option<PyErr>> = const { RefCell::new(None) };
}

pub fn keep_exception(exception: PyErr) {
    RAISED.set(Some(exception));
}

pub fn take_exception() -> Option<PyErr> {
    RAISED.take()
}

pub fn invalid(cause: impl Display) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

pub fn from_job(error: apoc_run::Error) -> PyErr {
    match error {
        apoc_run::Error::Input(message) | apoc_run::Error::Refused { message, .. } => {
            invalid(message)
        }
        apoc_run::Error::Interrupted { message, .. } => PyKeyboardInterrupt::new_err(message),
        other => PyRuntimeError::new_err(other.to_string()),
    }
}

pub fn from_solver(error: pto_solvers::Error) -> PyErr {
    use pto_solvers::Error::{Solver, TimedOut};
    match error {
        Solver(_) | TimedOut(_) => {
            take_exception().unwrap_or(PyRuntimeError::new_err(error.to_string()))
        }
        _ => invalid(error),
    }
}

pub fn from_loss(error: pto_losses::Error) -> PyErr {
    match error {
        pto_losses::Error::Solver(error) => from_solver(error),
        other => invalid(other),
    }
}

pub fn to_json(value: &impl serde::Serialize) -> PyResult<String> {
    serde_json::to_string(value).map_err(invalid)
}
