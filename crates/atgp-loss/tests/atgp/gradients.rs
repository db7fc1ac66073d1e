use atgp_loss::rows::Pairs;
use atgp_loss::{Atgp, Component, Filter, Recipe, Term};
use pto_losses::{Example, Loss, Setup};

use crate::{assert_close, normals, truth};

fn families() -> [Component; 4] {
    [
        Component::filters(vec![Filter::new(1.0, 1.0), Filter::new(2.3, 2.0)], 5),
        Component::dense((0..7).map(|row| normals(row, 9)).collect()),
        Component::pairs(3),
        Component::decisions(6, 0.8, 1.0),
    ]
}

#[test]
fn every_family_and_their_sum_match_finite_differences() {
    for (seed, gap) in [(1, 0.0), (2, 0.3), (3, 1.0)] {
        let term = |rows| Term::new(rows).with_gamma(1.3).with_gap(gap);
        let sum = Recipe::new(families().map(|rows| term(rows).weighted(0.25)));
        for recipe in families().map(|rows| Recipe::new([term(rows)])).into_iter().chain([sum]) {
            let (truth, predicted) = (truth(&normals(seed, 9)), normals(seed + 10, 9));
            // A fresh loss repeats its random rows.
            let at = |predicted: &[f64]| {
                let mut loss = recipe.build(&Setup::new(seed).with_mean_cost(0.4)).unwrap();
                loss.evaluate_values(Example::new(&truth), predicted).unwrap()
            };
            let slope = |item: usize| {
                let [above, below] = [1e-6, -1e-6].map(|step| {
                    let mut moved = predicted.clone();
                    moved[item] += step;
                    at(&moved).0
                });
                (above - below) / 2e-6
            };
            let gradient = at(&predicted).1;
            assert!(gradient.iter().any(|slope| slope.abs() > 1e-3), "{recipe}");
            assert_close(&gradient, &(0..9).map(slope).collect::<Vec<_>>(), 1e-6);
        }
    }
}

#[test]
fn enough_partners_compare_every_pair_once() {
    let (costs, predicted) = (normals(1, 7), normals(2, 7));
    let row = |i, j| (0..7).map(|at| f64::from(i8::from(at == i) - i8::from(at == j))).collect();
    let matrix: Vec<Vec<f64>> = (0..7).flat_map(|i| (0..i).map(move |j| row(i, j))).collect();
    let truth = truth(&costs);
    let found = Atgp::new(Pairs::new(3, 5), 2.0).evaluate_values(Example::new(&truth), &predicted);
    assert_close(
        &[found.unwrap().0],
        &[atgp_loss::atgp_loss(&predicted, &costs, &matrix, 2.0)],
        1e-10,
    );
}

#[test]
fn every_family_takes_one_item_and_equal_costs() {
    for rows in families() {
        for costs in [&[2.0][..], &[2.0; 9]] {
            let recipe = Recipe::new([Term::new(rows.clone()).weighted(0.5)]);
            let mut loss = recipe.build(&Setup::new(0)).unwrap();
            let (value, gradient) =
                loss.evaluate_values(Example::new(&truth(costs)), costs).unwrap();
            assert!(gradient.iter().chain([&value]).all(|number| number.is_finite()), "{recipe}");
        }
    }
}
