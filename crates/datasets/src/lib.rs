//! Tables, scenarios, splits and benchmarks for predict-then-optimize.

pub mod table;
