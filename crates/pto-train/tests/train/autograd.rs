use candle_core::{Device, Module, Tensor, Var};
use candle_nn::Linear;
use pto_solvers::Sense;
use pto_train::Backend;
use pto_train::candle::Autograd;

use crate::data::{Prepared, scenarios};
use crate::{NETWORKS, distance, smooth_loss};

/// The network whose layers have these `widths`, from weights in `Architecture`'s order.
fn mlp(widths: &[usize], mut weights: &[f32]) -> (impl Module + use<>, Vec<Var>) {
    let mut take = |shape: &[usize]| {
        let values = weights.split_off(..shape.iter().product()).unwrap();
        Var::from_slice(values, shape, &Device::Cpu).unwrap()
    };
    let (mut layers, mut variables) = (Vec::new(), Vec::new());
    for (depth, &[inputs, outputs]) in widths.array_windows().enumerate() {
        let by_input = depth == 0 && widths.len() > 2;
        let matrix = take(&if by_input { [inputs, outputs] } else { [outputs, inputs] });
        let bias = take(&[outputs]);
        let by_output = if by_input { matrix.t().unwrap() } else { matrix.as_tensor().clone() };
        layers.push(Linear::new(by_output, Some(bias.as_tensor().clone())));
        variables.extend([matrix, bias]);
    }
    let module = move |rows: &Tensor| {
        let first = layers[0].forward(rows)?;
        layers[1..].iter().try_fold(first, |rows, layer| layer.forward(&rows.relu()?))
    };
    (module, variables)
}

#[test]
fn the_fused_path_has_candles_gradients_and_takes_its_adam_steps() {
    for (shape, hidden) in NETWORKS {
        // Ten instances of 48 items make two chunks.
        let data = Prepared::new(&scenarios(shape, 10, 48, Sense::Max), hidden);
        let (samples, batch) = (&data.samples, &Vec::from_iter(0..10));
        let mut fused = data.network();
        let start = fused.weights().unwrap().to_vec();
        let widths = [&[data.encoding.width()], hidden, &[data.encoding.heads()]].concat();
        let (module, variables) = mlp(&widths, &start);
        let mut candle = Autograd::new(module, variables.clone()).unwrap();

        let (value, gradient) = fused.gradient(samples, batch, &mut *smooth_loss()).unwrap();
        let scalar = candle.loss(samples, batch, &mut *smooth_loss()).unwrap();
        let slopes = scalar.backward().unwrap();
        let flat = |variable| {
            slopes.get(variable).unwrap().flatten_all().unwrap().to_vec1::<f32>().unwrap()
        };
        let expected: Vec<f32> =
            variables.iter().flat_map(|variable| flat(variable.as_tensor())).collect();
        assert!((value / f64::from(scalar.to_scalar::<f32>().unwrap()) - 1.0).abs() < 1e-5);
        assert!(distance(&gradient, &expected) < 1e-4, "{shape:?} {hidden:?}");

        let [ours, theirs] = [&mut fused as &mut dyn Backend, &mut candle].map(|backend| {
            let mut loss = smooth_loss();
            for batch in batch.chunks(3) {
                backend.step(samples, batch, &mut *loss, 0.001).unwrap();
            }
            backend.weights().unwrap().iter().zip(&start).map(|(w, s)| w - s).collect::<Vec<_>>()
        });
        assert!(distance(&ours, &theirs) < 0.01, "{shape:?} {hidden:?}");
    }
}
