//! Small random problems, and short ways to evaluate a loss on them.

use std::fmt::Debug;
use std::sync::Arc;

use pto_losses::{Example, Kind, Loss, Setup};
use pto_solvers::{
    Decision, Graph, Knapsack, LinearModel, LinearOptions, LinearProgram, Problem, Relaxation,
    Sense, ShortestPath, TopK, Truth,
};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

pub type Rng = Xoshiro256PlusPlus;
/// Problems that share a cost vector.
pub type Problems = Vec<Arc<dyn Problem>>;

pub fn rng(seed: u64) -> Rng {
    Rng::seed_from_u64(seed)
}

pub fn normals(rng: &mut Rng, count: usize) -> Vec<f64> {
    (0..count).map(|_| rng.sample(StandardNormal)).collect()
}

pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

pub fn build(kind: &Kind, parameter: Option<f64>) -> Box<dyn Loss> {
    kind.build(parameter, &Setup::new(7)).unwrap()
}

pub fn kinds_for(problems: &Problems) -> impl Iterator<Item = &'static Kind> {
    Kind::all().iter().filter(|kind| kind.check(&*problems[0]).is_ok())
}

/// Each value of the grid, or the one way to build a loss that has no parameter.
pub fn parameters(kind: &Kind) -> Vec<Option<f64>> {
    kind.parameter()
        .map_or(vec![None], |parameter| parameter.grid.iter().copied().map(Some).collect())
}

pub fn top_k(size: usize, k: usize) -> Problems {
    vec![Arc::new(TopK::new(size, k, Sense::Min).unwrap())]
}

pub fn knapsack(weights: &[f64], capacity: f64) -> Problems {
    vec![Arc::new(Knapsack::new(weights.to_vec(), capacity).unwrap())]
}

/// A knapsack whose decisions are dollars.
pub fn portfolio(prices: &[f64], budget: f64) -> Problems {
    let knapsack = Knapsack::new(prices.to_vec(), budget).unwrap();
    vec![Arc::new(knapsack.with_quantities(prices.to_vec()).unwrap())]
}

pub fn paths(nodes: usize, arcs: &[(usize, usize)], trips: &[(usize, usize)]) -> Problems {
    let names = (0..nodes).map(|node| node.to_string()).collect();
    let graph = Arc::new(Graph::new(names, arcs.to_vec()).unwrap());
    let trip = |&(from, to)| Arc::new(ShortestPath::new(graph.clone(), from, to).unwrap()) as _;
    trips.iter().map(trip).collect()
}

/// An LP file whose items are `x0`, `x1`, ….
pub fn program(size: usize, text: &str) -> Problems {
    let items: Vec<_> = (0..size).map(|item| format!("x{item}")).collect();
    let model = LinearModel::parse(text).unwrap();
    vec![Arc::new(LinearProgram::new(model, &items, &LinearOptions::default()).unwrap())]
}

/// Demand is met from four sources at unknown prices, or from a `reserve` at a known one.
pub const SUPPLY: &str = "min\n 0.3 reserve + 5\nst\n x0 + x1 + x2 + x3 + reserve = 3\n \
                          2 x0 + x1 <= 2.5\n -1 <= x2 - x3 <= 1\nbounds\n x3 <= 1.5\nend";

/// Two trips on a ring with random further arcs, which may be self-loops or parallel.
pub fn cyclic(rng: &mut Rng, nodes: usize, further: usize) -> Problems {
    let mut arcs: Vec<_> = (0..nodes).map(|node| (node, (node + 1) % nodes)).collect();
    arcs.extend((0..further).map(|_| (rng.random_range(0..nodes), rng.random_range(0..nodes))));
    paths(nodes, &arcs, &[(0, nodes - 1), (2, 1)])
}

/// One family of each structure.
pub fn families() -> Vec<(&'static str, Problems)> {
    let grid = [(0, 1), (1, 2), (3, 4), (4, 5), (0, 3), (1, 4), (2, 5)];
    let two_way: Vec<_> = grid.iter().flat_map(|&(from, to)| [(from, to), (to, from)]).collect();
    vec![
        ("top-k", top_k(8, 3)),
        ("knapsack", knapsack(&[3.0, 5.0, 7.0, 2.5, 4.0, 6.0, 1.0, 3.5], 11.0)),
        ("portfolio", portfolio(&[5.0, 40.0, 1000.0, 310.0, 75.0, 620.0, 450.0, 220.0], 1200.0)),
        ("grid", paths(6, &grid, &[(0, 5)])),
        ("graph", paths(6, &two_way, &[(0, 5), (2, 3)])),
        ("program", program(4, SUPPLY)),
    ]
}

/// Problems whose relaxations have no interior, no binding constraint or useless parts.
pub fn degenerate() -> Vec<(&'static str, Problems)> {
    // A bridge, parallel arcs, self-loops, a dead end, a way in from nowhere, a cycle apart from
    // the rest, and node 8 on its own.
    let odd =
        [(0, 1), (1, 2), (1, 2), (1, 3), (3, 2), (1, 1), (8, 8), (1, 4), (5, 3), (6, 7), (7, 6)];
    vec![
        ("k = 0", top_k(4, 0)),
        ("k = size", top_k(4, 4)),
        ("one item", top_k(1, 1)),
        ("some zero weights", knapsack(&[0.0, 2.0, 0.0, 3.0, 2.0], 4.0)),
        ("only zero weights", knapsack(&[0.0; 3], 1.0)),
        ("no capacity", knapsack(&[0.0, 2.0, 1.0], 0.0)),
        ("ample capacity", knapsack(&[1.0, 2.0, 3.0], 1e9)),
        ("nothing fits", knapsack(&[5.0, 9.0, 7.0], 2.0)),
        ("one path", paths(3, &[(0, 1), (1, 2)], &[(0, 2)])),
        ("odd graph", paths(10, &odd, &[(0, 2), (5, 2), (1, 1)])),
        ("no rows", program(2, "min\nbounds\n -1 <= x0 <= 2\n x1 = 3\nend")),
        ("one point", program(1, "min\nst\n x0 = 1\nend")),
        ("repeated rows", program(3, "min\nst\n x0 + x1 + x2 = 2\n 2 x0 + 2 x1 + 2 x2 = 4\nend")),
        ("hidden equation", program(3, "min\nst\n x0 + x1 + x2 <= 2\n x0 + x1 + x2 >= 2\nend")),
        (
            "integers",
            program(2, "min\n y\nst\n x0 + x1 - 5 y <= 0\n 3 a + b - x1 = 0\nbin\n y a b\nend"),
        ),
    ]
}

/// Random true costs, made positive where negative cycles would be refused.
pub fn truth(rng: &mut Rng, problems: &Problems) -> Truth {
    let mut costs = normals(rng, problems[0].size());
    if matches!(problems[0].relaxation(), Some(Relaxation::Flow { .. })) {
        costs.iter_mut().for_each(|cost| *cost = cost.abs());
    }
    Truth::new(&problems[0].sense().costs(&costs), problems.clone()).unwrap()
}

/// The value and gradient at `predicted` costs.
pub fn evaluate(loss: &mut dyn Loss, example: Example, predicted: &[f64]) -> (f64, Vec<f64>) {
    let mut gradient = vec![0.0; predicted.len()];
    (loss.evaluate(example, predicted, &mut gradient).unwrap(), gradient)
}

pub fn named(name: &str, parameter: f64) -> Box<dyn Loss> {
    build(Kind::named(name).unwrap(), Some(parameter))
}

#[track_caller]
pub fn assert_close(left: &[f64], right: &[f64], tolerance: f64, context: impl Debug) {
    let close = |(a, b): (&f64, &f64)| (a - b).abs() <= tolerance * (1.0 + a.abs().max(b.abs()));
    assert_eq!(left.len(), right.len());
    assert!(left.iter().zip(right).all(close), "{context:?}: {left:?} against {right:?}");
}

/// The same constraints in the other sense.
#[derive(Debug)]
struct Flipped(Arc<dyn Problem>);

impl Problem for Flipped {
    fn size(&self) -> usize {
        self.0.size()
    }

    fn sense(&self) -> Sense {
        if self.0.sense() == Sense::Min { Sense::Max } else { Sense::Min }
    }

    fn minimize(&self, costs: &[f64], decision: &mut Decision) -> pto_solvers::Result<bool> {
        self.0.minimize(costs, decision)
    }

    fn ignores_scale(&self) -> bool {
        self.0.ignores_scale()
    }

    fn relaxation(&self) -> Option<Relaxation<'_>> {
        self.0.relaxation()
    }
}

pub fn flipped(problems: &Problems) -> Problems {
    problems.iter().map(|problem| Arc::new(Flipped(problem.clone())) as _).collect()
}
