use pto_solvers::{Graph, Problem, Relaxation, ShortestPath};
use rand::RngExt;

use crate::families::{graph, pick, random_arcs, rng};

fn trip(nodes: usize, arcs: &[(usize, usize)]) -> ShortestPath {
    ShortestPath::new(graph(nodes, arcs), 0, nodes - 1).unwrap()
}

fn route(problem: &ShortestPath, costs: &[f64]) -> (Vec<usize>, bool) {
    let solution = problem.solve(costs).unwrap();
    (solution.decision.entries().iter().map(|entry| entry.0).collect(), solution.proven)
}

/// All distances, by Floyd-Warshall. A negative cycle shows on the diagonal.
fn distances(nodes: usize, arcs: &[(usize, usize)], costs: &[f64]) -> Vec<Vec<f64>> {
    let mut table = vec![vec![f64::INFINITY; nodes]; nodes];
    (0..nodes).for_each(|node| table[node][node] = 0.0);
    for (&(from, to), &cost) in arcs.iter().zip(costs).filter(|((from, to), _)| from != to) {
        table[from][to] = table[from][to].min(cost);
    }
    for via in 0..nodes {
        for (from, to) in (0..nodes * nodes).map(|pair| (pair / nodes, pair % nodes)) {
            table[from][to] = table[from][to].min(table[from][via] + table[via][to]);
        }
    }
    table
}

#[test]
fn matches_floyd_warshall_beyond_the_reach_of_brute_force() {
    let rng = &mut rng(0);
    let (mut exact, mut clamped) = (0, 0);
    for _ in 0..150 {
        let nodes = rng.random_range(10..35);
        let arcs = random_arcs(rng, nodes, 4 * nodes);
        let (least, relief) = (pick(rng, &[0, 0, -1, -4]), pick(rng, &[0, 20]));
        let heights: Vec<i32> = (0..nodes).map(|_| rng.random_range(0..=relief)).collect();
        let cost = |&(from, to): &(usize, usize)| {
            f64::from(rng.random_range(least..8) + heights[to] - heights[from])
        };
        let whole: Vec<f64> = arcs.iter().map(cost).collect();
        let plain = distances(nodes, &arcs, &whole);
        let floored =
            distances(nodes, &arcs, &whole.iter().map(|c| c.max(0.0)).collect::<Vec<_>>());
        let has_cycle = (0..nodes).any(|node| plain[node][node] < 0.0);
        // In tenths, the cycles that total 0 do so only up to rounding.
        let costs: Vec<f64> = whole.iter().map(|cost| cost * 0.1).collect();
        let graph = graph(nodes, &arcs);
        for (source, destination) in random_arcs(rng, nodes, 12) {
            let Ok(problem) = ShortestPath::new(graph.clone(), source, destination) else {
                assert_eq!(floored[source][destination], f64::INFINITY);
                continue;
            };
            assert_eq!(problem.check_true_costs(&costs).is_err(), has_cycle);
            let (path, proven) = route(&problem, &costs);
            let mut visited = vec![source];
            for &arc in &path {
                assert!(visited.last() == Some(&arcs[arc].0) && !visited.contains(&arcs[arc].1));
                visited.push(arcs[arc].1);
            }
            assert_eq!(visited.last(), Some(&destination));
            let total = |floor: f64| path.iter().map(|&arc| whole[arc].max(floor)).sum::<f64>();
            if !has_cycle {
                assert!(proven && total(f64::MIN) == plain[source][destination]);
                exact += 1;
            } else if !proven {
                assert_eq!(total(0.0), floored[source][destination]);
                clamped += 1;
            }
        }
    }
    assert!(exact > 300 && clamped > 300, "{exact} {clamped}");
}

/// A cycle 1 → 2 → 3 → 1, with three ways from 0 to 4.
const LOOP: [(usize, usize); 7] = [(0, 1), (1, 2), (2, 3), (3, 1), (3, 4), (1, 4), (1, 4)];

#[test]
fn a_negative_cycle_in_the_true_costs_is_named() {
    let costs = [1.0, 1.0, -4.0, 1.0, 1.0, 1.0, 1.0];
    let message = trip(5, &LOOP).check_true_costs(&costs).unwrap_err().to_string();
    for part in [r#""n1" -> "n2""#, r#""n2" -> "n3""#, r#""n3" -> "n1""#, "totals -2"] {
        assert!(message.contains(part), "{message}");
    }
    assert!(!message.contains("n0") && !message.contains("n4"), "{message}");
}

#[test]
fn clamped_ties_go_to_fewer_then_more_negative_arcs() {
    let problem = trip(5, &LOOP);
    assert_eq!(route(&problem, &[-1.0, -1.0, -1.0, -1.0, -1.0, -1.0, -2.0]), (vec![0, 6], false));
    assert_eq!(route(&problem, &[-1.0, -1.0, -1.0, -1.0, -1.0, -2.0, -1.0]), (vec![0, 5], false));
    assert_eq!(route(&problem, &[-1.0, -1.0, -1.0, -1.0, -1.0, 0.1, 0.1]).0, [0, 1, 2, 4]);
}

#[test]
fn a_cycle_found_earlier_is_not_held_against_other_costs_or_graphs() {
    let problem = trip(5, &LOOP);
    assert!(!route(&problem, &[-1.0; 7]).1);
    assert_eq!(route(&problem, &[1.0, -1.0, -1.0, 2.0, 1.0, 1.0, 1.0]), (vec![0, 1, 2, 4], true));
    let other = trip(5, &[(0, 1), (1, 2), (2, 3), (1, 3), (3, 4), (3, 1)]);
    assert_eq!(route(&other, &[1.0, -1.0, -1.0, -1.0, 1.0, 9.0]), (vec![0, 1, 2, 4], true));
}

#[test]
fn negative_cycles_off_the_way_do_not_spoil_the_proof() {
    // Cycles through the source, in a dead end, and of one arc; the harmless one is 1 ⇄ 2.
    let arcs = [(0, 1), (1, 0), (1, 2), (2, 1), (2, 5), (1, 3), (3, 4), (4, 3), (2, 2)];
    let costs = [-1.0, -1.0, 1.0, 1.0, 1.0, 1.0, -1.0, -1.0, -1.0];
    assert_eq!(route(&trip(6, &arcs), &costs), (vec![0, 2, 4], true));
    assert_eq!(trip(2, &[(0, 0), (0, 1)]).check_true_costs(&[-1.0, 1.0]), Ok(()));
}

#[test]
fn an_offset_is_ignored_when_all_paths_are_equally_long() {
    let diamond = [(0, 1), (0, 2), (1, 4), (2, 4)];
    assert!(trip(5, &diamond).ignores_offset());
    assert!(trip(5, &[&diamond[..], &[(0, 3), (1, 3), (2, 2)]].concat()).ignores_offset());
    assert!(!trip(5, &[&diamond[..], &[(1, 2)]].concat()).ignores_offset());
    assert!(!trip(5, &LOOP).ignores_offset());
}

#[test]
fn the_relaxation_is_a_flow_over_all_arcs() {
    let problem = trip(5, &LOOP);
    let Some(Relaxation::Flow { nodes, arcs, source, destination }) = problem.relaxation() else {
        panic!("not a flow");
    };
    assert_eq!((nodes, arcs, source, destination), (5, &LOOP[..], 0, 4));
}

#[test]
fn nodes_are_found_by_name() {
    let graph = graph(5, &LOOP);
    assert_eq!((graph.node("n3"), graph.node("n5")), (Some(3), None));
}

#[test]
fn bad_graphs_and_trips_are_named() {
    let errors = [
        (Graph::new(vec!["a".into(), "a".into()], vec![]).unwrap_err(), r#"named "a""#),
        (Graph::new(vec!["a".into()], vec![(0, 0), (0, 1)]).unwrap_err(), "arc 1 runs"),
        (ShortestPath::new(graph(5, &LOOP), 0, 5).unwrap_err(), "only 5 nodes"),
        (ShortestPath::new(graph(5, &LOOP), 4, 0).unwrap_err(), r#"from "n4" to "n0""#),
    ];
    for (error, expected) in errors {
        assert!(error.to_string().contains(expected), "{error}");
    }
}

#[test]
fn with_non_negative_costs_every_path_is_proven_shortest_under_the_floored_ones() {
    let mut rng = rng(31);
    let nodes = 7;
    let arcs: Vec<_> = (0..nodes * nodes).map(|pair| (pair / nodes, pair % nodes)).collect();
    let (plain, mut unproven) = (trip(nodes, &arcs), 0);
    let declared = plain.clone().with_non_negative(true);
    for _ in 0..100 {
        let costs: Vec<f64> = arcs.iter().map(|_| rng.random_range(-1.0..4.0)).collect();
        let floored: Vec<f64> = costs.iter().map(|cost| cost.max(0.0)).collect();
        let solution = declared.solve(&costs).unwrap();
        let least = distances(nodes, &arcs, &floored)[0][nodes - 1];
        assert!(solution.proven && (solution.objective - least).abs() < 1e-6, "{costs:?}");
        unproven += usize::from(!route(&plain, &costs).1);
    }
    assert!(unproven > 30, "only {unproven} had a negative cycle");
}

#[test]
fn non_negative_costs_still_refuse_what_is_not_a_number_or_not_so() {
    let problem = trip(3, &[(0, 1), (1, 2), (0, 2)]).with_non_negative(true);
    assert_eq!(route(&problem, &[-5.0, -5.0, -1.0]), (vec![2], true));
    assert!(route(&problem, &[f64::MIN, 1.0, f64::MAX]).1);
    for bad in [f64::NAN, f64::NEG_INFINITY] {
        assert!(problem.solve(&[-1.0, bad, 1.0]).is_err());
    }
    let error = problem.check_true_costs(&[1.0, -0.5, 1.0]).unwrap_err().to_string();
    assert!(error.contains(r#""n1" -> "n2" costs -0.5"#), "{error}");
}
