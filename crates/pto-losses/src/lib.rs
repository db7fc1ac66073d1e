#![doc = include_str!("../README.md")]

mod cached;
#[cfg(feature = "candle")]
pub mod candle;
mod dbb;
mod draws;
mod error;
mod imle;
mod intopt;
mod kind;
mod kinds;
mod l2;

mod loss;
mod ltr_listwise;
mod ltr_pairwise;
mod nce;
mod neural_sort;
mod per_problem;
mod pfy;
mod pg;
mod pinball;
mod poisson;
mod qptl;
mod relaxed;
mod softmax;
mod spo_plus;

pub use error::{Error, Result};
pub use kind::{Kind, Parameter, Setup, require_linear};
pub use l2::L2;

pub use loss::{Example, Loss, Observed, Output};
pub use pinball::Pinball;
pub use poisson::LogScale;
