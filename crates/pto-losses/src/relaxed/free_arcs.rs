//! Which arcs can differ between two feasible flows.
//!
//! The others carry 0 in every flow, or 1 in every flow. A barrier is infinite on them, so they
//! must leave the problem. Two flows differ by cycles in the residual graph of either, so an arc is
//! free exactly when its ends lie in one strongly connected component of that graph.

const NONE: usize = usize::MAX;

/// Scratch space for Kosaraju's algorithm.
#[derive(Default)]
pub(super) struct FreeArcs {
    /// For each node, the start of its linked list of arcs.
    first: Vec<usize>,
    /// For each arc, the next in its list and the node it leads to.
    links: Vec<(usize, usize)>,
    stack: Vec<usize>,
    finished: Vec<usize>,
    component: Vec<usize>,
}

impl FreeArcs {
    /// The free arcs, given one feasible 0/1 `flow`.
    pub(super) fn find(
        &mut self,
        nodes: usize,
        arcs: &[(usize, usize)],
        flow: &[f64],
    ) -> impl Iterator<Item = usize> {
        let residual = arcs
            .iter()
            .zip(flow)
            .map(|(&(from, to), &amount)| if amount > 0.5 { (to, from) } else { (from, to) });
        self.finished.clear();
        self.link(nodes, residual.clone());
        (0..nodes).for_each(|node| self.explore(node));
        self.link(nodes, residual.map(|(from, to)| (to, from)));
        (0..nodes).rev().for_each(|place| self.explore(self.finished[place]));
        (0..arcs.len()).filter(|&arc| self.component[arcs[arc].0] == self.component[arcs[arc].1])
    }

    fn link(&mut self, nodes: usize, arcs: impl Iterator<Item = (usize, usize)>) {
        for labels in [&mut self.first, &mut self.component] {
            labels.clear();
            labels.resize(nodes, NONE);
        }
        self.links.clear();
        for (arc, (from, to)) in arcs.enumerate() {
            self.links.push((std::mem::replace(&mut self.first[from], arc), to));
        }
    }

    /// Labels with `start` every unlabelled node that it reaches, depth first.
    fn explore(&mut self, start: usize) {
        if self.component[start] != NONE {
            return;
        }
        self.component[start] = start;
        self.stack.push(start);
        while let Some(&node) = self.stack.last() {
            if let Some(&(next, to)) = self.links.get(self.first[node]) {
                self.first[node] = next;
                if self.component[to] == NONE {
                    self.component[to] = start;
                    self.stack.push(to);
                }
            } else {
                self.finished.extend(self.stack.pop());
            }
        }
    }
}
