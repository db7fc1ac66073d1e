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
    /// The instances whose decisions it bears on; none if it is about the table or the model as a whole.
    #[serde(default)]
    pub instances: Vec<String>,
}

/// The kinds of [`Warning`]. Their names in JSON do not change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum WarningCode {
    /// A column has no value at all, or lacks most where training lacked none.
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
    /// An instance that the decision reads lacks many of its targets, or is absent.
    PartialHistory,
    /// A column by which limits pick items has a label that training did not.
    UnknownLabel,
    /// A series that training had throughout has no rows.
    MissingSeries,
    /// The search that saved the model did not finish.
    InterruptedModel,
    /// There are too few earlier instances, or they have other items.
    ShortHistory,
    /// The rows are much newer than any that the model has met.
    OldModel,
    /// An instance to decide is over: its targets are known.
    PastInstance,
    /// The rows to decide have targets, which were not used.
    IgnoredTargets,
    /// The problem was changed, and the predictions are scores that were trained for another.
    ChangedProblem,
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
    /// Those for which an instance is not decided, unless they are allowed. The others are of what is
    /// only new or unusual.
    pub const BROKEN: [Self; 9] = [
        Self::EmptyColumn,
        Self::ConstantColumn,
        Self::OtherUnits,
        Self::UnknownLabel,
        Self::ChangedStep,
        Self::StaleHistory,
        Self::PartialHistory,
        Self::MissingSeries,
        Self::InterruptedModel,
    ];

    /// Whether it is one of [`Self::BROKEN`].
    pub fn is_broken(self) -> bool {
        Self::BROKEN.contains(&self)
    }

    /// The codes that have these `names` in JSON. `all` stands for [`Self::BROKEN`].
    pub fn named(names: &[impl AsRef<str>]) -> crate::Result<Vec<Self>> {
        let mut codes = Vec::new();
        for name in names.iter().map(|name| name.as_ref().trim()) {
            match serde_json::from_value::<Self>(name.into()) {
                Ok(code) => codes.push(code),
                Err(_) if name == "all" => codes.extend(Self::BROKEN),
                Err(_) => crate::error::invalid!(
                    "`{name}` is no warning's code; allow `all`, or some of {}",
                    Self::BROKEN.map(|code| code.to_string()).join(", ")
                ),
            }
        }
        Ok(codes)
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
        Self { code, column: None, message: message.into(), instances: Vec::new() }
    }

    /// The same, as one about `column`.
    pub fn about(self, column: &str) -> Self {
        Self { column: Some(column.into()), ..self }
    }
}

pub(crate) fn and_more(count: usize) -> String {
    if count == 0 { String::new() } else { format!(" (and {count} more)") }
}
