//! Dijkstra's algorithm, for costs that are not negative.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Graph, Trip};

#[derive(Debug, Default)]
pub(super) struct Dijkstra {
    distances: Vec<f64>,
    arrivals: Vec<u32>,
    /// A distance's bits, which sort as it does, above a node's number.
    heap: BinaryHeap<Reverse<u128>>,
}

impl Dijkstra {
    /// The arc by which the trip's shortest path arrives at each of its nodes.
    pub fn solve(&mut self, graph: &Graph, trip: &Trip, cost: impl Fn(usize) -> f64) -> &[u32] {
        let Self { distances, arrivals, heap } = self;
        // Nothing improves on 0, so the closed nodes need no test of their own.
        distances.clear();
        distances.extend(trip.open.iter().map(|&open| if open { f64::INFINITY } else { 0.0 }));
        arrivals.resize(distances.len(), 0);
        heap.clear();
        heap.push(Reverse(trip.source as u128));
        while let Some(Reverse(entry)) = heap.pop() {
            let (here, node) = (f64::from_bits((entry >> 64) as u64), entry as u32 as usize);
            let to_beat = distances[trip.destination];
            if here >= to_beat {
                break;
            }
            if here > distances[node] {
                continue;
            }
            for link in graph.outgoing.of(node) {
                let (there, head) = (here + cost(link.arc as usize), link.node as usize);
                if (there < distances[head]) & (there < to_beat) {
                    distances[head] = there;
                    arrivals[head] = link.arc;
                    heap.push(Reverse(u128::from(there.to_bits()) << 64 | head as u128));
                }
            }
        }
        arrivals
    }
}
