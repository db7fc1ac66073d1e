//! How a column becomes numbers.

use std::borrow::Cow;
use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::invalid;
use crate::table::{Column, Kind, Table};

/// A text column with more distinct values than this is an id or free text, not a category.
const MAX_CATEGORIES: usize = 1000;
/// A date's cycles, in seconds: the day, the week and the year.
const CYCLES: [f64; 3] = [86_400.0, 7.0 * 86_400.0, 365.2425 * 86_400.0];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub(crate) enum Feature {
    /// A number, or a boolean as 0 or 1.
    Number { column: String },
    /// One indicator per level. Any other value sets none of them.
    Category { column: String, levels: Vec<String> },
    /// The sine and cosine of each cycle's phase. A trend would not carry into the future.
    Time { column: String },
}

/// A feature's column in one table.
pub(crate) enum Cells<'a> {
    Numbers(Cow<'a, [f64]>),
    Levels { of_row: Vec<Option<u32>>, count: usize },
    Times(Vec<Option<i64>>),
}

impl Feature {
    pub(crate) fn infer(table: &Table, source: &Column) -> Result<Self> {
        let column = source.name().to_owned();
        Ok(match source.kind() {
            Kind::Time => Self::Time { column },
            Kind::Text => {
                let mut levels = source.labels().names().to_vec();
                levels.retain(|level| !level.is_empty());
                levels.sort();
                if levels.len() > MAX_CATEGORIES {
                    invalid!(
                        "{}: column `{column}` has {} different texts, and the limit for a \
                         category is {MAX_CATEGORIES}; leave it out of data.features",
                        table.name(),
                        levels.len()
                    );
                }
                Self::Category { column, levels }
            }
            _ => Self::Number { column },
        })
    }

    pub(crate) fn column(&self) -> &str {
        let (Self::Number { column } | Self::Category { column, .. } | Self::Time { column }) =
            self;
        column
    }

    pub(crate) fn cells<'a>(&self, table: &'a Table) -> Result<Cells<'a>> {
        let source = table.column(self.column())?;
        Ok(match self {
            Self::Number { .. } => Cells::Numbers(source.numbers()?),
            Self::Category { levels, .. } => {
                let labels = source.labels();
                let level = |name| levels.binary_search(name).ok().map(|level| level as u32);
                let of_code: Vec<_> = labels.names().iter().map(level).collect();
                let of_row = labels.codes().iter().map(|&code| of_code[code as usize]).collect();
                Cells::Levels { of_row, count: levels.len() }
            }
            Self::Time { column } => match source.times()? {
                Some(times) => Cells::Times(times),
                None if source.kind() == Kind::Empty => Cells::Times(vec![None; table.rows()]),
                None => invalid!(
                    "{}: column `{column}` held dates in training but does not here; \
                     write them like 2024-03-31",
                    table.name()
                ),
            },
        })
    }
}

impl Cells<'_> {
    /// The count of numbers that one row becomes.
    pub(crate) fn width(&self) -> usize {
        match self {
            Self::Numbers(_) => 1,
            Self::Levels { count, .. } => *count,
            Self::Times(_) => 2 * CYCLES.len(),
        }
    }

    /// Appends the numbers of `row`, with NaN for a missing one.
    pub(crate) fn append(&self, row: usize, out: &mut Vec<f64>) {
        match self {
            Self::Numbers(numbers) => out.push(numbers[row]),
            Self::Levels { of_row, count } => {
                out.extend((0..*count as u32).map(|level| f64::from(of_row[row] == Some(level))));
            }
            Self::Times(times) => {
                for cycle in CYCLES {
                    let turns =
                        times[row].map_or(f64::NAN, |time| (time as f64).rem_euclid(cycle) / cycle);
                    out.extend([(TAU * turns).sin(), (TAU * turns).cos()]);
                }
            }
        }
    }
}
