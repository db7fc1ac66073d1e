use crate::Columns;

/// A proposal for how to read a table.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Guess {
    /// The parts. `instance` and `target` are empty where no column fits, and `ignored` holds a
    /// column of folds if there is one.
    pub columns: Columns,
    /// The columns that are not proposed as features, each with the reason.
    pub left_out: Vec<(String, String)>,
    /// What to check, each with its config key, such as the other columns that could be the target.
    pub notes: Vec<(String, String)>,
}

impl Guess {
    pub(super) fn note(&mut self, key: &str, text: impl Into<String>) {
        self.notes.push((key.into(), text.into()));
    }
}
