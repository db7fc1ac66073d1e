//! `[backtest]` and `[explain]`.

use datasets::{Every, NodeName};
use serde::{Deserialize, Serialize};

/// `[backtest]`
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct BacktestConfig {
    /// The first instance to decide, by its id or a date; by default the middle one.
    pub start: Option<NodeName>,
    /// The instances or the time between refits; by default 30 instances, or more if that would be
    /// over 50 refits.
    pub every: Option<Every>,
    /// The most instances to learn from; by default all earlier ones.
    pub window: Option<usize>,
    /// Searches anew at every so many refits; by default only at the first.
    pub search_every: Option<usize>,
    /// Gives every refit all its steps. By default, many long refits are shortened.
    pub full_refits: bool,
    /// Adds the columns of `decide --explain` to the decisions, and checks their intervals.
    pub explain: bool,
}

/// `[explain]`
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ExplainConfig {
    /// Trains a forecaster beside the model, for `decide --explain`.
    pub forecast: bool,
    /// Measures which columns the decisions depend on, for the report.
    pub importance: bool,
}

impl Default for ExplainConfig {
    fn default() -> Self {
        Self { forecast: true, importance: true }
    }
}
