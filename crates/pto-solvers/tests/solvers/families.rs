//! Small random problems of every kind, each with all its feasible decisions.

use std::sync::Arc;

use pto_solvers::{Graph, Knapsack, Sense, ShortestPath, TopK};
use rand::RngExt;

pub use crate::case::*;
use crate::linear::{pose, sum};

const EXACT: f64 = 2e-9;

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
    ("integer program", integer_program),
    ("choices within capacities", choices),
    ("assignment, continuous", assignment),
];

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
        tolerance: EXACT,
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
    Case { problem: Arc::new(problem), feasible, tolerance: EXACT }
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
            return Case { problem: Arc::new(problem), feasible, tolerance: EXACT };
        }
    }
}

/// Minimises over `x0, x1, …` subject to `rows`, each `(coefficients, is an equation, rhs)`.
/// The feasible decisions are the 0/1 ones, and `last_section` declares the variables.
fn zero_one(size: usize, rows: &[(Vec<f64>, bool, f64)], last_section: &str) -> Case {
    let line = |(row, equal, rhs): &(Vec<f64>, bool, f64)| {
        format!("{} {} {rhs}\n", sum(row), if *equal { "=" } else { "<=" })
    };
    let constraints: String = rows.iter().map(line).collect();
    let names: Vec<_> = (0..size).map(|item| format!("x{item}")).collect();
    let declared = if last_section.is_empty() { String::new() } else { names.join(" ") };
    let text = format!("min\nst\n{constraints}{last_section}\n{declared}\nend");
    let holds = |entries: &Entries| {
        let excess = |row: &(Vec<f64>, bool, f64)| dot(entries, &row.0) - row.2;
        rows.iter().all(|row| excess(row) == 0.0 || (excess(row) < 0.0 && !row.1))
    };
    let feasible = subsets(&vec![1.0; size]).filter(holds).collect();
    Case { problem: Arc::new(pose(&text, &names)), feasible, tolerance: 1e-7 }
}

fn integer_program(rng: &mut Rng) -> Case {
    let size = rng.random_range(1..=6);
    let point: Vec<f64> = (0..size).map(|_| rng.random_range(0..2).into()).collect();
    let mut row = |_| {
        let row: Vec<f64> = (0..size).map(|_| rng.random_range(-3..=5).into()).collect();
        let rhs: f64 = row.iter().zip(&point).map(|(a, x)| a * x).sum();
        if rng.random_bool(0.15) { (row, true, rhs) } else { (row, false, rhs + 1.5) }
    };
    zero_one(size, &(0..3).map(&mut row).collect::<Vec<_>>(), "binaries")
}

fn ones(size: usize, member: impl Fn(usize) -> bool) -> (Vec<f64>, bool, f64) {
    ((0..size).map(|item| f64::from(member(item))).collect(), true, 1.0)
}

fn choices(rng: &mut Rng) -> Case {
    let groups = rng.random_range(1..=4);
    let mut rows: Vec<_> =
        (0..groups).map(|group| ones(9, |item| item % groups == group)).collect();
    for _ in 0..3 {
        let uses: Vec<f64> = (0..9).map(|_| rng.random_range(0..5).into()).collect();
        let enough = uses[..groups].iter().sum::<f64>() + pick(rng, &[0.0, 1.0, 3.0]);
        rows.push((uses, false, enough));
    }
    zero_one(9, &rows, "binaries")
}

/// Every vertex is a permutation, so the simplex method finds one.
fn assignment(rng: &mut Rng) -> Case {
    let n = rng.random_range(1..=3);
    let both = |line| [ones(n * n, |item| item / n == line), ones(n * n, |item| item % n == line)];
    zero_one(n * n, &(0..n).flat_map(both).collect::<Vec<_>>(), "")
}
