//! Tests of what `datasets` does not test through its re-export.

mod amounts;
mod decimals;
mod derived;
mod headers;
mod memory;
mod stamps;
mod text;
#[cfg(all(feature = "parquet", feature = "xlsx"))]
mod written;

use std::fmt::Debug;

use pto_table::{Format, Kind, Table, TableError};

fn named(name: &str, bytes: impl AsRef<[u8]>) -> Result<Table, TableError> {
    Table::from_bytes(name, bytes.as_ref(), &Format::default())
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Table, TableError> {
    named("t.csv", bytes)
}

/// A table whose column `x` holds `cells`.
fn one_column(cells: &[&str]) -> Table {
    let rows: String = cells.iter().map(|cell| format!("1;{cell}\n")).collect();
    read(format!("id;x\n{rows}")).unwrap()
}

fn names(table: &Table) -> String {
    table.columns().iter().map(|column| column.name()).collect::<Vec<_>>().join(",")
}

fn numbers(table: &Table, name: &str) -> Result<Vec<f64>, TableError> {
    Ok(table.column(name)?.numbers()?.into_owned())
}

fn texts(table: &Table, name: &str) -> Vec<String> {
    let labels = table.column(name).unwrap().labels();
    labels.codes().iter().map(|&code| labels.names()[code as usize].clone()).collect()
}

/// Seconds since 1970 of a time written in ISO's way, by another parser than ours.
fn seconds(iso: &str) -> i64 {
    format!("{iso}Z").parse::<jiff::Timestamp>().unwrap().as_second()
}

fn stamps(table: &Table, name: &str) -> Result<Vec<(i64, Option<i32>)>, TableError> {
    let column = table.column(name)?;
    let stamps =
        column.stamps()?.unwrap_or_else(|| panic!("{:?} are no dates", texts(table, name)));
    let civil: Vec<_> = stamps.iter().map(|stamp| stamp.map(|stamp| stamp.civil)).collect();
    assert_eq!(column.times(), Ok(Some(civil)));
    Ok(stamps.iter().flatten().map(|stamp| (stamp.civil, stamp.offset)).collect())
}

#[track_caller]
fn assert_says(result: Result<impl Debug, TableError>, parts: &[&str]) {
    let message = result.unwrap_err().to_string();
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in: {message}");
    }
}
