#![doc = include_str!("../README.md")]

mod budget;
mod compare;
mod curves;
mod ensemble;
mod error;
mod executor;
mod learner;
mod options;
// Public for its tests only: a search takes a policy by name.
#[doc(hidden)]
pub mod policy;
mod race;
mod runner;
mod search;
mod space;
mod study;
mod trial;
mod tune;

pub use compare::{Comparison, Estimate, Method, MethodResult, Skipped, compare};
pub use ensemble::{Trained, train};
pub use error::{BestSoFar, Error, Result};
pub use executor::{Executor, Local};
pub use options::{ModelKind, ModelOptions, SearchOptions, SpaceKind, TrainOptions};
pub use runner::{Observer, Record, Silent};
pub use search::{Found, search};
pub use study::Study;
pub use trial::{Candidate, Trial};
pub use tune::tune;
