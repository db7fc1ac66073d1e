//! A fixed cost must act like one more item, whose cost is always predicted exactly.

use pto_losses::{Example, Kind};
use pto_solvers::Truth;

use crate::support::*;

/// Choose three of `x0` to `x5`. Where they are not items, the last two cost 0.4 and −0.2.
fn choice(items: usize, unit: f64) -> Problems {
    let (a, b, fee) = (0.4 * unit, -0.2 * unit, 9.0 * unit);
    let all = ["x0", "x1", "x2", "x3", "x4", "x5"];
    let (sum, list) = (all.join(" + "), all.join(" "));
    program(items, &format!("min\n {a} x4 + {b} x5 + {fee}\nst\n {sum} = 3\nbin\n {list}\nend"))
}

#[test]
fn every_loss_treats_it_so_in_any_unit() {
    let mut rng = rng(21);
    let (whole, part) = (choice(6, 1.0), choice(4, 50.0));
    // The first two ignore the problem, and the others would perturb the further items.
    let comparable = |kind: &&Kind| !["l2", "poisson", "pfy", "imle"].contains(&kind.name());
    for kind in kinds_for(&part).filter(comparable) {
        let mut losses = [build(kind, None), build(kind, None)];
        for id in 0..25 {
            let (costs, predicted) = (normals(&mut rng, 4), normals(&mut rng, 4));
            let extended = |costs: &[f64]| [costs, &[0.4, -0.2]].concat();
            let truth = Truth::new(&extended(&costs), whole.clone()).unwrap();
            let example = Example::new(&truth).with_id(id);
            let expected = evaluate(&mut *losses[0], example, &extended(&predicted));

            let costs: Vec<f64> = costs.iter().map(|cost| 50.0 * cost).collect();
            let truth = Truth::new(&costs, part.clone()).unwrap().in_units_of(50.0);
            let found = evaluate(&mut *losses[1], Example::new(&truth).with_id(id), &predicted);
            assert_close(&[found.0], &[expected.0], 1e-5, kind.name());
            assert_close(&found.1, &expected.1[..4], 1e-5, kind.name());
        }
    }
}

#[test]
fn perturbed_losses_pull_the_prediction_to_the_right_side_of_it() {
    // The item truly costs more than the alternative, at 30, and is predicted to cost less.
    let problems = program(1, "min\n 30 other\nst\n x0 + other = 1\nend");
    let truth = Truth::new(&[40.0], problems).unwrap();
    for name in ["pfy", "imle"] {
        let at = |guess| {
            let mut loss = build(Kind::named(name).unwrap(), None);
            evaluate(&mut *loss, Example::new(&truth), &[guess])
        };
        let (wrong, right) = (at(20.0), at(45.0));
        assert_close(&[wrong.0, right.0, right.1[0]], &[10.0, 0.0, 0.0], 1e-9, name);
        assert!(wrong.1[0] < 0.0, "{name}");
    }
}

#[test]
fn pg_refuses_a_step_that_would_negate_it() {
    let truth = Truth::new(&[1.0, 2.0, 3.0, 4.0], choice(4, 1.0)).unwrap();
    let error = named("pg", 1.0).evaluate_values(Example::new(&truth), &[0.0; 4]).unwrap_err();
    assert!(error.to_string().contains("below 1"), "{error}");
}
