//! Files that other programs wrote; `fixtures/write.py` says how.

use super::*;

macro_rules! fixture {
    ($name:literal) => {
        include_bytes!(concat!("../fixtures/", $name))
    };
}

#[test]
fn periods_read_as_pandas_writes_them() {
    let (typed, text) = (read(fixture!("periods.parquet")), read(fixture!("periods.csv")));
    let (typed, text) = (typed.unwrap(), text.unwrap());
    assert_eq!(names(&typed), names(&text));
    for column in text.columns() {
        let expected = [texts(&text, column.name()), vec![String::new()]].concat();
        assert_eq!(texts(&typed, column.name()), expected);
    }
    assert_eq!(stamps(&typed, "W").unwrap()[1].0, seconds("2024-02-26T00:00"));
}

#[test]
fn parquets_rarer_types_keep_their_meaning() {
    let table = read(fixture!("types.parquet")).unwrap();
    let column = |name| table.column(name).unwrap();
    assert_eq!(numbers(&table, "half"), Ok(vec![-33.125, 65504.0]));
    assert_eq!(texts(&table, "long"), ["-0.05".into(), "1".repeat(45) + ".25"]);
    assert_eq!(stamps(&table, "slot").unwrap()[1], (seconds("2024-02-29T13:30"), None));
    assert_eq!(stamps(&table, "local").unwrap()[1], (seconds("2024-02-29T08:00"), Some(0)));
    assert_eq!((column("local").zone(), column("slot").zone()), (Some("Asia/Kolkata"), None));
    let those = |test: fn(&pto_table::Column) -> bool| {
        table
            .columns()
            .iter()
            .filter(|column| test(column))
            .map(|column| column.name())
            .collect::<Vec<_>>()
    };
    assert_eq!(those(|column| column.is_codes()), ["store"]);
    assert_eq!(those(|column| column.is_index()), ["__index_level_0__"]);
}

#[test]
fn a_page_that_fails_its_checksum_is_refused() {
    let mut bytes = fixture!("checked.parquet").to_vec();
    assert_eq!(numbers(&read(&bytes).unwrap(), "x"), Ok(vec![1.5]));
    let at = bytes.windows(8).position(|window| window == 1.5_f64.to_le_bytes()).unwrap();
    bytes[at + 6] ^= 4;
    assert_says(read(bytes), &["damaged", "checksum"]);
}

#[test]
fn a_formula_counts_only_with_its_result() {
    let table = read(fixture!("cells.xlsx")).unwrap();
    assert_eq!(numbers(&table, "worked"), Ok(vec![0.0, 10.0, 20.0]));
    assert_says(table.column("unworked"), &["row 2", "=B2*10", "without a result"]);
    assert_says(numbers(&table, "mixed"), &["row 4", "=B2+1", "without a result"]);
}

#[test]
fn a_time_cell_may_end_the_day() {
    let table = read(fixture!("cells.xlsx")).unwrap();
    assert_eq!(table.column("hour").unwrap().times_of_day(), Some(vec![3600, 82_800, 86_400]));
    assert_eq!(texts(&table, "day"), ["1900-01-01", "2024-01-31", "2024-02-01"]);
}

#[test]
fn merged_names_are_joined() {
    let table = read(fixture!("stacked.xlsx")).unwrap();
    assert_eq!(names(&table), "Date,Close A,Close B,Low A,Low B");
    assert_eq!(numbers(&table, "Low B"), Ok(vec![4.0, 8.0]));
}
