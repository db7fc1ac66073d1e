use super::*;

fn offsets(cells: &[&str]) -> Result<Vec<Option<i32>>, TableError> {
    Ok(stamps(&one_column(cells), "x")?.iter().map(|stamp| stamp.1).collect())
}

#[test]
fn a_stated_offset_is_given_beside_the_time_as_written() {
    let cases: [(Option<i32>, &[&str]); 6] = [
        (None, &["", " CET", " (CEST)", " (MESZ)", " EST", "+99:00"]),
        (Some(0), &["Z", ".250Z", " UTC", " GMT", "+00:00", " (UTC)"]),
        (Some(3600), &["+01:00", "+01", " +0100", " UTC+1", " (UTC+01:00)", "+01:00 (CET)"]),
        (Some(3600), &["+01:00[Europe/Berlin]", " GMT+0100 (Central European Time)"]),
        (Some(19_800), &["+0530", "+05:30", " GMT+5:30"]),
        (Some(-18_000), &["-05:00", "-05", " -0500", " -05:00", " UTC-5", " -0500 EST"]),
    ];
    for (offset, tails) in cases {
        for tail in tails {
            let table = one_column(&[&format!("2024-01-31 13:05:00{tail}"), "NA"]);
            assert_eq!(
                stamps(&table, "x"),
                Ok(vec![(seconds("2024-01-31T13:05"), offset)]),
                "{tail}"
            );
        }
    }
}

#[test]
fn a_range_is_read_as_its_start() {
    let cases: [(Option<i32>, &[&str]); 5] = [
        (None, &["25.03.2023 23:00 - 00:00", "25.03.2023 23:00 - 26.03.2023 00:00"]),
        (
            None,
            &["25.03.2023 23:00–24:00", "25.03.2023 23:00-26.03.2023 00:00", "25.03.2023 23-24"],
        ),
        (
            None,
            &["25/03/2023 23:00:00 (CEST) - 26/03/2023 00:00:00 (CET)", "2023-03-25 23:00-24:00"],
        ),
        (
            None,
            &[
                "2023-03-25T23:00/2023-03-26T00:00",
                "3/25/2023 11:00-11:30 PM",
                "3/25/2023 11 - 12 AM",
            ],
        ),
        (Some(0), &["2023-03-25T23:00Z/2023-03-26T00:00Z", "2023-03-25T23:00Z/PT1H"]),
    ];
    let more = [
        ("2023-03-25 23:00 - 00:00 UTC", Some(0)),
        ("2023-03-25 23:00-23:30 CET", None),
        ("2023-03-25 23:00-2023-03-26 00:00", None),
        ("2023-03-25T23:00:00-05:00/2023-03-26T00:00:00-05:00", Some(-18_000)),
        ("2023-03-25 23:00-05:00 - 2023-03-26 00:00-05:00", Some(-18_000)),
    ];
    let all = cases.iter().flat_map(|(offset, cells)| cells.iter().map(|cell| (*cell, *offset)));
    for (cell, offset) in all.chain(more) {
        let expected = vec![(seconds("2023-03-25T23:00"), offset)];
        assert_eq!(stamps(&one_column(&[cell]), "x"), Ok(expected), "{cell}");
    }
    for cell in ["2024-01-15/2024-01-21", "15.01.2024 - 21.01.2024", "15 Jan 2024 to 21 Jan 2024"] {
        assert_eq!(
            stamps(&one_column(&[cell]), "x"),
            Ok(vec![(seconds("2024-01-15T00:00"), None)])
        );
    }
    for cell in ["2024-01-15 - 7", "2024-01-15-02", "2024-01-15 10:00 - soon"] {
        assert_eq!(one_column(&[cell]).column("x").unwrap().times(), Ok(None), "{cell}");
    }
}

#[test]
fn the_column_tells_a_range_from_an_offset_or_the_doubt_is_named() {
    let on_a_day = |times: &[&str]| {
        let cells: Vec<_> = times.iter().map(|time| format!("2024-11-03{time}")).collect();
        offsets(&cells.iter().map(String::as_str).collect::<Vec<_>>())
    };
    let (winter, summer) = (Some(-18_000), Some(-14_400));
    assert_eq!(on_a_day(&[" 00:00-01:00", " 01:00-02:00"]), Ok(vec![None; 2]));
    assert_eq!(on_a_day(&[" 04:00-05:00", " 13:00-15:00"]), Ok(vec![None; 2]));
    assert_eq!(on_a_day(&[" 00:00-00:15"]), Ok(vec![None]));
    assert_eq!(on_a_day(&[" 04:00-05:00", " 05:00-05:00"]), Ok(vec![winter; 2]));
    let change = on_a_day(&[" 00:00-04:00", " 01:00-04:00", " 01:00-05:00"]);
    assert_eq!(change, Ok(vec![summer, summer, winter]));
    assert_eq!(on_a_day(&["T00:00-05:00"]), Ok(vec![winter]));
    assert_says(on_a_day(&[" 22:00-06:00"; 2]), &["line 2", "offset", "range"]);
}

#[test]
fn times_of_day() {
    let read = |cells: &[&str]| one_column(cells).column("x").unwrap().times_of_day();
    let cells =
        ["9:30", "13:05:00", "1 PM", "12am", "24:00", "02:00 - 03:00", "02:00-03:00", "1-2 PM"];
    assert_eq!(read(&cells), Some(vec![34_200, 47_100, 46_800, 0, 86_400, 7200, 7200, 46_800]));
    assert_eq!(read(&["00\u{a0}-\u{a0}01", "23-00", "23 - 24"]), Some(vec![0, 82_800, 82_800]));
    for other in
        ["18-24", "9", "9.30", "0930", "", "25:00", "9:30 -", "2024-01-31 09:30", "noon", "1-2"]
    {
        assert_eq!(read(&["9:30", other]), None, "{other}");
    }
}

#[test]
fn codes_and_the_unnamed_index() {
    let is_codes = |cells: &[&str]| one_column(cells).column("x").unwrap().is_codes();
    assert!(is_codes(&["12", "", "007"]) && is_codes(&["012", "013", "X14"]));
    for cells in [&["0", "10"][..], &["007", "0.5"], &["-01"], &[""]] {
        assert!(!is_codes(cells), "{cells:?}");
    }
    let table = read("__index_level_0__,index\n1,2\n").unwrap();
    assert!(table.columns()[0].is_index() && !table.columns()[1].is_index());
    let is_index = |text: &str| read(text).unwrap().columns()[0].is_index();
    assert!(is_index(",x\n5,1\n2,1\n") && is_index("Unnamed: 0,x\n5,1\n"));
    assert!(!is_index(",x\n2024-01-01,1\n") && !is_index(",x\n0.5,1\n"));
}
