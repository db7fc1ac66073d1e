//! A table's rows, gathered into instances in an order that does not depend on the file's.

use std::sync::Arc;

use crate::error::invalid;
use crate::table::{Column, Kind, Labels, Table};
use crate::{Columns, Result};

/// The rows of one instance.
pub(crate) struct Group {
    pub(crate) id: String,
    pub(crate) rows: Vec<usize>,
    pub(crate) items: Vec<Arc<str>>,
}

impl Group {
    /// Where the instance starts, for messages.
    pub(crate) fn place(&self, table: &Table) -> String {
        let first = self.rows.iter().copied().min().unwrap_or(0);
        format!("{}, instance `{}`", table.place(first), self.id)
    }
}

/// The instances, oldest first.
///
/// Dates and numbers sort by value. Text ids keep the file's order, except those of unordered
/// items, which sort by name.
pub(crate) fn groups(table: &Table, columns: &Columns) -> Result<Vec<Group>> {
    if table.rows() == 0 {
        invalid!("{}: there are no rows under the header; add at least one instance", table.name());
    }
    let column = table.column(&columns.instance)?;
    let labels = ids(table, column)?;
    let new = |id: &String| Group { id: id.clone(), rows: Vec::new(), items: Vec::new() };
    let mut groups: Vec<Group> = labels.names().iter().map(new).collect();
    for (row, &code) in labels.codes().iter().enumerate() {
        groups[code as usize].rows.push(row);
    }
    if let Some(keys) = sort_keys(column)? {
        groups.sort_by(|a, b| keys[a.rows[0]].total_cmp(&keys[b.rows[0]]));
    }
    match &columns.item {
        Some(item) => name_items(table, table.column(item)?, columns.ordered, &mut groups)?,
        None => {
            let most = groups.iter().map(|group| group.rows.len()).max().unwrap_or(0);
            let names: Vec<Arc<str>> = (0..most).map(|item| item.to_string().into()).collect();
            groups.iter_mut().for_each(|group| group.items = names[..group.rows.len()].to_vec());
        }
    }
    Ok(groups)
}

fn name_items(table: &Table, column: &Column, ordered: bool, groups: &mut [Group]) -> Result<()> {
    let labels = ids(table, column)?;
    let names: Vec<Arc<str>> = labels.names().iter().map(|name| name.as_str().into()).collect();
    let code = |row: usize| labels.codes()[row] as usize;
    let keys = sort_keys(column)?;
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
        match &keys {
            Some(keys) => group.rows.sort_by(|&a, &b| keys[a].total_cmp(&keys[b])),
            None if ordered => {}
            None => group.rows.sort_by_key(|&row| &names[code(row)]),
        }
        group.items = group.rows.iter().map(|&row| names[code(row)].clone()).collect();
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

/// Each row's value, if the column holds only dates or only numbers.
fn sort_keys(column: &Column) -> Result<Option<Vec<f64>>> {
    let keys: Option<Vec<f64>> = match column.kind() {
        Kind::Time => {
            column.times()?.and_then(|times| times.iter().map(|t| t.map(|t| t as f64)).collect())
        }
        // Ids that are only mostly numbers are text.
        Kind::Number => column.numbers().ok().map(Vec::from),
        _ => None,
    };
    Ok(keys.filter(|keys| keys.iter().all(|key| key.is_finite())))
}
