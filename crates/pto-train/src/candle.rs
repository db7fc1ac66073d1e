//! The back end for any candle module, trained by candle's autograd.

use candle_core::{DType, Device, Module, Tensor, Var};
use candle_nn::{AdamW, Linear, Optimizer, ParamsAdamW};
use datasets::Input;
use pto_losses::candle::mean_loss;
use pto_losses::{Example, Loss};

use crate::backend::sample;
use crate::network::architecture::check_weight_count;
use crate::{Architecture, Backend, Error, Result, Sample};

impl From<candle_core::Error> for Error {
    fn from(error: candle_core::Error) -> Self {
        Self::Backend(Box::new(error))
    }
}

/// A linear or MLP predictor as a candle module: `(rows, inputs)` to `(rows, heads)`.
#[derive(Debug, Clone)]
pub struct Mlp {
    layers: Vec<Linear>,
    variables: Vec<Var>,
}

impl Mlp {
    /// The network that [`crate::Fused`] would be with the same arguments.
    pub fn new(architecture: &Architecture, weights: &[f32]) -> Result<Self> {
        check_weight_count(architecture.weight_count(), weights)?;
        let (mut layers, mut variables) = (Vec::new(), Vec::new());
        for (depth, layer) in architecture.layers().into_iter().enumerate() {
            let by_input = depth == 0 && !architecture.hidden().is_empty();
            let shape = if !by_input {
                (layer.outputs, layer.inputs)
            } else {
                (layer.inputs, layer.outputs)
            };
            let matrix = Var::from_slice(&weights[layer.matrix], shape, &Device::Cpu)?;
            let bias = Var::from_slice(&weights[layer.bias], layer.outputs, &Device::Cpu)?;
            let by_output = if !by_input { matrix.as_tensor().clone() } else { matrix.t()? };
            layers.push(Linear::new(by_output, Some(bias.as_tensor().clone())));
            variables.extend([matrix, bias]);
        }
        Ok(Self { layers, variables })
    }

    /// Its weights, in the order of the flat vector.
    pub fn variables(&self) -> Vec<Var> {
        self.variables.clone()
    }
}

impl Module for Mlp {
    fn forward(&self, rows: &Tensor) -> candle_core::Result<Tensor> {
        let mut rows = rows.clone();
        for (depth, layer) in self.layers.iter().enumerate() {
            rows = layer.forward(&if depth == 0 { rows } else { rows.relu()? })?;
        }
        Ok(rows)
    }
}

/// Trains a module that maps `(rows, encoding.width())` to `(rows, encoding.heads())`, in `f32`.
#[derive(Debug)]
pub struct Autograd<M> {
    module: M,
    variables: Vec<Var>,
    adam: AdamW,
    device: Device,
    flat: Vec<f32>,
}

impl<M: Module> Autograd<M> {
    /// `module`, of which training changes `variables`.
    pub fn new(module: M, variables: Vec<Var>) -> Result<Self> {
        // candle's default decays the weights, which plain Adam does not.
        let adam =
            AdamW::new(variables.clone(), ParamsAdamW { weight_decay: 0.0, ..Default::default() })?;
        let device = variables.first().map_or(Device::Cpu, |variable| variable.device().clone());
        Ok(Self { module, variables, adam, device, flat: Vec::new() })
    }

    /// The module, with the weights that it has now.
    pub fn module(&self) -> &M {
        &self.module
    }

    /// The mean of `loss` over the batch, as a scalar that candle can differentiate.
    pub fn loss(&self, samples: &[Sample], batch: &[usize], loss: &mut dyn Loss) -> Result<Tensor> {
        let (mut inputs, mut examples, mut signs, mut means) = (vec![], vec![], vec![], vec![]);
        for &position in batch {
            let Sample { input, truth, mean_cost, .. } = sample(samples, position)?;
            inputs.push(&**input);
            examples.push(Example::new(truth).with_id(position));
            signs.resize(signs.len() + input.items(), truth.sense().sign() as f32);
            means.resize(signs.len(), *mean_cost as f32);
        }
        let costs = (self.outputs(&inputs)? + Tensor::new(means, &self.device)?)?;
        Ok(mean_loss(loss, &examples, &(costs * Tensor::new(signs, &self.device)?)?)?)
    }

    /// Each item's output, as one vector.
    fn outputs(&self, inputs: &[&Input]) -> Result<Tensor> {
        let width = inputs.first().map_or(1, |input| input.width());
        let mut rows = Vec::new();
        inputs.iter().for_each(|input| input.append_dense(&mut rows));
        let shape = (rows.len() / width, width);
        let all = self.module.forward(&Tensor::from_vec(rows, shape, &self.device)?)?;
        let heads = all.elem_count() / shape.0.max(1);
        let (mut picks, mut first) = (Vec::new(), 0);
        for input in inputs {
            if input.heads() > heads {
                let needed = input.heads();
                return Err(Error::Invalid(format!(
                    "the module has {heads} outputs; give it {needed}"
                )));
            }
            let places = (0..input.items()).map(|item| input.row_and_head(item));
            picks.extend(places.map(|(row, head)| ((first + row) * heads + head) as u32));
            first += input.rows();
        }
        Ok(all.flatten_all()?.index_select(&Tensor::new(picks, &self.device)?, 0)?)
    }
}

impl<M: Module> Backend for Autograd<M> {
    fn step(
        &mut self,
        samples: &[Sample],
        batch: &[usize],
        loss: &mut dyn Loss,
        learning_rate: f64,
    ) -> Result<f64> {
        let value = self.loss(samples, batch, loss)?;
        self.adam.set_learning_rate(learning_rate);
        self.adam.backward_step(&value)?;
        Ok(value.to_dtype(DType::F64)?.to_scalar()?)
    }

    fn predict(&mut self, inputs: &[&Input], outputs: &mut Vec<f64>) -> Result<()> {
        outputs.clear();
        // In pieces, so that a large validation set does not hold all its activations at once.
        for piece in inputs.chunks(64) {
            outputs.extend(self.outputs(piece)?.to_dtype(DType::F64)?.to_vec1::<f64>()?);
        }
        Ok(())
    }

    fn weights(&mut self) -> Result<&[f32]> {
        self.flat.clear();
        for variable in &self.variables {
            self.flat.extend(variable.flatten_all()?.to_vec1::<f32>()?);
        }
        Ok(&self.flat)
    }

    fn set_weights(&mut self, mut weights: &[f32]) -> Result<()> {
        check_weight_count(
            self.variables.iter().map(|variable| variable.elem_count()).sum(),
            weights,
        )?;
        for variable in &self.variables {
            let (own, rest) = weights.split_at(variable.elem_count());
            variable.set(&Tensor::from_slice(own, variable.shape(), &self.device)?)?;
            weights = rest;
        }
        Ok(())
    }
}
