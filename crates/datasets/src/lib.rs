#![doc = include_str!("../README.md")]

#[cfg(feature = "benchmarks")]
#[doc(hidden)]
pub mod benchmarks;
mod encoding;
mod error;
mod feature;
mod fill;
pub mod generate;
mod group;
mod guess;
mod lags;
mod likeness;
mod load;
#[cfg(any(feature = "benchmarks", feature = "npz"))]
mod npy;
mod order;
mod period;
mod problem;
mod scenario;
mod schema;
mod split;
pub mod table;
mod ties;
mod wide;

pub use encoding::{Encoding, EncodingOptions, Input, Values};
pub use error::{Error, Result};
pub use guess::Guess;
pub use lags::Lags;
pub use load::{Due, Labelled, Unavailable};
pub use period::Period;
pub use problem::{
    CommandSpec, KnapsackSpec, LinearProgramSpec, NodeName, OwnSolver, ProblemSpec, Setting,
    ShortestPathSpec, TopKSpec, Trip,
};
pub use scenario::{Instance, Scenario};
pub use schema::{Columns, Schema};
pub use split::{Fold, Split, Splits};
pub use ties::TieBreak;
pub use wide::Wide;
