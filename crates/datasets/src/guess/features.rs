//! The columns to predict from, and those of them that are codes.

use super::names::{CODES, ESTIMATES, MATCH_EVENTS, OUTCOMES, SCORES, are_twins, has};
use super::proposal::Guess;
use crate::Result;
use crate::features::feature::{MAX_CATEGORIES, MAX_CODES};
use crate::features::likeness::{Likeness, summands};
use crate::table::{Column, Kind, Table};

/// A column of numbers and stray texts is codes if it has at most this many distinct cells.
const FEW_CODES: usize = 50;

impl Guess {
    /// Those of `free` that would not be proposed as features beside `columns`, each with the reason.
    pub(crate) fn left_out_of(
        columns: &crate::Columns,
        table: &Table,
        free: &[&Column],
    ) -> Result<Vec<(String, String)>> {
        let mut guess = Self { columns: columns.clone(), left_out: Vec::new(), notes: Vec::new() };
        guess.features(table, free)?;
        Ok(guess.left_out)
    }

    /// Proposes `features` and `categories` from `free`.
    pub(super) fn features(&mut self, table: &Table, free: &[&Column]) -> Result<()> {
        let targets = match self.columns.target.as_str() {
            "" => None,
            name => Some(table.column(name)?.numbers()?),
        };
        let (mut kept, mut numbers) = (Vec::new(), Vec::new());
        for &column in free {
            let is_code = self.columns.is_category(table, column) || self.is_code(table, column);
            let reason = match is_code {
                true => None,
                false => self.objection(table, column, targets.as_deref())?,
            };
            match reason {
                Some(reason) => self.left_out.push((column.name().into(), reason.into())),
                None if column.kind() == Kind::Number && !is_code => {
                    numbers.push((column.name(), column.numbers()?));
                    kept.push((column, false));
                }
                None => kept.push((column, is_code)),
            }
        }
        let rows = targets.iter().flat_map(|targets| targets.iter().enumerate()).take(1000);
        let rows: Vec<(Vec<f64>, f64)> = rows
            .map(|(row, &sum)| (numbers.iter().map(|column| column.1[row]).collect(), sum))
            .collect();
        for name in summands(&rows).into_iter().flatten().map(|at| numbers[at].0) {
            kept.retain(|feature| feature.0.name() != name);
            self.left_out
                .push((name.into(), "it is one of two parts that add up to the target".into()));
        }
        let names = |codes_only: bool| {
            let wanted = kept.iter().filter(move |feature| feature.1 || !codes_only);
            wanted.map(|feature| feature.0.name().to_owned()).collect::<Vec<_>>()
        };
        if self.columns.categories.is_empty() {
            self.columns.categories = names(true);
        }
        self.columns.features.get_or_insert(names(false));
        Ok(())
    }

    /// Whether a column that reads as numbers holds codes, which nothing in the file declares.
    fn is_code(&self, table: &Table, column: &Column) -> bool {
        if column.kind() != Kind::Number || column.is_codes() {
            return false;
        }
        // As a number, an hour would have to be like its neighbours. Context gives its position.
        let is_item = self.columns.item.as_deref() == Some(column.name());
        let most = match column.numbers() {
            Err(_) => FEW_CODES,
            Ok(_) if !is_item && !has(column.name(), CODES) => return false,
            Ok(numbers) if numbers.iter().any(|number| number.fract().abs() > 0.0) => return false,
            Ok(_) => MAX_CATEGORIES,
        };
        (3..=most.min(table.rows() / 2)).contains(&column.labels().names().len())
    }

    /// Why `column` should not be a feature.
    pub(super) fn objection(
        &self,
        table: &Table,
        column: &Column,
        targets: Option<&[f64]>,
    ) -> Result<Option<&'static str>> {
        let (name, columns) = (column.name(), &self.columns);
        let is_event = has(&columns.target, SCORES) && has(name, MATCH_EVENTS);
        if (is_event || has(name, OUTCOMES)) && !has(name, ESTIMATES) {
            return Ok(Some("its name suggests that it is known only afterwards"));
        }
        Ok(match column.kind() {
            Kind::Empty => Some("it is empty"),
            _ if column.is_index() => Some("it only numbers the rows"),
            Kind::Text => match column.labels().names().len() {
                count if count > MAX_CODES.min(table.rows() / 2) => {
                    Some("it has too many different texts to be a category")
                }
                1 => Some("it never changes"),
                _ => None,
            },
            Kind::Number => {
                let (numbers, mut likeness) = (column.numbers()?, Likeness::default());
                numbers.iter().zip(targets.unwrap_or(&[])).for_each(|(&x, &y)| likeness.add(x, y));
                let is_index = numbers.windows(2).all(|pair| pair[1] - pair[0] == 1.0);
                let is_twin = are_twins(name, &columns.target) && !has(name, ESTIMATES);
                (likeness.is_close().then_some("it all but equals the target"))
                    .or(is_index.then_some("it only numbers the rows"))
                    .or(is_twin.then_some(
                        "it is named like the target, so it may be known only afterwards too",
                    ))
            }
            Kind::Time if columns.period.is_some() && name != columns.instance => {
                Some("the instance column already tells the time")
            }
            _ => None,
        })
    }
}
