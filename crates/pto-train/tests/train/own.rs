//! A candle module of the caller's own: what it is shown, and its file.

use std::io::Read;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use candle_core::{Device, Module, Tensor};
use candle_nn::ops::softmax_last_dim;
use candle_nn::{Init, linear};
use datasets::{Encoding, Scenario};
use pto_losses::{L2, Output};
use pto_solvers::Sense;
use pto_train::candle::{Network, Start};
use pto_train::{Model, Result, Sample, Settings, Validator};

use crate::data::{Shape, scenarios};

fn train(network: &Network, scenarios: &[Scenario], seed: u64) -> Result<Model> {
    let spec = network.predictor();
    let encoding = Encoding::fit(scenarios, spec.encoding_options(false)?)?;
    let (samples, mut predictor) = (Sample::encode(&encoding, scenarios)?, spec.build(&encoding)?);
    predictor.prepare(&samples, &[])?;
    let mut settings = Settings::new(40);
    (settings.learning_rate, settings.batch_size, settings.weights_seed) = (0.1, 8, seed);
    let validator = Validator::new(&samples, &[], Output::Forecasts);
    let fit = predictor.fit(&mut L2, &validator, &settings, &mut |_| ControlFlow::Continue(()))?;
    Model::blend([(1.0, fit.member.trained_as(spec, encoding))])
}

fn predictions(model: &Model, scenarios: &[Scenario]) -> Vec<Vec<f64>> {
    model.predict(scenarios.iter().map(|scenario| &*scenario.instance)).unwrap()
}

/// A linear layer whose inputs are multiplied by a fixed number that follows from the seed.
fn layer(name: &'static str) -> Network {
    Network::new(move |Start { variables, width, outputs, seed, .. }| {
        let (layer, gain) = (linear(width, outputs, variables.pp(name))?, 1.0 + (seed % 3) as f64);
        Ok(move |items: &Tensor| layer.forward(&(items * gain)?))
    })
}

#[test]
fn a_module_learns_values_in_their_own_sense_and_units_from_each_shape_of_input() {
    for shape in [Shape::Dense, Shape::PerItem] {
        let scenarios = scenarios(shape, 48, 8, Sense::Max);
        let predicted = predictions(&train(&layer("a"), &scenarios, 0).unwrap(), &scenarios);
        let truth = scenarios.iter().flat_map(|scenario| Sense::Max.costs(scenario.truth.costs()));
        let errors: f64 = predicted.concat().iter().zip(truth).map(|(a, b)| (a - b).abs()).sum();
        assert!(errors / (48.0 * 8.0) < 0.35, "{shape:?}: {errors}");
    }
}

#[test]
fn a_module_is_shown_whole_instances_without_padding() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let record = seen.clone();
    let network = Network::new(move |start: Start| {
        let (layer, record) = (linear(start.width, 1, start.variables)?, record.clone());
        Ok(move |items: &Tensor| {
            record.lock().unwrap().extend(items.to_vec3::<f32>()?);
            layer.forward(items)?.squeeze(2)
        })
    });
    let mixed = [4, 12].map(|items| scenarios(Shape::Dense, 4, items, Sense::Min)).concat();
    let model = train(&network, &mixed, 0).unwrap();
    assert!(model.regret(&mixed).unwrap().normalized().unwrap() < 0.02);
    let rows = |scenario: &Scenario| {
        let mut rows = Vec::new();
        model.encoding().encode(&scenario.instance).unwrap().append_dense(&mut rows);
        rows
    };
    let (instances, seen) = (Vec::from_iter(mixed.iter().map(rows)), seen.lock().unwrap());
    assert!(seen.len() >= 40 * 8 && seen.iter().all(|rows| instances.contains(&rows.concat())));
}

#[test]
fn a_saved_network_predicts_as_before_and_another_module_or_a_damaged_file_is_refused() {
    let (network, scenarios) = (layer("a"), scenarios(Shape::Dense, 16, 8, Sense::Max));
    let [first, second] = [1, u64::MAX - 1].map(|seed| train(&network, &scenarios, seed).unwrap());
    let members = [(1.0, first.members()[0].clone()), (3.0, second.members()[0].clone())];
    let model = Model::blend(members).unwrap();
    assert!(model.regret(&scenarios).unwrap().normalized().unwrap() < 0.02);
    let bytes = network.to_bytes(&model).unwrap();
    let opened = layer("a").open(&bytes).unwrap();
    assert_eq!(predictions(&opened, &scenarios), predictions(&model, &scenarios));
    let tensors = candle_core::safetensors::load_buffer(&bytes, &Device::Cpu).unwrap();
    assert_eq!(tensors["member.1.a.weight"].dims(), [1, 8]);

    let refusal = |network: &Network, bytes: &[u8]| network.open(bytes).unwrap_err().to_string();
    assert!(refusal(&layer("b"), &bytes).contains("no `b.weight` of shape [1, 8]"));
    let lesser =
        Network::new(|start: Start| candle_nn::linear_no_bias(8, 1, start.variables.pp("a")));
    assert!(refusal(&lesser, &bytes).contains("2 variables, not 1"));
    let version = bytes.windows(11).position(|window| window == br#"version\":1"#).unwrap() + 10;
    for (at, words) in [(version, "newer apoc"), (bytes.len() - 9, "checksum"), (8, "not a whole")]
    {
        let mut changed = bytes.clone();
        changed[at] ^= 2;
        assert!(refusal(&network, &changed).contains(words), "{words}");
    }
}

#[test]
fn starting_weights_follow_the_seed_and_candles_distributions() {
    let drawn = Arc::new(Mutex::new(Vec::new()));
    let record = drawn.clone();
    let inits = [
        Init::Randn { mean: 1.0, stdev: 2.0 },
        Init::Uniform { lo: -1.0, up: 3.0 },
        candle_nn::init::DEFAULT_KAIMING_NORMAL,
        candle_nn::init::DEFAULT_KAIMING_UNIFORM,
    ];
    let network = Network::new(move |Start { variables, .. }| {
        for (name, init) in inits.into_iter().enumerate() {
            let tensor = variables.get_with_hints((500, 8), &name.to_string(), init)?;
            record.lock().unwrap().push(tensor.flatten_all()?.to_vec1::<f32>()?);
        }
        linear(8, 1, variables)
    });
    let scenarios = scenarios(Shape::Dense, 4, 4, Sense::Min);
    let encoding = Encoding::fit(&scenarios, Default::default()).unwrap();
    let samples = Sample::encode(&encoding, &scenarios).unwrap();
    let predictor = network.predictor().build(&encoding).unwrap();
    for seed in [5, 5, 6] {
        let mut settings = Settings::new(1);
        settings.weights_seed = seed;
        let validator = Validator::new(&samples, &[], Output::Forecasts);
        predictor.fit(&mut L2, &validator, &settings, &mut |_| ControlFlow::Continue(())).unwrap();
    }
    let drawn = drawn.lock().unwrap();
    assert!(drawn[..4] == drawn[4..8] && drawn[0] != drawn[8]);
    // Kaiming's variance is 2 / inputs.
    let moments = [(1.0, 4.0), (1.0, 16.0 / 12.0), (0.0, 0.25), (0.0, 0.25)];
    for (values, (mean, variance)) in drawn.iter().zip(moments) {
        let square = values.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / 4000.0;
        assert!((square / variance - 1.0).abs() < 0.08, "{square} against {variance}");
    }
}

#[test]
fn a_module_that_does_not_fit_is_refused_by_name() {
    let scenarios = scenarios(Shape::Dense, 4, 4, Sense::Min);
    let refusal = |network: Network| train(&network, &scenarios, 0).unwrap_err().to_string();
    let pooled = Network::new(|start: Start| {
        let layer = linear(start.width, 1, start.variables)?;
        Ok(move |items: &Tensor| layer.forward(items)?.mean(1))
    });
    assert!(refusal(pooled).contains("turns [2, 4, 8] into [2, 1]"));
    let fixed = Network::new(|_| Ok(|items: &Tensor| items.sum(2)));
    assert!(refusal(fixed).contains("nothing to train"));
}

#[test]
fn a_variable_that_gets_no_gradient_is_named_once() {
    let network = Network::new(|Start { variables, width, .. }| {
        let first = linear(width, 4, variables.pp("first"))?;
        let head = linear(4, 1, variables.pp("head"))?;
        Ok(move |items: &Tensor| head.forward(&softmax_last_dim(&first.forward(items)?)?))
    });
    let (mut reader, writer) = std::io::pipe().unwrap();
    let logs = tracing_subscriber::fmt().with_writer(Mutex::new(writer)).finish();
    let scenarios = scenarios(Shape::Dense, 4, 4, Sense::Min);
    let train_both = || [network, layer("a")].map(|built| train(&built, &scenarios, 0).unwrap());
    tracing::subscriber::with_default(logs, train_both);
    let mut text = String::new();
    reader.read_to_string(&mut text).unwrap();
    assert!(
        text.lines().count() == 1 && text.contains("`first.weight` gets no gradient"),
        "{text}"
    );
}
