use super::*;

fn concat(files: &[&str]) -> Result<Table, TableError> {
    let read = |(text, letter)| named(&format!("{letter}.csv"), text).unwrap();
    Table::concat("*.csv", &files.iter().zip('a'..).map(read).collect::<Vec<_>>())
}

#[test]
fn a_subset_reads_as_the_whole_did() {
    let text = "day;x;y;code;name\n13/04/2024;0,5;1;007;a\n\n03/04/2024;1,234;2,345;12;5\n04/04/2024;2;3;13;b\n";
    let part = read(text).unwrap().select(&[1, 1]).unwrap().select(&[0, 1]).unwrap();
    assert_eq!(stamps(&part, "day").unwrap()[1].0, seconds("2024-04-03T00:00"));
    assert_eq!(
        (numbers(&part, "x"), numbers(&part, "y")),
        (Ok(vec![1.234; 2]), Ok(vec![2.345; 2]))
    );
    assert!(part.column("code").unwrap().is_codes());
    assert_eq!(part.column("name").unwrap().kind(), Kind::Text);
    assert_eq!(part.conventions(), read(text).unwrap().conventions());

    let turned = read(text).unwrap().select(&[2, 0, 1]).unwrap();
    assert_eq!(texts(&turned, "name"), ["b", "a", "5"]);
    assert_eq!(
        [0, 1, 2].map(|row| turned.place(row)),
        [5, 2, 4].map(|n| format!("t.csv, line {n}"))
    );
    assert_eq!(turned.select(&[]).unwrap().rows(), 0);
    assert_says(turned.select(&[3]), &["no row 3"]);
    let long = read(format!("a,b\n1,{}\n", "x".repeat(100_000))).unwrap();
    assert_says(long.select(&[0; 20_000]), &["over the limit"]);
}

#[test]
fn new_numbers_read_back_exactly() {
    let mut format = Format::default();
    format.missing = vec!["-999".into()];
    let table = Table::from_bytes("t.csv", b"x;y\n0,5;1,234\n1;2\n1;2\n1;2\n", &format).unwrap();
    let values = [0.1 + 0.2, f64::NAN, -999.0, 1e-300];
    let changed = table.clone().with_numbers(&[("x", &values)]).unwrap();
    assert_eq!(format!("{:?}", numbers(&changed, "x").unwrap()), format!("{values:?}"));
    assert_eq!(numbers(&changed, "y").unwrap()[0], 1.234);
    assert_eq!(numbers(&table, "x").unwrap()[0], 0.5);
    assert_says(table.with_numbers(&[("x", &[1.0])]), &["1 numbers for 4 rows"]);
}

#[test]
fn files_are_stacked_by_column_name() {
    let table = concat(&["id,x\na,1\nb,2\n", "id,x\n", "Title\nX;id\n3;c\noops;d\n"]).unwrap();
    assert_eq!((table.name(), texts(&table, "id").concat()), ("*.csv", "abcd".into()));
    assert_eq!([table.place(1), table.place(2)], ["a.csv, line 3", "c.csv, line 3"]);
    assert_says(numbers(&table, "x"), &["c.csv, line 4", "oops"]);
    assert_eq!(table.select(&[2, 0]).unwrap().place(0), "c.csv, line 3");
}

#[test]
fn a_column_that_some_files_lack_is_an_error_only_when_it_is_read() {
    let table = concat(&["id,x,z\na,1,5\n", "z,id,y\n6,a,1\n"]).unwrap();
    assert_eq!((names(&table), numbers(&table, "z")), ("id,z".into(), Ok(vec![5.0, 6.0])));
    assert!(table.partial_columns().eq(["x", "y"]));
    assert_says(table.column("x"), &["b.csv has no column \"x\"", "a.csv"]);
    assert_says(table.column("Y"), &["a.csv has no column \"Y\"", "b.csv"]);
    assert_says(concat(&["id,x\na,1\n", "k,y\na,1\n"]), &["b.csv has no column \"id\""]);
}

#[test]
fn files_that_differ_read_right_or_are_named() {
    let x = |files: &[&str]| numbers(&concat(files)?, "x");
    assert_eq!(x(&["id;x\na;0,5\n", "id;x\nb;1,234\n"]), Ok(vec![0.5, 1.234]));
    assert_says(x(&["id,x\na,0.5\n", "id;x\nb;1,234\n"]), &["b.csv", "ambiguous"]);
    assert_says(x(&["id;x\na;0,5\n", "id,x\nb,1.234\n"]), &["b.csv", "decimal mark", "a.csv"]);
    assert_says(x(&["y;x\n1;0.5\n", "y;x\n0,5;1,234\n"]), &["b.csv", "decimal mark", "a.csv"]);

    let t = |cells: [&str; 2]| {
        let [a, b] = cells.map(|cell| format!("t,x\n{cell},1\n"));
        stamps(&concat(&[&a, &b])?, "t")
    };
    assert_eq!(t(["03/04/2024", "13/04/2024"]).unwrap()[0].0, seconds("2024-04-03T00:00"));
    assert_says(t(["04/13/2024", "13/04/2024"]), &["b.csv", "another order", "a.csv"]);
    assert_says(t(["13.04.2024", "03/04/2024"]), &["b.csv", "ambiguous"]);
    assert_says(t(["2024-04-13 10:00Z", "2024-04-14 10:00"]), &["b.csv", "no zone", "a.csv"]);
    assert_eq!(t(["2024-04-13 10:00Z", "2024-04-14 10:00+02:00"]).unwrap()[1].1, Some(7200));
}
