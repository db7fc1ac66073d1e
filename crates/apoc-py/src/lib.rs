//! `apoc._native`: the Rust crates, for the Python package beside this one.
//!
//! Configs and results cross as JSON, numbers as arrays of `f64`. Python checks the arguments.

mod batch;
mod callable;
mod cluster;
mod config;
mod error;
mod job;
mod labels;
mod logs;
mod loss;
mod model;
mod network;
mod problem;
mod sense;
mod table;

use pyo3::prelude::*;

/// The `apoc` command. It has the process to itself, so nothing has started the package's logging.
#[pyfunction]
fn command(py: Python, words: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| apoc_cli::run(words))
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("VALUES", problem::VALUES)?;
    module.add_class::<cluster::Worker>()?;
    module.add_function(wrap_pyfunction!(command, module)?)?;
    module.add_class::<config::Config>()?;
    module.add_class::<loss::Loss>()?;
    module.add_class::<model::Model>()?;
    module.add_class::<problem::Problem>()?;
    module.add_function(wrap_pyfunction!(labels::labels, module)?)?;
    module.add_function(wrap_pyfunction!(labels::with_labels, module)?)?;
    module.add_function(wrap_pyfunction!(network::search_around, module)?)?;
    module.add_function(wrap_pyfunction!(job::run, module)?)
}
