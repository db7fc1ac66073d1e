//! What every problem promises, checked against brute force.

use pto_solvers::{Decision, Error, Truth};
use rand::RngExt;

use crate::families::{Case, FAMILIES, Rng, dot, pick, rng};

/// Costs that are spread out, tied, or nearly tied, of either sign or both.
fn costs(rng: &mut Rng, size: usize) -> Vec<f64> {
    let centre = pick(rng, &[-1.0, -1.0, 0.0, 0.7, 1.0]);
    let spread = pick(rng, &[0.0, 1e-6, 0.05, 1.0, 1.0]);
    let coarse = rng.random_bool(0.3);
    let noise = |rng: &mut Rng| {
        if coarse { pick(rng, &[-1.0, -0.3, 0.0, 0.1, 0.2]) } else { rng.random_range(-1.0..1.0) }
    };
    (0..size).map(|_| centre + spread * noise(rng)).collect()
}

/// Runs `check` on many cases of each family, with a label to print on failure.
fn for_all(seed: u64, mut check: impl FnMut(&Case, &[f64], &mut Rng, &str)) {
    for (family, generate) in FAMILIES {
        let rng = &mut rng(seed);
        for number in 0..100 {
            let case = generate(rng);
            for _ in 0..8 {
                let costs = costs(rng, case.problem.size());
                check(&case, &costs, rng, &format!("{family}, case {number}, costs {costs:?}"));
            }
        }
    }
}

fn minimize(case: &Case, costs: &[f64]) -> (Decision, bool) {
    // A decision arrives holding the previous answer.
    let mut decision = Decision::new();
    decision.push(99, 2.0);
    let proven = case.problem.minimize(costs, &mut decision).unwrap();
    assert!(case.feasible.iter().any(|entries| entries == decision.entries()), "{decision:?}");
    (decision, proven)
}

fn close(case: &Case, a: f64, b: f64) -> bool {
    (a - b).abs() <= case.tolerance * b.abs() + 1e-13
}

#[test]
fn decisions_are_feasible_and_optimal_for_all_valid_true_costs() {
    for_all(1, |case, costs, _, label| {
        let (decision, proven) = minimize(case, costs);
        assert!(proven || case.problem.check_true_costs(costs).is_err(), "{label}");
        assert!(!proven || close(case, decision.dot(costs), case.least_cost(costs)), "{label}");
    });
}

#[test]
fn units_do_not_matter() {
    for_all(2, |case, costs, rng, label| {
        let unit = pick(rng, &[1e-300, 1e-9, 1e12, 8e307]);
        let scaled: Vec<f64> = costs.iter().map(|cost| cost * unit).collect();
        let ((plain, plain_proven), (other, proven)) =
            (minimize(case, costs), minimize(case, &scaled));
        assert_eq!(proven, plain_proven, "{label}, unit {unit:e}");
        assert!(
            !proven || close(case, other.dot(costs), plain.dot(costs)),
            "{label}, unit {unit:e}"
        );
    });
}

#[test]
fn extreme_costs_still_give_a_feasible_decision() {
    let extremes = [f64::MAX, f64::MIN, 5e-324, -5e-324, 0.0, -0.0, 1.0, -1.0, 1e16, -1e16];
    for_all(3, |case, costs, rng, _| {
        minimize(case, &costs.iter().map(|_| pick(rng, &extremes)).collect::<Vec<_>>());
    });
}

#[test]
fn earlier_solves_leave_no_trace() {
    for_all(4, |case, first, rng, label| {
        let before = minimize(case, first);
        minimize(case, &costs(rng, first.len()));
        assert_eq!(minimize(case, first), before, "{label}");
    });
}

#[test]
fn an_offset_is_ignored_where_that_is_claimed() {
    for_all(5, |case, costs, _, label| {
        let ones = vec![1.0; costs.len()];
        let amount = dot(&case.feasible[0], &ones);
        let constant = case.feasible.iter().all(|entries| dot(entries, &ones) == amount);
        assert!(constant || !case.problem.ignores_offset(), "{label}");
    });
}

#[test]
fn regret_is_the_distance_from_the_brute_force_optimum() {
    for_all(6, |case, true_costs, rng, label| {
        let sense = case.problem.sense();
        let values = sense.costs(true_costs);
        let Ok(truth) = Truth::new(&values, [case.problem.clone()]) else {
            return assert!(case.problem.check_true_costs(true_costs).is_err(), "{label}");
        };
        assert_eq!(truth.regret(&values).unwrap().total, 0.0, "{label}");
        let predicted = costs(rng, values.len());
        let paid = sense.sign() * case.problem.solve(&predicted).unwrap().decision.dot(&values);
        let least = case.least_cost(true_costs);
        let regret = truth.regret(&predicted).unwrap().total;
        assert!((regret - (paid - least)).abs() <= case.tolerance * least.abs() + 1e-12, "{label}");
    });
}

#[test]
fn bad_costs_are_errors() {
    for_all(7, |case, costs, rng, _| {
        let size = costs.len();
        let longer = case.problem.solve(&[costs, &[1.0]].concat());
        assert_eq!(longer, Err(Error::Size { expected: size, found: size + 1 }));
        if size > 0 {
            let (mut costs, item) = (costs.to_vec(), rng.random_range(0..size));
            costs[item] = pick(rng, &[f64::NAN, f64::INFINITY, f64::NEG_INFINITY]);
            assert_eq!(case.problem.solve(&costs), Err(Error::NotFinite { item }));
        }
    });
}

#[test]
fn effort_is_positive() {
    for_all(8, |case, _, _, label| {
        assert!((1.0..1e6).contains(&case.problem.effort()), "{label}");
    });
}
