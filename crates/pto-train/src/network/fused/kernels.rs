//! The loops between the matrix products. Each is compiled for AVX-512, AVX2 and the baseline, and
//! the processor picks one at run time. All three round alike.

use datasets::Input;
use multiversion::multiversion;

/// Partial sums per dot product: one AVX-512 register.
const LANES: usize = 16;

#[inline(always)]
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let rest: f32 = a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum();
    if a_blocks.is_empty() {
        return rest;
    }
    let mut sums = [0.0; LANES];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    let half: [f32; 8] = std::array::from_fn(|lane| sums[lane] + sums[lane + 8]);
    let quarter: [f32; 4] = std::array::from_fn(|lane| half[lane] + half[lane + 4]);
    (quarter[0] + quarter[2]) + (quarter[1] + quarter[3]) + rest
}

/// The dot product of a sparse `row` and `weights`, in four sums so that their additions overlap in time.
pub(super) fn sparse_dot(row: &[(u32, f32)], weights: &[f32]) -> f32 {
    let term = |&(column, value): &(u32, f32)| value * weights[column as usize];
    let (blocks, rest) = row.as_chunks::<4>();
    let add =
        |sums: [f32; 4], block: &[_; 4]| std::array::from_fn(|at| sums[at] + term(&block[at]));
    let [a, b, c, d] = blocks.iter().fold([0.0; 4], add);
    (a + b) + (c + d) + rest.iter().map(term).sum::<f32>()
}

/// `sum += scale × row`
#[inline(always)]
fn add_scaled(sum: &mut [f32], scale: f32, row: &[f32]) {
    sum.iter_mut().zip(row).for_each(|(sum, value)| *sum += scale * value);
}

/// `rows = max(rows + bias, 0)`
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
pub(super) fn bias_relu(rows: &mut [f32], bias: &[f32]) {
    for row in rows.chunks_exact_mut(bias.len()) {
        for (value, bias) in row.iter_mut().zip(bias) {
            let sum = *value + bias;
            // Unlike `max`, this lets NaN through, so that divergence is noticed.
            *value = if sum < 0.0 { 0.0 } else { sum };
        }
    }
}

/// Zeroes `slopes` where the ReLU was off, and adds their rows to `bias_gradient`.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
pub(super) fn relu_backward(slopes: &mut [f32], activations: &[f32], bias_gradient: &mut [f32]) {
    let width = bias_gradient.len();
    for (slopes, activations) in slopes.chunks_exact_mut(width).zip(activations.chunks_exact(width))
    {
        for ((slope, &activation), sum) in
            slopes.iter_mut().zip(activations).zip(&mut *bias_gradient)
        {
            // A product, since a conditional store becomes a masked one, which is slow on AMD.
            *slope *= if activation > 0.0 { 1.0 } else { 0.0 };
            *sum += *slope;
        }
    }
}

/// Fills `out` from `start` with `row × matrix`, in blocks of `N` that stay in registers.
/// Returns where the whole blocks end.
#[inline(always)]
fn gather<const N: usize>(
    row: &[(u32, f32)],
    matrix: &[f32],
    mut start: usize,
    out: &mut [f32],
) -> usize {
    let width = out.len();
    while start + N <= width {
        let mut sums = [0.0; N];
        for &(column, value) in row {
            add_scaled(&mut sums, value, &matrix[column as usize * width + start..][..N]);
        }
        out[start..start + N].copy_from_slice(&sums);
        start += N;
    }
    start
}

/// The transpose of [`gather`]: adds `rowᵀ × slopes` to `gradient`.
#[inline(always)]
fn scatter<const N: usize>(
    row: &[(u32, f32)],
    slopes: &[f32],
    mut start: usize,
    gradient: &mut [f32],
) -> usize {
    while let Some(&block) = slopes[start..].first_chunk::<N>() {
        for &(column, value) in row {
            add_scaled(&mut gradient[column as usize * slopes.len() + start..][..N], value, &block);
        }
        start += N;
    }
    start
}

/// `out = rows × matrix`, for sparse `rows`.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
pub(super) fn sparse_product(
    rows: &[Vec<(u32, f32)>],
    matrix: &[f32],
    width: usize,
    out: &mut [f32],
) {
    for (row, out) in rows.iter().zip(out.chunks_exact_mut(width)) {
        let mut done = gather::<64>(row, matrix, 0, out);
        done = gather::<32>(row, matrix, done, out);
        done = gather::<4>(row, matrix, done, out);
        gather::<1>(row, matrix, done, out);
    }
}

/// `gradient += rowsᵀ × slopes`, for sparse `rows`.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
pub(super) fn sparse_gradient(
    rows: &[Vec<(u32, f32)>],
    slopes: &[f32],
    width: usize,
    gradient: &mut [f32],
) {
    for (row, slopes) in rows.iter().zip(slopes.chunks_exact(width)) {
        let mut done = scatter::<64>(row, slopes, 0, gradient);
        done = scatter::<32>(row, slopes, done, gradient);
        done = scatter::<4>(row, slopes, done, gradient);
        scatter::<1>(row, slopes, done, gradient);
    }
}

/// Appends each item's output: its row of `rows` times its head's row of `matrix`, plus its bias.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
pub(super) fn head_forward(
    input: &Input,
    rows: &[f32],
    matrix: &[f32],
    bias: &[f32],
    out: &mut Vec<f64>,
) {
    let width = matrix.len() / bias.len();
    for item in 0..input.items() {
        let (row, head) = input.row_and_head(item);
        let product = dot(&rows[row * width..][..width], &matrix[head * width..][..width]);
        out.push(f64::from(product + bias[head]));
    }
}

/// Adds the output layer's gradient, given each item's slope.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
pub(super) fn head_gradient(
    input: &Input,
    rows: &[f32],
    slopes: &[f32],
    matrix: &mut [f32],
    bias: &mut [f32],
) {
    let width = matrix.len() / bias.len();
    for (item, &slope) in slopes.iter().enumerate().filter(|&(_, &slope)| slope != 0.0) {
        let (row, head) = input.row_and_head(item);
        add_scaled(&mut matrix[head * width..][..width], slope, &rows[row * width..][..width]);
        bias[head] += slope;
    }
}

/// Overwrites `out` with the slopes of the output layer's input rows.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
pub(super) fn head_backward(
    input: &Input,
    slopes: &[f32],
    matrix: &[f32],
    width: usize,
    out: &mut [f32],
) {
    out.fill(0.0);
    for (item, &slope) in slopes.iter().enumerate().filter(|&(_, &slope)| slope != 0.0) {
        let (row, head) = input.row_and_head(item);
        add_scaled(&mut out[row * width..][..width], slope, &matrix[head * width..][..width]);
    }
}
