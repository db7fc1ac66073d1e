//! Proposals for the wide shape.

use std::collections::BTreeMap;

use super::names::{INSTANCES, is};
use super::proposal::Guess;
use crate::Wide;
use crate::arrange::wide;
use crate::table::{Column, Kind, Table};

impl Guess {
    /// Proposes the rest of a table with one row per instance, whose target is settled.
    pub(super) fn wide(&mut self, table: &Table, mut free: Vec<&Column>) {
        let name = |column: &&Column| column.name().to_owned();
        let columns = &mut self.columns;
        let targets = wide::matches(table, &columns.target);
        free.retain(|column| targets.iter().all(|target| target.1.name() != column.name()));
        if columns.instance.is_empty() {
            let names_rows = |c: &&&Column| c.kind() == Kind::Time || is(c.name(), INSTANCES);
            columns.instance = free.iter().find(names_rows).map(name).unwrap_or_default();
        }
        free.retain(|column| column.name() != columns.instance);
        let (shape, mut features) = (columns.wide.get_or_insert_with(Wide::default), Vec::new());
        for (pattern, members) in families(&free) {
            let matched = wide::matches(table, &pattern);
            if matched.len() != members.len() {
                continue;
            }
            // By convention `x` describes the whole instance, even if it has as many columns as `c`.
            let per_item =
                matched.iter().map(|found| found.0).eq(targets.iter().map(|target| target.0));
            if per_item
                && !matches!(&*pattern, "x_*" | "x*")
                && !shape.item_columns.contains(&pattern)
            {
                shape.item_columns.push(pattern.clone());
            }
            free.retain(|column| !members.contains(&column.name()));
            features.push(pattern);
        }
        let is_usable = |column: &&&Column| matches!(self.objection(table, column, None), Ok(None));
        features.extend(free.iter().filter(is_usable).map(name));
        self.columns.features.get_or_insert(features);
    }
}

/// The columns of numbers whose names differ only in a closing number, by their pattern.
pub(super) fn families<'a>(free: &[&'a Column]) -> BTreeMap<String, Vec<&'a str>> {
    let mut families = BTreeMap::<String, Vec<&str>>::new();
    for column in free.iter().filter(|column| column.kind() == Kind::Number) {
        let stem = column.name().trim_end_matches(|letter: char| letter.is_ascii_digit());
        if stem.len() < column.name().len() {
            families.entry(format!("{stem}*")).or_default().push(column.name());
        }
    }
    families.retain(|_, members| members.len() > 1);
    families
}
