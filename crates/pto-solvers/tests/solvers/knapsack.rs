use pto_solvers::{Knapsack, Problem, Relaxation, Result, Solution};
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::families::{Rng, pick, rng};

fn taken(solution: &Solution) -> Vec<usize> {
    solution.decision.entries().iter().map(|entry| entry.0).collect()
}

fn load(solution: &Solution, weights: &[f64]) -> f64 {
    taken(solution).iter().map(|&item| weights[item]).sum()
}

fn near_one(rng: &mut Rng, size: usize, spread: f64) -> Vec<f64> {
    (0..size).map(|_| 1.0 + spread * rng.random_range(-1.0..1.0)).collect()
}

fn portfolio(prices: &[f64], budget: f64) -> Knapsack {
    Knapsack::new(prices.to_vec(), budget).unwrap().with_quantities(prices.to_vec()).unwrap()
}

fn share_prices(rng: &mut Rng, size: usize) -> Vec<f64> {
    (0..size).map(|_| (500.0 * 200f64.powf(rng.random())).round() / 100.0).collect()
}

/// The textbook table over whole capacities.
fn table_optimum(weights: &[usize], profits: &[f64], capacity: usize) -> f64 {
    let mut best = vec![0.0f64; capacity + 1];
    for (&weight, profit) in weights.iter().zip(profits) {
        for room in (weight..=capacity).rev() {
            best[room] = best[room].max(best[room - weight] + profit);
        }
    }
    best[capacity]
}

#[test]
fn matches_dynamic_programming_beyond_the_reach_of_brute_force() {
    let rng = &mut rng(0);
    let shapes: [fn(&mut Rng) -> usize; 4] = [
        |rng| rng.random_range(0..60),
        |rng| rng.random_range(40..50),
        |rng| 300f64.powf(rng.random()) as usize,
        |rng| pick(rng, &[3, 5, 7]),
    ];
    for case in 0..1500 {
        let (size, capacity) = (rng.random_range(12..70), rng.random_range(20..400));
        let whole: Vec<usize> = (0..size).map(|_| shapes[case % 4](rng)).collect();
        // A step of π hides from the solver that the weights have one.
        let step = pick(rng, &[1.0, 0.01, 250.0, std::f64::consts::PI]);
        let weights: Vec<f64> = whole.iter().map(|&weight| weight as f64 * step).collect();
        let (slope, lift) =
            pick(rng, &[(0.0, 1.0), (1.0, 0.0), (1.0, 0.0), (1.0, 8.0), (1.0, -2.0)]);
        let quantities: Vec<f64> = whole.iter().map(|&w| (slope * w as f64 + lift).abs()).collect();
        let spread = pick(rng, &[0.0, 1e-6, 1e-3, 0.1, 2.0]);
        let values = near_one(rng, size, spread);
        let profits: Vec<f64> = values.iter().zip(&quantities).map(|(v, q)| v * q).collect();

        let limit = (capacity as f64 + pick(rng, &[0.0, 0.5])) * step;
        let problem = Knapsack::new(weights.clone(), limit).unwrap().with_node_cap(usize::MAX);
        let solution = problem.with_quantities(quantities).unwrap().solve(&values).unwrap();
        let optimum = table_optimum(&whole, &profits, capacity);
        assert!(solution.proven, "case {case}");
        assert!(load(&solution, &weights) <= limit * (1.0 + 2e-12), "case {case}");
        assert!((solution.objective - optimum).abs() <= 1.01e-9 * optimum, "case {case}");
    }
}

#[test]
fn equal_returns_spend_the_budget_to_the_cent() {
    let rng = &mut rng(1);
    for unit in [1e-9, 0.01, 1e12] {
        let prices = share_prices(rng, 505);
        let solution = portfolio(&prices, 2000.005).solve(&[unit; 505]).unwrap();
        assert!(solution.proven);
        assert!((load(&solution, &prices) - 2000.0).abs() < 1e-9);
    }
}

#[test]
fn nearly_equal_values_are_proven_on_real_weights() {
    let rng = &mut rng(2);
    for spread in [0.0, 1e-8, 1e-4, 1e-2] {
        let mut weights: Vec<f64> = (0..505).map(|_| rng.random_range(1.0..100.0)).collect();
        let problem = Knapsack::new(weights.clone(), 7500.0).unwrap();
        let solution = problem.solve(&near_one(rng, 505, spread)).unwrap();
        assert!(solution.proven && load(&solution, &weights) <= 7500.0 + 1e-8);
        weights.sort_by(f64::total_cmp);
        assert!(weights[..=taken(&solution).len()].iter().sum::<f64>() > 7500.0);
    }
}

#[test]
fn neither_position_nor_units_choose_the_items() {
    let rng = &mut rng(3);
    for spread in [1e-3, 0.1, 2.0] {
        let (prices, returns) = (share_prices(rng, 200), near_one(rng, 200, spread));
        let expected = taken(&portfolio(&prices, 2000.0).solve(&returns).unwrap());
        for unit in [1e-9, 1.0, 1e12] {
            let mut order: Vec<usize> = (0..200).collect();
            order.shuffle(rng);
            let prices: Vec<f64> = order.iter().map(|&item| prices[item]).collect();
            let returns: Vec<f64> = order.iter().map(|&item| returns[item] * unit).collect();
            let solution = portfolio(&prices, 2000.0).solve(&returns).unwrap();
            let mut found: Vec<usize> = taken(&solution).iter().map(|&at| order[at]).collect();
            found.sort_unstable();
            assert_eq!(found, expected);
        }
    }
}

#[test]
fn the_node_cap_and_the_tolerance_bound_a_subset_sum() {
    let rng = &mut rng(4);
    let weights: Vec<f64> = (0..505).map(|_| rng.random_range(5.0..1000.0)).collect();
    let solve = |tolerance, nodes| {
        let problem = portfolio(&weights, 2000.0).with_tolerance(tolerance).unwrap();
        let solution = problem.with_node_cap(nodes).solve(&[1.0; 505]).unwrap();
        assert!(solution.objective <= 2000.0 + 1e-8);
        (solution.proven, 2000.0 - solution.objective)
    };
    let (proven, unspent) = solve(0.0, Knapsack::DEFAULT_NODE_CAP);
    assert!(!proven && unspent < 1e-3, "{unspent}");
    let (proven, unspent) = solve(0.0, 0);
    assert!(!proven && unspent < 1000.0, "{unspent}");
    let (proven, unspent) = solve(1e-4, Knapsack::DEFAULT_NODE_CAP);
    assert!(proven && unspent <= 0.2, "{unspent}");
}

#[test]
fn the_capacity_forgives_rounding_and_nothing_more() {
    let count = |weights: &[f64], capacity| {
        let problem = Knapsack::new(weights.to_vec(), capacity).unwrap();
        taken(&problem.solve(&vec![1.0; weights.len()]).unwrap()).len()
    };
    assert_eq!(count(&[0.1, 0.2], 0.3), 2);
    assert_eq!(count(&[0.1 + 0.2], 0.3), 1);
    assert_eq!(count(&[1.0 / 3.0; 4], 1.0), 3);
    assert_eq!(count(&[0.1, 0.200_000_000_01], 0.3), 1);
    assert_eq!(count(&[0.0, 5e-324, 1.0], 0.0), 1);
    assert_eq!(count(&[5e-324, f64::MAX, f64::MAX], f64::MAX), 2);
    assert_eq!(count(&[1e-300, 2e-300, 3e-300], 3e-300), 2);
}

#[test]
fn only_items_of_positive_value_are_taken() {
    let problem = Knapsack::new(vec![0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 11.0], 10.0).unwrap();
    assert_eq!(taken(&problem.solve(&[-1.0, 0.0, 1.0, -1.0, 0.0, 1.0, 99.0]).unwrap()), [2, 5]);
}

#[test]
fn the_relaxation_is_in_the_given_units() {
    let problem =
        Knapsack::new(vec![0.5, 9.0], 1.25).unwrap().with_quantities(vec![2.0, 3.0]).unwrap();
    let Some(Relaxation::Budget { weights, capacity, quantities }) = problem.relaxation() else {
        panic!("not a budget");
    };
    assert_eq!((weights, capacity, quantities), (&[0.5, 9.0][..], 1.25, &[2.0, 3.0][..]));
}

#[test]
fn bad_constraints_are_named() {
    let good = || Knapsack::new(vec![1.0, 2.0], 2.0).unwrap();
    let cases: [(Result<Knapsack>, &str); 7] = [
        (Knapsack::new(vec![1.0, -2.0], 2.0), "the weight of item 1 is -2"),
        (Knapsack::new(vec![f64::NAN], 2.0), "the weight of item 0 is NaN"),
        (Knapsack::new(vec![1.0], -1.0), "the capacity is -1"),
        (Knapsack::new(vec![1.0], f64::INFINITY), "the capacity is inf"),
        (good().with_quantities(vec![1.0]), "2 items but 1 values of `quantity`"),
        (good().with_quantities(vec![1.0, -1.0]), "the quantity of item 1 is -1"),
        (good().with_tolerance(f64::NAN), "the tolerance is NaN"),
    ];
    for (result, expected) in cases {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
