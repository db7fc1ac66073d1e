use pto_table::{DecimalMark, NewColumn, limits};

use super::*;

#[test]
fn columns_from_memory_keep_their_values_and_what_is_declared() {
    let mut format = Format::default();
    format.decimal = Some(DecimalMark::Comma);
    let values = [1.234, f64::NAN, 0.1 + 0.2];
    let columns = [
        NewColumn::numbers("x", values),
        NewColumn::numerals("store", ["7", "1.500", ""]).categorical(),
        NewColumn::texts("y", ["1,5", " 2 ", "soon"]),
        NewColumn::texts("t", ["2025-07-01 00:00:00+02:00", "", ""]).in_zone("Europe/Berlin"),
    ];
    let table = Table::from_columns("X", columns, &format).unwrap();
    assert_eq!(format!("{:?}", numbers(&table, "x").unwrap()), format!("{values:?}"));
    assert_eq!(texts(&table, "store"), ["7", "1.500", ""]);
    assert_eq!(numbers(&table, "store").unwrap()[1], 1.5);
    assert_eq!(table.columns().iter().position(|column| column.is_codes()), Some(1));
    assert_says(numbers(&table, "y"), &["X, row 2", "soon"]);
    assert_eq!(stamps(&table, "t"), Ok(vec![(seconds("2025-07-01T00:00"), Some(7200))]));
    assert_eq!(table.column("t").unwrap().zone(), Some("Europe/Berlin"));
}

#[test]
fn columns_from_memory_are_checked() {
    let table = |columns: Vec<_>| Table::from_columns("X", columns, &Format::default());
    let uneven = vec![NewColumn::numbers("a", [1.0]), NewColumn::numbers("b", [1.0, 2.0])];
    assert_says(table(uneven), &["X", "\"b\" has 2 rows"]);
    let long = NewColumn::texts("a", ["x".repeat(limits::CELL_BYTES + 1)]);
    assert_says(table(vec![long]), &["X, column \"a\"", "bytes in a cell"]);
}
