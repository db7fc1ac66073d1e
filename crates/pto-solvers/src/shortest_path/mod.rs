//! The shortest path between two nodes of a directed graph.

mod acyclic;
mod bellman_ford;
mod dijkstra;
mod graph;

use std::cell::RefCell;
use std::sync::Arc;

use self::acyclic::Acyclic;
use self::bellman_ford::BellmanFord;
use self::dijkstra::Dijkstra;
pub use self::graph::Graph;
use crate::error::check_values;
use crate::{Decision, Error, Problem, Relaxation, Result, Sense};

/// With costs below this, no path's sum overflows.
const HUGE: f64 = 1e290;
/// The weight of the tie-break among clamped paths, against the costs themselves.
const TIE_BREAK: f64 = 1e-9;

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
        Ok(Self { acyclic: Acyclic::new(&graph, &trip), graph, trip })
    }

    /// Solves for finite `costs` that are not huge, whose least is `least` if that is negative.
    fn route(&self, costs: &[f64], least: f64, decision: &mut Decision) -> bool {
        let (graph, trip) = (&*self.graph, &self.trip);
        decision.clear();
        let proven = SCRATCH.with_borrow_mut(|Scratch { acyclic, dijkstra, bellman_ford }| {
            if let Some(plan) = &self.acyclic {
                plan.solve(costs, acyclic, decision);
                return true;
            }
            let (arrivals, proven) = if least >= 0.0 {
                (dijkstra.solve(graph, trip, |arc| costs[arc]), true)
            } else if let Some(arrivals) = bellman_ford.solve(graph, trip, costs) {
                (arrivals, true)
            } else {
                (dijkstra.solve(graph, trip, |arc| clamp(costs[arc], least)), false)
            };
            let mut node = trip.destination;
            while node != trip.source {
                let arc = arrivals[node] as usize;
                decision.push(arc, 1.0);
                node = graph.arcs()[arc].0;
            }
            proven
        });
        decision.reverse();
        proven
    }
}

/// `max(cost, 0)`, plus a tiny toll that halves as the cost falls to `least`.
///
/// Without the toll, the order of the arcs would choose among the many paths that cost nothing.
fn clamp(cost: f64, least: f64) -> f64 {
    let positive = if cost > 0.0 { cost } else { 0.0 };
    positive + TIE_BREAK * (cost - positive - 2.0 * least)
}

/// The least of 0 and the `costs`, or `None` if they may be huge or not finite.
fn survey(costs: &[f64]) -> Option<f64> {
    // Independent lanes let the loop vectorise. A NaN survives in a sum, as it would not in a max.
    let (mut least, mut total) = ([0.0; 8], [0.0; 8]);
    let mut scan = |chunk: &[f64]| {
        for ((least, total), &cost) in least.iter_mut().zip(&mut total).zip(chunk) {
            *least = if cost < *least { cost } else { *least };
            *total += cost.abs();
        }
    };
    let (chunks, rest) = costs.as_chunks::<8>();
    chunks.iter().for_each(|chunk| scan(chunk));
    scan(rest);
    let least = least.into_iter().fold(0.0, |a, b| if b < a { b } else { a });
    (total.iter().sum::<f64>() < HUGE).then_some(least)
}

/// Checks `costs`, and calls `then` with them, scaled down if they are huge, and their [`survey`].
fn with_safe_costs<T>(
    costs: &[f64],
    size: usize,
    then: impl FnOnce(&[f64], f64) -> T,
) -> Result<T> {
    if let Some(least) = survey(costs).filter(|_| costs.len() == size) {
        return Ok(then(costs, least));
    }
    check_values(costs, size)?;
    let scaled: Vec<f64> = costs.iter().map(|cost| cost / u64::MAX as f64).collect();
    Ok(then(&scaled, scaled.iter().copied().fold(0.0, f64::min)))
}

impl Problem for ShortestPath {
    fn size(&self) -> usize {
        self.graph.arcs().len()
    }

    fn sense(&self) -> Sense {
        Sense::Min
    }

    fn minimize(&self, costs: &[f64], decision: &mut Decision) -> Result<bool> {
        with_safe_costs(costs, self.size(), |costs, least| self.route(costs, least, decision))
    }

    /// Refuses a negative cycle anywhere in the graph. A self-loop does not count as one.
    fn check_true_costs(&self, costs: &[f64]) -> Result<()> {
        let find = |costs: &[f64], least: f64| {
            let search = |s: &mut Scratch| s.bellman_ford.negative_cycle(&self.graph, costs);
            if least < 0.0 { SCRATCH.with_borrow_mut(search) } else { None }
        };
        let Some(cycle) = with_safe_costs(costs, self.size(), find)? else { return Ok(()) };
        let name =
            |&arc: &usize| format!("\"{}\"", self.graph.node_names()[self.graph.arcs()[arc].0]);
        let names: Vec<String> = cycle.iter().chain(cycle.first()).map(name).collect();
        Err(Error::Invalid(format!(
            "the true costs have a negative cycle, {}, which totals {}; correct those arcs' costs \
             so that no cycle totals less than 0",
            names.join(" -> "),
            cycle.iter().map(|&arc| costs[arc]).sum::<f64>()
        )))
    }

    fn ignores_offset(&self) -> bool {
        self.acyclic.as_ref().is_some_and(Acyclic::paths_are_equally_long)
    }

    fn effort(&self) -> f64 {
        let (nodes, arcs) = (self.trip.open.len() as f64, self.size() as f64);
        match &self.acyclic {
            Some(plan) => 30.0 + 0.2 * arcs + 2.0 * plan.arcs() as f64,
            None => 50.0 + 1.5 * arcs + 3.0 * nodes * nodes.log2(),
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
