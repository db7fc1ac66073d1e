#![doc = include_str!("../README.md")]

mod config;
mod decisions;
mod error;
mod evidence;
mod explain;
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

pub use config::{
    BacktestConfig, CompareConfig, Config, DataConfig, ExplainConfig, LossConfig, MissingTargets,
};
pub use datasets::{Warning, WarningCode};
pub use decisions::{Decided, Decisions, Route};
pub use error::{Error, Result};
pub use evidence::{Evidence, MethodKind, Outcome, Stretch, Verdict};
pub use explain::importance::Importance;
pub use explain::{Explanation, Reason};
pub use folder::Output;
pub use init::{Ask, Finding, Init, Starter};
pub use jobs::backtest::{Backtest, Windows};
pub use jobs::compare::{CompareSummary, MethodSummary};
pub use jobs::decide::{decide, decide_in_part};
pub use jobs::drift::Recent;
pub use jobs::evaluate::{Evaluation, Forecast, Scoring, evaluate};
pub use jobs::request::Request;
pub use jobs::solve::{Solutions, Solved, solve};
pub use jobs::{Job, open_model, run_of, save_model};
pub use loss_file::load_losses;
pub use prepare::Filled;
pub use report::{Reported, report};
pub use results::{Baseline, Chance, RegretSummary, Span, Summary};
pub use spreadsheet::Cells;
