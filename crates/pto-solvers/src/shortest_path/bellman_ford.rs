//! Bellman-Ford with subtree disassembly (Tarjan, 1981), for costs of any sign.
//!
//! When a node's distance improves, its descendants in the tree of paths are out of date and leave
//! the tree. If the improvement came from one of them, that is a negative cycle, seen the moment
//! it closes and not after a pass per node.

use std::collections::VecDeque;

use super::costs::Costs;
use super::known_cycles::KnownCycles;
use super::{Graph, Trip};

/// A cycle is negative if its total is below this share of its costs' magnitudes, so that one such
/// as 0.3 − 0.1 − 0.2 is not.
const NEGATIVE: f64 = -1e-12;

/// A node's place in the tree, which is kept as a ring in preorder through an extra root.
#[derive(Debug, Clone, Copy, Default)]
struct Place {
    before: usize,
    after: usize,
    /// 0 for the root, and for nodes outside the tree.
    depth: u32,
    queued: bool,
}

#[derive(Debug, Default)]
pub(super) struct BellmanFord {
    distances: Vec<f64>,
    arrivals: Vec<u32>,
    places: Vec<Place>,
    queue: VecDeque<usize>,
    known: KnownCycles,
}

impl BellmanFord {
    /// The arc by which the trip's shortest path arrives at each of its nodes, or `None` if a
    /// negative cycle lies on the way.
    pub fn solve(&mut self, graph: &Graph, trip: &Trip, costs: &Costs) -> Option<&[u32]> {
        if self.known.obstruct(graph, trip, &costs.values, costs.magnitude) {
            return None;
        }
        let unreached = |&open: &bool| if open { f64::INFINITY } else { f64::NEG_INFINITY };
        self.reset(trip.open.iter().map(unreached));
        self.attach(trip.source, trip.open.len());
        let Some(closing) = self.run(graph, &costs.values, Some(trip)) else {
            return Some(&self.arrivals);
        };
        self.known.remember(cycle(graph, &self.arrivals, closing));
        None
    }

    /// The arcs of some negative cycle in the whole graph, in order of travel.
    pub fn negative_cycle(&mut self, graph: &Graph, costs: &[f64]) -> Option<Vec<usize>> {
        let nodes = graph.node_names().len();
        self.reset(std::iter::repeat_n(0.0, nodes));
        (0..nodes).for_each(|node| self.attach(node, nodes));
        let closing = self.run(graph, costs, None)?;
        let mut cycle: Vec<usize> = cycle(graph, &self.arrivals, closing).collect();
        cycle.reverse();
        Some(cycle)
    }

    fn reset(&mut self, distances: impl Iterator<Item = f64>) {
        self.distances.clear();
        self.distances.extend(distances);
        let root = self.distances.len();
        self.arrivals.resize(root, 0);
        self.places.clear();
        self.places.resize(root + 1, Place { before: root, after: root, ..Place::default() });
        self.queue.clear();
    }

    /// Settles all distances, or stops at the arc that closes a negative cycle and returns it.
    fn run(&mut self, graph: &Graph, costs: &[f64], trip: Option<&Trip>) -> Option<usize> {
        let (source, destination) = trip.map(|trip| (trip.source, trip.destination)).unzip();
        while let Some(node) = self.queue.pop_front() {
            self.places[node].queued = false;
            if self.places[node].depth == 0 || Some(node) == destination {
                continue;
            }
            // The source's own entry is −∞, which closes it.
            let here = if Some(node) == source { 0.0 } else { self.distances[node] };
            for link in graph.outgoing.of(node) {
                let (arc, head) = (link.arc as usize, link.node as usize);
                let there = here + costs[arc];
                if there > self.distances[head] {
                    continue;
                }
                // Rounding can swallow an ancestor's gain, so a tie must do to rejoin the tree.
                if self.places[head].depth > 0 {
                    if there == self.distances[head] {
                        continue;
                    }
                    if self.descendants(head).any(|descendant| descendant == node) {
                        if self.closes_negative_cycle(graph, costs, arc) {
                            return Some(arc);
                        }
                        continue;
                    }
                    self.detach(head);
                }
                self.distances[head] = there;
                self.arrivals[head] = link.arc;
                self.attach(head, node);
            }
        }
        None
    }

    fn descendants(&self, node: usize) -> impl Iterator<Item = usize> {
        let Place { after, depth, .. } = self.places[node];
        std::iter::successors(Some(after), |&next| Some(self.places[next].after))
            .take_while(move |&next| self.places[next].depth > depth)
    }

    /// Takes `node` and its descendants out of the tree.
    fn detach(&mut self, node: usize) {
        let Place { before, mut after, depth, .. } = self.places[node];
        while self.places[after].depth > depth {
            self.places[after].depth = 0;
            after = self.places[after].after;
        }
        self.places[before].after = after;
        self.places[after].before = before;
    }

    /// Makes `node` a child of `parent`, and queues it.
    fn attach(&mut self, node: usize, parent: usize) {
        if !self.places[node].queued {
            self.queue.push_back(node);
        }
        let Place { after, depth, .. } = self.places[parent];
        self.places[node] = Place { before: parent, after, depth: depth + 1, queued: true };
        self.places[parent].after = node;
        self.places[after].before = node;
    }

    fn closes_negative_cycle(&self, graph: &Graph, costs: &[f64], closing: usize) -> bool {
        let add =
            |(total, size): (f64, f64), arc: usize| (total + costs[arc], size + costs[arc].abs());
        let (total, size) = cycle(graph, &self.arrivals, closing).fold((0.0, 0.0), add);
        total < NEGATIVE * size
    }
}

/// The arcs of the cycle that `closing` makes with the tree of `arrivals`, backwards.
fn cycle(graph: &Graph, arrivals: &[u32], closing: usize) -> impl Iterator<Item = usize> {
    let start = graph.arcs()[closing].1;
    std::iter::successors(Some(closing), move |&arc| {
        let tail = graph.arcs()[arc].0;
        (tail != start).then(|| arrivals[tail] as usize)
    })
}
