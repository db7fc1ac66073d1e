//! Which limits cannot hold together.

use super::constraints::Constraints;
use crate::Error;

/// An error names at most this many limits.
const MOST_NAMED: usize = 8;

/// The error for infeasible `constraints`. A deletion filter drops every limit without which they
/// are still infeasible, in ever smaller blocks.
pub(super) fn explain(
    mut constraints: Constraints,
    is_infeasible: impl Fn(&Constraints) -> bool,
) -> Error {
    // Stopping early leaves a true conflict, only not the smallest.
    let cells = constraints.most.len() * constraints.limits.len();
    let mut attempts = (50_000_000 / cells.max(1)).clamp(8, 500);
    let mut block = constraints.limits.len();
    while block > 1 {
        block = block.div_ceil(2);
        let mut start = 0;
        while start < constraints.limits.len() && attempts > 0 {
            attempts -= 1;
            let end = constraints.limits.len().min(start + block);
            let dropped: Vec<_> = constraints.limits.drain(start..end).collect();
            if !is_infeasible(&constraints) {
                constraints.limits.splice(start..start, dropped);
                start = end;
            }
        }
    }
    let mut names: Vec<String> = constraints.limits.into_iter().map(|limit| limit.name).collect();
    if names.len() > MOST_NAMED {
        // Both ends, since the limits on one side of an assignment come before those on the other.
        let left_out = names.len() - MOST_NAMED;
        names.drain(MOST_NAMED / 2..MOST_NAMED / 2 + left_out);
        names.push(format!("{left_out} more"));
    }
    let last = names.pop().unwrap_or_default();
    Error::Infeasible(if names.is_empty() {
        format!("these items cannot meet {last}")
    } else {
        format!("these items cannot meet {} and {last} together", names.join(", "))
    })
}
