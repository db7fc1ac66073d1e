//! The columns that a tree can split on: an input's own, then two that tell its heads apart.

use datasets::{Input, Values};

/// The last column is the head's remainder by this, since a column has too few bins for many heads.
const HEAD_CYCLE: usize = 128;

/// How many columns there are for inputs of this `width` that have this many `heads`.
pub(super) fn count(width: usize, heads: usize) -> usize {
    width + usize::from(heads > 1) + usize::from(heads > HEAD_CYCLE)
}

/// Appends the value of `column` for each of `input`'s items.
pub(super) fn append(input: &Input, column: usize, out: &mut Vec<f32>) {
    let width = input.width();
    let items = (0..input.items()).map(|item| input.row_and_head(item));
    match input.values() {
        _ if column == width => out.extend(items.map(|(_, head)| head as f32)),
        _ if column > width => out.extend(items.map(|(_, head)| (head % HEAD_CYCLE) as f32)),
        Values::Dense(values) => out.extend(items.map(|(row, _)| values[row * width + column])),
        Values::Sparse(rows) => out.extend(items.map(|(row, _)| {
            rows[row].iter().find(|cell| cell.0 as usize == column).map_or(0.0, |cell| cell.1)
        })),
    }
}
