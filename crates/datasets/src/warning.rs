use std::fmt;

use serde::{Deserialize, Serialize};

/// A reason to doubt a decision.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Warning {
    /// Its kind, for scripts.
    pub code: WarningCode,
    /// The column at fault, if one is.
    pub column: Option<String>,
    /// The place, the cause and the remedy.
    pub message: String,
}

/// The kinds of [`Warning`]. Their names in JSON do not change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum WarningCode {
    /// A column has no value at all.
    EmptyColumn,
    /// A column has one value, where in training it varied.
    ConstantColumn,
    /// A column is many times as large or as small as in training.
    OtherUnits,
    /// A column is far outside its range in training.
    OutOfRange,
    /// More cells of a column are empty than in training.
    MissingValues,
    /// More cells of a column are categories that the model does not know.
    NewCategories,
    /// An instance has fewer slots or items than those in training.
    MissingSlots,
    /// It has more.
    ExtraSlots,
    /// Its slots have another length.
    ChangedStep,
    /// Many of its items were not in training.
    NewItems,
    /// The newest targets are older than `data.delay` says.
    StaleHistory,
    /// There are too few earlier instances, or they have other items.
    ShortHistory,
    /// The rows are much newer than any that the model has met.
    OldModel,
    /// An instance to decide is over: its targets are known.
    PastInstance,
    /// The table's times or layout are in doubt.
    Table,
    /// An instance's limits are in doubt.
    Problem,
    /// The solver did not prove a decision best.
    Unproven,
    /// The model learned from rows that it is scored on.
    LearnedRows,
    /// Recent regret is above the range that the model was tested at.
    HighRegret,
}

impl WarningCode {
    /// Whether a column did not arrive, or arrived in other units.
    pub fn is_broken_column(self) -> bool {
        matches!(self, Self::EmptyColumn | Self::ConstantColumn | Self::OtherUnits)
    }
}

/// Its name in JSON.
impl fmt::Display for WarningCode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

impl Warning {
    /// One about no column in particular.
    pub fn new(code: WarningCode, message: impl Into<String>) -> Self {
        Self { code, column: None, message: message.into() }
    }

    /// The same, as one about `column`.
    pub fn about(self, column: &str) -> Self {
        Self { column: Some(column.into()), ..self }
    }
}

pub(crate) fn and_more(count: usize) -> String {
    if count == 0 { String::new() } else { format!(" (and {count} more)") }
}
