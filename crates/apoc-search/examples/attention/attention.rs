//! One head of attention across an instance's items, and a linear layer on what it gathers.

use candle_core::{D, Module, Result, Tensor};
use candle_nn::ops::softmax;
use candle_nn::{Linear, linear, linear_no_bias};
use pto_train::candle::Start;

const SIZE: usize = 4;

pub struct Attention {
    query: Linear,
    key: Linear,
    own: Linear,
    gathered: Linear,
}

impl Attention {
    pub fn new(Start { variables, width, outputs, .. }: Start) -> Result<Self> {
        Ok(Self {
            query: linear_no_bias(width, SIZE, variables.pp("query"))?,
            key: linear_no_bias(width, SIZE, variables.pp("key"))?,
            own: linear(width, outputs, variables.pp("own"))?,
            gathered: linear_no_bias(width, outputs, variables.pp("gathered"))?,
        })
    }
}

impl Module for Attention {
    /// `(instances, items, width)` to `(instances, items, outputs)`.
    fn forward(&self, items: &Tensor) -> Result<Tensor> {
        let likeness = items.apply(&self.query)?.matmul(&items.apply(&self.key)?.t()?)?;
        // candle's `softmax_last_dim` has no gradient.
        let attention = softmax(&(likeness / SIZE as f64)?, D::Minus1)?;
        items.apply(&self.own)? + attention.matmul(&items.apply(&self.gathered)?)?
    }
}
