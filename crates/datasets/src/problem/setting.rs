use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::arrange::group::Group;
use crate::arrange::order::required_labels;
use crate::error::invalid;
use crate::table::{Kind, Table};
use crate::{Result, TimeSpan};

/// A constraint that is the same in every instance, or is read from a column.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a value of the right kind, or { column = \"name\" }; a length of time is written like \"4h\", and a share like \"5%\""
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
    /// In place of a count of slots, the time that they last.
    Duration(TimeSpan),
    /// In place of a count of items, their share of the instance.
    Share(super::Share),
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
            Self::Value(_) | Self::Duration(_) | Self::Share(_) => None,
            Self::Column { column } => Some(column),
        }
    }

    /// Whether it means the same at any step.
    pub(super) fn is_duration(&self) -> bool {
        matches!(self, Self::Duration(_) | Self::Share(_))
    }
}

impl Setting<f64> {
    pub(super) fn numbers<'a>(&'a self, table: &'a Table) -> Result<Lookup<'a, f64>> {
        Ok(match self {
            &Self::Value(value) => Box::new(move |_| Ok(value)),
            Self::Column { column } => {
                let numbers = table.column(column)?.numbers()?;
                Box::new(move |group| {
                    check_complete(table, column, &numbers, group.rows.iter().copied())?;
                    one_value(table, column, &numbers, group)
                })
            }
            &Self::Share(share) => invalid!(
                "[problem] has \"{}\" where it needs an amount, not a share; give a number",
                String::from(share)
            ),
            Self::Duration(span) => invalid!(
                "[problem] has \"{span}\" where it needs an amount, not a time; give a number"
            ),
        })
    }

    /// Gives its value for each item of an instance. A column's may differ between them.
    pub(super) fn per_item<'a>(&'a self, table: &'a Table) -> Result<Lookup<'a, Vec<f64>>> {
        let Self::Column { column } = self else {
            let value = self.numbers(table)?;
            return Ok(Box::new(move |group| Ok(vec![value(group)?; group.rows.len()])));
        };
        column_per_item(table, column)
    }

    /// The count of items that `problem.KEY` gives, as a whole number or as the time that they last.
    pub(super) fn slots<'a>(&'a self, table: &'a Table, key: &'a str) -> Result<Lookup<'a, usize>> {
        match self {
            &Self::Duration(span) => {
                return Ok(Box::new(move |group| slots_in(span, table, key, group)));
            }
            &Self::Share(share) => {
                return Ok(Box::new(move |group| Ok(share.of(group.rows.len()))));
            }
            Self::Column { column } if table.column(column)?.kind() == Kind::Text => {
                let labels = required_labels(table, table.column(column)?)?;
                return Ok(Box::new(move |group| {
                    let code = one_value(table, column, labels.codes(), group)?;
                    match labels.names()[code as usize].parse() {
                        Ok(span) => slots_in(span, table, key, group),
                        Err(cause) => invalid!("{}: in `{column}`, {cause}", group.place(table)),
                    }
                }));
            }
            _ => {}
        }
        let numbers = self.numbers(table)?;
        Ok(Box::new(move |group| match numbers(group)? {
            count if count >= 0.0 && count.fract() == 0.0 => Ok(group.scaled(count) as usize),
            count => invalid!(
                "{}: problem.{key} is {count}; give a whole number of items, a time like \"90m\" or a share like \"5%\"",
                group.place(table)
            ),
        }))
    }
}

/// Gives the number that each item of an instance has in `column`.
pub(super) fn column_per_item<'a>(
    table: &'a Table,
    column: &'a str,
) -> Result<Lookup<'a, Vec<f64>>> {
    let numbers = table.column(column)?.numbers()?;
    Ok(Box::new(move |group| {
        check_complete(table, column, &numbers, group.rows.iter().copied())?;
        Ok(group.rows.iter().map(|&row| numbers[row]).collect())
    }))
}

/// How many of a group's slots last `span`.
fn slots_in(span: TimeSpan, table: &Table, key: &str, group: &Group) -> Result<usize> {
    match group.step(table)? {
        Some(step) if span.0 % step == 0 => Ok((span.0 / step) as usize),
        Some(step) => Err(group.fault(
            table,
            format!(
                "problem.{key} is {span}, which is no whole number of slots of {}; give a multiple \
                 of that, or a shorter data.slot",
                TimeSpan(step)
            ),
        )),
        None => Err(group.fault(
            table,
            format!(
                "problem.{key} is {span}, but nothing shows how long a slot is; give timestamps with \
                 data.period, or data.item with data.slot, or give a count"
            ),
        )),
    }
}

impl Setting<NodeName> {
    pub(super) fn names<'a>(&'a self, table: &'a Table) -> Result<Lookup<'a, String>> {
        Ok(match self {
            Self::Value(name) => Box::new(move |_| Ok(name.0.clone())),
            Self::Duration(span) => Box::new(move |_| Ok(span.to_string())),
            &Self::Share(share) => Box::new(move |_| Ok(share.into())),
            Self::Column { column } => {
                let labels = required_labels(table, table.column(column)?)?;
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

/// Refuses a gap in these `rows` of a column of constraints, which unlike a feature cannot be guessed.
pub(super) fn check_complete(
    table: &Table,
    column: &str,
    numbers: &[f64],
    mut rows: impl Iterator<Item = usize>,
) -> Result<()> {
    if let Some(row) = rows.find(|&row| numbers[row].is_nan()) {
        invalid!(
            "{}: `{column}` is missing, and the problem needs it; fill it in",
            table.place(row)
        );
    }
    Ok(())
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
