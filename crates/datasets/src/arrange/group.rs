//! A table's rows, gathered into instances in an order that does not depend on the file's.

use std::sync::Arc;

use crate::arrange::order::Keys;
use crate::error::invalid;
use crate::table::{Column, Labels, Table};
use crate::{Columns, Result};

/// The rows of one instance.
pub(crate) struct Group {
    pub(crate) id: String,
    /// Its place in time, where the instance column gives one.
    pub(crate) key: Option<f64>,
    /// The rows of the items that can be chosen, and their names.
    pub(crate) rows: Vec<usize>,
    pub(crate) items: Vec<Arc<str>>,
    /// Those of the items that cannot.
    pub(crate) unavailable: Vec<(usize, Arc<str>)>,
}

impl Group {
    pub(crate) fn new(id: String, key: Option<f64>) -> Self {
        Self { id, key, rows: Vec::new(), items: Vec::new(), unavailable: Vec::new() }
    }

    /// Where the instance starts, for messages.
    pub(crate) fn place(&self, table: &Table) -> String {
        let first = self.all().map(|(row, _)| row).min().unwrap_or(0);
        format!("{}, instance `{}`", table.place(first), self.id)
    }

    /// Every row and its item, available or not.
    pub(crate) fn all(&self) -> impl Iterator<Item = (usize, &Arc<str>)> {
        let unavailable = self.unavailable.iter().map(|(row, item)| (*row, item));
        self.rows.iter().copied().zip(&self.items).chain(unavailable)
    }

    pub(crate) fn size(&self) -> usize {
        self.rows.len() + self.unavailable.len()
    }
}

/// The instances, oldest first.
///
/// Dates, numbers and texts that count sort by value. Other ids keep the file's order, except those
/// of unordered items, which sort by name.
pub(crate) fn groups(table: &Table, columns: &Columns) -> Result<Vec<Group>> {
    if table.rows() == 0 {
        invalid!("{}: there are no rows under the header; add at least one instance", table.name());
    }
    let instance = table.column(&columns.instance)?;
    let item = columns.item.as_ref().map(|name| table.column(name)).transpose()?;
    let item = item.filter(|item| columns.period.is_none() || item.name() != instance.name());
    let mut groups = match columns.period {
        Some(period) => period.groups(table, instance, item.is_none())?,
        None => by_value(table, instance)?,
    };
    if let Some(item) = item {
        name_items(table, item, columns.ordered, &mut groups)?;
    } else if columns.period.is_none() {
        let most = groups.iter().map(|group| group.rows.len()).max().unwrap_or(0);
        let names: Vec<Arc<str>> = (0..most).map(|item| item.to_string().into()).collect();
        groups.iter_mut().for_each(|group| group.items = names[..group.rows.len()].to_vec());
    }
    for (column, means_available) in [(&columns.available, true), (&columns.unavailable, false)] {
        if let Some(column) = column {
            set_aside(table, table.column(column)?, means_available, &mut groups)?;
        }
    }
    Ok(groups)
}

fn by_value(table: &Table, column: &Column) -> Result<Vec<Group>> {
    let labels = ids(table, column)?;
    let keys = Keys::of(column, &labels, true)?;
    let mut groups: Vec<_> = labels.names().iter().map(|id| Group::new(id.clone(), None)).collect();
    for (row, &code) in labels.codes().iter().enumerate() {
        groups[code as usize].rows.push(row);
    }
    let Some(keys) = keys else { return Ok(groups) };
    groups.iter_mut().for_each(|group| group.key = Some(keys.values[group.rows[0]]));
    groups.sort_by(|a, b| keys.values[a.rows[0]].total_cmp(&keys.values[b.rows[0]]));
    if keys.are_days() {
        // One day spelled in two ways is one instance.
        groups.dedup_by(|later, first| {
            let same = later.key == first.key;
            if same {
                first.rows.append(&mut later.rows);
                first.rows.sort_unstable();
            }
            same
        });
    }
    Ok(groups)
}

fn name_items(table: &Table, column: &Column, ordered: bool, groups: &mut [Group]) -> Result<()> {
    let labels = ids(table, column)?;
    let names: Vec<Arc<str>> = labels.names().iter().map(|name| name.as_str().into()).collect();
    let code = |row: usize| labels.codes()[row] as usize;
    let keys = Keys::of(column, &labels, ordered)?.map(|keys| keys.values);
    let mut last_seen = vec![None; names.len()];
    for (position, group) in groups.iter_mut().enumerate() {
        for &row in &group.rows {
            if last_seen[code(row)].replace(position) == Some(position) {
                invalid!(
                    "{}: item `{}` appears twice in instance `{}`; remove one of the rows, or \
                     set data.item to a column that tells them apart",
                    table.place(row),
                    names[code(row)],
                    group.id
                );
            }
        }
        let name = |row: usize| &names[code(row)];
        match &keys {
            Some(keys) => {
                group.rows.sort_by(|&a, &b| keys[a].total_cmp(&keys[b]).then(name(a).cmp(name(b))));
            }
            None if ordered => {}
            None => group.rows.sort_by_key(|&row| name(row)),
        }
        group.items = group.rows.iter().map(|&row| name(row).clone()).collect();
    }
    Ok(())
}

/// Moves the items that `column` rules out to [`Group::unavailable`].
fn set_aside(
    table: &Table,
    column: &Column,
    means_available: bool,
    groups: &mut [Group],
) -> Result<()> {
    let marks = column.numbers()?;
    // A column that marks the exceptions is usually empty elsewhere.
    let is_clear = |mark: f64| mark == 0.0 || mark == 1.0 || mark.is_nan() && !means_available;
    if let Some(row) = marks.iter().position(|&mark| !is_clear(mark)) {
        invalid!(
            "{}: `{}` does not say whether the item is available; write yes or no, or 1 or 0",
            table.place(row),
            column.name()
        );
    }
    for group in groups {
        let all = std::mem::take(&mut group.rows).into_iter().zip(std::mem::take(&mut group.items));
        for (row, item) in all {
            if (marks[row] == 1.0) == means_available {
                group.rows.push(row);
                group.items.push(item);
            } else {
                group.unavailable.push((row, item));
            }
        }
    }
    Ok(())
}

/// The labels of a column in which every row needs one.
pub(crate) fn ids(table: &Table, column: &Column) -> Result<Labels> {
    let labels = column.labels();
    if let Some(empty) = labels.names().iter().position(String::is_empty) {
        let row = labels.codes().iter().position(|&code| code as usize == empty).unwrap_or(0);
        invalid!(
            "{}: `{}` is empty; fill it in or remove the row",
            table.place(row),
            column.name()
        );
    }
    Ok(labels)
}
