//! A batch of cost vectors, worked through without the GIL.

use std::time::{Duration, Instant};

use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::error::invalid;

/// How long work goes on before Python gets to see a Ctrl-C.
pub const SLICE: Duration = Duration::from_millis(50);

pub type Batch<'py> = PyReadonlyArray2<'py, f64>;
pub type Vector<'py> = Bound<'py, PyArray1<f64>>;
pub type Matrix<'py> = Bound<'py, PyArray2<f64>>;

/// A copy of each row, since another thread may change the array once the GIL is released.
pub fn rows(batch: &Batch) -> Vec<Vec<f64>> {
    batch.as_array().outer_iter().map(|row| row.to_vec()).collect()
}

/// [`rows`] of two batches of one shape, side by side.
pub fn pairs(predicted: &Batch, truth: &Batch) -> PyResult<Vec<(Vec<f64>, Vec<f64>)>> {
    if predicted.shape() != truth.shape() {
        return Err(invalid("`predicted` and `true` differ in shape; give them the same"));
    }
    Ok(rows(predicted).into_iter().zip(rows(truth)).collect())
}

pub fn each<T: Sync>(
    py: Python,
    rows: &[T],
    mut work: impl FnMut(&T) -> PyResult<()> + Send,
) -> PyResult<()> {
    let mut rows = rows.iter();
    while rows.len() > 0 {
        py.detach(|| {
            let started = Instant::now();
            std::iter::from_fn(|| (started.elapsed() < SLICE).then(|| rows.next())?)
                .try_for_each(&mut work)
        })?;
        py.check_signals()?;
    }
    Ok(())
}

/// `values` in the shape of `like`.
pub fn matrix<'py>(values: Vec<f64>, like: &Batch<'py>) -> PyResult<Matrix<'py>> {
    PyArray1::from_vec(like.py(), values).reshape([like.shape()[0], like.shape()[1]])
}
