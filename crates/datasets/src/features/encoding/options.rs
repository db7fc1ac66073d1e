//! What a predictor chooses to read.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Instance;

/// Choices for [`crate::Encoding::fit`].
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct EncodingOptions {
    /// Adds features that place each item within its instance.
    pub context: bool,
    /// Whether the items form a sequence, so that context includes position and neighbours.
    pub ordered: bool,
    /// Gives each item its own output. By default, only when nothing else tells the items apart.
    pub per_item: Option<bool>,
    /// Which of the features from [`crate::History`] are read.
    pub history: HistoryUse,
    /// Adds ramps between each number's quantiles, and draws in the tails of the scaled numbers.
    pub ramps: bool,
    /// Takes the names of recurring items as a category.
    pub items: bool,
    /// Gives the common levels of a wide category a column each, beside their mean effect.
    pub embeddings: bool,
    /// Leaves a missing value as NaN, for a predictor that learns what it means.
    pub keeps_missing: bool,
    /// Gives a distribution one output, for a predictor that has no more.
    pub single_output: bool,
}

/// A choice among the features from each item's past.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum HistoryUse {
    /// Every one.
    #[default]
    All,
    /// Those that are relative to their instance, and so hold when the level drifts.
    Relative,
    /// The decaying means among those and no other feature, or without history the categories' means.
    MeansAlone,
    /// None of them.
    None,
}

impl HistoryUse {
    /// The raw features of `instance` that it leaves.
    pub(super) fn sources(self, instance: &Instance) -> Range<usize> {
        let widths = instance.history_widths;
        let start = instance.width() - widths.total();
        match self {
            Self::All => 0..instance.width(),
            Self::Relative => 0..instance.width() - widths.levels,
            Self::MeansAlone => start..start + widths.means(),
            Self::None => 0..start,
        }
    }
}
