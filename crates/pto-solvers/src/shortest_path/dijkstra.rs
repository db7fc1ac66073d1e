//! Dijkstra's algorithm from both ends at once, for costs that are not negative.
//!
//! Two small balls meet long before one would reach the far end.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::graph::Adjacency;
use super::{Graph, Trip};
use crate::Decision;

#[derive(Debug, Default)]
pub(super) struct Dijkstra {
    forward: Ball,
    backward: Ball,
}

/// The search from one end.
#[derive(Debug, Default)]
struct Ball {
    distances: Vec<f64>,
    /// The arc that joins each node to the ball.
    arrivals: Vec<u32>,
    /// A distance's bits, which sort as it does, above a node's number.
    heap: BinaryHeap<Reverse<u128>>,
}

/// The shortest path so far, by a node that both searches have reached.
struct Meeting {
    node: usize,
    length: f64,
}

impl Dijkstra {
    /// Fills the empty `decision` with the shortest path.
    pub fn solve(
        &mut self,
        graph: &Graph,
        trip: &Trip,
        cost: impl Fn(usize) -> f64,
        decision: &mut Decision,
    ) {
        let Self { forward, backward } = self;
        forward.start(trip, trip.source, trip.destination);
        backward.start(trip, trip.destination, trip.source);
        let mut meeting = Meeting { node: trip.source, length: f64::INFINITY };
        // This also stops before any node is scanned from both sides, so the halves share only the
        // meeting node even among arcs that cost nothing.
        while forward.radius() + backward.radius() < meeting.length {
            if forward.heap.len() <= backward.heap.len() {
                forward.grow(&graph.outgoing, &cost, backward, &mut meeting);
            } else {
                backward.grow(&graph.incoming, &cost, forward, &mut meeting);
            }
        }
        graph.trace(&forward.arrivals, trip.source, meeting.node, decision);
        let mut node = meeting.node;
        while node != trip.destination {
            let arc = backward.arrivals[node] as usize;
            decision.push(arc, 1.0);
            node = graph.arcs()[arc].1;
        }
    }
}

impl Ball {
    fn start(&mut self, trip: &Trip, near: usize, far: usize) {
        // Nothing improves on 0, so the closed nodes need no test of their own.
        self.distances.clear();
        self.distances.extend(trip.open.iter().map(|&open| if open { f64::INFINITY } else { 0.0 }));
        self.distances[far] = f64::INFINITY;
        self.distances[near] = 0.0;
        self.arrivals.resize(trip.open.len(), 0);
        self.heap.clear();
        self.heap.push(Reverse(near as u128));
    }

    /// No node that is yet to be scanned lies nearer than this.
    fn radius(&self) -> f64 {
        self.heap.peek().map_or(f64::INFINITY, |entry| f64::from_bits((entry.0 >> 64) as u64))
    }

    /// Scans the nearest such node.
    fn grow(
        &mut self,
        links: &Adjacency,
        cost: impl Fn(usize) -> f64,
        other: &Self,
        meeting: &mut Meeting,
    ) {
        let (here, beyond) = (self.radius(), other.radius());
        let Some(node) = self.heap.pop().map(|entry| entry.0 as u32 as usize) else { return };
        if here > self.distances[node] {
            return;
        }
        for link in links.of(node) {
            let (there, next) = (here + cost(link.arc as usize), link.node as usize);
            if there < self.distances[next] {
                self.distances[next] = there;
                self.arrivals[next] = link.arc;
                let length = there + other.distances[next];
                if length < meeting.length {
                    *meeting = Meeting { node: next, length };
                }
                if there + beyond < meeting.length {
                    self.heap.push(Reverse(u128::from(there.to_bits()) << 64 | next as u128));
                }
            }
        }
    }
}
