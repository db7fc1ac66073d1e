/// One instance as a predictor reads it: rows of scaled features, and which output each item takes.
#[derive(Debug, Clone, PartialEq)]
pub struct Input {
    pub(super) rows: usize,
    pub(super) width: usize,
    pub(super) items: usize,
    pub(super) values: Values,
    pub(super) heads: Vec<u32>,
    pub(super) quantiles: usize,
    pub(super) norms: Vec<Norm>,
}

/// What the outputs for one distribution count from, in the encoding's unit and the target's own sense.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Norm {
    /// What an output of 0 stands for.
    pub level: f64,
    /// What an output of 1 adds to that.
    pub spread: f64,
    /// That spread beside the target's own over all items.
    pub weight: f64,
}

/// A matrix of scaled features.
#[derive(Debug, Clone, PartialEq)]
pub enum Values {
    /// Row after row.
    Dense(Vec<f32>),
    /// Each row's non-zero `(column, value)` pairs.
    Sparse(Vec<Vec<(u32, f32)>>),
}

impl Input {
    /// The number of feature rows: one per item, or a single one that all items share.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The length of a feature row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The fewest outputs that a predictor needs for it.
    pub fn heads(&self) -> usize {
        self.heads.iter().max().map_or(1, |&head| head as usize + 1)
    }

    /// The outputs of each item: one, or one for each quantile.
    pub fn quantiles(&self) -> usize {
        self.quantiles
    }

    /// The outputs of all the items.
    pub fn outputs(&self) -> usize {
        self.items * self.quantiles
    }

    /// One for each item, if the problem decides from distributions; otherwise none.
    pub fn norms(&self) -> &[Norm] {
        &self.norms
    }

    /// The number of items. Where an item has several quantities, each counts as one.
    pub fn items(&self) -> usize {
        self.items
    }

    /// The count of feature values, less the zeros of a sparse matrix.
    pub fn stored_values(&self) -> usize {
        match &self.values {
            Values::Dense(values) => values.len(),
            Values::Sparse(rows) => rows.iter().map(Vec::len).sum(),
        }
    }

    /// The feature rows.
    pub fn values(&self) -> &Values {
        &self.values
    }

    /// The feature row of `item`, and the output that predicts it.
    #[inline]
    pub fn row_and_head(&self, item: usize) -> (usize, usize) {
        let row = if self.rows == 1 { 0 } else { item };
        (row, self.heads.get(item).map_or(0, |&head| head as usize))
    }

    /// Appends the feature rows with their zeros.
    pub fn append_dense(&self, out: &mut Vec<f32>) {
        match &self.values {
            Values::Dense(values) => out.extend_from_slice(values),
            Values::Sparse(rows) => {
                for row in rows {
                    let start = out.len();
                    out.resize(start + self.width, 0.0);
                    for &(column, value) in row {
                        out[start + column as usize] = value;
                    }
                }
            }
        }
    }
}
