//! The bridge from any [`Loss`] to candle's autograd.

use candle_core::{DType, Error, Result, Tensor};

use crate::{Example, Loss};

/// The mean of `loss` over `examples`, as a scalar that candle can differentiate.
///
/// `predicted` holds the examples' predicted values one after another, in any shape, in the
/// problems' own sense.
///
/// ```
/// use candle_core::{Device, Var};
/// use pto_losses::{Example, L2};
/// use pto_solvers::{Sense, TopK, Truth};
///
/// let truth = Truth::single(&[3.0, 1.0], TopK::new(2, 1, Sense::Max)?)?;
/// let predicted = Var::new(&[1f32, 1.0], &Device::Cpu)?;
/// let loss = pto_losses::candle::mean_loss(&mut L2, &[Example::new(&truth)], &predicted)?;
/// let gradients = loss.backward()?;
/// assert_eq!(gradients.get(&predicted).unwrap().to_vec1::<f32>()?, [-2.0, 0.0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn mean_loss(loss: &mut dyn Loss, examples: &[Example], predicted: &Tensor) -> Result<Tensor> {
    let values: Vec<f64> = predicted.flatten_all()?.to_dtype(DType::F64)?.to_vec1()?;
    let expected = examples.iter().map(|example| example.truth.costs().len()).sum();
    if values.len() != expected {
        return Err(Error::wrap(pto_solvers::Error::Size { expected, found: values.len() }));
    }
    let share = 1.0 / examples.len().max(1) as f64;
    let (mut mean, mut gradient) = (0.0, Vec::with_capacity(expected));
    for &example in examples {
        let of_example = &values[gradient.len()..][..example.truth.costs().len()];
        let (value, slopes) = loss.evaluate_values(example, of_example).map_err(Error::wrap)?;
        mean += share * value;
        gradient.extend(slopes.iter().map(|slope| share * slope));
    }
    with_gradient(predicted, mean, &gradient)
}

/// `value + g · (ĉ − detach(ĉ))`: a scalar equal to `value` whose gradient in `predicted` is `g`.
pub fn with_gradient(predicted: &Tensor, value: f64, gradient: &[f64]) -> Result<Tensor> {
    let gradient = Tensor::new(gradient, predicted.device())?
        .reshape(predicted.shape())?
        .to_dtype(predicted.dtype())?;
    (gradient * (predicted - predicted.detach())?)?.sum_all()? + value
}
