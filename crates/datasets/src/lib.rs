#![doc = include_str!("../README.md")]

// In this order, each module uses only those above it.
mod error;

mod time;
mod warning;

mod describe;
mod ties;

mod arrange;
mod scenario;

mod features;
mod problem;
mod rules;

mod guess;
mod schema;

mod load;

#[cfg(feature = "benchmarks")]
#[doc(hidden)]
pub mod benchmarks;
pub mod generate;

pub use describe::columns::{Columns, Duplicates, MissingRows, Wide};
pub use describe::filter::Filter;
pub use describe::fold::Fold;
pub use describe::past::{History, Lags};
pub use error::{Error, Result};
pub use features::encoding::{Encoding, EncodingOptions, HistoryUse, Input, Norm, Values};
pub use features::holidays::Country;
pub use guess::proposal::Guess;
pub use load::due::{Due, Unavailable, Undecided};
pub use load::labelled::Labelled;
pub use load::loader::{Loaded, Loader};
pub use load::split::Split;
pub use load::splits::Splits;
pub use load::today::Today;
pub use load::walk::{Walk, Window};
pub use problem::*;
pub use pto_table as table;
pub use rules::Rule;
pub use rules::Rules;
pub use scenario::{Instance, Scenario};
pub use schema::Schema;
pub use schema::source::Source;
pub use ties::TieBreak;
pub use time::clock::{Clock, DayStart, Stamps};
pub use time::every::Every;
pub use time::period::Period;
pub use time::slots::SlotTimes;
pub use time::span::TimeSpan;
pub use time::zone::Zone;
pub use warning::{Warning, WarningCode};
