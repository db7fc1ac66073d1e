use std::collections::HashMap;

use crate::{Decision, Error, Result};

/// A directed graph whose arcs are the items of a [`ShortestPath`](crate::ShortestPath).
///
/// Cycles, parallel arcs and self-loops are allowed. Trips share one graph through an `Arc`.
#[derive(Debug, Clone)]
pub struct Graph {
    names: Vec<String>,
    numbers: HashMap<String, usize>,
    arcs: Vec<(usize, usize)>,
    pub(super) outgoing: Adjacency,
    pub(super) incoming: Adjacency,
}

impl Graph {
    /// A graph with distinct `node_names`, and `arcs` given as `(from, to)` positions among them.
    pub fn new(node_names: Vec<String>, arcs: Vec<(usize, usize)>) -> Result<Self> {
        let nodes = node_names.len();
        if nodes.max(arcs.len()) >= u32::MAX as usize {
            return Err(Error::Invalid(format!(
                "the graph is too large; keep its nodes and its arcs below {}",
                u32::MAX
            )));
        }
        let mut numbers = HashMap::with_capacity(nodes);
        for (node, name) in node_names.iter().enumerate() {
            if numbers.insert(name.clone(), node).is_some() {
                return Err(Error::Invalid(format!(
                    "two nodes are named \"{name}\"; give each its own name"
                )));
            }
        }
        if let Some(arc) = arcs.iter().position(|&(from, to)| from.max(to) >= nodes) {
            let (from, to) = arcs[arc];
            return Err(Error::Invalid(format!(
                "arc {arc} runs from node {from} to node {to} but there are only {nodes} nodes; \
                 number them from 0"
            )));
        }
        let outgoing = Adjacency::new(nodes, arcs.iter().copied());
        let incoming = Adjacency::new(nodes, arcs.iter().map(|&(from, to)| (to, from)));
        Ok(Self { names: node_names, numbers, arcs, outgoing, incoming })
    }

    /// The position of the node called `name`.
    pub fn node(&self, name: &str) -> Option<usize> {
        self.numbers.get(name).copied()
    }

    /// The nodes' names, by position.
    pub fn node_names(&self) -> &[String] {
        &self.names
    }

    /// Each arc's `(from, to)`.
    pub fn arcs(&self) -> &[(usize, usize)] {
        &self.arcs
    }

    /// Fills the empty `decision` with the path from `source` to `node`, given the arc by which it
    /// arrives at each node.
    pub(super) fn trace(
        &self,
        arrivals: &[u32],
        source: usize,
        mut node: usize,
        decision: &mut Decision,
    ) {
        while node != source {
            let arc = arrivals[node] as usize;
            decision.push(arc, 1.0);
            node = self.arcs[arc].0;
        }
        decision.reverse();
    }
}

/// An arc seen from one of its ends.
#[derive(Debug, Clone, Copy)]
pub(super) struct Link {
    pub arc: u32,
    /// The other end.
    pub node: u32,
}

/// Each node's links in one direction, in arc order and without self-loops.
#[derive(Debug, Clone)]
pub(super) struct Adjacency {
    starts: Vec<usize>,
    links: Vec<Link>,
}

impl Adjacency {
    fn new(nodes: usize, arcs: impl Iterator<Item = (usize, usize)>) -> Self {
        let mut arcs: Vec<_> = arcs.zip(0..).filter(|((near, far), _)| near != far).collect();
        arcs.sort_by_key(|&((near, _), _)| near);
        let start = |node| arcs.partition_point(|&((near, _), _)| near < node);
        Self {
            starts: (0..=nodes).map(start).collect(),
            links: arcs.iter().map(|&((_, far), arc)| Link { arc, node: far as u32 }).collect(),
        }
    }

    pub fn of(&self, node: usize) -> &[Link] {
        &self.links[self.starts[node]..self.starts[node + 1]]
    }

    /// Which nodes a walk from `start` can reach if it may not go on from `end`.
    pub fn reach(&self, start: usize, end: usize) -> Vec<bool> {
        let mut reached = vec![false; self.starts.len() - 1];
        reached[start] = true;
        let mut pending = vec![start];
        while let Some(node) = pending.pop() {
            for link in if node == end { &[] } else { self.of(node) } {
                if !std::mem::replace(&mut reached[link.node as usize], true) {
                    pending.push(link.node as usize);
                }
            }
        }
        reached
    }
}
