use std::collections::BTreeMap;

use multiversion::multiversion;
use pto_losses::{Example, Result};

use super::{Comparisons, Rows};
use crate::Filter;

/// The paper's rows: a bank of filters, each slid along the items with stride 1 and no padding.
#[derive(Debug, Clone)]
pub struct Filters {
    filters: Vec<Filter>,
    field: usize,
    centre: f64,
    /// Each filter's taps, by field, since a short instance cuts the field.
    taps: BTreeMap<usize, Vec<Vec<f64>>>,
}

impl Filters {
    /// `filters` on a reception field of `field` items, or of all items where there are fewer.
    pub fn new(filters: Vec<Filter>, field: usize) -> Self {
        Self { filters, field: field.max(1), centre: 0.0, taps: BTreeMap::new() }
    }

    /// Compares costs less `centre`. Even orders do not sum to zero, so on uncentred prices nearly
    /// all their comparisons would come out one way.
    pub(crate) fn centred_on(self, centre: f64) -> Self {
        Self { centre, ..self }
    }

    /// The taps for an instance of `items`, and the number of rows that each filter makes.
    fn bank(&mut self, items: usize) -> (&[Vec<f64>], usize) {
        let field = self.field.min(items);
        let build = || self.filters.iter().map(|filter| filter.taps(field)).collect();
        (self.taps.entry(field).or_insert_with(build), items - field + 1)
    }
}

impl Rows for Filters {
    fn compare(
        &mut self,
        example: Example,
        predicted: &[f64],
        out: &mut Comparisons,
    ) -> Result<()> {
        let (costs, centre) = (example.truth.costs(), self.centre);
        let (bank, rows) = self.bank(predicted.len());
        for taps in bank {
            let (true_side, predicted_side) = out.grow(rows);
            correlate(taps, costs, centre, true_side);
            correlate(taps, predicted, centre, predicted_side);
            // On a flat stretch an odd filter's taps cancel only up to rounding: that is a tie.
            for (product, cost) in true_side.iter_mut().zip(&costs[taps.len() / 2..]) {
                if product.abs() < 1e-13 * (cost - centre).abs() {
                    *product = 0.0;
                }
            }
        }
        Ok(())
    }

    fn pull_back(&mut self, slopes: &[f64], gradient: &mut [f64]) {
        let (bank, rows) = self.bank(gradient.len());
        for (taps, slopes) in bank.iter().zip(slopes.chunks(rows)) {
            convolve(taps, slopes, gradient);
        }
    }
}

/// `out[i] += Σ_j taps[j] (costs[i + j] − centre)`
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn correlate(taps: &[f64], costs: &[f64], centre: f64, out: &mut [f64]) {
    for (offset, tap) in taps.iter().enumerate() {
        for (sum, cost) in out.iter_mut().zip(&costs[offset..]) {
            *sum += tap * (cost - centre);
        }
    }
}

/// `gradient[i + j] += taps[j] slopes[i]`
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn convolve(taps: &[f64], slopes: &[f64], gradient: &mut [f64]) {
    for (offset, tap) in taps.iter().enumerate() {
        for (sum, slope) in gradient[offset..].iter_mut().zip(slopes) {
            *sum += tap * slope;
        }
    }
}
