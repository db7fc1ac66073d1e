//! Optima computed by other solvers: HiGHS for knapsacks and linear programs, and SciPy for paths.

use std::time::Duration;

use pto_solvers::{Knapsack, LinearModel, LinearOptions, LinearProgram, Problem, ShortestPath};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::families::graph;
use crate::linear::sum;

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

#[test]
fn linear_programs_match_with_either_solver_and_any_share_of_items() {
    #[derive(Deserialize)]
    struct Case {
        name: String,
        c: Vec<f64>,
        #[serde(rename = "A")]
        a: Vec<Vec<f64>>,
        b: Vec<f64>,
        integer: bool,
        optimum: f64,
    }
    let limited = LinearOptions::default().with_time_limit(Duration::from_secs(600));
    for case in cases::<Case>(include_str!("../fixtures/linear-program.json")) {
        let names: Vec<_> = (0..case.c.len()).map(|item| format!("x{item}")).collect();
        let rows: String =
            case.a.iter().zip(&case.b).map(|(a, b)| format!("{} <= {b}\n", sum(a))).collect();
        let bounds: String = names.iter().map(|name| format!("{name} <= 3\n")).collect();
        let integers = if case.integer { names.join(" ") } else { String::new() };
        let text = format!("max\n{}\nst\n{rows}bounds\n{bounds}gen\n{integers}\nend", sum(&case.c));
        for (options, items) in [(&LinearOptions::default(), names.len()), (&limited, 2)] {
            let model = LinearModel::parse(&text).unwrap();
            let problem = LinearProgram::new(model, &names[..items], options).unwrap();
            let solution = problem.solve(&case.c[..items]).unwrap();
            assert!(solution.proven, "{}", case.name);
            assert!((solution.objective - case.optimum).abs() < 1e-6, "{}", case.name);
        }
    }
}
