use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::invalid;
use crate::table::{Column, Table};

/// A part of the split.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fold {
    /// Fits the weights.
    Train,
    /// Chooses between models.
    Validation,
    /// Only ever reported on.
    Test,
}

/// Each row's fold.
pub(crate) fn folds(table: &Table, column: &Column) -> Result<Vec<Fold>> {
    let labels = column.labels();
    let parse = |name: &String| match name.to_lowercase().as_str() {
        "train" | "training" => Some(Fold::Train),
        "validation" | "valid" | "val" => Some(Fold::Validation),
        "test" => Some(Fold::Test),
        _ => None,
    };
    let of_code: Vec<_> = labels.names().iter().map(parse).collect();
    let fold = |(row, &code): (usize, &u32)| match of_code[code as usize] {
        Some(fold) => Ok(fold),
        None => invalid!(
            "{}: `{}` is `{}`; write train, validation or test",
            table.place(row),
            column.name(),
            labels.names()[code as usize]
        ),
    };
    labels.codes().iter().enumerate().map(fold).collect()
}
