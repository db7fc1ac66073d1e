//! Trees with l2 beside LightGBM, on the same generated inputs and with the same settings.

use std::f64::consts::PI;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Instant;

use datasets::{Encoding, EncodingOptions, Input, Instance, Scenario};
use pto_losses::{L2, Output};
use pto_solvers::{Sense, TopK};
use pto_train::{PredictorSpec, Sample, Settings, Validator};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::{Value, json};

use super::rig::Rig;
use super::{Rows, duration, median};
use crate::Outcome;

/// The training instances, their numeric columns, and their one-hot categories.
const TABLES: [(usize, usize, usize); 3] = [(200, 20, 0), (1000, 20, 4), (4000, 40, 0)];
const ITEMS: usize = 25;
const LEVELS: usize = 12;
const HELD_OUT: usize = 1000;
const ROUNDS: usize = 200;
const RATE: f64 = 0.08;

pub fn beside_lightgbm(rig: &Rig) -> Outcome<Rows> {
    let header = ["Rows", "Columns", "apoc", "LightGBM", "Ratio", "Ratio of squared errors"];
    let mut rows = vec![header.map(String::from).to_vec()];
    let shape =
        json!({"leaves": 31, "leaf_items": 30, "feature_share": 0.6, "ridge": 1, "bins": 127});
    for (instances, numbers, categories) in TABLES {
        let scenarios = generate(instances + HELD_OUT, numbers, categories)?;
        let mut options = EncodingOptions::default();
        options.context = false;
        let encoding = Encoding::fit(&scenarios[..instances], options)?;
        let samples = Sample::encode(&encoding, &scenarios)?;
        let table = rig.scratch.path().join("table.f32");
        std::fs::write(&table, bytes(&samples))?;
        let mut runs = Vec::new();
        for seed in 0..rig.repeats as u64 {
            let request = json!({
                "table": table, "columns": encoding.width(), "train": instances * ITEMS,
                "shape": shape, "rounds": ROUNDS, "rate": RATE, "seed": seed,
            });
            let [seconds, error] = fit(&shape, &encoding, samples.split_at(instances), seed)?;
            let [their_seconds, their_error]: [f64; 2] = rig.script("boosting.py", &request)?;
            runs.push([seconds, their_seconds, error / their_error]);
        }
        let [ours, theirs, errors] = [0, 1, 2].map(|at| median(runs.iter().map(|run| run[at])));
        rows.push(vec![
            (instances * ITEMS).to_string(),
            encoding.width().to_string(),
            duration(ours),
            duration(theirs),
            format!("{:.2}", ours / theirs),
            format!("{errors:.3}"),
        ]);
    }
    Ok(rows)
}

/// Friedman's first function of five of the numbers, plus an effect of each category, plus noise.
fn generate(instances: usize, numbers: usize, categories: usize) -> Outcome<Vec<Scenario>> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let problem = Arc::new(TopK::new(ITEMS, 5, Sense::Min)?);
    let instance = |id: usize| {
        let (mut features, mut costs) = (Vec::new(), Vec::new());
        for _ in 0..ITEMS {
            let x: Vec<f64> = (0..numbers).map(|_| random.random()).collect();
            let mut cost = 10.0 * (PI * x[0] * x[1]).sin() + 20.0 * (x[2] - 0.5).powi(2);
            cost += 10.0 * x[3] + 5.0 * x[4] + random.sample::<f64, _>(StandardNormal);
            features.extend(x);
            for category in 0..categories {
                let level = random.random_range(0..LEVELS);
                features.extend((0..LEVELS).map(|category| f64::from(category == level)));
                cost += ((category * LEVELS + level) as f64).powi(2).sin();
            }
            costs.push(cost);
        }
        Ok(Scenario::new(Instance::new(id.to_string(), features, problem.clone())?, &costs)?)
    };
    (0..instances).map(instance).collect()
}

/// Every item's inputs, and then every item's target.
fn bytes(samples: &[Sample]) -> Vec<u8> {
    let mut values = Vec::new();
    samples.iter().for_each(|sample| sample.input.append_dense(&mut values));
    values.extend(targets(samples).map(|target| target as f32));
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn targets(samples: &[Sample]) -> impl Iterator<Item = f64> {
    samples
        .iter()
        .flat_map(|sample| sample.truth.costs().iter().map(|cost| cost - sample.mean_cost))
}

/// The seconds to bin and train, and the mean squared error on `held_out`.
fn fit(
    shape: &Value,
    encoding: &Encoding,
    (train, held_out): (&[Sample], &[Sample]),
    seed: u64,
) -> Outcome<[f64; 2]> {
    let mut spec = PredictorSpec::new("trees");
    spec.shape = serde_json::from_value(shape.clone())?;
    let trees = spec.build(encoding)?;
    let mut settings = Settings::new(ROUNDS);
    (settings.batch_size, settings.learning_rate, settings.seed) = (train.len() / 2, RATE, seed);
    let (validator, started) = (Validator::new(train, &[], Output::Forecasts), Instant::now());
    let fit = trees.fit(&mut L2, &validator, &settings, &mut |_| ControlFlow::Continue(()))?;
    let seconds = started.elapsed().as_secs_f64();
    let inputs: Vec<&Input> = held_out.iter().map(|sample| &*sample.input).collect();
    let mut outputs = Vec::new();
    trees.load(fit.member.weights())?(&inputs, &mut outputs)?;
    let squares = targets(held_out).zip(&outputs).map(|(target, output)| (target - output).powi(2));
    Ok([seconds, squares.sum::<f64>() / outputs.len() as f64])
}
