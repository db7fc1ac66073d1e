//! The labels of the frames that an estimator was fitted on, as one more tensor in its model file.
//! The command passes over it.

use pyo3::prelude::*;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use crate::error::invalid;

const TENSOR: &str = "labels";

/// The model `file` with `labels` in it.
#[pyfunction]
pub fn with_labels(file: &[u8], labels: &[u8]) -> PyResult<Vec<u8>> {
    let (_, header) = SafeTensors::read_metadata(file).map_err(invalid)?;
    let mut tensors = SafeTensors::deserialize(file).map_err(invalid)?.tensors();
    let labels = TensorView::new(Dtype::U8, vec![labels.len()], labels).map_err(invalid)?;
    tensors.push((TENSOR.into(), labels));
    safetensors::serialize(tensors, header.metadata().clone()).map_err(invalid)
}

/// What [`with_labels`] put in `file`, if anything.
#[pyfunction]
pub fn labels(file: &[u8]) -> PyResult<Option<Vec<u8>>> {
    let tensors = SafeTensors::deserialize(file).map_err(invalid)?;
    Ok(tensors.tensor(TENSOR).ok().map(|view| view.data().to_vec()))
}
