//! Calibration where the size of a difference within an instance decides.

use std::sync::Arc;

use atgp_loss::{Component, Recipe, Term};
use datasets::{Encoding, EncodingOptions, Input, Instance, Scenario};
use pto_losses::{Output, Setup};
use pto_solvers::{Problem, Schedule, ScheduleOptions, Sense, Storage, StorageOptions};
use pto_train::{Sample, Validator};

/// Each day's prices are `50 + 10 × x`. Its scores are right but for a scale and a level of its own.
#[test]
fn a_level_that_scores_leave_arbitrary_does_not_flatten_the_differences() {
    let store = Storage::new(&[1.0; 8], &StorageOptions::new(2.0, 1.0).with_wear_cost(6.0));
    let starts = ScheduleOptions::default().with_start_cost(6.0);
    let machine = Schedule::new(8, 4, Sense::Min, &starts);
    for problem in [Arc::new(store.unwrap()) as Arc<dyn Problem>, Arc::new(machine.unwrap())] {
        let day = |day: usize| {
            let x: Vec<f64> = (0..8).map(|slot| ((8 * day + slot).pow(2) as f64).sin()).collect();
            let prices: Vec<f64> = x.iter().map(|x| 50.0 + 10.0 * x).collect();
            Scenario::new(Instance::new(day.to_string(), x, problem.clone()).unwrap(), &prices)
        };
        let days: Vec<Scenario> = (0..60).map(day).collect::<Result<_, _>>().unwrap();
        let encoding = Encoding::fit(&days, EncodingOptions::default()).unwrap();
        let samples = Sample::encode(&encoding, &days).unwrap();
        let mut predict = |inputs: &[&Input], outputs: &mut Vec<f64>| {
            outputs.clear();
            for input in inputs {
                let at =
                    samples.iter().position(|sample| std::ptr::eq(&*sample.input, *input)).unwrap();
                let level = 20.0 * (at % 3) as f64;
                outputs.extend(samples[at].truth.costs().iter().map(|cost| 5.0 * cost + level));
            }
            Ok(())
        };
        let validator = Validator::new(&samples[..40], &samples[40..], Output::Scores);
        let fit = validator.finish(&mut predict, Vec::new()).unwrap();
        let slope = fit.member.cost(5.0) - fit.member.cost(0.0);
        assert!((slope - 1.0).abs() < 1e-9 && fit.validation.total < 1e-9, "{problem:?}: {slope}");
    }
}

#[test]
fn a_sum_of_losses_is_calibrated_unless_a_part_asks_the_solver() {
    let (l2, spo_plus) = (Component::baseline("l2", None), Component::baseline("spo-plus", None));
    for (parts, output) in [
        ([l2.clone(), l2.clone()], Output::Forecasts),
        ([Component::pairs(2), l2], Output::Scores),
        ([Component::pairs(2), spo_plus], Output::Costs),
    ] {
        let recipe = Recipe::new(parts.map(|part| Term::new(part).weighted(0.5)));
        assert_eq!(recipe.build(&Setup::new(0)).unwrap().output(), output, "{recipe}");
    }
}
