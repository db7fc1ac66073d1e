//! Small random problems of every kind, each with all its feasible decisions.

use std::sync::Arc;

use pto_solvers::{Graph, Knapsack, Problem, Sense, ShortestPath, TopK};
use rand::{RngExt, SeedableRng};
pub use rand_xoshiro::Xoshiro256PlusPlus as Rng;

/// A decision's entries.
pub type Entries = Vec<(usize, f64)>;

pub struct Case {
    pub problem: Arc<dyn Problem>,
    /// Found by enumeration, with no help from the solver.
    pub feasible: Vec<Entries>,
}

type Family = (&'static str, fn(&mut Rng) -> Case);

/// A line here enrols a problem in all the shared tests.
pub const FAMILIES: &[Family] = &[
    ("top-k", top_k),
    ("knapsack, real weights", |rng| knapsack(rng, |rng| rng.random_range(0.0..10.0))),
    ("knapsack, whole weights", |rng| knapsack(rng, |rng| rng.random_range(0..20).into())),
    ("knapsack, tenths", |rng| knapsack(rng, |rng| f64::from(rng.random_range(1..30)) * 0.1)),
    ("knapsack, three weights", |rng| knapsack(rng, |rng| pick(rng, &[3.0, 5.0, 7.0]))),
    ("knapsack, close weights", |rng| knapsack(rng, |rng| rng.random_range(10.0..12.0))),
    ("acyclic path", |rng| path(rng, true)),
    ("cyclic path", |rng| path(rng, false)),
];

pub fn rng(seed: u64) -> Rng {
    Rng::seed_from_u64(seed)
}

pub fn pick<T: Copy>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.random_range(0..options.len())]
}

pub fn dot(entries: &[(usize, f64)], costs: &[f64]) -> f64 {
    entries.iter().map(|&(item, amount)| costs[item] * amount).sum()
}

impl Case {
    pub fn least_cost(&self, costs: &[f64]) -> f64 {
        self.feasible.iter().map(|entries| dot(entries, costs)).fold(f64::INFINITY, f64::min)
    }
}

fn subsets(amounts: &[f64]) -> impl Iterator<Item = Entries> {
    (0..1u32 << amounts.len()).map(|mask| {
        amounts.iter().copied().enumerate().filter(|(item, _)| mask >> item & 1 == 1).collect()
    })
}

fn top_k(rng: &mut Rng) -> Case {
    let size = rng.random_range(0..=9);
    let k = rng.random_range(0..=size);
    Case {
        problem: Arc::new(TopK::new(size, k, pick(rng, &[Sense::Min, Sense::Max])).unwrap()),
        feasible: subsets(&vec![1.0; size]).filter(|entries| entries.len() == k).collect(),
    }
}

fn knapsack(rng: &mut Rng, weight: fn(&mut Rng) -> f64) -> Case {
    let size = rng.random_range(0..=24).min(11);
    let weights: Vec<f64> = (0..size).map(|_| weight(rng)).collect();
    // Half of the capacities can be filled exactly.
    let capacity = if rng.random() {
        weights.iter().filter(|_| rng.random()).sum::<f64>().abs()
    } else {
        weights.iter().sum::<f64>().abs() * rng.random_range(0.0..1.1)
    };
    let quantities = match rng.random_range(0..3) {
        0 => vec![1.0; size],
        1 => weights.clone(),
        _ => (0..size).map(|_| rng.random_range(0..4).into()).collect(),
    };
    let load = |entries: &Entries| entries.iter().map(|&(item, _)| weights[item]).sum::<f64>();
    let feasible = subsets(&quantities).filter(|e| load(e) <= capacity * (1.0 + 1e-12)).collect();
    let problem = Knapsack::new(weights, capacity).unwrap().with_quantities(quantities).unwrap();
    Case { problem: Arc::new(problem), feasible }
}

pub fn graph(nodes: usize, arcs: &[(usize, usize)]) -> Arc<Graph> {
    let names = (0..nodes).map(|node| format!("n{node}")).collect();
    Arc::new(Graph::new(names, arcs.to_vec()).unwrap())
}

/// Every simple path from the last of `visited` to `destination` that avoids the others.
pub fn paths(arcs: &[(usize, usize)], visited: &[usize], destination: usize) -> Vec<Entries> {
    let here = visited[visited.len() - 1];
    if here == destination {
        return vec![Vec::new()];
    }
    let mut found = Vec::new();
    for (arc, &(from, to)) in arcs.iter().enumerate() {
        if from == here && !visited.contains(&to) {
            let rests = paths(arcs, &[visited, &[to]].concat(), destination);
            found.extend(rests.iter().map(|rest| [&[(arc, 1.0)], &rest[..]].concat()));
        }
    }
    found
}

/// With parallel arcs and self-loops.
pub fn random_arcs(rng: &mut Rng, nodes: usize, count: usize) -> Vec<(usize, usize)> {
    (0..count).map(|_| (rng.random_range(0..nodes), rng.random_range(0..nodes))).collect()
}

fn path(rng: &mut Rng, acyclic: bool) -> Case {
    loop {
        let nodes = rng.random_range(1..=8);
        let mut arcs = random_arcs(rng, nodes, 3 * nodes);
        if acyclic {
            arcs.iter_mut().for_each(|arc| *arc = (arc.0.max(arc.1), arc.0.min(arc.1)));
        }
        let (source, destination) = (nodes - 1, rng.random_range(0..nodes.min(2)));
        let feasible = paths(&arcs, &[source], destination);
        let problem = ShortestPath::new(graph(nodes, &arcs), source, destination);
        assert_eq!(problem.is_err(), feasible.is_empty());
        if let Ok(problem) = problem {
            return Case { problem: Arc::new(problem), feasible };
        }
    }
}
