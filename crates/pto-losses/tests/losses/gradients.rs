use pto_losses::{Example, Kind};

use crate::support::*;

const STEP: f64 = 1e-5;

/// Whether the gradient is the value's derivative, and not a surrogate for that of a step.
fn is_derivative(kind: &Kind, family: &str) -> bool {
    match kind.name() {
        "dbb" | "imle" => false,
        // Under negative cycles it may rest on the regret, which is a step function.
        "spo-plus" => !family.contains("graph"),
        _ => true,
    }
}

#[test]
fn gradients_match_finite_differences() {
    let mut rng = rng(5);
    for (name, problems) in families().into_iter().chain(degenerate()) {
        let size = problems[0].size();
        for kind in kinds_for(&problems).filter(|kind| is_derivative(kind, name)) {
            for parameter in parameters(kind).repeat(3) {
                let truth = truth(&mut rng, &problems);
                let example = Example::new(&truth).with_id(0);
                let history = normals(&mut rng, 3 * size);
                // The same seed and history each time: equal draws, caches and warm starts.
                let at = |predicted: &[f64]| {
                    let mut loss = build(kind, parameter);
                    for earlier in history.chunks(size) {
                        evaluate(&mut *loss, example, earlier);
                    }
                    evaluate(&mut *loss, example, predicted)
                };
                let (point, direction) = (normals(&mut rng, size), normals(&mut rng, size));
                let [below, above] = [-STEP, STEP].map(|step| {
                    at(&point.iter().zip(&direction).map(|(x, d)| x + step * d).collect::<Vec<_>>())
                        .0
                });
                let (analytic, numeric) =
                    (dot(&at(&point).1, &direction), (above - below) / (2.0 * STEP));
                assert_close(&[analytic], &[numeric], 1e-3, (kind.name(), parameter, name));
            }
        }
    }
}
