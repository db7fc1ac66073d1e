//! How a column becomes numbers.

use std::borrow::Cow;
use std::collections::HashMap;
use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};

use super::outliers::Fences;
use crate::Result;
use crate::arrange::Arranged;
use crate::error::invalid;
use crate::table::{Column, Kind, normalize_name};

/// A text column with more distinct values than this is an id or free text, not a category.
pub(crate) const MAX_CATEGORIES: usize = 1000;
/// Unless its values come twice on average: then it may have this many.
pub(crate) const MAX_CODES: usize = 200_000;
/// A category with more levels than this travels as codes.
const CODED: usize = 32;
/// A date's cycles, in seconds: the day, the week and the year.
const CYCLES: [f64; 3] = [86_400.0, 7.0 * 86_400.0, 365.2425 * 86_400.0];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub(crate) enum Feature {
    /// A number, or a boolean as 0 or 1.
    Number {
        column: String,
        #[serde(default, skip_serializing_if = "Fences::is_empty")]
        fences: Fences,
    },
    /// One indicator per level. Any other value sets none of them.
    Category { column: String, levels: Vec<String> },
    /// Its level's position, beside the numbers. Any other value has none.
    Codes { column: String, levels: Vec<String> },
    /// The sine and cosine of the phase in each of the first `cycles` of [`CYCLES`]. A trend would
    /// not carry into the future, and a cycle that the table covers less than twice acts as one.
    Time { column: String, cycles: usize },
}

/// A feature's column in one table.
pub(crate) enum Cells<'a> {
    Numbers(Cow<'a, [f64]>),
    /// With a `count` of 0, they travel as codes.
    Levels {
        of_row: Vec<Option<u32>>,
        count: usize,
    },
    Times {
        of_row: Cow<'a, [Option<i64>]>,
        cycles: usize,
    },
}

impl Feature {
    /// What these `rows` of `source` show. `is_category` if the user says that it holds codes.
    pub(crate) fn infer(
        arranged: &Arranged,
        source: &Column,
        is_category: bool,
        rows: &[usize],
    ) -> Result<Self> {
        let column = source.name().to_owned();
        let must_be_category = is_category || source.kind() == Kind::Text;
        if must_be_category || source.kind() == Kind::Number && source.is_codes() {
            let labels = source.labels();
            let mut is_seen = vec![false; labels.names().len()];
            rows.iter().for_each(|&row| is_seen[labels.codes()[row] as usize] = true);
            let seen =
                labels.names().iter().zip(is_seen).filter(|level| level.1 && !level.0.is_empty());
            let mut levels: Vec<String> = seen.map(|level| level.0.clone()).collect();
            levels.sort();
            let recur = levels.len() <= MAX_CATEGORIES.max(MAX_CODES.min(rows.len() / 2));
            if levels.len() > CODED && recur {
                return Ok(Self::Codes { column, levels });
            } else if levels.len() <= MAX_CATEGORIES {
                return Ok(Self::Category { column, levels });
            } else if must_be_category {
                invalid!(
                    "{}: column `{column}` has {} different texts, and the limit for a category is \
                     {MAX_CATEGORIES}, or {MAX_CODES} if they come twice on average; leave it out of \
                     data.features",
                    arranged.table.name(),
                    levels.len()
                );
            }
        }
        if source.kind() != Kind::Time {
            return Ok(Self::Number { column, fences: Fences::default() });
        }
        let times = arranged.times(source)?.unwrap_or_default();
        let times = || rows.iter().filter_map(|&row| *times.get(row)?);
        let span = times().max().zip(times().min()).map_or(0, |(last, first)| last - first);
        let cycles = CYCLES.iter().filter(|&&cycle| 2.0 * cycle <= span as f64).count();
        Ok(Self::Time { column, cycles: cycles.max(1) })
    }

    pub(crate) fn column(&self) -> &str {
        let (Self::Number { column, .. }
        | Self::Category { column, .. }
        | Self::Codes { column, .. }
        | Self::Time { column, .. }) = self;
        column
    }

    pub(crate) fn is_number(&self) -> bool {
        matches!(self, Self::Number { .. })
    }

    /// The count of numbers that one row becomes.
    pub(crate) fn width(&self) -> usize {
        match self {
            Self::Number { .. } => 1,
            Self::Category { levels, .. } => levels.len(),
            Self::Codes { .. } => 0,
            Self::Time { cycles, .. } => 2 * CYCLES.len().min(*cycles),
        }
    }

    /// Its cells as the table has them, outliers too.
    pub(crate) fn cells<'a>(&self, arranged: &'a Arranged) -> Result<Cells<'a>> {
        let table = &arranged.table;
        let source = table.column(self.column())?;
        Ok(match self {
            Self::Number { .. } => Cells::Numbers(source.numbers()?),
            Self::Category { levels, .. } | Self::Codes { levels, .. } => {
                let (labels, spellings) = (source.labels(), Spellings::of(levels));
                let level = |name: &String| {
                    levels.binary_search(spellings.known_as(name)).ok().map(|level| level as u32)
                };
                let of_code: Vec<_> = labels.names().iter().map(level).collect();
                let of_row = labels.codes().iter().map(|&code| of_code[code as usize]).collect();
                Cells::Levels { of_row, count: self.width() }
            }
            &Self::Time { ref column, cycles } => match arranged.times(source)? {
                Some(of_row) => Cells::Times { of_row, cycles },
                None if source.kind() == Kind::Empty => {
                    Cells::Times { of_row: vec![None; table.rows()].into(), cycles }
                }
                None => invalid!(
                    "{}: column `{column}` held dates in training but does not here; \
                     write them like 2024-03-31",
                    table.name()
                ),
            },
        })
    }
}

/// Known names, by how they read however they are spelled. Two that read alike keep their own spellings.
pub(crate) struct Spellings<'a>(HashMap<String, Option<&'a String>>);

impl<'a> Spellings<'a> {
    pub(crate) fn of(names: impl IntoIterator<Item = &'a String>) -> Self {
        let mut known = HashMap::new();
        for name in names {
            let spelling = known.entry(respelled(name)).or_insert(Some(name));
            *spelling = spelling.filter(|&other| other == name);
        }
        Self(known)
    }

    /// The known name that `name` stands for, or else itself.
    pub(crate) fn known_as<'b>(&'b self, name: &'b String) -> &'b String {
        self.0.get(&respelled(name)).copied().flatten().unwrap_or(name)
    }
}

/// A category apart from case and stray spaces, and from the zeros that a spreadsheet takes from
/// 007 and a data frame adds to 7.0.
pub(crate) fn respelled(name: &str) -> String {
    match name.strip_suffix(".0").unwrap_or(name).parse::<i128>() {
        Ok(number) => number.to_string(),
        Err(_) => normalize_name(name),
    }
}

impl Cells<'_> {
    /// The number, level or time in `row`, or NaN if it has none that training knew.
    pub(crate) fn value(&self, row: usize) -> f64 {
        match self {
            Self::Numbers(numbers) => numbers[row],
            Self::Levels { of_row, .. } => of_row[row].map_or(f64::NAN, f64::from),
            Self::Times { of_row, .. } => of_row[row].map_or(f64::NAN, |time| time as f64),
        }
    }

    /// Appends the numbers of `row`, with NaN for a missing one.
    pub(crate) fn append(&self, row: usize, out: &mut Vec<f64>) {
        match self {
            Self::Numbers(numbers) => out.push(numbers[row]),
            Self::Levels { of_row, count } => {
                out.extend((0..*count as u32).map(|level| f64::from(of_row[row] == Some(level))));
            }
            Self::Times { of_row, cycles } => {
                for cycle in CYCLES.into_iter().take(*cycles) {
                    let turns = of_row[row]
                        .map_or(f64::NAN, |time| (time as f64).rem_euclid(cycle) / cycle);
                    // Unrounded, sin 0 and sin π would differ, and scaling would make a feature of that.
                    let waves = [libm::sin(TAU * turns), libm::cos(TAU * turns)];
                    out.extend(waves.map(|wave| (wave * 1e12).round() / 1e12));
                }
            }
        }
    }
}
