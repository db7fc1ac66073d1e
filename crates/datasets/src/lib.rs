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
mod guard;
mod rules;
mod time;

pub use arrange::wide::Wide;
pub use describe::columns::{Columns, Duplicates};
pub use describe::filter::Filter;
pub use describe::fold::Fold;
pub use describe::guess::proposal::Guess;
pub use describe::schema::Schema;
pub use error::{Error, Result};
pub use features::encoding::{Encoding, EncodingOptions, HistoryUse, Input, Values};
pub use features::history::History;
pub use features::lags::Lags;
pub use features::source::Source;
pub use guard::{Warning, WarningCode};
pub use load::due::{Due, Unavailable, Undecided};
pub use load::labelled::Labelled;
pub use load::loader::{Loaded, Loader};
pub use load::scenario::{Instance, Scenario};
pub use load::split::Split;
pub use load::splits::Splits;
pub use load::ties::TieBreak;
pub use load::walk::{Walk, Window};
pub use problem::{
    Absent, Amount, CommandSpec, KnapsackSpec, LimitSpec, LinearProgramSpec, Most, NodeName,
    OwnSolver, ProblemSpec, ScheduleSpec, SelectionSpec, Setting, ShortestPathSpec, StorageSpec,
    TopKSpec, Trip, Variables,
};
pub use pto_table as table;
pub use rules::Rule;
pub use rules::Rules;
pub use time::clock::{Clock, DayStart, Stamps};
pub use time::every::Every;
pub use time::period::Period;
pub use time::span::TimeSpan;
pub use time::zone::Zone;
