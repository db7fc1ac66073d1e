#![doc = include_str!("../README.md")]

mod config;
mod error;
mod folder;
mod jobs;
mod loss_file;
mod prepare;
mod report;
mod results;
mod spreadsheet;

pub use config::{CompareConfig, Config, DataConfig, LossConfig};
pub use error::{Error, Result};
pub use folder::Output;
pub use jobs::compare::{CompareSummary, MethodSummary};
pub use jobs::decide::{Decided, Decisions, Route, decide};
pub use jobs::evaluate::{Evaluation, evaluate};
pub use jobs::solve::{Solutions, Solved, solve};
pub use jobs::{Job, open_model};
pub use loss_file::load_losses;
pub use report::{Reported, report};
pub use results::{Baseline, RegretSummary, Summary};
pub use spreadsheet::Cells;
