use std::ops::Range;

use datasets::{Encoding, Input};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::{Error, Result};

/// The most weights in one network: 80 MB of them, and seven times that while it trains.
const MAX_WEIGHTS: usize = 20_000_000;
/// These two bound the activations, which the count of weights does not.
const MAX_LAYERS: usize = 64;
const MAX_UNITS: usize = 16_384;
/// The output layer starts small, so that early predictions are near the mean cost.
const HEAD_GAIN: f32 = 0.1;

/// The shape of a linear or MLP predictor: ReLU layers, then one linear output per head or quantile.
///
/// Its weights are one flat vector: each layer's matrix, row by row, and then its biases. The first
/// hidden layer's matrix is `inputs × outputs`, and every other is `outputs × inputs`.
#[derive(Debug, Clone, PartialEq)]
pub struct Architecture {
    inputs: usize,
    hidden: Vec<usize>,
    heads: usize,
}

/// Where one layer's numbers lie in the flat vector.
#[derive(Debug, Clone)]
pub(crate) struct Layer {
    pub(crate) inputs: usize,
    pub(crate) outputs: usize,
    pub(crate) matrix: Range<usize>,
    pub(crate) bias: Range<usize>,
}

impl Architecture {
    /// A network for `encoding`'s inputs. Without `hidden` layers it is linear.
    pub fn new(encoding: &Encoding, hidden: &[usize]) -> Result<Self> {
        let (inputs, heads) = (encoding.width(), encoding.heads() * encoding.quantiles());
        if hidden.contains(&0) {
            return Err(Error::Invalid("model.hidden has a layer of size 0; remove it".into()));
        }
        if hidden.len() > MAX_LAYERS || hidden.iter().any(|&units| units > MAX_UNITS) {
            return Err(Error::Invalid(format!(
                "model.hidden passes the limit of {MAX_LAYERS} layers of {MAX_UNITS} units; use a \
                 smaller network"
            )));
        }
        let widths: Vec<usize> = [&[inputs], hidden, &[heads]].concat();
        let count: f64 =
            widths.windows(2).map(|pair| (pair[0] as f64 + 1.0) * pair[1] as f64).sum();
        if count > MAX_WEIGHTS as f64 {
            return Err(Error::Invalid(format!(
                "the network has {count} weights and the limit is {MAX_WEIGHTS}; \
                 use smaller layers in model.hidden"
            )));
        }
        Ok(Self { inputs, hidden: hidden.to_vec(), heads })
    }

    /// The hidden layers' sizes.
    pub fn hidden(&self) -> &[usize] {
        &self.hidden
    }

    /// The length of the flat weight vector.
    pub fn weight_count(&self) -> usize {
        self.layers().last().map_or(0, |layer| layer.bias.end)
    }

    /// The multiplications in a forward pass over `input`.
    pub(crate) fn multiplications(&self, input: &Input) -> usize {
        let layers = self.layers();
        let Some((head, hidden)) = layers.split_last() else { return 0 };
        let per_row: usize = hidden.iter().skip(1).map(|layer| layer.matrix.len()).sum();
        let first = hidden.first().map_or(0, |layer| input.stored_values() * layer.outputs);
        first + input.rows() * per_row + input.outputs() * head.inputs
    }

    /// Starting weights, uniform within `±1/√inputs`, from our own generator so that they repeat.
    pub fn initial_weights(&self, seed: u64) -> Vec<f32> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut weights = Vec::with_capacity(self.weight_count());
        for (position, layer) in self.layers().iter().enumerate() {
            let gain = if position == self.hidden.len() { HEAD_GAIN } else { 1.0 };
            let bound = gain / (layer.inputs as f32).sqrt();
            let count = layer.matrix.len() + layer.bias.len();
            weights.extend((0..count).map(|_| bound * (2.0 * random.random::<f32>() - 1.0)));
        }
        weights
    }

    /// The hidden layers, then the output layer.
    pub(crate) fn layers(&self) -> Vec<Layer> {
        let (mut inputs, mut start) = (self.inputs, 0);
        let layer = |&outputs: &usize| {
            let matrix = start..start + inputs * outputs;
            let layer = Layer { inputs, outputs, bias: matrix.end..matrix.end + outputs, matrix };
            (inputs, start) = (outputs, layer.bias.end);
            layer
        };
        self.hidden.iter().chain([&self.heads]).map(layer).collect()
    }

    pub(crate) fn check_input(&self, input: &Input) -> Result<()> {
        if input.width() != self.inputs || input.heads() * input.quantiles() > self.heads {
            return Err(Error::Invalid(
                "the input does not fit the network; make both from the same encoding".into(),
            ));
        }
        Ok(())
    }
}

pub(crate) fn check_weight_count(expected: usize, weights: &[f32]) -> Result<()> {
    if weights.len() != expected {
        let found = weights.len();
        return Err(Error::Invalid(format!("the network has {expected} weights, not {found}")));
    }
    Ok(())
}
