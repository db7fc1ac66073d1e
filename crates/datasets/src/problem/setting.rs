use std::borrow::Cow;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::arrange::group::{Group, ids};
use crate::error::invalid;
use crate::table::Table;

/// A constraint that is the same in every instance, or is read from a column.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a value of the right kind, or { column = \"name\" }"
)]
#[non_exhaustive]
pub enum Setting<T> {
    /// The same in every instance.
    Value(T),
    /// Read from a column, which must hold one value per instance.
    Column {
        /// The column's name.
        column: String,
    },
}

/// A node's name, which a config may write as text or as a whole number.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(from = "TextOrNumber")]
pub struct NodeName(pub String);

#[derive(Deserialize)]
#[serde(untagged)]
enum TextOrNumber {
    Text(String),
    Number(i64),
}

impl From<TextOrNumber> for NodeName {
    fn from(name: TextOrNumber) -> Self {
        Self(match name {
            TextOrNumber::Text(text) => text,
            TextOrNumber::Number(number) => number.to_string(),
        })
    }
}

/// Gives a setting's value in one instance.
pub(super) type Lookup<'a, T> = Box<dyn Fn(&Group) -> Result<T> + 'a>;

impl<T> Setting<T> {
    pub(super) fn column(&self) -> Option<&str> {
        match self {
            Self::Value(_) => None,
            Self::Column { column } => Some(column),
        }
    }
}

impl Setting<f64> {
    pub(super) fn numbers<'a>(&'a self, table: &'a Table) -> Result<Lookup<'a, f64>> {
        Ok(match self {
            &Self::Value(value) => Box::new(move |_| Ok(value)),
            Self::Column { column } => {
                let numbers = complete_numbers(table, column)?;
                Box::new(move |group| one_value(table, column, &numbers, group))
            }
        })
    }
}

impl Setting<NodeName> {
    pub(super) fn names<'a>(&'a self, table: &'a Table) -> Result<Lookup<'a, String>> {
        Ok(match self {
            Self::Value(name) => Box::new(move |_| Ok(name.0.clone())),
            Self::Column { column } => {
                let labels = ids(table, table.column(column)?)?;
                Box::new(move |group| {
                    let code = one_value(table, column, labels.codes(), group)?;
                    Ok(labels.names()[code as usize].clone())
                })
            }
        })
    }
}

/// The duration that `problem.KEY` gives in seconds.
pub(super) fn seconds(key: &str, seconds: f64) -> Result<Duration> {
    if seconds > 0.0 && seconds.is_finite() {
        return Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
    }
    invalid!("problem.{key} is {seconds}; give a positive number of seconds")
}

/// A column of constraints, which unlike a feature cannot be guessed where it is missing.
pub(super) fn complete_numbers<'a>(table: &'a Table, column: &str) -> Result<Cow<'a, [f64]>> {
    let numbers = table.column(column)?.numbers()?;
    if let Some(row) = numbers.iter().position(|number| number.is_nan()) {
        invalid!(
            "{}: `{column}` is missing, and the problem needs it; fill it in",
            table.place(row)
        );
    }
    Ok(numbers)
}

/// The value that all of an instance's rows have in `cells`.
fn one_value<T: PartialEq + Copy>(
    table: &Table,
    column: &str,
    cells: &[T],
    group: &Group,
) -> Result<T> {
    let first = cells[group.rows[0]];
    if let Some(&row) = group.rows.iter().find(|&&row| cells[row] != first) {
        invalid!(
            "{}: `{column}` changes within instance `{}`; give all its rows the same value",
            table.place(row),
            group.id
        );
    }
    Ok(first)
}
