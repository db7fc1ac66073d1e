//! What every loss promises.

use std::sync::Arc;

use pto_losses::{Error, Example, Kind, Setup};
use pto_solvers::{Decision, Graph, Problem, Sense, ShortestPath, Truth};

use crate::support::*;

#[test]
fn maximising_mirrors_minimising_the_negation() {
    let mut rng = rng(9);
    for (name, problems) in families() {
        let negated = |values: &[f64]| Sense::Max.costs(values);
        let truth = truth(&mut rng, &problems);
        let values = truth.sense().costs(truth.costs());
        let mirror = Truth::new(&negated(&values), flipped(&problems)).unwrap();
        let predicted = normals(&mut rng, values.len());
        for kind in kinds_for(&problems) {
            let at = |truth, predicted: &[f64]| {
                build(kind, None).evaluate_values(Example::new(truth), predicted).unwrap()
            };
            let (value, gradient) = at(&truth, &predicted);
            let expected = (value, negated(&gradient));
            assert_eq!(at(&mirror, &negated(&predicted)), expected, "{} on {name}", kind.name());
        }
    }
}

#[test]
fn the_same_seed_gives_the_same_results() {
    // Both sets stay alive, so their problems are equal but at different addresses.
    let sets = [families(), families()];
    for kind in Kind::all() {
        let run = |set: usize, seed| {
            let (mut rng, mut loss) = (rng(11), kind.build(None, &Setup::new(seed)).unwrap());
            let mut results = Vec::new();
            for (id, (_, problems)) in sets[set].iter().enumerate() {
                let truth = truth(&mut rng, problems);
                for predicted in
                    normals(&mut rng, 4 * truth.costs().len()).chunks(truth.costs().len())
                {
                    if kind.check(&*problems[0]).is_ok() {
                        results.push(evaluate(
                            &mut *loss,
                            Example::new(&truth).with_id(id),
                            predicted,
                        ));
                    }
                }
            }
            results
        };
        assert_eq!(run(0, 1), run(1, 1), "{}", kind.name());
        assert_eq!(
            run(0, 1) != run(0, 2),
            ["pfy", "imle"].contains(&kind.name()),
            "{}",
            kind.name()
        );
    }
}

#[test]
fn extreme_and_tied_predictions_give_finite_results() {
    let mut rng = rng(12);
    let cases: Vec<_> = families().into_iter().chain(degenerate()).collect();
    for kind in Kind::all() {
        for parameter in parameters(kind) {
            let mut loss = build(kind, parameter);
            for (id, (name, problems)) in cases.iter().enumerate() {
                if kind.check(&*problems[0]).is_err() {
                    continue;
                }
                let truth = truth(&mut rng, problems);
                for (scale, offset) in
                    [(0.0, 0.0), (0.0, -1.0), (1e30, 0.0), (1e-9, 1e6), (1.0, 0.0)]
                {
                    let noise = normals(&mut rng, truth.costs().len());
                    let predicted: Vec<f64> = noise.iter().map(|x| scale * x + offset).collect();
                    let example = Example::new(&truth).with_id(id);
                    let (value, gradient) = evaluate(&mut *loss, example, &predicted);
                    let finite = gradient.iter().chain([&value]).all(|x| x.is_finite());
                    assert!(finite, "{} {parameter:?} on {name} at {predicted:?}", kind.name());
                }
            }
        }
    }
}

#[test]
fn accumulate_adds_to_the_gradient() {
    let mut rng = rng(13);
    for (name, problems) in families() {
        let truth = truth(&mut rng, &problems);
        let predicted = normals(&mut rng, truth.costs().len());
        for kind in kinds_for(&problems) {
            let (_, alone) = evaluate(&mut *build(kind, None), Example::new(&truth), &predicted);
            let mut sum: Vec<f64> = alone.iter().map(|slope| 1.0 - slope).collect();
            build(kind, None).accumulate(Example::new(&truth), &predicted, &mut sum).unwrap();
            assert_close(&sum, &vec![1.0; sum.len()], 1e-9, (kind.name(), name));
        }
    }
}

/// A problem that offers a solver and nothing else.
#[derive(Debug)]
struct Opaque(Arc<dyn Problem>);

impl Problem for Opaque {
    fn size(&self) -> usize {
        self.0.size()
    }

    fn sense(&self) -> Sense {
        self.0.sense()
    }

    fn minimize(&self, costs: &[f64], decision: &mut Decision) -> pto_solvers::Result<bool> {
        self.0.minimize(costs, decision)
    }
}

#[test]
fn a_loss_that_does_not_apply_says_why() {
    let opaque: Problems = vec![Arc::new(Opaque(top_k(2, 1).remove(0)))];
    for (problems, expected) in [
        (top_k(2, 1), &[][..]),
        (knapsack(&[1.0, 2.0], 2.0), &["neural-sort"]),
        (opaque, &["neural-sort", "qptl", "intopt"]),
        (paths(5000, &[(0, 1), (0, 1)], &[(0, 1)]), &["neural-sort", "qptl", "intopt"]),
    ] {
        let truth = truth(&mut rng(14), &problems);
        for kind in Kind::all() {
            let evaluated = build(kind, None).evaluate_values(Example::new(&truth), &[1.0, 2.0]);
            for result in [kind.check(&*problems[0]), evaluated.map(drop)] {
                assert_eq!(
                    result.is_err(),
                    kind.name() == "pinball" || expected.contains(&kind.name()),
                    "{}",
                    kind.name()
                );
                if let Err(error) = result {
                    assert!(
                        matches!(&error, Error::NotApplicable(why) if why.contains(kind.name()))
                    );
                }
            }
        }
    }
}

#[test]
fn every_loss_is_documented_with_a_default_from_its_grid() {
    for kind in Kind::all() {
        let start = format!("| `{}` |", kind.name());
        let row = include_str!("../../README.md").lines().find(|line| line.starts_with(&start));
        let row = row.unwrap_or_else(|| panic!("the README has no row for {}", kind.name()));
        if let Some(parameter) = kind.parameter() {
            assert!(
                parameter.grid.contains(&parameter.default) && parameter.grid.is_sorted(),
                "{}",
                kind.name()
            );
            assert!(
                row.contains(&format!("`{}` ({})", parameter.name, parameter.default)),
                "{row}"
            );
        }
    }
}

#[test]
fn under_non_negative_costs_a_negative_prediction_counts_as_zero_and_can_only_rise() {
    let arcs = vec![(0, 1), (1, 2), (2, 1), (1, 3), (2, 3), (0, 2)];
    let graph = Arc::new(Graph::new(["a", "b", "c", "d"].map(String::from).into(), arcs).unwrap());
    let [plain, declared] = [false, true].map(|non_negative| {
        let trip = ShortestPath::new(graph.clone(), 0, 3).unwrap().with_non_negative(non_negative);
        Truth::single(&[2.0, 6.0, 1.0, 3.0, 2.0, 6.0], trip).unwrap().in_units_of(2.0)
    });
    let predicted = [0.5, -1.0, -2.0, 2.0, 0.5, -0.5];
    let mut directions = [0, 0];
    for kind in Kind::all()
        .iter()
        .filter(|kind| !["l2", "neural-sort", "pinball", "poisson"].contains(&kind.name()))
    {
        let at =
            |truth, costs: &[f64]| evaluate(&mut *build(kind, None), Example::new(truth), costs);
        let (value, mut slopes) = at(&plain, &predicted.map(|cost: f64| cost.max(0.0)));
        for (slope, _) in slopes.iter_mut().zip(predicted).filter(|(_, cost)| *cost < 0.0) {
            directions[usize::from(*slope > 0.0)] += usize::from(*slope != 0.0);
            *slope = slope.min(0.0);
        }
        let found = at(&declared, &predicted);
        assert_close(&[found.0], &[value], 1e-5, kind.name());
        assert_close(&found.1, &slopes, 1e-5, kind.name());
    }
    assert!(directions[0] > 0 && directions[1] > 0, "{directions:?}");
}
