/// A problem's linear relaxation over `0 ≤ x ≤ 1`, by the structure that makes it quick to solve.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Relaxation<'a> {
    /// `Σ x = k`, and `z = x`.
    Cardinality {
        /// The number of items to choose.
        k: usize,
    },
    /// `weights · x ≤ capacity`, and `z = quantities × x`, item by item.
    Budget {
        /// What each item uses of the capacity; none is negative.
        weights: &'a [f64],
        /// The capacity.
        capacity: f64,
        /// What each item contributes to `z` when it is taken.
        quantities: &'a [f64],
    },
    /// One unit of flow from `source` to `destination`, and `z = x`.
    Flow {
        /// The number of nodes.
        nodes: usize,
        /// Each arc's `(from, to)`.
        arcs: &'a [(usize, usize)],
        /// Where the flow enters.
        source: usize,
        /// Where it leaves.
        destination: usize,
    },
}
