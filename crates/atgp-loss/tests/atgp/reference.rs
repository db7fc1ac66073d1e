use atgp_loss::rows::Filters;
use atgp_loss::{Atgp, Filter, atgp_loss, tgp_loss};
use pto_losses::{Example, Loss};
use serde::Deserialize;

use crate::{assert_close, truth};

#[derive(Deserialize)]
struct Case {
    filters: Vec<Filter>,
    field: usize,
    gamma: f64,
    taps: Vec<Vec<f64>>,
    #[serde(rename = "true")]
    costs: Vec<f64>,
    predicted: Vec<f64>,
    tgp: f64,
    atgp: f64,
    gradient: Vec<f64>,
}

#[test]
fn taps_losses_and_gradients_match_sympy_and_pytorch() {
    let file: serde_json::Value =
        serde_json::from_str(include_str!("../fixtures/atgp.json")).unwrap();
    let cases = Vec::<Case>::deserialize(&file["cases"]).unwrap();
    assert!(cases.len() >= 3);
    for case in cases {
        let mut matrix = Vec::new();
        for (filter, taps) in case.filters.iter().zip(&case.taps) {
            assert_close(&filter.taps(case.field), taps, 1e-10);
            let spare = case.costs.len() - case.field;
            matrix.extend(
                (0..=spare).map(|at| [&vec![0.0; at][..], taps, &vec![0.0; spare - at]].concat()),
            );
        }
        assert_eq!(tgp_loss(&case.predicted, &case.costs, &matrix), case.tgp);
        let plain = atgp_loss(&case.predicted, &case.costs, &matrix, case.gamma);

        let mut loss = Atgp::new(Filters::new(case.filters, case.field), case.gamma);
        let truth = truth(&case.costs);
        let (fast, gradient) = loss.evaluate_values(Example::new(&truth), &case.predicted).unwrap();
        assert_close(&[plain, fast], &[case.atgp; 2], 1e-10);
        assert_close(&gradient, &case.gradient, 1e-9);
    }
}

#[test]
fn taps_are_finite_and_of_unit_length_at_any_order_and_width() {
    for order in [0.0, 0.4, 1.0, 2.5, 40.0, 900.0, 1e9] {
        for width in [0.0, 1e-9, 0.3, 7.0, 1e5] {
            let square: f64 = Filter::new(order, width).taps(40).iter().map(|tap| tap * tap).sum();
            assert!((square - 1.0).abs() < 1e-9, "order {order}, width {width}: {square}");
        }
    }
}
