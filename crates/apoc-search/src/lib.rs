#![doc = include_str!("../README.md")]

mod auto;
mod budget;
mod clock;
mod compare;
mod curves;
mod ensemble;
mod error;
mod executor;
mod forecast;
mod halt;
mod learner;
mod options;
mod outlook;
// Public for its tests only: a search takes a policy by name.
#[doc(hidden)]
pub mod policy;
mod pool;
mod race;
mod refit;
mod runner;
mod score;
mod search;
mod space;
mod study;
mod trial;
mod tune;

pub use auto::Part;
pub use compare::{Choice, Comparison, Estimate, Method, MethodResult, Skipped, Tuned, compare};
pub use ensemble::{Shortfall, Trained, train};
pub use error::{BestSoFar, Error, Result};
pub use executor::{Executor, Local};
#[doc(hidden)]
pub use forecast::forecaster;
pub use options::{Effort, ModelKind, ModelOptions, SearchOptions, SpaceKind, TrainOptions};
pub use outlook::Outlook;
pub use pool::PoolStore;
#[doc(hidden)]
pub use refit::{refit, refit_share};
pub use runner::{Observer, Record, Silent};
pub use search::{Found, search};
pub use study::Study;
pub use trial::{Candidate, Trial};
pub use tune::tune;
