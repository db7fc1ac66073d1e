//! Tables, scenarios, splits and benchmarks for predict-then-optimize.

pub mod table;

#[cfg(feature = "benchmarks")]
pub mod benchmarks;
pub mod generate;
