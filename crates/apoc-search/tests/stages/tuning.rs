//! How a comparison tunes its methods, on validation curves that the tests script.

use apoc_search::{
    Choice, MethodResult, SearchOptions, Silent, Study, Trial, Tuned, compare, train,
};
use atgp_loss::Component;

use crate::support::{Meter, Scripted, brief, knapsacks, plain, study};

/// A linear model's own learning rate.
const RATE: f64 = 0.02;

/// How many times four its learning rate is above the default.
fn level(trial: &Trial) -> f64 {
    (trial.candidate.learning_rate / RATE).log(4.0).round()
}

fn compared(study: &Study, method: &str) -> MethodResult {
    let (test, methods) = (knapsacks(4, &Meter::claiming(1e-6)), [method.parse().unwrap()]);
    let options = SearchOptions::default();
    compare(study, &test, &methods, &options, &[3, 4], &Silent).unwrap().methods.remove(0)
}

fn brief_study() -> Study {
    study(&knapsacks(40, &Meter::claiming(1e-6)), 8, brief(4))
}

fn tuned(method: &str, script: fn(&Trial) -> Vec<f64>) -> Tuned {
    compared(&brief_study().with_executor(Scripted::new(script)), method).tuned.unwrap()
}

fn rate(script: fn(&Trial) -> Vec<f64>) -> Choice {
    tuned("l2", script).choices.remove(0)
}

#[test]
fn a_grid_is_widened_until_its_edge_loses() {
    let above = rate(|trial| vec![100.0 * (level(trial) - 3.0).abs()]);
    assert_eq!((above.chosen, above.at_edge), (64.0 * RATE, false));
    assert_eq!(above.tried, [0.25, 1.0, 4.0, 16.0, 64.0, 256.0].map(|times| times * RATE));

    let below = rate(|trial| vec![100.0 * (level(trial) + 1.0).abs()]);
    assert_eq!((below.chosen, below.tried[0], below.at_edge), (RATE / 4.0, RATE / 16.0, false));
}

#[test]
fn an_edge_that_always_wins_is_reported() {
    let lowest = rate(|trial| vec![100.0 * (level(trial) + 9.0)]);
    assert_eq!((lowest.chosen, lowest.at_edge), (RATE / 256.0, true));
}

#[test]
fn the_default_stays_against_a_lead_within_noise() {
    let kept = tuned("l2", |trial| vec![10.0 - 1e-6 * level(trial)]);
    assert_eq!((kept.choices[0].chosen, kept.saving.unwrap().mean), (RATE, 0.0));
}

#[test]
fn the_default_stays_against_one_lucky_fold() {
    let lucky = rate(|trial| match (level(trial), trial.fold) {
        (0.0, _) => vec![100.0],
        (2.0, Some(0)) => vec![0.0],
        _ => vec![200.0],
    });
    assert_eq!(lucky.chosen, RATE);
}

#[test]
fn the_parameter_is_tuned_again_once_the_rate_has_moved() {
    // The default lambda of 10 is the best at the default rate, and 1 is at the best rate.
    let found = tuned("dbb", |trial| {
        let Component::Baseline { parameter, .. } = trial.candidate.recipe.terms[0].component
        else {
            panic!("dbb is a baseline")
        };
        vec![match (parameter, level(trial)) {
            (Some(1.0), 1.0) => 100.0,
            (Some(10.0), 1.0) => 200.0,
            (Some(10.0), 0.0) => 300.0,
            _ => 400.0,
        }]
    });
    assert_eq!(found.to_string(), "lambda = 1, learning_rate = 0.08");
}

#[test]
fn the_untuned_regret_is_what_training_with_the_defaults_reports() {
    for refit in [true, false] {
        let study = study(&knapsacks(40, &Meter::claiming(1e-6)), 8, |options| {
            brief(4)(options);
            options.refit = Some(refit);
        });
        let study =
            study.with_executor(Scripted::new(|trial| vec![100.0 * (level(trial) - 1.0).abs()]));
        let result = compared(&study, "l2");
        assert_eq!(result.losses[0].learning_rate, 4.0 * RATE);
        let untuned = |seed| train(&study, &[plain("l2")], seed, &Silent).unwrap().validation;
        let expected = (untuned(3).mean() + untuned(4).mean()) / 2.0;
        let own = (result.validation[0].mean() + result.validation[1].mean()) / 2.0;
        let tuned = result.tuned.unwrap();
        assert_eq!(tuned.untuned_validation, Some(expected));
        assert!(own != expected && (tuned.saving.unwrap().mean - (expected - own)).abs() < 1e-9);
    }
}
