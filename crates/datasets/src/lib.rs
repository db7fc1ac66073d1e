#![doc = include_str!("../README.md")]

// The stages that a table passes through, in order, and what runs them.
mod describe;

mod arrange;

mod features;

mod problem;

mod load;

#[cfg(feature = "benchmarks")]
#[doc(hidden)]
pub mod benchmarks;
mod error;
pub mod generate;

pub use arrange::period::Period;
pub use arrange::wide::Wide;
pub use describe::guess::Guess;
pub use describe::schema::{Columns, Schema};
pub use error::{Error, Result};
pub use features::encoding::{Encoding, EncodingOptions, Input, Values};
pub use features::lags::Lags;
pub use load::scenario::{Instance, Scenario};
pub use load::split::{Fold, Split, Splits};
pub use load::ties::TieBreak;
pub use load::{Due, Labelled, Unavailable};
pub use problem::{
    CommandSpec, KnapsackSpec, LinearProgramSpec, NodeName, OwnSolver, ProblemSpec, Setting,
    ShortestPathSpec, TopKSpec, Trip,
};
pub use pto_table as table;
