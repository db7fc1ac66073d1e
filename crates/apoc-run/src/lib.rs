#![doc = include_str!("../README.md")]

mod baselines;
mod config;
mod decisions;
mod error;

mod explain;
mod files;
mod folder;
mod init;
mod jobs;
mod journal;
mod loss_file;
mod plan;
mod prepare;
mod record;
mod report;
mod results;
mod spreadsheet;
mod stamp;
mod tables;

pub use config::{
    BacktestConfig, ColumnNames, CompareConfig, Config, DataConfig, ExplainConfig, LossConfig,
    MissingTargets,
};
pub use datasets::{Warning, WarningCode};
pub use decisions::{Decided, Decisions, Route};
pub use error::{Error, Result};

pub use explain::importance::Importance;
pub use explain::{Explanation, Reason};
pub use folder::Output;
pub use init::{Ask, Finding, Init, Starter};
pub use jobs::backtest::Windows;

pub use jobs::decide::{decide, decide_in_part};

pub use jobs::evaluate::{Scoring, evaluate};
pub use jobs::request::Request;
pub use jobs::solve::{Solutions, Solved, solve, solve_into};
pub use jobs::{Job, open_model, run_of, save_model};
pub use loss_file::load_losses;
pub use prepare::Filled;
pub use pto_sim::{Evidence, MethodKind, Outcome, RegretSummary, Stretch, Usage, Verdict};
pub use report::{Reported, report};
pub use results::{
    Backtest, Baseline, Chance, CompareSummary, Evaluation, Forecast, MethodSummary, Recent, Span,
    Summary,
};
pub use spreadsheet::Cells;
