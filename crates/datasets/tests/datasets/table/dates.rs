use super::*;

/// 2024-01-31 at midnight.
const DAY: i64 = 1_706_659_200;

fn times(cells: &[&str], settings: Value) -> Result<Option<Vec<Option<i64>>>, TableError> {
    one_column(cells, settings).column("x")?.times()
}

#[track_caller]
fn assert_times(cells: &[&str], settings: Value, iso: &[&str]) {
    assert_eq!(times(cells, settings).unwrap().unwrap(), times(iso, json!({})).unwrap().unwrap());
}

#[test]
fn spellings() {
    let afternoon = DAY + 13 * 3600 + 5 * 60;
    let cases: [(i64, &[&str]); 9] = [
        (DAY, &["2024-01-31", "2024/1/31", "31/01/2024", "1/31/2024", "31.01.2024", "31-01-2024"]),
        (DAY, &["31 Jan 2024", "31-JAN-24", "January 31st, 2024", "Wed, 31 Jan 2024", "31Jan2024"]),
        (DAY, &["20240131", "1/31/24", "31.01.24", "2024年1月31日", "2024-01-30 24:00"]),
        (DAY, &["1/31/2024 12:00 AM"]),
        (afternoon, &["2024-01-31 13:05", "2024-01-31T13:05:00.250Z", "20240131T130500"]),
        (afternoon, &["2024-01-31 13:05:00+01:00", "1/31/2024 1:05 PM", "wed 31/1/2024 13:05"]),
        (afternoon, &["31.01.2024, 13:05 CET", "31JAN2024:13:05:00"]),
        (DAY - 30 * 86_400, &["2024-01", "Jan 2024", "01/2024", "01/01/2024"]),
        (-86_400, &["1969-12-31"]),
    ];
    for (time, cells) in cases {
        for cell in cells {
            assert_eq!(times(&[cell, "NA"], json!({})), Ok(Some(vec![Some(time), None])), "{cell}");
        }
    }
}

#[test]
fn an_ambiguous_order_needs_a_clue_or_a_setting() {
    let parts = ["line 2", "03/04/2024", "data.format.date_order", "2024-04-03", "2024-03-04"];
    assert_says(times(&["03/04/2024"], json!({})), &parts);
    assert_says(times(&["24-01-31"], json!({})), &["year-first", "2024-01-31", "2031-01-24"]);
    assert_times(&["03/04/2024"], json!({"date_order": "day-first"}), &["2024-04-03"]);
    assert_times(&["03/04/2024"], json!({"date_order": "month-first"}), &["2024-03-04"]);
    assert_times(&["03/04/2024", "13/02/2024"], json!({}), &["2024-04-03", "2024-02-13"]);
    assert_times(&["03/04/2024", "02/13/2024"], json!({}), &["2024-03-04", "2024-02-13"]);
    assert_times(&["Mon 03/04/2024"], json!({}), &["2024-03-04"]);
    assert_times(&["03.04.2024"], json!({}), &["2024-04-03"]);
    let table = read("x,y\n03/04/2024,25/04/2024\n").unwrap();
    assert_eq!(table.column("x").unwrap().times(), times(&["2024-04-03"], json!({})));
}

#[test]
fn faults_name_the_cell_and_the_cause() {
    for (cell, cause) in [
        ("soon", "not a date"),
        ("30/02/2024", "not a day of the calendar"),
        ("01/14/2024", "another order than \"13/01/2024\" on line 2"),
    ] {
        assert_says(
            times(&["13/01/2024", "14/01/2024", cell], json!({})),
            &["line 4", cell, cause],
        );
    }
    assert_says(times(&["13/01/2024"], json!({"date_order": "mdy"})), &["data.format.date_order"]);
}

#[test]
fn look_alikes_are_not_dates() {
    let columns: [&[&str]; 5] =
        [&["1.2.10"], &["45322"], &["2024-12", "2024-13"], &["20240131", "20240199"], &["March"]];
    for cells in columns {
        assert_eq!(times(cells, json!({})), Ok(None), "{cells:?}");
    }
}
