//! Tables, scenarios, splits and benchmarks for predict-then-optimize.

#[cfg(feature = "benchmarks")]
pub mod benchmarks;
mod encoding;
mod error;
mod feature;
pub mod generate;
mod group;
mod load;
mod problem;
mod scenario;
mod schema;
mod split;
pub mod table;

pub use encoding::{Encoding, EncodingOptions, Input, Values};
pub use error::{Error, Result};
pub use load::Labelled;
pub use problem::{
    CommandSpec, KnapsackSpec, LinearProgramSpec, NodeName, ProblemSpec, Setting, ShortestPathSpec,
    TopKSpec, Trip,
};
pub use scenario::{Instance, Scenario};
pub use schema::{Columns, Schema};
pub use split::{Fold, Split, Splits};
