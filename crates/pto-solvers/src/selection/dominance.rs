//! Which item can always take another's place.
//!
//! One item dominates another if it costs no more and is no worse in any row. Some optimum then
//! takes the second only once it has all of the first, which spares the search from trying every
//! set of items that are alike.

use super::rows::{Row, Rows};

/// Further budgets divide the items into classes, since among so many few items dominate.
const MOST_BUDGETS: usize = 4;

/// Items of one class have the same weights in every row but the budgets.
#[derive(Debug, Default)]
pub(super) struct Classes {
    of: Vec<usize>,
    count: usize,
}

impl Classes {
    pub(super) fn new(size: usize) -> Self {
        Self { of: vec![0; size], count: 1 }
    }

    /// Whether the items of `row` are all of one class.
    pub(super) fn are_alike(&self, row: &Row) -> bool {
        row.terms.windows(2).all(|pair| self.of[pair[0].0] == self.of[pair[1].0])
    }

    pub(super) fn copy_from(&mut self, other: &Self) {
        self.of.clone_from(&other.of);
        self.count = other.count;
    }

    /// Divides each class by its weights in `row`.
    pub(super) fn refine(&mut self, row: &Row) {
        let mut members: Vec<_> = row
            .terms
            .iter()
            .map(|&(item, weight)| (self.of[item], weight.to_bits(), item))
            .collect();
        members.sort_unstable();
        for alike in members.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            alike.iter().for_each(|member| self.of[member.2] = self.count);
            self.count += 1;
        }
    }
}

#[derive(Debug)]
pub(super) struct Dominance {
    /// By the eager rows.
    pub(super) classes: Classes,
    /// The weights in each row that has one bound, signed so that less is better.
    budgets: Vec<Vec<f64>>,
}

impl Dominance {
    pub(super) fn new(rows: &Rows) -> Self {
        let size = rows.most.len();
        let (mut classes, mut budgets) = (Classes::new(size), Vec::new());
        for row in &rows.eager {
            let two_sided = row.lower.is_finite() && row.upper.is_finite();
            if two_sided || row.is_count() || budgets.len() == MOST_BUDGETS {
                classes.refine(row);
                continue;
            }
            let (mut weights, sign) =
                (vec![0.0; size], if row.upper.is_finite() { 1.0 } else { -1.0 });
            row.terms.iter().for_each(|&(item, weight)| weights[item] = sign * weight);
            budgets.push(weights);
        }
        Self { classes, budgets }
    }

    /// Whether `first` dominates `second`. Of two that are equal, the earlier one does.
    #[inline]
    pub(super) fn holds(
        &self,
        classes: &Classes,
        costs: &[f64],
        first: usize,
        second: usize,
    ) -> bool {
        let budgets = || self.budgets.iter().map(|weights| (weights[first], weights[second]));
        classes.of[first] == classes.of[second]
            && costs[first] <= costs[second]
            && budgets().all(|(weight, other)| weight <= other)
            && (costs[first] < costs[second]
                || first < second
                || budgets().any(|(weight, other)| weight < other))
    }
}
