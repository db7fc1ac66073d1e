#![doc = include_str!("../README.md")]

mod compare;
mod curves;
mod ensemble;
mod error;

mod forecast;
mod halt;
mod observer;
mod options;
mod outlook;
pub mod policy;
mod pool;
mod propose;
mod race;
mod runner;
mod search;
mod study;
mod trial;
mod tune;

pub use compare::{Choice, Comparison, Method, MethodResult, Skipped, Tuned, compare};
pub use ensemble::{BlendPart, Shortfall, Trained, refit, refit_share, train};
pub use error::{BestSoFar, Error, Result};

pub use forecast::forecaster;
pub use observer::{Observer, Silent};
pub use options::{Effort, ModelKind, ModelOptions, SearchOptions, SpaceKind, TrainOptions};
pub use outlook::Outlook;
pub use pool::PoolStore;
pub use pto_sim::Estimate;
pub use runner::Record;
pub use search::{Found, search};
pub use study::{Executor, Local, Study};
pub use trial::{Candidate, Trial};
pub use tune::tune;
