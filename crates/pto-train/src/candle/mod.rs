//! Any candle module as a predictor, trained by candle's autograd.

mod autograd;
mod file;
mod network;
mod variables;

pub use autograd::Autograd;
pub use network::{Network, Start};

impl From<candle_core::Error> for crate::Error {
    fn from(error: candle_core::Error) -> Self {
        Self::Backend(Box::new(error))
    }
}
