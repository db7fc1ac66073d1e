//! What a model may read of earlier instances.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::invalid;

/// Which past targets an item sees. Both numbers count instances back from the one being decided.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Lags {
    pub(crate) lags: Vec<usize>,
    /// The distance between instances, where it is regular. Lags then count steps, so that a day
    /// which a table lacks does not shift them.
    pub(crate) step: Option<f64>,
}

impl Lags {
    /// `delay` is the age of the newest target that is known when a decision is due: 1 if the
    /// previous instance's is. A shorter lag would leak, and is refused.
    pub fn new(lags: &[usize], delay: usize) -> Result<Self> {
        check_delay(delay)?;
        let mut lags = lags.to_vec();
        lags.sort_unstable();
        lags.dedup();
        match lags.first() {
            None => invalid!("data.lags is empty; list at least one, like [{delay}]"),
            Some(&lag) if lag < delay => invalid!(
                "data.lags has {lag}, but with data.delay = {delay} that target is not yet known \
                 when the decision is made; give lags of {delay} or more"
            ),
            Some(_) => Ok(Self { lags, step: None }),
        }
    }

    /// The lags, shortest first.
    pub fn list(&self) -> &[usize] {
        &self.lags
    }
}

/// Has the past of the target and of other outcomes turned into features.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct History {
    pub(crate) delay: usize,
    pub(crate) outcomes: Vec<String>,
    /// The distance between instances, where it is regular. The delay then counts steps.
    pub(crate) step: Option<f64>,
    /// The instances that the longest series of the training table had.
    pub(crate) length: usize,
    /// Whether each target's past is measured from the item's own level, in its own spread.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) standardised: bool,
    /// Without that, whether the items are slots, which also see the rest of their instance.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) slots: bool,
    /// The features that are also read against their own past.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) drivers: Vec<String>,
}

impl History {
    /// `delay` is the age of the newest targets and `outcomes` that are known when a decision is
    /// due: 1 if the previous instance's are.
    pub fn new(delay: usize, outcomes: &[String]) -> Result<Self> {
        check_delay(delay)?;
        Ok(Self {
            delay,
            outcomes: outcomes.into(),
            step: None,
            length: 0,
            standardised: false,
            slots: false,
            drivers: Vec::new(),
        })
    }

    /// The columns besides the target that are known only afterwards.
    pub fn outcomes(&self) -> &[String] {
        &self.outcomes
    }

    pub(crate) fn delay(&self) -> usize {
        self.delay
    }
}

fn check_delay(delay: usize) -> Result<()> {
    if delay == 0 {
        invalid!("data.delay is 0, but an instance's own target is never known; give 1 or more");
    }
    Ok(())
}
