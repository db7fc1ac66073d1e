//! What a saving shows.

use serde::{Deserialize, Serialize};

use crate::Estimate;

/// No gain is claimed from fewer samples than this, or where fewer than half as many decisions differ.
pub(crate) const FEWEST_SAMPLES: usize = 12;

/// What the saving against one baseline shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// Its 95% interval is above 0.
    Gain,
    /// Its interval is below 0.
    Loss,
    /// Its interval includes 0.
    Unclear,
    /// There are too few decisions to tell.
    TooFew,
    /// The model is ahead, but the baseline is worse than chance or hardly trained.
    PoorBaseline,
    /// The model is ahead, but on instances that it learned from.
    Learned,
}

/// What a saving rests on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Support {
    /// The independent occasions: distinct [times](crate::times), or trips that were held out.
    pub samples: usize,
    /// The decisions whose cost differs between the two methods.
    pub differing: usize,
    /// Whether the baseline did worse than chance, or hardly trained.
    pub is_baseline_poor: bool,
    /// Whether the model learned from some of the decisions.
    pub is_learned: bool,
}

impl Verdict {
    /// What `saving` shows, with this `support`.
    pub fn of(saving: &Estimate, support: Support) -> Self {
        let [low, high] = saving.interval;
        match () {
            _ if support.samples < FEWEST_SAMPLES => Self::TooFew,
            _ if !(low > 0.0 || high < 0.0) => Self::Unclear,
            _ if 2 * support.differing < FEWEST_SAMPLES => Self::TooFew,
            _ if high < 0.0 => Self::Loss,
            _ if support.is_learned => Self::Learned,
            _ if support.is_baseline_poor => Self::PoorBaseline,
            _ => Self::Gain,
        }
    }
}
