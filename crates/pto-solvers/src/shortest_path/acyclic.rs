//! One pass in topological order, for any costs.

use std::hint::select_unpredictable;

use super::{Graph, Trip};
use crate::Decision;

/// The arcs that a trip could use, with their nodes renumbered in topological order: the source is
/// 0 and the destination is last.
#[derive(Debug, Clone)]
pub(super) struct Acyclic {
    nodes: usize,
    /// In order of their heads, so that every tail is settled before it is read.
    steps: Vec<Step>,
}

#[derive(Debug, Clone, Copy)]
struct Step {
    arc: u32,
    from: u32,
    to: u32,
}

/// Each node's distance, and the step that reaches it.
pub(super) type Scratch = Vec<(f64, usize)>;

impl Acyclic {
    /// Sorts the trip's nodes by Kahn's algorithm; `None` if they lie on a cycle.
    pub fn new(graph: &Graph, trip: &Trip) -> Option<Self> {
        let can_leave =
            |node: usize| (trip.open[node] || node == trip.source) && node != trip.destination;
        let entries = |node: usize| {
            graph.incoming.of(node).iter().filter(move |link| can_leave(link.node as usize))
        };
        let mut waiting: Vec<usize> = (0..trip.open.len()).map(|n| entries(n).count()).collect();
        let mut position = vec![0; trip.open.len()];
        let (mut order, mut steps) = (vec![trip.source], Vec::new());
        let mut next = 0;
        while *order.get(next)? != trip.destination {
            let heads = graph.outgoing.of(order[next]).iter().map(|link| link.node as usize);
            for head in heads.filter(|&head| trip.open[head]) {
                waiting[head] -= 1;
                if waiting[head] == 0 {
                    let to = order.len() as u32;
                    position[head] = to;
                    order.push(head);
                    steps.extend(entries(head).map(|link| Step {
                        arc: link.arc,
                        from: position[link.node as usize],
                        to,
                    }));
                }
            }
            next += 1;
        }
        Some(Self { nodes: order.len(), steps })
    }

    pub fn arcs(&self) -> usize {
        self.steps.len()
    }

    /// Whether all paths have the same number of arcs, as they do when each node has one depth.
    pub fn paths_are_equally_long(&self) -> bool {
        let mut depths = vec![0; self.nodes];
        self.steps.iter().all(|step| {
            let depth = depths[step.from as usize] + 1;
            let known = std::mem::replace(&mut depths[step.to as usize], depth);
            known == 0 || known == depth
        })
    }

    /// Fills the empty `decision` with the shortest path.
    pub fn solve(&self, costs: &[f64], labels: &mut Scratch, decision: &mut Decision) {
        labels.clear();
        labels.resize(self.nodes, (f64::INFINITY, 0));
        labels[0].0 = 0.0;
        for (at, step) in self.steps.iter().enumerate() {
            let distance = labels[step.from as usize].0 + costs[step.arc as usize];
            let (known, arrival) = &mut labels[step.to as usize];
            *arrival = select_unpredictable(distance < *known, at, *arrival);
            *known = if distance < *known { distance } else { *known };
        }
        let mut node = self.nodes - 1;
        while node != 0 {
            let step = self.steps[labels[node].1];
            decision.push(step.arc as usize, 1.0);
            node = step.from as usize;
        }
        decision.reverse();
    }
}
