//! Cholesky factorisation within a matrix's envelope: each row from its first non-zero onwards.
//!
//! The factor fills in nothing outside it. Where constraints follow one another in time, as a
//! battery's do, the work is then linear in their number, and not cubic.

use pto_solvers::Polytope;

/// The dense factorisation does about this many multiplications in the time of one here.
const DENSE_SPEED: f64 = 8.0;

/// The lower triangle of `A S Aᵀ`, or of its factor with the diagonal inverted.
pub(super) struct Envelope {
    /// The first column of each row.
    firsts: Vec<usize>,
    /// Where each row starts in `values`, and then their count.
    starts: Vec<usize>,
    values: Vec<f64>,
}

fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().rev().zip(right.iter().rev()).map(|(left, right)| left * right).sum()
}

impl Envelope {
    /// The envelope of the polytope's rows, if it is narrow enough to beat a dense matrix.
    pub(super) fn of(polytope: &Polytope) -> Option<Self> {
        let rows = polytope.rows.len();
        let mut firsts: Vec<usize> = (0..rows).collect();
        for entries in polytope.columns.iter().map(|column| &column.entries) {
            entries.iter().for_each(|&(row, _)| firsts[row] = firsts[row].min(entries[0].0));
        }
        let mut starts = vec![0];
        (0..rows).for_each(|row| starts.push(starts[row] + row + 1 - firsts[row]));
        // A row is multiplied with each row that it reaches back to.
        let work: f64 = (0..rows).map(|row| (starts[row + 1] - starts[firsts[row]]) as f64).sum();
        let is_narrow = DENSE_SPEED * work < (rows as f64).powi(3) / 6.0;
        is_narrow.then(|| Self { values: vec![0.0; starts[rows]], firsts, starts })
    }

    pub(super) fn clear(&mut self) {
        self.values.fill(0.0);
    }

    /// Adds to an entry on or below the diagonal.
    pub(super) fn add(&mut self, row: usize, column: usize, value: f64) {
        self.values[self.starts[row] + column - self.firsts[row]] += value;
    }

    /// Multiplies each row and column by its scale, and passes each diagonal entry through `adjust`.
    pub(super) fn rescale(&mut self, scales: &[f64], adjust: impl Fn(f64) -> f64) {
        for (row, scale) in scales.iter().enumerate() {
            let entries = &mut self.values[self.starts[row]..self.starts[row + 1]];
            entries
                .iter_mut()
                .zip(&scales[self.firsts[row]..])
                .for_each(|(entry, by)| *entry *= by * scale);
            entries[entries.len() - 1] = adjust(entries[entries.len() - 1]);
        }
    }

    /// Becomes its factor, and returns whether the matrix was positive definite.
    pub(super) fn factorise(&mut self) -> bool {
        let Self { firsts, starts, values } = self;
        for (row, &first) in firsts.iter().enumerate() {
            let (above, entries) = values[..starts[row + 1]].split_at_mut(starts[row]);
            for (at, column) in (first..row).enumerate() {
                let diagonal = starts[column + 1] - 1;
                let known = dot(&entries[..at], &above[starts[column]..diagonal]);
                entries[at] = (entries[at] - known) * above[diagonal];
            }
            let (left, diagonal) = entries.split_at_mut(row - first);
            diagonal[0] = (diagonal[0] - dot(left, left)).sqrt().recip();
            if !diagonal[0].is_finite() {
                return false;
            }
        }
        true
    }

    /// Solves with the factor, in place.
    pub(super) fn solve(&self, sides: &mut [f64]) {
        let parts = |row: usize| {
            let diagonal = self.starts[row + 1] - 1;
            (&self.values[self.starts[row]..diagonal], self.values[diagonal])
        };
        for row in 0..sides.len() {
            let (left, inverse) = parts(row);
            sides[row] = (sides[row] - dot(left, &sides[..row])) * inverse;
        }
        for row in (0..sides.len()).rev() {
            let (left, inverse) = parts(row);
            let value = sides[row] * inverse;
            sides[row] = value;
            let earlier = &mut sides[self.firsts[row]..row];
            earlier.iter_mut().zip(left).for_each(|(side, by)| *side -= by * value);
        }
    }
}
