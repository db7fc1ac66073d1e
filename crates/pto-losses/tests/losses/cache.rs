//! The losses over a solution cache, on a choice of one item in three.

use pto_losses::{Example, Loss};
use pto_solvers::Truth;

use crate::support::*;

const CACHED: [&str; 3] = ["nce", "ltr-listwise", "ltr-pairwise"];
const COSTS: [f64; 3] = [0.0, 1.0, 3.0];
const PREDICTED: [f64; 3] = [0.5, 0.2, 0.9];

/// Evaluates at `PREDICTED`, which picks item 1, after a prediction for `earlier` picked item 2.
fn after(mut loss: Box<dyn Loss>, earlier: Example, example: Example) -> (f64, Vec<f64>) {
    evaluate(&mut *loss, earlier, &[0.0, 0.0, -1.0]);
    evaluate(&mut *loss, example, &PREDICTED)
}

#[test]
fn values_match_their_definitions() {
    let truth = Truth::new(&COSTS, top_k(3, 1)).unwrap();
    let example = Example::new(&truth).with_id(0);
    let softmax = |costs: [f64; 3]| {
        let weights = costs.map(|cost| (-cost / 0.5).exp());
        weights.map(|weight| weight / weights.iter().sum::<f64>())
    };
    let (p, q) = (softmax(COSTS), softmax(PREDICTED));
    // (ĉ − c) · (z* − z) is 0, 1.3 and 2.6, and ĉ · (z* − z) is 0, 0.3 and −0.4.
    for (name, parameter, expected) in [
        ("nce", 1e-7, 2.6),
        ("nce", 1e7, 1.3),
        ("ltr-listwise", 0.5, (0..3).map(|item| p[item] * (p[item] / q[item]).ln()).sum()),
        ("ltr-pairwise", 0.1, 0.4 / 2.0),
        ("ltr-pairwise", 1.0, (1.3 + 0.6) / 2.0),
    ] {
        let (value, _) = after(named(name, parameter), example, example);
        assert_close(&[value], &[expected], 1e-6, (name, parameter));
    }
}

#[test]
fn solutions_are_shared_only_through_one_problem_object() {
    let problems = top_k(3, 1);
    let truth = Truth::new(&COSTS, problems.clone()).unwrap();
    let same = Truth::new(&[0.0, 5.0, 4.0], problems).unwrap();
    let equal = Truth::new(&COSTS, top_k(3, 1)).unwrap();
    let example = Example::new(&truth).with_id(0);
    for name in CACHED {
        let knows_item_2 = |earlier, example| after(named(name, 1.0), earlier, example).1[2] != 0.0;
        assert!(knows_item_2(example, example), "{name}");
        assert!(knows_item_2(Example::new(&same).with_id(1), example), "{name}");
        assert!(!knows_item_2(Example::new(&equal).with_id(1), example), "{name}");
        assert!(!knows_item_2(Example::new(&truth), example), "{name}");
        assert!(!knows_item_2(example, Example::new(&truth)), "{name}");
        assert!(!knows_item_2(Example::new(&truth), Example::new(&truth)), "{name}");
    }
}

#[test]
fn the_currency_of_decisions_does_not_matter() {
    for name in CACHED {
        let [dollars, cents] = [1.0, 100.0].map(|unit| {
            let problems = portfolio(&[900.0 * unit, 600.0 * unit, 700.0 * unit], 1000.0 * unit);
            let truth = Truth::new(&[3.0, 1.0, 2.0], problems).unwrap();
            evaluate(&mut *named(name, 1.0), Example::new(&truth), &[-0.1, -0.5, -0.2]).1
        });
        assert!(dollars[0] > 0.1, "{name}: {dollars:?}");
        assert_close(&dollars, &cents, 1e-9, name);
    }
}
