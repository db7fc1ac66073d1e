#![doc = include_str!("../README.md")]

mod backend;
mod builder;
mod calibration;
#[cfg(feature = "candle")]
pub mod candle;
mod error;
mod kind;
mod member;
mod model;
mod network;
mod order;
mod own;
mod predictor;
mod sample;
mod spec;
mod train;
mod trees;
mod validation;
mod weights;

pub use backend::{Backend, batch_loss};
pub use error::{Error, Result};
pub use kind::PredictorKind;
pub use member::Member;
pub use model::{FORMAT_VERSION, Forecaster, Hedge, Interval, Model, ModelFile};
pub use network::{Architecture, Fused};
pub use order::misorder;
pub use predictor::Predictor;
pub use sample::{Predict, Sample};
pub use spec::{Inputs, PredictorSpec};
pub use train::{Settings, train};
pub use validation::{Criterion, Fit, Validator, by_sample, regret};
