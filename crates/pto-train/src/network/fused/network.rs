//! The forward and backward passes over a few inputs at a time.

use datasets::{Input, Values};
use faer::Accum;

use super::product::{Matrix, Skipper, dense_product};
use super::{flips, kernels};
use crate::network::architecture::Layer;

/// Buffers that grow to the largest chunk and are then reused.
#[derive(Debug, Clone)]
pub(super) struct Passes {
    hidden: Vec<Layer>,
    head: Layer,
    /// Each layer's input rows; the last entry feeds the output layer.
    activations: Vec<Vec<f32>>,
    /// The slopes of the current layer's outputs.
    slopes: Vec<f32>,
    spare: Vec<f32>,
    skipper: Skipper,
    rows: usize,
    /// Whether the first layer reads the inputs' sparse rows in place of `activations[0]`.
    sparse: bool,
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

/// None for a dense input.
fn sparse_rows(input: &Input) -> &[Vec<(u32, f32)>] {
    match input.values() {
        Values::Sparse(rows) => rows,
        Values::Dense(_) => &[],
    }
}

/// Whether every row has all the outputs.
fn has_quantiles<'a>(mut inputs: impl Iterator<Item = &'a Input>) -> bool {
    inputs.any(|input| input.quantiles() > 1)
}

impl Passes {
    pub(super) fn new(hidden: Vec<Layer>, head: Layer) -> Self {
        let activations = vec![Vec::new(); hidden.len() + 1];
        Self {
            hidden,
            head,
            activations,
            slopes: Vec::new(),
            spare: Vec::new(),
            skipper: Skipper::default(),
            rows: 0,
            sparse: false,
        }
    }

    /// Appends every item's output to `outputs`, and keeps what [`Self::backward`] needs.
    pub(super) fn forward<'a>(
        &mut self,
        weights: &[f32],
        inputs: impl Iterator<Item = &'a Input> + Clone,
        outputs: &mut Vec<f64>,
    ) {
        self.rows = inputs.clone().map(Input::rows).sum();
        self.sparse = (!self.hidden.is_empty() || self.head.outputs == 1)
            && inputs.clone().all(|input| matches!(input.values(), Values::Sparse(_)));
        self.activations[0].clear();
        if !self.sparse {
            inputs.clone().for_each(|input| input.append_dense(&mut self.activations[0]));
        }
        for (depth, layer) in self.hidden.iter().enumerate() {
            let (below, above) = self.activations.split_at_mut(depth + 1);
            let out = grow(&mut above[0], self.rows * layer.outputs);
            let matrix = &weights[layer.matrix.clone()];
            if depth > 0 {
                let rows = Matrix::new(&below[depth], self.rows, layer.inputs);
                let matrix = Matrix::new(matrix, layer.outputs, layer.inputs);
                self.skipper.product(out, Accum::Replace, rows, matrix.transpose());
            } else if self.sparse {
                for (input, first) in with_first_rows(inputs.clone()) {
                    kernels::sparse_product(
                        sparse_rows(input),
                        matrix,
                        layer.outputs,
                        &mut out[first * layer.outputs..],
                    );
                }
            } else {
                let rows = Matrix::new(&below[0], self.rows, layer.inputs);
                dense_product(
                    out,
                    Accum::Replace,
                    rows,
                    Matrix::new(matrix, layer.inputs, layer.outputs),
                );
            }
            kernels::bias_relu(out, &weights[layer.bias.clone()]);
        }
        let (head, last) = (&self.head, &self.activations[self.hidden.len()]);
        let (matrix, bias) = (&weights[head.matrix.clone()], &weights[head.bias.clone()]);
        if self.sparse && self.hidden.is_empty() {
            for input in inputs {
                let (rows, start) = (sparse_rows(input), outputs.len());
                outputs.extend(
                    rows.iter().map(|row| f64::from(kernels::sparse_dot(row, matrix) + bias[0])),
                );
                // Items that share one row share its output.
                outputs.resize(start + input.items(), outputs.last().copied().unwrap_or(0.0));
            }
            return;
        }
        if has_quantiles(inputs.clone()) {
            let out = grow(&mut self.spare, self.rows * head.outputs);
            let matrix = Matrix::new(matrix, head.outputs, head.inputs).transpose();
            dense_product(out, Accum::Replace, Matrix::new(last, self.rows, head.inputs), matrix);
            return outputs.extend(
                out.iter().zip(bias.iter().cycle()).map(|(sum, bias)| f64::from(sum + bias)),
            );
        }
        for (input, first) in with_first_rows(inputs) {
            kernels::head_forward(input, &last[first * head.inputs..], matrix, bias, outputs);
        }
    }

    /// Adds to `gradient`, given the slope of each output of the last [`Self::forward`].
    pub(super) fn backward<'a>(
        &mut self,
        weights: &[f32],
        inputs: impl Iterator<Item = &'a Input> + Clone,
        output_slopes: &[f32],
        gradient: &mut [f32],
    ) {
        let mut depth = self.hidden.len();
        let by_flips = depth > 1 && self.head.outputs == 1 && output_slopes.len() == self.rows;
        let (head, last) = (&self.head, &self.activations[depth]);
        let (matrix_gradient, bias) = gradient[head.matrix.start..].split_at_mut(head.matrix.len());
        if self.sparse && depth == 0 {
            let rows =
                inputs.flat_map(|input| sparse_rows(input).iter().cycle().take(input.items()));
            for (row, &slope) in rows.zip(output_slopes) {
                row.iter()
                    .for_each(|&(column, value)| matrix_gradient[column as usize] += slope * value);
                bias[0] += slope;
            }
            return;
        }
        let (mut rest, has_quantiles) = (output_slopes, has_quantiles(inputs.clone()));
        if has_quantiles {
            let slopes = Matrix::new(output_slopes, self.rows, head.outputs);
            dense_product(
                matrix_gradient,
                Accum::Add,
                slopes.transpose(),
                Matrix::new(last, self.rows, head.inputs),
            );
            for row in output_slopes.chunks(head.outputs) {
                bias.iter_mut().zip(row).for_each(|(sum, slope)| *sum += slope);
            }
            if depth > 0 {
                let matrix = Matrix::new(&weights[head.matrix.clone()], head.outputs, head.inputs);
                dense_product(
                    grow(&mut self.slopes, self.rows * head.inputs),
                    Accum::Replace,
                    slopes,
                    matrix,
                );
            }
        }
        for (input, first) in with_first_rows(inputs.clone()).filter(|_| !has_quantiles) {
            let items = rest.split_off(..input.items()).unwrap_or_default();
            let rows = first * head.inputs..(first + input.rows()) * head.inputs;
            kernels::head_gradient(input, &last[rows.clone()], items, matrix_gradient, bias);
            if depth > 0 && !by_flips {
                let out = &mut grow(&mut self.slopes, self.rows * head.inputs)[rows];
                kernels::head_backward(
                    input,
                    items,
                    &weights[head.matrix.clone()],
                    head.inputs,
                    out,
                );
            }
        }
        if by_flips {
            depth -= 1;
            self.last_layer_by_flips(weights, output_slopes, gradient);
        }
        for depth in (0..depth).rev() {
            let layer = &self.hidden[depth];
            let slopes = &mut self.slopes[..self.rows * layer.outputs];
            kernels::relu_backward(
                slopes,
                &self.activations[depth + 1],
                &mut gradient[layer.bias.clone()],
            );
            let matrix_gradient = &mut gradient[layer.matrix.clone()];
            let above = Matrix::new(slopes, self.rows, layer.outputs);
            let below = || Matrix::new(&self.activations[depth], self.rows, layer.inputs);
            if depth > 0 {
                self.skipper.product(matrix_gradient, Accum::Add, above.transpose(), below());
                let matrix =
                    Matrix::new(&weights[layer.matrix.clone()], layer.outputs, layer.inputs);
                self.skipper.product(
                    grow(&mut self.spare, self.rows * layer.inputs),
                    Accum::Replace,
                    above,
                    matrix,
                );
                std::mem::swap(&mut self.slopes, &mut self.spare);
            } else if self.sparse {
                for (input, first) in with_first_rows(inputs.clone()) {
                    kernels::sparse_gradient(
                        sparse_rows(input),
                        &slopes[first * layer.outputs..],
                        layer.outputs,
                        matrix_gradient,
                    );
                }
            } else {
                dense_product(matrix_gradient, Accum::Add, below().transpose(), above);
            }
        }
    }

    /// Adds the last hidden layer's gradient and leaves its inputs' slopes in `self.slopes`.
    fn last_layer_by_flips(
        &mut self,
        weights: &[f32],
        output_slopes: &[f32],
        gradient: &mut [f32],
    ) {
        let (depth, rows) = (self.hidden.len() - 1, self.rows);
        let layer = &self.hidden[depth];
        let (head, delta) =
            (&weights[self.head.matrix.clone()], grow(&mut self.spare, rows * layer.outputs));
        flips::find(
            &self.activations[depth + 1],
            head,
            output_slopes,
            delta,
            &mut gradient[layer.bias.clone()],
        );
        let delta = Matrix::new(delta, rows, layer.outputs);
        let (sums, running) =
            grow(&mut self.slopes, (rows + 1) * layer.inputs).split_at_mut(rows * layer.inputs);

        flips::sums_from(&self.activations[depth], output_slopes, running, sums);
        let matrix_gradient = &mut gradient[layer.matrix.clone()];
        self.skipper.product(
            matrix_gradient,
            Accum::Add,
            delta.transpose(),
            Matrix::new(sums, rows, layer.inputs),
        );

        let matrix = Matrix::new(&weights[layer.matrix.clone()], layer.outputs, layer.inputs);
        self.skipper.product(sums, Accum::Replace, delta, matrix);
        flips::sums_to(sums, output_slopes, running);
    }
}
