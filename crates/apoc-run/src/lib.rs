#![doc = include_str!("../README.md")]

mod config;
mod error;
mod files;
mod folder;
mod init;
mod jobs;
mod journal;
mod loss_file;
mod prepare;
mod record;
mod report;
mod results;
mod spreadsheet;
mod stamp;
mod tables;

pub use config::{CompareConfig, Config, DataConfig, LossConfig, MissingTargets};
pub use error::{Error, Result};
pub use folder::Output;
pub use init::{Ask, Finding, Init, Starter};
pub use jobs::compare::{CompareSummary, MethodSummary};
pub use jobs::decide::{Decided, Decisions, Route, decide, decide_in_part};
pub use jobs::evaluate::{Evaluation, Forecast, Scoring, evaluate};
pub use jobs::request::Request;
pub use jobs::solve::{Solutions, Solved, solve};
pub use jobs::{Job, open_model, save_model};
pub use loss_file::load_losses;
pub use prepare::Filled;
pub use report::{Reported, report};
pub use results::{Baseline, Chance, RegretSummary, Span, Summary};
pub use spreadsheet::Cells;
