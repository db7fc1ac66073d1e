//! The wide shape: one row per instance, with a column for each item's target.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::error::invalid;
use crate::table::{Column, Format, Kind, Source, Table};
use crate::{Columns, Result, Wide};

/// The columns that stacking adds: the wide row's number from 0, and the item's name.
pub(crate) const ROW: &str = "(row)";
pub(crate) const ITEM: &str = "(item)";

/// What the training table settled, so that a table without targets can be stacked too.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stacking {
    items: Vec<String>,
    /// The items table's columns, in the order of `items`.
    fixed: Vec<(String, Vec<String>)>,
}

/// The text before and after a pattern's star.
fn ends(pattern: &str) -> (String, &str) {
    pattern.split_once('*').map_or((format!("{pattern}_"), ""), |(start, end)| (start.into(), end))
}

/// The columns that fit `pattern` in any case, each with what the star stands for.
pub(crate) fn matches<'a>(table: &'a Table, pattern: &str) -> Vec<(&'a str, &'a Column)> {
    let ends = ends(pattern);
    table
        .columns()
        .iter()
        .filter_map(|column| Some((star(column.name(), &ends)?, column)))
        .collect()
}

/// What the star between these ends of a pattern stands for in `name`.
fn star<'a>(name: &'a str, (start, end): &(String, &str)) -> Option<&'a str> {
    let (head, rest) = name.split_at_checked(start.len())?;
    let (middle, tail) = rest.split_at_checked(rest.len().checked_sub(end.len())?)?;
    let fits = head.eq_ignore_ascii_case(start) && tail.eq_ignore_ascii_case(end);
    (fits && !middle.is_empty()).then_some(middle.trim())
}

/// Each item's column of `pattern`.
fn per_item<'a>(table: &'a Table, pattern: &str, items: &[String]) -> Result<Vec<&'a Column>> {
    let (start, end) = ends(pattern);
    // In `Close AAA`, the pattern `Close*` leaves a space that is no part of the item's name.
    let is_padded = |(item, column): &(&str, &Column)| {
        column.name().len() > start.len() + item.len() + end.len()
    };
    let padded: HashMap<_, _> = matches(table, pattern).into_iter().filter(is_padded).collect();
    let find = |item: &String| match padded.get(item.as_str()) {
        Some(column) => table.column(column.name()),
        None => table.column(&format!("{start}{item}{end}")),
    };
    items.iter().map(|item| Ok(find(item)?)).collect()
}

impl Stacking {
    /// `named` are the columns with another part, which a pattern such as `*` passes over.
    pub(crate) fn new(
        table: &Table,
        columns: &Columns,
        wide: &Wide,
        named: &[&str],
    ) -> Result<Self> {
        let mut others: Vec<&str> = Vec::new();
        for name in named.iter().copied().chain(wide.item_columns.iter().map(String::as_str)) {
            match table.column(name) {
                Ok(column) => others.push(column.name()),
                // `price_forecast_*` is carved out of `price_*`, and not the other way round.
                Err(_) if ends(name).0.len() > ends(&columns.target).0.len() => {
                    others.extend(matches(table, name).iter().map(|found| found.1.name()));
                }
                Err(_) => {}
            }
        }
        // An item that only some files have must not vanish unseen.
        for name in table.partial_columns() {
            if star(name, &ends(&columns.target)).is_some() {
                table.column(name)?;
            }
        }
        let found = matches(table, &columns.target).into_iter();
        let targets = found.filter(|found| !others.contains(&found.1.name()));
        let items: Vec<String> = targets.map(|found| found.0.into()).collect();
        if items.is_empty() {
            let (start, end) = ends(&columns.target);
            invalid!(
                "{}: no column fits `{start}*{end}`; with data.wide, set data.target to a pattern \
                 in which * stands for the item, such as \"cost_*\"",
                table.name()
            );
        }
        let fixed = match (&wide.items_table, &wide.items) {
            (Some(table), _) => fixed(table, columns, &items)?,
            (_, Some(path)) => fixed(&Table::read(path, &Format::default())?, columns, &items)?,
            _ => Vec::new(),
        };
        Ok(Self { items, fixed })
    }

    /// `table` with one row per item. It may lack the target's columns, but not just some of them.
    pub(crate) fn stack(&self, table: &Table, target: &str, patterns: &[String]) -> Result<Table> {
        let (start, end) = ends(target);
        let present: HashSet<_> = matches(table, target).iter().map(|found| found.0).collect();
        let is_there = |item: &String| {
            present.contains(item.as_str()) || table.column(&format!("{start}{item}{end}")).is_ok()
        };
        let has_targets = self.items.iter().any(is_there);
        let mut sources = vec![(ROW, Source::RowNumber), (ITEM, Source::Texts(&self.items))];
        let mut taken = HashSet::new();
        for pattern in patterns.iter().map(String::as_str).chain(has_targets.then_some(target)) {
            let item_columns = per_item(table, pattern, &self.items)?;
            taken.extend(item_columns.iter().map(|column| column.name()));
            sources.push((pattern, Source::PerItem(item_columns)));
        }
        for (name, texts) in &self.fixed {
            taken.insert(name);
            sources.push((name, Source::Texts(texts)));
        }
        let shared = table.columns().iter().filter(|column| !taken.contains(column.name()));
        sources.extend(shared.map(|column| (column.name(), Source::Shared(column))));
        Ok(table.stacked(self.items.len(), &sources)?)
    }
}

/// The columns of an items table. Rows match by name where a column holds the names, else by position.
fn fixed(table: &Table, columns: &Columns, items: &[String]) -> Result<Vec<(String, Vec<String>)>> {
    if table.rows() != items.len() {
        invalid!(
            "{}: it has {} rows, but `{}` has {} columns; give a row for each item",
            table.name(),
            table.rows(),
            columns.target,
            items.len()
        );
    }
    let by_name = |column: &Column| -> Option<Vec<usize>> {
        let labels = column.labels();
        items.iter().map(|item| labels.names().iter().position(|name| name == item)).collect()
    };
    let names = table.column(columns.item.as_deref().unwrap_or("item")).ok();
    let rows = names.and_then(by_name).unwrap_or_else(|| (0..items.len()).collect());
    let mut fixed = Vec::new();
    for column in table.columns() {
        let labels = column.labels();
        let numbers = column.numbers().ok().filter(|_| column.kind() == Kind::Number);
        let text = |&row: &usize| {
            let text = &labels.names()[labels.codes()[row] as usize];
            match &numbers {
                // The table that it joins may write its numbers in another way.
                Some(numbers) if text.parse() != Ok(numbers[row]) => numbers[row].to_string(),
                _ => text.clone(),
            }
        };
        fixed.push((column.name().to_owned(), rows.iter().map(text).collect()));
    }
    Ok(fixed)
}
