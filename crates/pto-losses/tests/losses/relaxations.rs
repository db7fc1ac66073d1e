//! QPTL and IntOpt: the relaxed decision itself, and graphs large enough for the iterative solver.

use pto_losses::{Example, Kind};
use pto_solvers::Truth;

use crate::support::*;

const RELAXED: [&str; 2] = ["qptl", "intopt"];

fn flat((value, mut gradient): (f64, Vec<f64>)) -> Vec<f64> {
    gradient.push(value);
    gradient
}

#[test]
fn a_choice_of_two_has_a_closed_form() {
    // The regret is the share x of item 1, whose predicted cost is 0.6 higher.
    let truth = Truth::new(&[0.0, 1.0], top_k(2, 1)).unwrap();
    let share = |name| evaluate(&mut *named(name, 0.5), Example::new(&truth), &[0.1, 0.7]).0;
    // Each objective's derivative in x is zero there.
    let x = share("qptl");
    assert_close(&[0.6 + x - (1.0 - x)], &[0.0], 1e-9, "qptl");
    let x = share("intopt");
    assert_close(&[0.6 - 1.0 / x + 1.0 / (1.0 - x)], &[0.0], 1e-9, "intopt");
}

#[test]
fn a_knapsack_of_one_has_a_closed_form() {
    // Half the item fits and none of it is worth taking, so the regret is its share x.
    let truth = Truth::new(&[-1.0], knapsack(&[4.0], 2.0)).unwrap();
    let share = |name, cost| evaluate(&mut *named(name, 0.5), Example::new(&truth), &[cost]).0;
    assert_close(&[share("qptl", -0.3), share("qptl", -0.8)], &[0.3, 0.5], 1e-9, "qptl");
    let x = share("intopt", -0.8);
    let barrier = -1.0 / x + 1.0 / (1.0 - x) + 4.0 / (2.0 - 4.0 * x);
    assert_close(&[-0.8 + 0.5 * barrier], &[0.0], 1e-9, "intopt");
}

#[test]
fn parallel_arcs_between_bridges_are_a_top_one() {
    let arcs = [(1, 2), (1, 2), (1, 2), (1, 2), (0, 1), (2, 3), (1, 4), (5, 2)];
    let mut rng = rng(6);
    for name in RELAXED.repeat(10) {
        let route = truth(&mut rng, &paths(6, &arcs, &[(0, 3)]));
        let choice = Truth::new(&route.costs()[..4], top_k(4, 1)).unwrap();
        let predicted = normals(&mut rng, arcs.len());
        let mut loss = named(name, 0.5);
        let mut expected = evaluate(&mut *loss, Example::new(&choice), &predicted[..4]);
        expected.1.extend([0.0; 4]);
        let found = evaluate(&mut *loss, Example::new(&route), &predicted);
        assert_close(&flat(found), &flat(expected), 1e-4, name);
    }
}

#[test]
fn a_faint_regulariser_gives_the_regret() {
    let mut rng = rng(7);
    for name in RELAXED.repeat(5) {
        for problems in [top_k(20, 6), cyclic(&mut rng, 12, 40), program(4, SUPPLY)] {
            let (predicted, truth) = (truth(&mut rng, &problems), truth(&mut rng, &problems));
            let regret = truth.regret(predicted.costs()).unwrap().mean();
            let (value, _) =
                evaluate(&mut *named(name, 1e-6), Example::new(&truth), predicted.costs());
            assert_close(&[value], &[regret], 1e-2, name);
        }
    }
}

#[test]
fn large_flows_agree_warm_and_cold_and_with_finite_differences() {
    let mut rng = rng(8);
    let problems = cyclic(&mut rng, 120, 700);
    let truth = truth(&mut rng, &problems);
    for (name, parameter) in [("qptl", 0.03), ("qptl", 1.0), ("intopt", 0.003), ("intopt", 0.3)] {
        let mut loss = named(name, parameter);
        for offset in [0.0, 2.0] {
            let (point, direction) = (normals(&mut rng, 820), normals(&mut rng, 820));
            let mut at = |example, step: f64| {
                let moved = point.iter().zip(&direction).map(|(x, d)| x + offset + step * d);
                evaluate(&mut *loss, example, &moved.collect::<Vec<_>>())
            };
            let (cold, warm) = (Example::new(&truth), Example::new(&truth).with_id(0));
            let found = at(warm, 0.0);
            let numeric = (at(warm, 1e-5).0 - at(warm, -1e-5).0) / 2e-5;
            assert_close(&[dot(&found.1, &direction)], &[numeric], 1e-2, (name, parameter));
            assert_close(&flat(found), &flat(at(cold, 0.0)), 1e-2, (name, parameter));
        }
    }
}

#[test]
fn a_problem_written_as_a_linear_program_has_the_same_relaxation() {
    let binary = |row| program(4, &format!("min\nst\n {row}\nbinary\n x0 x1 x2 x3\nend"));
    let mut rng = rng(9);
    for (special, general) in [
        (top_k(4, 2), binary("x0 + x1 + x2 + x3 = 2")),
        (knapsack(&[3.0, 5.0, 2.0, 4.0], 6.0), binary("3 x0 + 5 x1 + 2 x2 + 4 x3 <= 6")),
    ] {
        for (name, parameter) in
            [("qptl", 0.15), ("qptl", 3.0), ("intopt", 0.003), ("intopt", 1.0)].repeat(10)
        {
            let (special, predicted) = (truth(&mut rng, &special), normals(&mut rng, 4));
            let general = Truth::new(special.costs(), general.clone()).unwrap();
            let [expected, found] = [special, general].map(|truth| {
                flat(evaluate(&mut *named(name, parameter), Example::new(&truth), &predicted))
            });
            assert_close(&found, &expected, 1e-4, (name, parameter));
        }
    }
}

#[test]
fn an_unbounded_prediction_is_pushed_back() {
    let truth = Truth::new(&[1.0, 1.0], program(2, "min\nst\n x0 + x1 >= 1\nend")).unwrap();
    for name in ["qptl", "intopt", "spo-plus", "pfy"] {
        let (value, gradient) = evaluate(
            &mut *build(Kind::named(name).unwrap(), None),
            Example::new(&truth),
            &[-0.5, 2.0],
        );
        assert!(value > 1.0 && value < 100.0 && gradient[0] < 0.0, "{name}: {value} {gradient:?}");
    }
}
