//! The negative cycles that this thread found last.
//!
//! Training solves many trips on one cost vector, and a cycle that spoilt one trip spoils nearly
//! all. Checking it takes a few additions, where finding it again takes a search.

use super::{Graph, Trip};

/// A cycle this far below zero, as a share of all the costs' magnitudes, is beyond rounding. The
/// search is sure to fail on it, so remembering changes no answer.
const SURELY_NEGATIVE: f64 = -1e-9;

/// Several, because a loss may alternate between a few cost vectors.
#[derive(Debug, Default)]
pub(super) struct KnownCycles([Vec<usize>; 4]);

impl KnownCycles {
    /// Remembers a cycle's `arcs`, given backwards, in place of the oldest.
    pub fn remember(&mut self, arcs: impl Iterator<Item = usize>) {
        self.0.rotate_right(1);
        self.0[0].clear();
        self.0[0].extend(arcs);
    }

    /// Whether one is a negative cycle on this trip's way. They may come from another graph.
    pub fn obstruct(&self, graph: &Graph, trip: &Trip, costs: &[f64], magnitude: f64) -> bool {
        let total = |cycle: &[usize]| {
            let mut node = graph.arcs().get(*cycle.last()?)?.0;
            cycle.iter().try_fold(0.0, |total, &arc| {
                let &(from, to) = graph.arcs().get(arc)?;
                let joins = to == std::mem::replace(&mut node, from);
                (joins && from != to && trip.open[to] && to != trip.destination)
                    .then(|| total + costs[arc])
            })
        };
        self.0.iter().filter_map(|cycle| total(cycle)).any(|sum| sum < SURELY_NEGATIVE * magnitude)
    }
}
