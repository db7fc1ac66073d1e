//! The forward and backward passes over a few inputs at a time.

use datasets::{Input, Values};
use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};

use super::kernels;
use crate::architecture::Layer;

/// Buffers that grow to the largest chunk and are then reused.
#[derive(Debug, Clone)]
pub(super) struct Network {
    hidden: Vec<Layer>,
    head: Layer,
    /// Each layer's input rows; the last entry feeds the output layer.
    activations: Vec<Vec<f32>>,
    /// The slopes of the current layer's outputs, and of its inputs.
    slopes: [Vec<f32>; 2],
    rows: usize,
    /// Whether the first layer reads the inputs' sparse rows in place of `activations[0]`.
    sparse: bool,
}

fn matrix(values: &[f32], rows: usize, columns: usize) -> MatRef<'_, f32> {
    MatRef::from_row_major_slice(&values[..rows * columns], rows, columns)
}

/// `out = a × b` or `out += a × b`, row by row.
fn product(out: &mut [f32], accumulate: Accum, a: MatRef<f32>, b: MatRef<f32>) {
    let (rows, columns) = (a.nrows(), b.ncols());
    // As transposes, the operands are in the column-major order that faer's kernels are built for.
    let out = MatMut::from_column_major_slice_mut(&mut out[..rows * columns], columns, rows);
    matmul(out, accumulate, b.transpose(), a.transpose(), 1.0, Par::Seq);
}

fn grow(buffer: &mut Vec<f32>, length: usize) -> &mut [f32] {
    if buffer.len() < length {
        buffer.resize(length, 0.0);
    }
    &mut buffer[..length]
}

/// Each input with the number of its first row.
fn with_first_rows<'a>(
    inputs: impl Iterator<Item = &'a Input>,
) -> impl Iterator<Item = (&'a Input, usize)> {
    inputs.scan(0, |next, input| Some((input, std::mem::replace(next, *next + input.rows()))))
}

impl Network {
    pub(super) fn new(hidden: Vec<Layer>, head: Layer) -> Self {
        let activations = vec![Vec::new(); hidden.len() + 1];
        Self { hidden, head, activations, slopes: Default::default(), rows: 0, sparse: false }
    }

    /// Appends every item's output to `outputs`, and keeps what [`Self::backward`] needs.
    pub(super) fn forward<'a>(
        &mut self,
        weights: &[f32],
        inputs: impl Iterator<Item = &'a Input> + Clone,
        outputs: &mut Vec<f64>,
    ) {
        self.rows = inputs.clone().map(Input::rows).sum();
        self.sparse = !self.hidden.is_empty()
            && inputs.clone().all(|input| matches!(input.values(), Values::Sparse(_)));
        self.activations[0].clear();
        if !self.sparse {
            inputs.clone().for_each(|input| input.append_dense(&mut self.activations[0]));
        }
        for (depth, layer) in self.hidden.iter().enumerate() {
            let (below, above) = self.activations.split_at_mut(depth + 1);
            let out = grow(&mut above[0], self.rows * layer.outputs);
            let own = &weights[layer.matrix.clone()];
            if depth == 0 && self.sparse {
                for (input, first) in with_first_rows(inputs.clone()) {
                    if let Values::Sparse(rows) = input.values() {
                        kernels::sparse_product(
                            rows,
                            own,
                            layer.outputs,
                            &mut out[first * layer.outputs..],
                        );
                    }
                }
            } else {
                let rows = matrix(&below[depth], self.rows, layer.inputs);
                product(out, Accum::Replace, rows, matrix(own, layer.inputs, layer.outputs));
            }
            kernels::bias_relu(out, &weights[layer.bias.clone()]);
        }
        let (head, last) = (&self.head, &self.activations[self.hidden.len()]);
        let (own, bias) = (&weights[head.matrix.clone()], &weights[head.bias.clone()]);
        for (input, first) in with_first_rows(inputs) {
            kernels::head_forward(input, &last[first * head.inputs..], own, bias, outputs);
        }
    }

    /// Adds to `gradient`, given the slope of each output of the last [`Self::forward`].
    pub(super) fn backward<'a>(
        &mut self,
        weights: &[f32],
        inputs: impl Iterator<Item = &'a Input> + Clone,
        mut output_slopes: &[f32],
        gradient: &mut [f32],
    ) {
        let [slopes, slopes_below] = &mut self.slopes;
        let (head, last) = (&self.head, &self.activations[self.hidden.len()]);
        let (own, bias) = gradient[head.matrix.start..].split_at_mut(head.matrix.len());
        for (input, first) in with_first_rows(inputs.clone()) {
            let (items, rest) = output_slopes.split_at(input.items());
            let rows = first * head.inputs..(first + input.rows()) * head.inputs;
            kernels::head_gradient(input, &last[rows.clone()], items, own, bias);
            if !self.hidden.is_empty() {
                let out = &mut grow(slopes, self.rows * head.inputs)[rows];
                kernels::head_backward(
                    input,
                    items,
                    &weights[head.matrix.clone()],
                    head.inputs,
                    out,
                );
            }
            output_slopes = rest;
        }

        let (mut slopes, mut slopes_below) = (slopes, slopes_below);
        for (depth, layer) in self.hidden.iter().enumerate().rev() {
            let live = &mut slopes[..self.rows * layer.outputs];
            kernels::relu_backward(
                live,
                &self.activations[depth + 1],
                &mut gradient[layer.bias.clone()],
            );
            let own = &mut gradient[layer.matrix.clone()];
            let above = matrix(live, self.rows, layer.outputs);
            if depth == 0 && self.sparse {
                for (input, first) in with_first_rows(inputs.clone()) {
                    if let Values::Sparse(rows) = input.values() {
                        kernels::sparse_gradient(
                            rows,
                            &live[first * layer.outputs..],
                            layer.outputs,
                            own,
                        );
                    }
                }
            } else {
                let below = matrix(&self.activations[depth], self.rows, layer.inputs);
                product(own, Accum::Add, below.transpose(), above);
            }
            if depth > 0 {
                let own = matrix(&weights[layer.matrix.clone()], layer.inputs, layer.outputs);
                product(
                    grow(slopes_below, self.rows * layer.inputs),
                    Accum::Replace,
                    above,
                    own.transpose(),
                );
                std::mem::swap(&mut slopes, &mut slopes_below);
            }
        }
    }
}
