//! A schedule's linear relaxation, for the losses that differentiate through one.

use std::ops::Range;

use super::RunLimits;
use crate::{Decision, Polytope, PolytopeColumn};

/// A relaxation with more coefficients than this is far too slow to train with.
const MAX_COEFFICIENTS: usize = 1 << 22;

fn column(entries: Vec<(usize, f64)>, slots: Range<usize>, fixed_cost: f64) -> PolytopeColumn {
    let mut effect = Decision::new();
    slots.for_each(|slot| effect.push(slot, 1.0));
    effect.set_fixed_cost(fixed_cost);
    PolytopeColumn { entries, effect }
}

/// The slots of each run of the least length, unless there are too many.
fn windows(limits: &RunLimits) -> Option<impl Iterator<Item = Range<usize>>> {
    let ends = (1..=limits.size()).filter(|end| limits.reach[end - 1] >= limits.min_run);
    let fits = limits.size().saturating_mul(limits.min_run) <= MAX_COEFFICIENTS;
    fits.then(|| ends.map(|end| end - limits.min_run..end))
}

/// The blends of the places for one run.
pub(super) fn one_run(limits: &RunLimits) -> Option<Polytope> {
    let columns = windows(limits)?.map(|slots| column(vec![(0, 1.0)], slots, limits.start_cost));
    Some(Polytope { rows: vec![(1.0, 1.0)], columns: columns.collect(), origin: Decision::new() })
}

/// The turn-on inequalities of Rajan and Takriti (2005).
///
/// Each slot has a column for running, and one for starting a run if that fits. Its first row says
/// that it runs only if it starts or the slot before runs, and its second that it runs if a run
/// started less than `min_run` slots ago. The length and the count of runs come last.
pub(super) fn runs(limits: &RunLimits) -> Option<Polytope> {
    let (length, count) = (2 * limits.size(), 2 * limits.size() + 1);
    let running = (0..limits.size()).map(|slot| {
        let mut entries = vec![(2 * slot, 1.0), (2 * slot + 1, -1.0)];
        if limits.reach.get(slot + 1).is_some_and(|&reach| reach > 1) {
            entries.push((2 * slot + 2, -1.0));
        }
        entries.push((length, 1.0));
        column(entries, slot..slot + 1, 0.0)
    });
    let starting = windows(limits)?.map(|slots| {
        let mut entries = vec![(2 * slots.start, -1.0)];
        entries.extend(slots.map(|slot| (2 * slot + 1, 1.0)));
        entries.extend(limits.max_runs.map(|_| (count, 1.0)));
        column(entries, 0..0, limits.start_cost)
    });
    let mut rows = vec![(f64::NEG_INFINITY, 0.0); length];
    rows.push((limits.length as f64, limits.length as f64));
    rows.extend(limits.max_runs.map(|most| (f64::NEG_INFINITY, most as f64)));
    Some(Polytope { rows, columns: running.chain(starting).collect(), origin: Decision::new() })
}
