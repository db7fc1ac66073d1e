//! Optima computed by other solvers: HiGHS for the knapsack and SciPy for paths.

use pto_solvers::{Knapsack, Problem, ShortestPath};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::families::graph;

fn cases<T: DeserializeOwned>(json: &str) -> Vec<T> {
    #[derive(Deserialize)]
    struct File<T> {
        cases: Vec<T>,
    }
    let cases = serde_json::from_str::<File<T>>(json).unwrap().cases;
    assert!(!cases.is_empty());
    cases
}

#[test]
fn knapsacks_match() {
    #[derive(Deserialize)]
    struct Case {
        name: String,
        values: Vec<f64>,
        weights: Vec<f64>,
        capacity: f64,
        optimum: f64,
    }
    for case in cases::<Case>(include_str!("../fixtures/knapsack.json")) {
        let problem = Knapsack::new(case.weights.clone(), case.capacity).unwrap();
        let solution = problem.solve(&case.values).unwrap();
        assert!(solution.proven, "{}", case.name);
        assert!((solution.objective - case.optimum).abs() < 1e-6, "{}", case.name);
        assert!(solution.decision.dot(&case.weights) <= case.capacity + 1e-9, "{}", case.name);
    }
}

#[test]
fn paths_match() {
    #[derive(Deserialize)]
    struct Case {
        name: String,
        from: Vec<usize>,
        to: Vec<usize>,
        costs: Vec<f64>,
        source: usize,
        destination: usize,
        optimum: f64,
    }
    for case in cases::<Case>(include_str!("../fixtures/shortest-path.json")) {
        let arcs: Vec<_> = case.from.iter().copied().zip(case.to.iter().copied()).collect();
        let nodes = 1 + case.from.iter().chain(&case.to).max().unwrap();
        let problem =
            ShortestPath::new(graph(nodes, &arcs), case.source, case.destination).unwrap();
        problem.check_true_costs(&case.costs).unwrap();
        let solution = problem.solve(&case.costs).unwrap();
        assert!(solution.proven, "{}", case.name);
        assert!((solution.objective - case.optimum).abs() < 1e-9, "{}", case.name);
        let end = solution.decision.entries().iter().fold(case.source, |node, &(arc, _)| {
            assert_eq!(arcs[arc].0, node, "{}", case.name);
            arcs[arc].1
        });
        assert_eq!(end, case.destination, "{}", case.name);
    }
}
