//! What `init` found.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// The result of `init`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Starter {
    /// The file that was written.
    pub config: Option<PathBuf>,
    /// Its contents.
    pub text: String,
    /// The keys that were guessed, with their values in TOML.
    pub guessed: Vec<Finding>,
    /// The keys that could not be guessed, with what they mean. `search` needs them.
    pub open: Vec<Finding>,
    /// The columns that are not features, with the reasons.
    pub left_out: Vec<Finding>,
    /// What to check about some keys, such as the other columns that could be the target.
    #[serde(default)]
    pub notes: Vec<Finding>,
    /// Whether the user confirmed that the features are known when the decision is made.
    pub confirmed: bool,
}

/// What `init` has to say about one key or column.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// The key, as `section.key`, or the column.
    pub name: String,
    /// What there is to say.
    pub text: String,
}

impl Finding {
    pub(super) fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into() }
    }
}
