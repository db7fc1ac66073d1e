//! `decide --explain`, and the columns that the decisions depend on.

use end_to_end::{copy, number, root};

use super::{LOAD, PRICE, WIND, hours, hours_with, market, rows};

#[test]
fn reasons_and_importances_find_the_planted_columns_with_every_predictor() {
    let scratch = market(150);
    // At 03:00 only the wind stands out, and at 05:00 only the load.
    let plant = |row: &mut super::Hour| match row.hour {
        3 => (row.cells[WIND], row.cells[LOAD]) = (20.0, 4000.0),
        5 => (row.cells[WIND], row.cells[LOAD]) = (10.0, 5000.0),
        _ => row.cells[LOAD] = 4000.0 + (row.cells[LOAD] - 4000.0) / 4.0,
    };
    scratch.write("new.csv", hours_with(150..151, plant));
    for kind in ["linear", "mlp", "trees"] {
        let train = "train config.toml --out run --force --set loss.kind=l2 --set train.epochs=60";
        let result = scratch.json(&format!("{train} --set model.kind={kind}"));
        let ranked = &result["importance"];
        assert_eq!([&ranked[0]["column"], &ranked[1]["column"]], ["load", "wind"], "{kind}");
        assert!(number(ranked, "/1/added/interval/0") > 0.0, "{kind}: {ranked}");
        assert!(ranked[2].is_null() || number(ranked, "/2/added/mean") < 1.0, "{kind}: {ranked}");

        let rows = scratch.json("decide run new.csv --explain")["rows"].take();
        for (hour, column, sign) in [(3, "wind", -1.0), (5, "load", 1.0)] {
            let first = &rows[hour]["reasons"][0];
            assert!(first["column"] == column && sign * number(first, "/effect") > 0.0, "{first}");
        }
    }
}

#[test]
fn forecasts_are_in_the_targets_units_and_their_intervals_hold_four_in_five() {
    let scratch = market(150);
    scratch.ok("train config.toml --out run --set loss.kind=ltr-pairwise");
    scratch.write("new.csv", hours_with(150..200, |row| row.cells[PRICE] = f64::NAN));
    let (plain, text) =
        (scratch.ok("decide run new.csv"), scratch.ok("decide run new.csv --explain"));
    let header = "instance,item,prediction,decision,forecast,low,high,reason_1,reason_2,reason_3\n";
    assert!(text.starts_with(header));
    assert!(rows(&text).iter().map(|row| &row[..4]).eq(rows(plain).iter().map(Vec::as_slice)));

    let (mut held, mut error) = (0.0, 0.0);
    for (row, truth) in rows(text).iter().zip(rows(hours(150..200))) {
        let [forecast, low, high, price] =
            [&row[4], &row[5], &row[6], &truth[5]].map(|cell| cell.parse::<f64>().unwrap());
        held += f64::from(u8::from((low..=high).contains(&price))) / 1200.0;
        error += (forecast - price).abs() / 1200.0;
    }
    // The noise is uniform over a range of 10, so no forecast can err by less than 2.5.
    assert!((0.74..0.86).contains(&held) && error < 2.8, "{held}, {error}");
}

#[test]
fn a_back_test_states_the_coverage_of_its_own_lines() {
    let scratch = market(120);
    let result = scratch.json("backtest config.toml --explain --out run");
    let lines = rows(scratch.read("run/decisions.csv"));
    let holds = |(row, truth): &(&Vec<String>, Vec<String>)| {
        let [low, high, price] =
            [&row[5], &row[6], &truth[5]].map(|own| own.parse::<f64>().unwrap());
        (low..=high).contains(&price)
    };
    let held = lines.iter().zip(rows(hours(60..120))).filter(holds).count();
    assert_eq!(number(&result, "/coverage"), held as f64 / 1440.0);
}

#[test]
fn the_past_is_named_by_its_column() {
    let scratch = market(0);
    let wander = |row: &mut super::Hour| {
        row.cells[PRICE] = 50.0 * (row.day as f64 / 5.0 + 7.0 * row.hour as f64).sin();
    };
    scratch.write("hours.csv", hours_with(0..120, wander));
    let past = "--set data.history=true --set data.delay=1 --set loss.kind=l2";
    let result = scratch.json(&format!("train config.toml --out run {past}"));
    assert_eq!(result["importance"][0]["column"], "past price");
}

#[test]
fn a_released_model_gets_reasons_and_no_forecast() {
    let scratch = market(0);
    copy(&root().join("tests/fixtures/v1"), &scratch.path("v1"));
    let (text, notes) = scratch.told("decide v1/top-k v1/top-k/rows.csv --explain");
    assert!(notes.contains("no forecaster"), "{notes}");
    assert!(rows(text).iter().all(|row| row[4].is_empty()));
    let rows = scratch.json("decide v1/top-k v1/top-k/rows.csv --explain")["rows"].take();
    assert!(rows[0]["reasons"][0]["column"].is_string(), "{}", rows[0]);
}
