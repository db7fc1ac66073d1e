use super::*;

fn numbers(cells: &[&str], settings: Value) -> Result<Vec<f64>, TableError> {
    Ok(one_column(cells, settings).column("x")?.numbers()?.into_owned())
}

fn kind(cells: &[&str]) -> Kind {
    one_column(cells, json!({})).column("x").unwrap().kind()
}

#[test]
fn spellings() {
    let cases: [(f64, &[&str]); 7] = [
        (1234.5, &["1,234.5", "1.234,5", "1 234,5", "1\u{202f}234,5", "1'234.50", "1,2345E+03"]),
        (
            1234.5,
            &["$1,234.50", "1.234,50 €", "EUR 1234.5", "R$ 1.234,5", "１２３４．５", "+1234.5"],
        ),
        (-12.5, &["−12.5", "(12.5)", "12,5-", "-$12.5", "$-12.5", "($12.50)", "$ (12.50)"]),
        (1234567.0, &["1,234,567", "1.234.567", "12,34,567", "1234567 kWh", "1234567kg"]),
        (0.071, &["7.1%", "7,1 %", "0,071", ".071", ",071"]),
        (1234.567, &["1234,567", "1234.567"]),
        (1.0, &["TRUE", "yes", "Y"]),
    ];
    for (value, cells) in cases {
        for cell in cells {
            assert_eq!(numbers(&[cell], json!({})), Ok(vec![value]), "{cell}");
        }
    }
}

#[test]
fn missing_cells() {
    let gaps = ["", "NA", "NaN", "nan", "?", "n/a", "#N/A", "null", "None"];
    assert_eq!(kind(&gaps), Kind::Empty);
    let values = numbers(&[&["1.5"], &gaps[..]].concat(), json!({})).unwrap();
    assert!(values[0] == 1.5 && values[1..].iter().all(|value| value.is_nan()));
    assert_says(numbers(&["1", "-"], json!({})), &["line 3", "zero", "data.format.missing"]);
    let values = numbers(&["-", "-999", "2"], json!({"missing": ["-", "-999"]})).unwrap();
    assert_eq!(format!("{values:?}"), "[NaN, NaN, 2.0]");
}

#[test]
fn an_ambiguous_mark_needs_a_clue_or_a_setting() {
    for cell in ["1,234", "1.234"] {
        let parts = ["t.csv, line 3", "\"x\"", cell, "ambiguous", "data.format.decimal"];
        assert_says(numbers(&["5", cell], json!({})), &parts);
    }
    assert_eq!(numbers(&["1,234"], json!({"decimal": "."})), Ok(vec![1234.0]));
    assert_eq!(numbers(&["1,234"], json!({"decimal": ","})), Ok(vec![1.234]));
    assert_eq!(numbers(&["1,234", "0,5"], json!({})), Ok(vec![1.234, 0.5]));
    assert_eq!(numbers(&["1,234", "0.5"], json!({})), Ok(vec![1234.0, 0.5]));

    let first = |text| Ok::<_, TableError>(read(text)?.column("x")?.numbers()?[0]);
    assert_eq!(first("x;y\n1.234;2,5\n"), Ok(1234.0));
    assert_eq!(first("x,y\n1.234,2\n"), Ok(1.234));
    assert_eq!(first("x,y\n\"1,234\",2.5\n"), Ok(1234.0));
    for text in ["x,y\n\"1,234\",2\n", "x,y\n1.234,\"2,5\"\n", "x;y;z\n1,234;2,5;2.5\n"] {
        assert_says(first(text), &["ambiguous"]);
    }
}

#[test]
fn faults_name_the_cell_and_the_cause() {
    for (cell, cause) in [
        ("about 3", "not a number"),
        ("1,2,3", "not a number"),
        ("12B", "not a number"),
        ("no", "not a number"),
        ("inf", "infinite"),
        ("-1e999", "infinite"),
        ("#DIV/0!", "formula"),
        ("3,5", "another decimal mark than \"1.5\" on line 2"),
        ("3%", "same unit"),
        ("3 k", "same unit"),
    ] {
        assert_eq!(kind(&["1.5", "2", cell]), Kind::Number);
        assert_says(
            numbers(&["1.5", "2", cell], json!({})),
            &["t.csv, line 4", "\"x\"", cell, cause],
        );
    }
    assert_says(numbers(&["$1", "€2"], json!({})), &["line 3", "same unit"]);
    assert_says(numbers(&["1.5"], json!({"decimal": ","})), &["data.format.decimal"]);
}

#[test]
fn a_fault_stays_in_its_column() {
    let table = read("a;b;c\n1;1,234;03/04/2024\n2;oops;05/06/2024\n").unwrap();
    assert_eq!(*table.column("a").unwrap().numbers().unwrap(), [1.0, 2.0]);
    assert_eq!(table.column("b").unwrap().labels().names(), ["1,234", "oops"]);
}

#[test]
fn categories_are_not_numbers_or_booleans() {
    let columns: [&[&str]; 7] = [
        &["a", "b", "3"],
        &["N", "F", "T"],
        &["F", "F", "M"],
        &["yes", "no", "maybe"],
        &["1A", "2A", "EUR-5"],
        &["1 Elm", "2 Oak", "3 Ash", "4 Fir"],
        &["00:30", "01:00"],
    ];
    for cells in columns {
        assert_eq!(kind(cells), Kind::Text, "{cells:?}");
    }
    assert_eq!(kind(&["Yes", "NO", "", "true"]), Kind::Boolean);
    assert_eq!(kind(&["0", "1"]), Kind::Number);
}
