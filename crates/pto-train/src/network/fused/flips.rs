//! The last hidden layer's backward pass, from the units that flip between one row and the next.
//!
//! Under a single output with weights `w`, row `r`'s slopes in that layer are `s_r (w ∘ m_r)`, where
//! `s_r` is the slope of its output and `m_r` marks the units that are on. Rows of one instance
//! share most of `m`, so `Δ_r = w ∘ (m_r − m_{r−1})` is nearly all zeros. Summing by parts, with
//! `h_r` as the layer's input:
//!
//! ```text
//! ∂/∂W   = Σ_r s_r (w ∘ m_r)ᵀ h_r = Σ_r Δ_rᵀ (Σ_{q ≥ r} s_q h_q)
//! ∂/∂h_r = s_r (w ∘ m_r) W        = s_r Σ_{q ≤ r} Δ_q W
//! ```

use multiversion::multiversion;

/// Fills `flips` with `Δ`, and adds the layer's bias gradient.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
pub(super) fn find(
    activations: &[f32],
    head: &[f32],
    slopes: &[f32],
    flips: &mut [f32],
    bias_gradient: &mut [f32],
) {
    let width = head.len();
    let mut before = &activations[..width];
    for (row, ((flips, now), slope)) in
        flips.chunks_exact_mut(width).zip(activations.chunks_exact(width)).zip(slopes).enumerate()
    {
        // Before the first row, every unit is off.
        let carried = if row == 0 { 0.0 } else { 1.0 };
        let units = flips.iter_mut().zip(&mut *bias_gradient).zip(head).zip(now.iter().zip(before));
        for (((flip, sum), &weight), (&now, &before)) in units {
            let on = weight * if now > 0.0 { 1.0 } else { 0.0 };
            *flip = on - weight * if before > 0.0 { carried } else { 0.0 };
            *sum += slope * on;
        }
        before = now;
    }
}

/// `out_r = Σ_{q ≥ r} slopes_q rows_q`
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
pub(super) fn sums_from(rows: &[f32], slopes: &[f32], running: &mut [f32], out: &mut [f32]) {
    let width = running.len();
    running.fill(0.0);
    for ((out, row), slope) in
        out.chunks_exact_mut(width).zip(rows.chunks_exact(width)).zip(slopes).rev()
    {
        for ((out, value), sum) in out.iter_mut().zip(row).zip(&mut *running) {
            *sum += slope * value;
            *out = *sum;
        }
    }
}

/// `rows_r = slopes_r Σ_{q ≤ r} rows_q`
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
pub(super) fn sums_to(rows: &mut [f32], slopes: &[f32], running: &mut [f32]) {
    running.fill(0.0);
    for (row, slope) in rows.chunks_exact_mut(running.len()).zip(slopes) {
        for (value, sum) in row.iter_mut().zip(&mut *running) {
            *sum += *value;
            *value = slope * *sum;
        }
    }
}
