//! The losses against another library's numbers, their bounds and their definitions.

use pto_losses::{Example, Kind};
use pto_solvers::{Decision, Truth};
use serde_json::Value;

use crate::support::*;

#[test]
fn spo_plus_and_dbb_match_the_reference() {
    let fixture: Value = serde_json::from_str(include_str!("../fixtures/baselines.json")).unwrap();
    for case in fixture["cases"].as_array().unwrap() {
        let number = |key: &str| case[key].as_f64().unwrap();
        let list = |key: &str| serde_json::from_value::<Vec<f64>>(case[key].clone()).unwrap();
        let truth =
            Truth::new(&list("true"), knapsack(&list("weights"), number("capacity"))).unwrap();
        for (name, parameter, value, gradient) in [
            ("spo-plus", None, "spo_plus", "spo_plus_gradient"),
            ("dbb", Some(10.0), "regret", "dbb_gradient"),
        ] {
            let mut loss = build(Kind::named(name).unwrap(), parameter);
            let found = loss.evaluate_values(Example::new(&truth), &list("predicted")).unwrap();
            assert_close(&[found.0], &[number(value)], 1e-9, name);
            assert_close(&found.1, &list(gradient), 1e-9, name);
        }
    }
}

#[test]
fn spo_plus_bounds_regret() {
    let mut rng = rng(2);
    let mut loss = build(Kind::named("spo-plus").unwrap(), None);
    let mut unproven = 0;
    for round in 0..400 {
        let random = [("random graph", cyclic(&mut rng, 8, 16))];
        for (name, problems) in families().into_iter().chain(degenerate()).chain(random) {
            // One task at a time, so that a mean cannot hide a violation.
            let truth = truth(&mut rng, &problems).select(|task| task == 0).unwrap();
            let scale = [0.05, 1.0, 20.0][round % 3];
            let predicted: Vec<f64> =
                normals(&mut rng, problems[0].size()).iter().map(|cost| scale * cost).collect();
            let regret = truth.regret(&truth.sense().costs(&predicted)).unwrap().total;
            let (value, _) = evaluate(&mut *loss, Example::new(&truth), &predicted);
            assert!(value >= 0.0 && value >= regret - 1e-9, "{name}: {value} against {regret}");
            let (perfect, _) = evaluate(&mut *loss, Example::new(&truth), truth.costs());
            assert_close(&[perfect], &[0.0], 1e-9, name);
            unproven +=
                usize::from(!problems[0].minimize(&predicted, &mut Decision::new()).unwrap());
        }
    }
    assert!(unproven > 100, "only {unproven} predictions had a negative cycle");
}

#[test]
fn neural_sort_matches_its_definition() {
    let (size, k, tau) = (7, 3, 0.8);
    let truth = truth(&mut rng(3), &top_k(size, k));
    let scores = [0.3, -1.0, 0.3, 2.0, 0.9, -0.2, 0.3_f64];
    let mut expected = -truth.tasks()[0].cost();
    for row in 1..=k {
        let weights = scores.map(|score| {
            let distance: f64 = scores.iter().map(|other| (score - other).abs()).sum();
            (((size + 1 - 2 * row) as f64 * score - distance) / tau).exp()
        });
        expected += dot(&weights, truth.costs()) / weights.iter().sum::<f64>();
    }
    let predicted = scores.map(|score| -score);
    let (value, _) = evaluate(&mut *named("neural-sort", tau), Example::new(&truth), &predicted);
    assert_close(&[value], &[expected], 1e-12, "neural-sort");
}

#[test]
fn pfy_estimates_the_chance_of_a_wrong_choice() {
    let truth = Truth::new(&[0.0, 1.0], top_k(2, 1)).unwrap();
    // The forecast's lead is one standard deviation of the difference of two perturbations.
    let (mut loss, predicted) = (named("pfy", 0.5), [0.0, 0.5 * 2f64.sqrt()]);
    let slopes = (0..2000).map(|_| evaluate(&mut *loss, Example::new(&truth), &predicted).1[0]);
    assert_close(&[slopes.sum::<f64>() / 2000.0], &[0.1587], 0.01, "Φ(−1)");
}

#[test]
fn imle_is_dbb_where_the_noise_is_negligible() {
    let mut rng = rng(4);
    for (name, problems) in families() {
        let truth = truth(&mut rng, &problems);
        let predicted: Vec<f64> =
            normals(&mut rng, problems[0].size()).iter().map(|cost| 1e6 * cost).collect();
        let [imle, dbb] = ["imle", "dbb"].map(|loss| {
            let (value, gradient) =
                evaluate(&mut *named(loss, 1e7), Example::new(&truth), &predicted);
            gradient.iter().map(|slope| 1e7 * slope).chain([value]).collect::<Vec<_>>()
        });
        assert_close(&imle, &dbb, 1e-9, name);
    }
}

#[test]
fn pg_matches_the_reference() {
    let fixture: Value = serde_json::from_str(include_str!("../fixtures/pg.json")).unwrap();
    for case in fixture["cases"].as_array().unwrap() {
        let number = |key: &str| case[key].as_f64().unwrap();
        let list = |key: &str| serde_json::from_value::<Vec<f64>>(case[key].clone()).unwrap();
        let truth =
            Truth::new(&list("true"), knapsack(&list("weights"), number("capacity"))).unwrap();
        let mut loss = named("pg", number("sigma"));
        let found = loss.evaluate_values(Example::new(&truth), &list("predicted")).unwrap();
        // The reference does not subtract the optimum.
        assert_close(&[found.0 + truth.tasks()[0].cost()], &[number("pg")], 1e-5, case);
        assert_close(&found.1, &list("pg_gradient"), 1e-5, case);
    }
}

#[test]
fn pg_tends_to_the_regret_as_its_step_shrinks() {
    let mut rng = rng(6);
    for (name, problems) in (0..20).flat_map(|_| families()) {
        let truth = truth(&mut rng, &problems);
        let predicted = normals(&mut rng, problems[0].size());
        let regret = truth.regret(&truth.sense().costs(&predicted)).unwrap().mean();
        let (value, _) = evaluate(&mut *named("pg", 1e-6), Example::new(&truth), &predicted);
        assert_close(&[value], &[regret], 1e-6, name);
    }
}
