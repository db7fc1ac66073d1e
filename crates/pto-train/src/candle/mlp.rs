use candle_core::{Device, Module, Tensor, Var};
use candle_nn::Linear;

use crate::network::architecture::check_weight_count;
use crate::{Architecture, Result};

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
