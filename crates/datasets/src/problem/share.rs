use serde::{Deserialize, Serialize};

use crate::error::invalid;
use crate::{Error, Result};

/// A share of an instance's items, written like `5%`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Share(f64);

impl Share {
    /// The nearest count of that many `items`. It is 0 only if the share is.
    pub fn of(self, items: usize) -> usize {
        ((self.0 * items as f64 / 100.0).round() as usize).max(usize::from(self.0 > 0.0)).min(items)
    }
}

impl std::str::FromStr for Share {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().strip_suffix('%').and_then(|number| number.trim().parse().ok()) {
            Some(percent @ 0.0..=100.0) => Ok(Self(percent)),
            _ => invalid!("`{text}` is no share; write one from \"0%\" to \"100%\""),
        }
    }
}

impl TryFrom<String> for Share {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Share> for String {
    fn from(share: Share) -> Self {
        format!("{}%", share.0)
    }
}
