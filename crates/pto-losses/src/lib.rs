//! Losses for predict-then-optimize, each with an analytic gradient.
//!
//! ```
//! use pto_losses::{Example, Kind, Setup};
//! use pto_solvers::{Sense, TopK, Truth};
//!
//! let truth = Truth::single(&[3.0, 1.0], TopK::new(2, 1, Sense::Min)?)?;
//! let mut loss = Kind::named("l2")?.build(None, &Setup::new(0))?;
//! let mut gradient = [0.0; 2];
//! let value = loss.evaluate(Example::new(&truth), &[1.0, 1.0], &mut gradient)?;
//! assert_eq!((value, gradient), (2.0, [-2.0, 0.0]));
//! # Ok::<(), pto_losses::Error>(())
//! ```

#[cfg(feature = "candle")]
pub mod candle;
mod dbb;
mod draws;
mod error;
mod imle;
mod kind;
mod l2;
mod loss;
mod pfy;
mod spo_plus;

pub use error::{Error, Result};
pub use kind::{Kind, Parameter, Setup};
pub use l2::L2;
pub use loss::{Example, Loss, Output};
