//! Whether to minimise or to maximise, by name.

use pto_solvers::Sense;
use pyo3::PyResult;

use crate::error::invalid;

pub fn sense(name: &str) -> PyResult<Sense> {
    serde_json::from_value(name.into())
        .map_err(|_| invalid(format!("`sense` is {name:?}; give \"min\" or \"max\"")))
}
