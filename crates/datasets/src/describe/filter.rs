//! `where`: the rows whose cells have given values.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::invalid;
use crate::table::{Column, Kind, Table, normalize_name};

/// The most values of a column that a message lists.
const SHOWN: usize = 12;

/// The rows in which each named column has one of its values: `{ zone = 1, area = ["N", "S"] }`.
///
/// A text matches exactly, or else apart from case and stray spaces. A number matches by value.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Filter(BTreeMap<String, Values>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a value to keep, or a list of them, like [\"N\", \"S\"]")]
enum Values {
    One(Value),
    Several(Vec<Value>),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Value {
    Truth(bool),
    Whole(i64),
    Number(f64),
    Text(String),
}

impl Values {
    fn list(&self) -> &[Value] {
        match self {
            Self::One(value) => std::slice::from_ref(value),
            Self::Several(values) => values,
        }
    }
}

impl Value {
    fn text(&self) -> String {
        match self {
            Self::Truth(truth) => truth.to_string(),
            Self::Whole(number) => number.to_string(),
            Self::Number(number) => number.to_string(),
            Self::Text(text) => text.clone(),
        }
    }

    /// Whether each row of `column` has it.
    fn rows(&self, column: &Column) -> Vec<bool> {
        let (labels, text) = (column.labels(), self.text());
        let mut is_it: Vec<bool> = labels.names().iter().map(|name| *name == text).collect();
        let number = match *self {
            Self::Truth(truth) => Some(f64::from(truth)),
            // Long ids that differ may be one float.
            Self::Whole(number) => i32::try_from(number).ok().map(f64::from),
            Self::Number(number) => Some(number),
            Self::Text(_) => None,
        };
        if let Some(number) = number
            && matches!(column.kind(), Kind::Number | Kind::Boolean)
            && let Ok(numbers) = column.numbers()
        {
            return numbers.iter().map(|&cell| cell == number).collect();
        }
        if !is_it.contains(&true) {
            let text = normalize_name(&text);
            is_it = labels.names().iter().map(|name| normalize_name(name) == text).collect();
        }
        labels.codes().iter().map(|&code| is_it[code as usize]).collect()
    }
}

impl Filter {
    /// Also asks for one of `values` in `column`.
    pub fn with(
        mut self,
        column: impl Into<String>,
        values: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let values = values.into_iter().map(|value| Value::Text(value.into())).collect();
        self.0.insert(column.into(), Values::Several(values));
        self
    }

    /// Whether it keeps every row.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The columns that it reads.
    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Those that it keeps in `column`.
    pub(crate) fn values(&self, column: &str) -> impl Iterator<Item = String> {
        self.0.get(column).into_iter().flat_map(Values::list).map(Value::text)
    }

    /// What it asks of each column, for messages.
    pub(crate) fn conditions(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(name, values)| {
            let texts: Vec<_> =
                values.list().iter().map(|value| format!("{:?}", value.text())).collect();
            format!("`{name}` {}", texts.join(" or "))
        })
    }

    /// The rows of `table` that it keeps, and a sentence for each value that no row has.
    pub(crate) fn apply(&self, table: &Table) -> Result<(Table, Vec<String>)> {
        let (kept, absent) = self.survey(table)?;
        let rows: Vec<usize> = (0..table.rows()).filter(|&row| kept[row]).collect();
        if rows.is_empty() {
            let cause = absent.first().map_or("no row has all of its values", String::as_str);
            invalid!("{}: data.where keeps no row, as {cause}; change data.where", table.name());
        }
        Ok((table.select(&rows)?, absent))
    }

    /// Whether it keeps each row of `table`, and a sentence for each value that no row has.
    pub(crate) fn survey(&self, table: &Table) -> Result<(Vec<bool>, Vec<String>)> {
        let (mut kept, mut absent) = (vec![true; table.rows()], Vec::new());
        for (name, values) in &self.0 {
            let (column, mut any) = (table.column(name)?, vec![false; table.rows()]);
            for value in values.list() {
                let rows = value.rows(column);
                if !rows.contains(&true) {
                    absent.push(never(column, value));
                }
                any.iter_mut().zip(rows).for_each(|(any, matches)| *any |= matches);
            }
            kept.iter_mut().zip(any).for_each(|(kept, matches)| *kept &= matches);
        }
        Ok((kept, absent))
    }
}

fn never(column: &Column, value: &Value) -> String {
    let labels = column.labels();
    let shown: Vec<_> = labels.names().iter().take(SHOWN).map(|name| format!("{name:?}")).collect();
    let more = if labels.names().len() > SHOWN { " and more" } else { "" };
    format!("`{}` is never {:?} (it has {}{more})", column.name(), value.text(), shown.join(", "))
}
