#![doc = include_str!("../README.md")]

mod architecture;
mod backend;
mod calibration;
#[cfg(feature = "candle")]
pub mod candle;
mod error;
mod fused;
mod model;
mod sample;
mod train;

pub use architecture::Architecture;
pub use backend::Backend;
pub use error::{Error, Result};
pub use fused::Fused;
pub use model::{FORMAT_VERSION, Member, Model, ModelFile};
pub use sample::Sample;
pub use train::{Fit, Settings, train};
