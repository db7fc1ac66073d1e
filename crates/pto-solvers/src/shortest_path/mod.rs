//! The shortest path between two nodes of a directed graph.

mod acyclic;
mod bellman_ford;
mod costs;
mod dijkstra;
mod graph;
mod known_cycles;

use std::cell::RefCell;
use std::sync::Arc;

use self::acyclic::Acyclic;
use self::bellman_ford::BellmanFord;
use self::costs::Costs;
use self::dijkstra::Dijkstra;
pub use self::graph::Graph;
use crate::floor::floor;
use crate::{Decision, Error, Problem, Relaxation, Result, Sense};

/// The cheapest simple path from a source to a destination. The items are the graph's arcs.
///
/// A decision lists its arcs in order of travel, and never uses a self-loop. It is exact, negative
/// costs included, unless a negative cycle lies on the way, which makes the problem NP-hard. Then
/// negative costs count as zero, ties go to fewer and more negative arcs, and the answer is
/// flagged as unproven. A cycle through the source or the destination is never in the way.
///
/// ```
/// use std::sync::Arc;
/// use pto_solvers::{Graph, Problem, ShortestPath};
///
/// let names = ["home", "bridge", "work"].map(String::from).to_vec();
/// let graph = Arc::new(Graph::new(names, vec![(0, 2), (1, 2), (0, 1)])?);
/// let best = ShortestPath::new(graph, 0, 2)?.solve(&[9.0, 3.0, 4.0])?;
/// assert_eq!(best.decision.entries(), [(2, 1.0), (1, 1.0)]);
/// # Ok::<(), pto_solvers::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct ShortestPath {
    graph: Arc<Graph>,
    trip: Trip,
    /// Present when the arcs that the trip could use form no cycle.
    acyclic: Option<Acyclic>,
    non_negative: bool,
}

#[derive(Debug, Clone)]
struct Trip {
    source: usize,
    destination: usize,
    /// The nodes worth entering: those on the way, which the source itself is not.
    open: Vec<bool>,
}

#[derive(Default)]
struct Scratch {
    acyclic: acyclic::Scratch,
    dijkstra: Dijkstra,
    bellman_ford: BellmanFord,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

impl ShortestPath {
    /// The trip between two nodes of `graph`, given by position. If they are the same node, the
    /// path is empty.
    pub fn new(graph: Arc<Graph>, source: usize, destination: usize) -> Result<Self> {
        let names = graph.node_names();
        let (Some(from), Some(to)) = (names.get(source), names.get(destination)) else {
            return Err(Error::Invalid(format!(
                "the trip runs from node {source} to node {destination} but there are only {} \
                 nodes; number them from 0",
                names.len()
            )));
        };
        let mut open = graph.outgoing.reach(source, destination);
        if !open[destination] {
            return Err(Error::Invalid(format!(
                "no path leads from \"{from}\" to \"{to}\"; arcs are one-way, so check their \
                 direction, or add the missing ones"
            )));
        }
        let leads_there = graph.incoming.reach(destination, source);
        open.iter_mut().zip(leads_there).for_each(|(open, leads_there)| *open &= leads_there);
        open[source] = false;
        let trip = Trip { source, destination, open };
        Ok(Self { acyclic: Acyclic::new(&graph, &trip), graph, trip, non_negative: false })
    }

    /// The same trip, declared to have [no negative costs](Problem::is_non_negative) or not. Every
    /// path is then proven, since predictions cannot form a negative cycle.
    pub fn with_non_negative(self, non_negative: bool) -> Self {
        Self { non_negative, ..self }
    }
}

impl Problem for ShortestPath {
    fn size(&self) -> usize {
        self.graph.arcs().len()
    }

    fn sense(&self) -> Sense {
        Sense::Min
    }

    fn minimize(&self, costs: &[f64], decision: &mut Decision) -> Result<bool> {
        let (graph, trip, costs) = (&*self.graph, &self.trip, Costs::new(costs, self.size())?);
        let values = &*costs.values;
        decision.clear();
        SCRATCH.with_borrow_mut(|Scratch { acyclic, dijkstra, bellman_ford }| {
            if let Some(plan) = &self.acyclic {
                plan.solve(values, acyclic, decision);
            } else if costs.least >= 0.0 {
                dijkstra.solve(graph, trip, |arc| values[arc], decision);
            } else if let Some(arrivals) = bellman_ford.solve(graph, trip, &costs) {
                graph.trace(arrivals, trip.source, trip.destination, decision);
            } else {
                dijkstra.solve(graph, trip, |arc| floor(values[arc], costs.least), decision);
                return Ok(false);
            }
            Ok(true)
        })
    }

    /// Refuses a negative cycle anywhere in the graph. A self-loop does not count as one.
    fn check_true_costs(&self, costs: &[f64]) -> Result<()> {
        let safe = Costs::new(costs, self.size())?;
        let name = |node: usize| format!("\"{}\"", self.graph.node_names()[node]);
        if let Some(arc) = costs.iter().position(|&cost| self.non_negative && cost < 0.0) {
            let (from, to) = self.graph.arcs()[arc];
            return Err(Error::Invalid(format!(
                "the arc {} -> {} costs {}, but costs were declared non-negative; correct that \
                 cost, or turn non_negative off",
                name(from),
                name(to),
                costs[arc]
            )));
        }
        let search = |s: &mut Scratch| s.bellman_ford.negative_cycle(&self.graph, &safe.values);
        let cycle = if safe.least < 0.0 { SCRATCH.with_borrow_mut(search) } else { None };
        let Some(cycle) = cycle else { return Ok(()) };
        let start = |&arc: &usize| name(self.graph.arcs()[arc].0);
        let names: Vec<String> = cycle.iter().chain(cycle.first()).map(start).collect();
        Err(Error::Invalid(format!(
            "the true costs have a negative cycle, {}, which totals {}; correct those arcs' costs \
             so that no cycle totals less than 0",
            names.join(" -> "),
            cycle.iter().map(|&arc| costs[arc]).sum::<f64>()
        )))
    }

    fn is_non_negative(&self) -> bool {
        self.non_negative
    }

    fn ignores_offset(&self) -> bool {
        // An offset changes which predictions count as zero.
        !self.non_negative && self.acyclic.as_ref().is_some_and(Acyclic::paths_are_equally_long)
    }

    fn effort(&self) -> f64 {
        let (nodes, arcs) = (self.trip.open.len() as f64, self.size() as f64);
        match &self.acyclic {
            Some(plan) => 30.0 + 0.3 * arcs + 2.5 * plan.arcs() as f64,
            None => 100.0 + arcs + 2.0 * nodes * nodes.log2(),
        }
    }

    fn relaxation(&self) -> Option<Relaxation<'_>> {
        Some(Relaxation::Flow {
            nodes: self.trip.open.len(),
            arcs: self.graph.arcs(),
            source: self.trip.source,
            destination: self.trip.destination,
        })
    }
}
