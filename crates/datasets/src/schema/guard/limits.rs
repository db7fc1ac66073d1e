//! Guards on the columns that the problem reads.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};

use serde::{Deserialize, Serialize};

use super::WarningCode;
use super::column::Role;
use super::features::{empty_column, is_empty};
use super::finding::Finding;
use super::glance::Glance;
use crate::arrange::Arranged;
use crate::arrange::group::Group;
use crate::features::feature::respelled;
use crate::table::{Column, Kind, Table};
use crate::{Result, Schema};

/// A column with more labels than this names things, of which new ones are to be expected.
const MOST_LABELS: usize = 32;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct LimitColumn {
    name: String,
    /// Otherwise it holds labels.
    pub(super) is_amount: bool,
    /// The few labels that it had, if limits pick items by them. Any other slips past those limits.
    labels: Option<BTreeSet<String>>,
}

/// Each row's label as a position among the labels. Numbers are compared by value, as limits do.
fn labels(column: &Column) -> (Vec<u32>, Vec<String>) {
    let labels = column.labels();
    let (codes, mut names) = (labels.codes().to_vec(), labels.names().to_vec());
    if matches!(column.kind(), Kind::Number | Kind::Boolean)
        && let Ok(numbers) = column.numbers()
    {
        let mut is_read = vec![false; names.len()];
        for (&code, number) in codes.iter().zip(&*numbers) {
            if !std::mem::replace(&mut is_read[code as usize], true) {
                names[code as usize] = if number.is_nan() { "".into() } else { number.to_string() };
            }
        }
    }
    (codes, names)
}

impl LimitColumn {
    /// Those of the problem, as the `learned` instances show them.
    pub(super) fn all(schema: &Schema, table: &Table, learned: &[&Group]) -> Result<Vec<Self>> {
        let kind = schema.problem.kind();
        let (labelling, matched) = (kind.label_columns(), kind.matched_columns());
        let one = |name: &str| {
            let column = table.column(name)?;
            let seen = matched.contains(&name).then(|| {
                let (codes, names) = labels(column);
                let rows = learned.iter().flat_map(|group| &group.rows);
                let seen: BTreeSet<u32> = rows.map(|&row| codes[row]).collect();
                seen.into_iter().map(|code| names[code as usize].clone()).collect::<BTreeSet<_>>()
            });
            let is_number = column.kind() == Kind::Number && column.numbers().is_ok();
            Ok(Self {
                name: name.into(),
                is_amount: is_number && !labelling.contains(&name) && !column.is_codes(),
                labels: seen.filter(|seen| seen.len() <= MOST_LABELS),
            })
        };
        kind.columns().into_iter().collect::<BTreeSet<_>>().into_iter().map(one).collect()
    }

    /// Each row's amount or the number of its label, with NaN for an empty cell.
    pub(super) fn values<'a>(&self, table: &'a Table) -> Result<Cow<'a, [f64]>> {
        let column = table.column(&self.name)?;
        if self.is_amount {
            return Ok(column.numbers()?);
        }
        let (codes, names) = labels(column);
        let value =
            |&code: &u32| if names[code as usize].is_empty() { f64::NAN } else { code.into() };
        Ok(codes.iter().map(value).collect())
    }

    /// The first row of each of `groups` whose label training did not have.
    fn strangers(&self, table: &Table, groups: &[&Group]) -> Result<Vec<Finding>> {
        let Some(known) = &self.labels else { return Ok(Vec::new()) };
        let (name, (codes, names)) = (&self.name, labels(table.column(&self.name)?));
        // A limit takes another spelling only where the table lacks its own.
        let absent = known.iter().filter(|label| !names.contains(label));
        let absent: HashSet<String> = absent.map(|label| respelled(label)).collect();
        let is_known = |label: &String| known.contains(label) || absent.contains(&respelled(label));
        let is_known: Vec<bool> = names.iter().map(is_known).collect();
        let stranger = |group: &&Group| {
            let (row, item) = (group.rows.iter().zip(&group.items))
                .find(|member| !is_known[codes[*member.0] as usize])?;
            let (code, what) = match &names[codes[*row] as usize][..] {
                "" => (WarningCode::EmptyColumn, "empty".into()),
                label => (WarningCode::UnknownLabel, format!("{label:?}")),
            };
            let words = format!(
                "`{name}` is {what} for `{item}`, which would slip past the limits on that column; \
                 write one of {known:?}"
            );
            Some(Finding::new(table, group, code, words).about(name))
        };
        Ok(groups.iter().filter_map(stranger).collect())
    }
}

impl Schema {
    /// The labels, the gaps and the values of each column that the problem reads in `groups`.
    pub(crate) fn guard_limits(
        &self,
        arranged: &Arranged,
        groups: &[&Group],
    ) -> Result<Vec<Finding>> {
        let (table, mut found) = (&arranged.table, Vec::new());
        let columns = self.profile.iter().flat_map(|profile| &profile.limit_columns);
        // Today's problem may have a number in place of a column.
        let read = self.problem.columns();
        for (at, column) in columns.enumerate().filter(|pair| read.contains(&&*pair.1.name)) {
            found.extend(column.strangers(table, groups)?);
            let (name, values) = (&column.name, column.values(table)?);
            for group in groups {
                let usual = self.usual(group).and_then(|usual| usual.limits.get(at));
                let glance = Glance::of(group, |row| values[row]);
                let is_lacking = usual.is_some_and(|usual| usual.is_lacking(&glance));
                if is_lacking && is_empty(usual, group, glance.gaps) {
                    found.push(empty_column(table, group, name, glance.gaps));
                }
                let fault = usual.and_then(|usual| usual.fault(&glance, Role::Limit));
                found.extend(fault.map(|fault| Finding::in_column(table, group, name, fault)));
            }
        }
        Ok(found)
    }
}
