//! Every form of a table gives the clean file's result, or a message that names the cause.

mod dates;
mod files;
mod layout;
mod limits;
mod numbers;
#[cfg(feature = "parquet")]
mod parquet;
mod random;
#[cfg(feature = "xlsx")]
mod xlsx;

use std::fmt::Debug;

use datasets::table::{Format, Kind, Table, TableError};
use serde_json::{Value, json};

const CLEAN: &str = "day,item,price,load,open
2024-01-13,Café A,12.5,1234.5,true
2024-01-13,007,-3.75,23456.25,false
2024-02-03,Beta,,987,true
";

fn read(bytes: impl AsRef<[u8]>) -> Result<Table, TableError> {
    read_with(bytes, json!({}))
}

fn read_with(bytes: impl AsRef<[u8]>, settings: Value) -> Result<Table, TableError> {
    let format: Format = serde_json::from_value(settings).unwrap();
    Table::from_bytes("t.csv", bytes.as_ref(), &format)
}

/// Each column's name and what it means.
fn meaning(table: &Table) -> Result<Vec<String>, TableError> {
    let columns = table.columns().iter().map(|column| {
        let cells = match column.kind() {
            Kind::Time => format!("{:?}", column.times()?),
            Kind::Text => format!("{:?}", column.labels()),
            _ => format!("{:?}", column.numbers()?),
        };
        Ok(format!("{} {:?} {cells}", column.name().to_lowercase(), column.kind()))
    });
    columns.collect()
}

fn names(table: &Table) -> Vec<&str> {
    table.columns().iter().map(|column| column.name()).collect()
}

#[track_caller]
fn assert_clean(table: Result<Table, TableError>) {
    assert_eq!(meaning(&table.unwrap()), meaning(&read(CLEAN).unwrap()));
}

#[track_caller]
fn assert_says(result: Result<impl Debug, TableError>, parts: &[&str]) {
    let message = result.unwrap_err().to_string();
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in: {message}");
    }
}

/// A table whose column `x` holds `cells`, and whose delimiter is no clue to anything.
fn one_column(cells: &[&str], settings: Value) -> Table {
    let rows: String = cells.iter().map(|cell| format!("a;{cell}\n")).collect();
    read_with(format!("id;x\n{rows}"), settings).unwrap()
}

#[test]
fn the_clean_file_gives_its_values() {
    let table = read(CLEAN).unwrap();
    let column = |name| table.column(name).unwrap();
    let kinds: Vec<_> = table.columns().iter().map(|column| column.kind()).collect();
    assert_eq!(kinds, [Kind::Time, Kind::Text, Kind::Number, Kind::Number, Kind::Boolean]);
    assert_eq!((table.name(), table.rows()), ("t.csv", 3));
    let days = [1_705_104_000, 1_705_104_000, 1_706_918_400].map(Some);
    assert_eq!(column("day").times().unwrap().unwrap(), days);
    assert_eq!(column("day").labels().codes(), [0, 0, 1]);
    assert_eq!(column("item").labels().names(), ["Café A", "007", "Beta"]);
    assert_eq!(column("item").times(), Ok(None));
    assert_eq!(format!("{:?}", column("price").numbers().unwrap()), "[12.5, -3.75, NaN]");
    assert_eq!(*column("open").numbers().unwrap(), [1.0, 0.0, 1.0]);
}

#[test]
fn ids_survive_as_written() {
    let ids = ["007", "7", "1.10", "1.1", "NA", "12345678901234567890", "1e5", "", "=1+1", "-0"];
    assert_eq!(one_column(&ids, json!({})).column("x").unwrap().labels().names(), ids);
}

#[test]
fn both_ways_to_store_an_accent_are_one_label() {
    let labels = one_column(&["é", "e", "e\u{301}"], json!({})).column("x").unwrap().labels();
    assert_eq!(labels.codes(), [0, 1, 0]);
}

#[test]
fn columns_are_found_by_exact_and_then_by_loose_name() {
    let table = read("a,A, Unit  Price ,b,b\n1,2,3,4,5\n").unwrap();
    let first = |name| table.column(name).unwrap().numbers().unwrap()[0];
    assert_eq!([first("a"), first("A"), first("unit price ")], [1.0, 2.0, 3.0]);
    assert_says(table.column("b"), &["t.csv", "more than one", "columns 4 and 5"]);
    assert_says(table.column("unit prize"), &["t.csv", "did you mean \"Unit  Price\"", "\"A\""]);
}

#[test]
fn settings_round_trip_and_reject_unknown_keys() {
    let settings = json!({"delimiter": "\t", "decimal": ",", "date_order": "day-first"});
    let format: Format = serde_json::from_value(settings.clone()).unwrap();
    assert_eq!(serde_json::to_value(&format).unwrap(), settings);
    let worded = json!({"delimiter": "tab", "decimal": "comma", "date_order": "dmy"});
    assert_eq!(serde_json::from_value::<Format>(worded).unwrap(), format);
    assert!(serde_json::from_value::<Format>(json!({"separator": ";"})).is_err());
}

#[test]
fn tables_and_errors_cross_threads() {
    let (table, error) = (read(CLEAN).unwrap(), read("").unwrap_err());
    let seen = std::thread::scope(|scope| scope.spawn(|| (table.rows(), error.clone())).join());
    assert_eq!(seen.unwrap(), (3, error));
}
