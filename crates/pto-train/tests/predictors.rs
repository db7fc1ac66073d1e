//! What every kind of predictor must do, blends of them, and calibration from predictions alone.

use std::ops::ControlFlow;
use std::sync::Arc;

use atgp_loss::{Component, Recipe, Term};
use datasets::table::{Format, Table};
use datasets::{Columns, Encoding, EncodingOptions, Input, Instance, Loader, Scenario};
use pto_losses::{Output, Setup};
use pto_solvers::{Knapsack, Problem, Sense, TopK};
use pto_train::{
    Member, Model, ModelFile, PredictorKind, PredictorSpec, Sample, Settings, Validator,
};

const ITEMS: usize = 8;

/// An item's cost is `10 + 3 × x`, where `x` is its first feature.
fn days(problem: impl Problem + 'static) -> Vec<Scenario> {
    let problem = Arc::new(problem);
    let day = |day: usize| {
        let feature = |at: usize| ((2 * ITEMS * day + at) as f64).powi(2).sin();
        let features: Vec<f64> = (0..2 * ITEMS).map(feature).collect();
        let costs: Vec<f64> = features.chunks(2).map(|x| 10.0 + 3.0 * x[0]).collect();
        let instance = Instance::new(day.to_string(), features, problem.clone()).unwrap();
        Scenario::new(instance, &costs).unwrap()
    };
    (0..50).map(day).collect()
}

fn cheapest_two() -> Vec<Scenario> {
    days(TopK::new(ITEMS, 2, Sense::Min).unwrap())
}

fn fit(spec: &PredictorSpec, component: Component, days: &[Scenario]) -> Member {
    let encoding = Encoding::fit(days, spec.encoding_options(false).unwrap()).unwrap();
    let samples = Sample::encode(&encoding, days).unwrap();
    let predictor = spec.build(&encoding).unwrap();
    let setup = Setup::new(0).with_mean_cost(encoding.mean_cost());
    let mut loss = Recipe::new([Term::new(component)]).build(&setup).unwrap();
    let mut settings = Settings::new(150);
    settings.learning_rate = predictor.learning_rate();
    let validator = Validator::new(&samples, &[], loss.output());
    let fit = predictor.fit(&mut *loss, &validator, &settings, &mut |_| ControlFlow::Continue(()));
    let member = fit.unwrap().member;
    assert!(predictor.effort(&samples) > 0.0 && member.weights().len() <= predictor.weight_count());
    member.trained_as(spec.clone(), encoding)
}

fn predictions(model: &Model, days: &[Scenario]) -> Vec<f64> {
    model.predict(days.iter().map(|day| &*day.instance)).unwrap().concat()
}

fn reopened(model: &Model) -> Model {
    let table = Table::from_reader("t", &b"day,x,cost\n1,2,3\n1,3,4\n"[..], &Format::default());
    let problem = serde_json::from_str(r#"{"kind": "top-k", "k": 2, "sense": "min"}"#).unwrap();
    let (schema, _) =
        Loader::new(Columns::new("day", "cost"), problem).solve(&table.unwrap()).unwrap();
    let bytes = ModelFile::new(model.clone(), schema).to_bytes().unwrap();
    ModelFile::from_bytes(&bytes).unwrap().model
}

#[test]
fn every_kind_learns_with_unlike_losses_repeats_and_survives_its_file() {
    let days = cheapest_two();
    let losses = ["l2", "spo-plus"].map(|kind| Component::baseline(kind, None));
    for kind in PredictorKind::all() {
        let spec = PredictorSpec::new(kind.name());
        for loss in losses.iter().chain([&Component::pairs(3)]) {
            let member = fit(&spec, loss.clone(), &days[..40]);
            assert_eq!(member, fit(&spec, loss.clone(), &days[..40]), "{spec} with {loss}");
            let model = Model::blend([(1.0, member)]).unwrap();
            // Choosing at random has a regret of about 5.
            assert!(model.regret(&days[40..]).unwrap().mean() < 0.2, "{spec} with {loss}");
            assert_eq!(reopened(&model), model);
        }
    }
}

#[test]
fn every_kind_refuses_weights_and_shapes_that_are_not_its_own() {
    let encoding = Encoding::fit(&cheapest_two(), EncodingOptions::default()).unwrap();
    for kind in PredictorKind::all() {
        let spec = PredictorSpec::new(kind.name());
        assert!(spec.build(&encoding).unwrap().load(&[1.0]).is_err(), "{spec}");
        let error = spec.with("zzz", 1).build(&encoding).unwrap_err().to_string();
        assert!(error.contains("zzz") && error.contains(kind.name()), "{error}");
    }
    let error = PredictorSpec::new("forest").build(&encoding).unwrap_err().to_string();
    assert!(error.contains("`forest`") && error.contains("linear, mlp"), "{error}");
}

#[test]
fn a_blend_of_a_linear_member_and_an_mlp_is_their_weighted_mean_before_and_after_saving() {
    let days = cheapest_two();
    // They differ in their inputs and, having learned from different days, in their unit of cost.
    let linear = fit(&PredictorSpec::new("linear"), Component::baseline("l2", None), &days[..9]);
    let mlp = fit(&PredictorSpec::new("mlp").with("hidden", [8]), Component::pairs(3), &days[..40]);
    let [a, b] = [&linear, &mlp].map(|member| Model::blend([(1.0, member.clone())]).unwrap());
    assert!(a.encoding().width() < b.encoding().width());
    assert_ne!(a.encoding().unit(), b.encoding().unit());

    let blend = Model::blend([(1.0, linear.clone()), (3.0, mlp)]).unwrap();
    assert_eq!(blend.shares(), [0.25, 0.75]);
    let [a, b, both] = [&a, &b, &blend].map(|model| predictions(model, &days[40..]));
    for ((a, b), both) in a.iter().zip(&b).zip(&both) {
        assert!((0.25 * a + 0.75 * b - both).abs() < 1e-9, "{a}, {b}, {both}");
    }
    assert_eq!(predictions(&reopened(&blend), &days[40..]), both);
    for weight in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert!(Model::blend([(weight, linear.clone())]).is_err());
    }
}

/// The costs that outputs of `scale × x + 7` stand for at `x` = 0 and 1, and their regret.
fn calibrated(days: &[Scenario], output: Output, scale: f64) -> ([f64; 2], f64, Encoding) {
    let encoding = Encoding::fit(days, EncodingOptions::default()).unwrap();
    let samples = Sample::encode(&encoding, days).unwrap();
    let mut predict = |inputs: &[&Input], outputs: &mut Vec<f64>| {
        outputs.clear();
        for input in inputs {
            let at =
                samples.iter().position(|sample| std::ptr::eq(&*sample.input, *input)).unwrap();
            outputs.extend(days[at].instance.features().chunks(2).map(|x| scale * x[0] + 7.0));
        }
        Ok(())
    };
    let validator = Validator::new(&samples[..40], &samples[40..], output);
    let fit = validator.finish(&mut predict, Vec::new()).unwrap();
    assert_eq!(validator.check(&mut predict).unwrap(), fit.validation.mean());
    let unit = encoding.sense().sign() * encoding.unit();
    let line = [0.0, 1.0].map(|x| unit * fit.member.cost(scale * x + 7.0));
    (line, fit.validation.total, encoding)
}

fn knapsack() -> Vec<Scenario> {
    days(Knapsack::new(vec![1.0, 2.0, 3.0, 4.0, 1.5, 2.5, 3.5, 4.5], 8.0).unwrap())
}

#[test]
fn scores_are_calibrated_to_the_true_line() {
    // Profits are negative costs, so good scores for the knapsack fall as `x` rises.
    for (days, scale) in [(cheapest_two(), 50.0), (knapsack(), -50.0)] {
        let ([low, high], regret, _) = calibrated(&days, Output::Scores, scale);
        assert!((low - 10.0).abs() < 1e-9 && (high - 13.0).abs() < 1e-9, "{low}, {high}");
        assert!(regret < 1e-9);
    }
}

#[test]
fn calibration_never_changes_the_decisions_that_a_loss_trained() {
    // Scores in the wrong order keep it.
    let ([low, high], ..) = calibrated(&cheapest_two(), Output::Scores, -50.0);
    assert!(high < low);
    // A forecast is taken as it is.
    let ([low, high], _, encoding) = calibrated(&cheapest_two(), Output::Forecasts, 50.0);
    assert!((low / encoding.unit() - encoding.mean_cost() - 7.0).abs() < 1e-9);
    assert!(((high - low) / encoding.unit() - 50.0).abs() < 1e-9);
    // A knapsack depends on the offset, so costs are only multiplied.
    let ([low, high], _, encoding) = calibrated(&knapsack(), Output::Costs, -50.0);
    let trained = [7.0, -43.0].map(|output| output + encoding.mean_cost());
    assert!((high - low - 3.0).abs() < 1e-9 && (high / low - trained[1] / trained[0]).abs() < 1e-9);
}
