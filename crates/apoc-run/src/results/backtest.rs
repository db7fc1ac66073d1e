use std::path::PathBuf;

use apoc_search::BlendPart;
use pto_sim::Evidence;
use serde::{Deserialize, Serialize};

use super::Span;
use crate::Importance;

/// The result of `backtest`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Backtest {
    /// What the decisions earned or cost, beside each baseline.
    #[serde(flatten)]
    pub evidence: Evidence,
    /// How many times the model was fitted, the first included.
    pub refits: usize,
    /// How many of those were searches.
    pub searches: usize,
    /// The share of a full training that each refit after the last search had.
    pub refit_share: f64,
    /// The instances that were decided.
    pub tested_on: Span,
    /// The share of their targets that was filled from the training data.
    pub filled: f64,
    /// With `backtest.explain`, the share of the targets that lay in their 80% interval.
    pub coverage: Option<f64>,
    /// The columns that the decisions depend on, the weightiest first.
    pub importance: Vec<Importance>,
    /// What the last search's model blends.
    pub parts: Vec<BlendPart>,
    /// Where the results were saved.
    pub folder: Option<PathBuf>,
    /// The report, unless there is no folder or it could not be written.
    pub report: Option<PathBuf>,
}

impl Backtest {
    /// The sentence that says that the refits were shortened, if they were.
    pub fn shortening(&self) -> Option<String> {
        (self.refit_share < 1.0).then(|| {
            format!(
                "To save time, each refit had {:.0}% of a full training; backtest.full_refits = true gives it all.",
                100.0 * self.refit_share
            )
        })
    }
}
