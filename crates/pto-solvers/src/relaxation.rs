use crate::Decision;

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
    /// Any linear constraints, with `z` and the fixed cost affine in `x`.
    Linear {
        /// The constraints and the two maps.
        polytope: &'a Polytope,
        /// The polytope's fixed costs are to be divided by this.
        unit: f64,
    },
}

/// The points `0 ≤ x ≤ 1` whose rows `A x` lie within bounds, stored by column.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Polytope {
    /// Each row's `(lower, upper)` bound. One of the two may be infinite.
    pub rows: Vec<(f64, f64)>,
    /// What each entry of `x` does.
    pub columns: Vec<PolytopeColumn>,
    /// `z` and the fixed cost at `x = 0`.
    pub origin: Decision,
}

/// One variable of a [`Polytope`].
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct PolytopeColumn {
    /// Its `(row, coefficient)` pairs, by ascending row.
    pub entries: Vec<(usize, f64)>,
    /// What it adds to `z` and to the fixed cost on its way from 0 to 1.
    pub effect: Decision,
}
