//! Matrix products. ReLU leaves half or more of a hidden layer's values and slopes at zero, and a
//! product that skips them beats any dense one. All other products are faer's.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use multiversion::multiversion;

/// Terms of the inner sum per tile: the bits in one mask. With the widest block, a tile takes
/// 26 KB and stays in the first-level cache.
const DEPTH: usize = 64;
/// Columns of the result that are summed at once; the widest fills 13 of AVX2's 16 registers.
const BLOCKS: [usize; 3] = [64, 80, 104];
/// Skipping zeros runs at about this share of faer's rate per multiplication done.
const EFFICIENCY: f64 = 0.7;

/// A matrix stored row by row, or the transpose of one.
#[derive(Debug, Clone, Copy)]
pub(super) struct Matrix<'a> {
    values: &'a [f32],
    rows: usize,
    columns: usize,
    transposed: bool,
}

impl<'a> Matrix<'a> {
    pub(super) fn new(values: &'a [f32], rows: usize, columns: usize) -> Self {
        Self { values: &values[..rows * columns], rows, columns, transposed: false }
    }

    pub(super) fn transpose(self) -> Self {
        Self { rows: self.columns, columns: self.rows, transposed: !self.transposed, ..self }
    }

    fn to_faer(self) -> MatRef<'a, f32> {
        match self.transposed {
            false => MatRef::from_row_major_slice(self.values, self.rows, self.columns),
            true => MatRef::from_column_major_slice(self.values, self.rows, self.columns),
        }
    }
}

/// `out = a × b` or `out += a × b`, row by row.
pub(super) fn dense_product(out: &mut [f32], accumulate: Accum, a: Matrix, b: Matrix) {
    // As transposes, the operands are in the column-major order that faer's kernels are built for.
    let out =
        MatMut::from_column_major_slice_mut(&mut out[..a.rows * b.columns], b.columns, a.rows);
    matmul(out, accumulate, b.transpose().to_faer(), a.transpose().to_faer(), 1.0, Par::Seq);
}

/// Scratch space for products whose left factor has many zeros.
#[derive(Debug, Clone, Default)]
pub(super) struct Skipper {
    /// Which of the left factor's values are not zero: by tile, then by row.
    masks: Vec<u64>,
    tile: Vec<f32>,
    sums: Vec<f32>,
}

impl Skipper {
    /// [`dense_product`], skipping `a`'s zeros where that is quicker.
    pub(super) fn product(&mut self, out: &mut [f32], accumulate: Accum, a: Matrix, b: Matrix) {
        // Each term costs a load of `a` as well as the block's own.
        let cost = |block: usize| b.columns.div_ceil(block) * (block + 8);
        let block = BLOCKS.into_iter().min_by_key(|&block| cost(block)).unwrap_or(BLOCKS[0]);
        if a.columns < DEPTH / 2 || b.columns < BLOCKS[0] / 2 || !has_fused_multiply_add() {
            return dense_product(out, accumulate, a, b);
        }
        self.masks.clear();
        self.masks.resize(a.columns.div_ceil(DEPTH) * a.rows, 0);
        let terms = find_non_zeros(a, &mut self.masks);
        if (terms * b.columns.next_multiple_of(block)) as f64
            > EFFICIENCY * (a.values.len() * b.columns) as f64
        {
            return dense_product(out, accumulate, a, b);
        }
        if matches!(accumulate, Accum::Replace) {
            out[..a.rows * b.columns].fill(0.0);
        }
        let (tile, sums) =
            (aligned(&mut self.tile, DEPTH * block), aligned(&mut self.sums, a.rows * block));
        match block {
            64 => add_product::<64>(out, a, b, &self.masks, tile, sums),
            80 => add_product::<80>(out, a, b, &self.masks, tile, sums),
            _ => add_product::<104>(out, a, b, &self.masks, tile, sums),
        }
    }
}

/// Without the instruction, `mul_add` is a slow library call.
fn has_fused_multiply_add() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("fma")
        && is_x86_feature_detected!("bmi1");
    #[cfg(not(target_arch = "x86_64"))]
    return cfg!(target_arch = "aarch64");
}

/// `length` floats of `buffer` that start on a cache line, so that no vector load straddles two.
fn aligned(buffer: &mut Vec<f32>, length: usize) -> &mut [f32] {
    if buffer.len() < length + 16 {
        buffer.resize(length + 16, 0.0);
    }
    let start = buffer.as_ptr().align_offset(64).min(16);
    &mut buffer[start..start + length]
}

/// Sets a bit of `masks` for each value of `a` that is not zero, and counts them.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn find_non_zeros(a: Matrix, masks: &mut [u64]) -> usize {
    if a.transposed {
        // Masks are built in halves, which are as wide as a float and so vectorise with the values.
        for (half, values) in a.values.chunks(32 * a.rows).enumerate() {
            let masks = &mut masks[half / 2 * a.rows..][..a.rows];
            for (first, masks) in (0..).step_by(32).zip(masks.chunks_mut(32)) {
                let mut bits = [0u32; 32];
                for (term, line) in values.chunks_exact(a.rows).enumerate() {
                    let bit = 1u32.wrapping_shl(term as u32);
                    let mut mark = |line: &[f32]| {
                        bits.iter_mut()
                            .zip(line)
                            .for_each(|(bits, &value)| *bits |= if value != 0.0 { bit } else { 0 })
                    };
                    match line[first..].first_chunk::<32>() {
                        Some(whole) => mark(whole),
                        None => mark(&line[first..]),
                    }
                }
                masks
                    .iter_mut()
                    .zip(bits)
                    .for_each(|(mask, bits)| *mask |= u64::from(bits) << (half % 2 * 32));
            }
        }
    } else {
        for (row, values) in a.values.chunks_exact(a.columns).enumerate() {
            let (whole, rest) = values.as_chunks::<DEPTH>();
            for (tile, values) in whole.iter().enumerate() {
                masks[tile * a.rows + row] = mask_of(values);
            }
            if !rest.is_empty() {
                let mut padded = [0.0; DEPTH];
                padded[..rest.len()].copy_from_slice(rest);
                masks[whole.len() * a.rows + row] = mask_of(&padded);
            }
        }
    }
    masks.iter().map(|mask| mask.count_ones() as usize).sum()
}

#[inline(always)]
fn mask_of(values: &[f32; DEPTH]) -> u64 {
    let mut flags = [0u8; DEPTH];
    flags.iter_mut().zip(values).for_each(|(flag, &value)| *flag = u8::from(value != 0.0));
    // Left to itself, the compiler takes the flags out of their vectors one at a time.
    let flags = std::hint::black_box(&flags);
    // The multiplication gathers eight flags into the top byte.
    let gather =
        |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |mask, eight| mask << 8 | gather(eight))
}

/// `out += a × b`, over the values of `a` that `masks` marks, `N` columns at a time.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq+bmi1", "x86_64+avx2+fma+bmi1"))]
fn add_product<const N: usize>(
    out: &mut [f32],
    a: Matrix,
    b: Matrix,
    masks: &[u64],
    tile: &mut [f32],
    sums: &mut [f32],
) {
    let Some(tile) = tile.as_chunks_mut::<N>().0.first_chunk_mut::<DEPTH>() else { return };
    let sums = sums.as_chunks_mut::<N>().0;
    let (row_step, term_step) = if a.transposed { (1, a.rows) } else { (a.columns, 1) };
    for left in (0..b.columns).step_by(N) {
        sums.fill([0.0; N]);
        for (top, masks) in (0..).step_by(DEPTH).zip(masks.chunks_exact(a.rows)) {
            pack(b, top, left, tile);
            for (row, (sum, &mask)) in
                sums.iter_mut().zip(masks).enumerate().filter(|(_, (_, mask))| **mask != 0)
            {
                let values = &a.values[row * row_step + top * term_step..];
                let (mut block, mut mask) = (*sum, mask);
                while mask != 0 {
                    let term = mask.trailing_zeros() as usize % DEPTH;
                    mask &= mask - 1;
                    let value = values[term.wrapping_mul(term_step)];
                    for column in 0..N {
                        block[column] = value.mul_add(tile[term][column], block[column]);
                    }
                }
                *sum = block;
            }
        }
        for (out, sum) in out.chunks_exact_mut(b.columns).zip(&*sums) {
            out[left..].iter_mut().zip(sum).for_each(|(out, sum)| *out += sum);
        }
    }
}

/// Copies the part of `b` that starts at `(top, left)` into `tile`. Beyond `b`'s edges the tile
/// keeps stale values, which no mask selects and no result is read from.
#[inline(always)]
fn pack<const N: usize>(b: Matrix, top: usize, left: usize, tile: &mut [[f32; N]; DEPTH]) {
    let (height, width) = (DEPTH.min(b.rows - top), N.min(b.columns - left));
    if !b.transposed {
        for (line, row) in tile.iter_mut().zip(b.values[top * b.columns..].chunks_exact(b.columns))
        {
            line[..width].copy_from_slice(&row[left..left + width]);
        }
        return;
    }
    let column = |offset: usize| &b.values[(left + offset) * b.rows + top..][..height];
    for first in (0..width - width % 4).step_by(4) {
        let [w, x, y, z] = [column(first), column(first + 1), column(first + 2), column(first + 3)];
        for (term, line) in tile[..height].iter_mut().enumerate() {
            line[first..first + 4].copy_from_slice(&[w[term], x[term], y[term], z[term]]);
        }
    }
    for offset in width - width % 4..width {
        tile.iter_mut().zip(column(offset)).for_each(|(line, &value)| line[offset] = value);
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn skipping_zeros_gives_the_plain_product() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut skipper = Skipper::default();
        for case in 0..120 {
            let [rows, terms, columns] =
                [1..70, 30..200, 30..230].map(|range| random.random_range(range));
            let mut draw = |count: usize, share: f32| -> Vec<f32> {
                (0..count)
                    .map(|_| {
                        if random.random::<f32>() < share {
                            random.random::<f32>() - 0.5
                        } else {
                            0.0
                        }
                    })
                    .collect()
            };
            let (a, b, start) =
                (draw(rows * terms, 0.3), draw(terms * columns, 1.0), draw(rows * columns, 1.0));
            let view = |values, rows, columns, flip: bool| match flip {
                false => Matrix::new(values, rows, columns),
                true => Matrix::new(values, columns, rows).transpose(),
            };
            let (a, b) =
                (view(&a, rows, terms, case & 1 > 0), view(&b, terms, columns, case & 2 > 0));
            let (mut out, adds) = (start.clone(), case & 4 > 0);
            skipper.product(&mut out, if adds { Accum::Add } else { Accum::Replace }, a, b);
            for (at, found) in out.iter().enumerate() {
                let sum: f32 = (0..terms)
                    .map(|k| a.to_faer()[(at / columns, k)] * b.to_faer()[(k, at % columns)])
                    .sum();
                assert!(
                    (found - sum - if adds { start[at] } else { 0.0 }).abs() < 1e-4,
                    "case {case}"
                );
            }
        }
    }
}
