//! Numbers with something around them are read or refused, and names stay names.

use super::*;

fn kind(cells: &[&str]) -> Kind {
    one_column(cells).column("x").unwrap().kind()
}

#[test]
fn magnitudes_and_durations_are_read() {
    let columns: [(&[&str], &[f64]); 6] = [
        (&["950.10K", "9.87M", "-1.1B"], &[950_100.0, 9_870_000.0, -1.1e9]),
        (&["812", "15k", "2M"], &[812.0, 15_000.0, 2e6]),
        (&["1,25M", "0", "3M"], &[1_250_000.0, 0.0, 3e6]),
        (&["£5.5m", "(£2bn)"], &[5.5e6, -2e9]),
        (&["5.5m", "2m"], &[5.5, 2.0]),
        (&["2 days 01:00:30", "-1 days +23:59:59.5"], &[176_430.0, -0.5]),
    ];
    for (cells, values) in columns {
        assert_eq!(kind(cells), Kind::Number, "{cells:?}");
        assert_eq!(numbers(&one_column(cells), "x").unwrap(), values);
    }
    assert_says(numbers(&one_column(&["950k", "1.2m"]), "x"), &["line 3", "same unit"]);
    assert_says(numbers(&one_column(&["1,250K"]), "x"), &["ambiguous", "1250000"]);
}

#[test]
fn other_amounts_are_refused() {
    let forms: [fn(usize) -> String; 5] = [
        |row| format!("{row}.5*"),
        |row| format!("<0.{row}"),
        |row| format!("{row}p"),
        |row| format!("{row}.25 (est)"),
        |row| format!("{row}.5 {}", ["W", "kW", "MW", "GW"][row % 4]),
    ];
    for form in forms {
        let cells: Vec<String> = (1..80).map(form).collect();
        let cells: Vec<&str> = cells.iter().map(String::as_str).collect();
        assert_eq!(kind(&cells), Kind::Number, "{cells:?}");
        assert_says(numbers(&one_column(&cells), "x"), &["t.csv, line", "\"x\""]);
    }
}

#[test]
fn names_with_digits_stay_names() {
    let forms: [fn(usize) -> String; 6] = [
        |row| format!("{}{}", row / 4, ["A", "B", "C", "K"][row % 4]),
        |row| ["3M", "6M", "12M", "1Y"][row % 4].into(),
        |row| ["1.1 Food", "1.2 Rent", "2.1 Gas", "2.2 Tax"][row % 4].into(),
        |row| format!("{}.T", 7000 + row),
        |row| format!("E{row}.9"),
        |row| format!("{row}-{}", row + 100),
    ];
    for form in forms {
        let cells: Vec<String> = (1..80).map(form).collect();
        assert_eq!(
            kind(&cells.iter().map(String::as_str).collect::<Vec<_>>()),
            Kind::Text,
            "{cells:?}"
        );
    }
}

#[test]
fn a_remedy_never_sets_what_is_set() {
    let mut format = Format::default();
    format.delimiter = Some(';');
    let table = Table::from_bytes("t.csv", b"a;b\n1;2\n", &format).unwrap();
    assert_says(table.column("price"), &["correct data.format.delimiter"]);
}
