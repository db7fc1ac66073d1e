#![doc = include_str!("../README.md")]

mod estimate;
mod evidence;
mod ledger;
mod list;
mod sentences;
mod simulator;
mod trend;
mod verdict;

pub use estimate::{Estimate, Paired};
pub use evidence::{Evidence, MODEL, MethodKind, Outcome, RegretSummary, Stretch, Usage};
pub use ledger::{DecisionId, Ledger, Method, is_rounding, times};
pub use simulator::{Account, Episode, Error, Result, Simulator, effort};
pub use trend::{Period, Trend};
pub use verdict::{Support, Verdict};
