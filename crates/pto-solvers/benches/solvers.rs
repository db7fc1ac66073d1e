//! Time per solve on generated problems. Run with `cargo bench -p pto-solvers`.

use std::sync::Arc;

use divan::Bencher;
use pto_solvers::{
    Decision, Graph, Knapsack, LinearModel, LinearOptions, LinearProgram, Problem, Sense,
    ShortestPath, TopK,
};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;

/// How far values stray from 1. An untrained model predicts nearly equal ones.
const SPREADS: [f64; 8] = [0.0, 1e-8, 1e-6, 1e-4, 1e-2, 0.1, 1.0, 10.0];

fn main() {
    divan::main();
}

/// Cycles through many cases, so that the processor cannot learn the branches of one.
fn run<P: Problem>(bencher: Bencher, mut case: impl FnMut(&mut Rng) -> (P, Vec<f64>)) {
    let rng = &mut Rng::seed_from_u64(0);
    let cases: Vec<_> = (0..200).map(|_| case(rng)).collect();
    let (mut cases, mut decision) = (cases.iter().cycle(), Decision::new());
    bencher.bench_local(|| {
        let (problem, costs) = cases.next().unwrap();
        problem.minimize(costs, &mut decision).unwrap()
    });
}

fn around(rng: &mut Rng, size: usize, centre: f64, spread: f64) -> Vec<f64> {
    (0..size).map(|_| centre + spread * rng.random_range(-1.0..1.0)).collect()
}

#[divan::bench(args = [5, 25], sample_size = 200)]
fn top_k_of_48(bencher: Bencher, k: usize) {
    run(bencher, |rng| (TopK::new(48, k, Sense::Min).unwrap(), around(rng, 48, 0.0, 1.0)));
}

#[divan::bench(args = [0.0, 1e-2, 1.0], sample_size = 200)]
fn knapsack_of_48_with_three_weights(bencher: Bencher, spread: f64) {
    run(bencher, |rng| {
        let weights = (0..48).map(|_| [3.0, 5.0, 7.0][rng.random_range(0..3)]).collect();
        (Knapsack::new(weights, 120.0).unwrap(), around(rng, 48, -1.0, spread))
    });
}

#[divan::bench(args = SPREADS, sample_size = 1, sample_count = 600)]
fn knapsack_of_505_with_real_weights(bencher: Bencher, spread: f64) {
    run(bencher, |rng| {
        let problem = Knapsack::new(around(rng, 505, 50.0, 49.0), 7500.0).unwrap();
        (problem, around(rng, 505, -1.0, spread))
    });
}

/// One share each of stocks priced from 5 to 1000 dollars, in cents, for 2000 dollars.
#[divan::bench(args = SPREADS, sample_size = 1, sample_count = 600)]
fn portfolio_of_505(bencher: Bencher, spread: f64) {
    run(bencher, |rng| {
        let price = |_| (500.0 * 200f64.powf(rng.random())).round() / 100.0;
        let prices: Vec<f64> = (0..505).map(price).collect();
        let problem = Knapsack::new(prices.clone(), 2000.0).unwrap();
        (problem.with_quantities(prices).unwrap(), around(rng, 505, -1.0, spread))
    });
}

fn graph(nodes: usize, arcs: Vec<(usize, usize)>) -> Arc<Graph> {
    Arc::new(Graph::new((0..nodes).map(|node| node.to_string()).collect(), arcs).unwrap())
}

#[divan::bench(sample_size = 200)]
fn grid_of_5_by_5(bencher: Bencher) {
    let east = (0..25).filter(|node| node % 5 < 4).map(|node| (node, node + 1));
    let grid = graph(25, east.chain((0..20).map(|node| (node, node + 5))).collect());
    run(bencher, |rng| {
        (ShortestPath::new(grid.clone(), 0, 24).unwrap(), around(rng, 40, 1.0, 1.0))
    });
}

/// A ring of 231 nodes with random chords, 2861 arcs in all.
fn network(rng: &mut Rng) -> Arc<Graph> {
    let ring = (0..231).map(|node| (node, (node + 1) % 231));
    let chords = (231..2861).map(|_| (rng.random_range(0..231), rng.random_range(0..231)));
    graph(231, ring.chain(chords).collect())
}

#[derive(Debug, Clone, Copy)]
enum Costs {
    Positive,
    NegativeArcs,
    FewNegativeCycles,
    ManyNegativeCycles,
}

const COSTS: [Costs; 4] =
    [Costs::Positive, Costs::NegativeArcs, Costs::FewNegativeCycles, Costs::ManyNegativeCycles];

/// Each cost vector serves 80 trips in a row, as it does in training.
#[divan::bench(args = COSTS, sample_size = 1, sample_count = 2000)]
fn trip_in_231_nodes(bencher: Bencher, kind: Costs) {
    let graph = network(&mut Rng::seed_from_u64(1));
    let (mut trips, mut costs) = (0, Vec::new());
    run(bencher, |rng| {
        if trips % 80 == 0 {
            costs = arc_costs(rng, &graph, kind);
        }
        trips += 1;
        let (source, destination) = (rng.random_range(0..231), rng.random_range(0..231));
        (ShortestPath::new(graph.clone(), source, destination).unwrap(), costs.clone())
    });
}

fn arc_costs(rng: &mut Rng, graph: &Graph, kind: Costs) -> Vec<f64> {
    let (centre, relief) = match kind {
        Costs::Positive => (1.0, 0.0),
        Costs::NegativeArcs => (1.0, 1.0),
        Costs::FewNegativeCycles => (0.85, 0.0),
        Costs::ManyNegativeCycles => (0.0, 0.0),
    };
    // Differences in height make arcs negative, but cancel around any cycle.
    let heights = around(rng, graph.node_names().len(), 0.0, relief);
    let costs = around(rng, graph.arcs().len(), centre, 1.0).into_iter().zip(graph.arcs());
    costs.map(|(cost, &(from, to))| cost + heights[to] - heights[from]).collect()
}

/// Random rows `a · x ≤ b` over `0 ≤ x ≤ 3`.
fn packing(rng: &mut Rng, size: usize, rows: usize, integer: bool) -> LinearProgram {
    let names: Vec<_> = (0..size).map(|item| format!("x{item}")).collect();
    let mut text = String::from("min\nst\n");
    for _ in 0..rows {
        text.extend(names.iter().map(|name| format!(" + {} {name}", rng.random_range(0..10))));
        text += &format!(" <= {}.5\n", 3 * size);
    }
    text += "bounds\n";
    text.extend(names.iter().map(|name| format!("{name} <= 3\n")));
    text += &format!("general\n{}\nend", if integer { names.join(" ") } else { String::new() });
    let model = LinearModel::parse(&text).unwrap();
    LinearProgram::new(model, &names, &LinearOptions::default()).unwrap()
}

#[divan::bench(args = [(5, 3), (40, 12), (200, 60)], sample_size = 1, sample_count = 200)]
fn continuous_program(bencher: Bencher, (size, rows): (usize, usize)) {
    run(bencher, |rng| (packing(rng, size, rows, false), around(rng, size, -0.5, 1.0)));
}

#[divan::bench(args = [(5, 3), (20, 8), (40, 12)], sample_size = 1, sample_count = 40)]
fn integer_program(bencher: Bencher, (size, rows): (usize, usize)) {
    run(bencher, |rng| (packing(rng, size, rows, true), around(rng, size, -0.5, 1.0)));
}
