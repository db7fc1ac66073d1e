//! Broken limits, series and calendars, none of which becomes a decision.

use end_to_end::{Scratch, copy, root};

use super::guards::trained;
use super::{PRICE, codes, date, hours, hours_with, market, refusal};
use crate::cases::{case, chosen};

const TRAIN: &str = "train config.toml --out run --set model.kind=linear --set loss.kind=l2";

fn text(here: &Scratch, name: &str) -> String {
    String::from_utf8(here.read(name)).unwrap()
}

/// The header of `table`, and its rows whose cells `change` keeps.
fn edited(table: &str, mut change: impl FnMut(&mut Vec<String>) -> bool) -> String {
    let (header, rows) = table.split_once('\n').unwrap();
    let row = |line: &str| {
        let mut cells = line.split(',').map(String::from).collect();
        change(&mut cells).then(|| cells.join(",") + "\n")
    };
    format!("{header}\n{}", rows.lines().filter_map(row).collect::<String>())
}

#[test]
fn a_column_that_only_the_limits_read_is_checked() {
    let here = Scratch::default();
    copy(&root().join("examples/line-up"), &here.path(""));
    here.ok(&format!("{TRAIN} --set data.features= --set train.epochs=1"));
    let team = here.ok("decide run next-week.csv --strict");
    let week = text(&here, "next-week.csv");
    let with = |column: usize, only_first: bool, cell: fn(&str) -> String| {
        let mut count = 0;
        let change = |cells: &mut Vec<String>| {
            count += 1;
            if count == 1 || !only_first {
                cells[column] = cell(&cells[column]);
            }
            true
        };
        here.write("new.csv", edited(&week, change));
    };
    type Damage = fn(&str) -> String;
    let damages: [(usize, bool, Damage, &str); 6] = [
        (3, true, |_| "".into(), "empty-column"),
        (3, true, |_| "GKP".into(), "unknown-label"),
        (3, true, str::to_lowercase, "unknown-label"),
        (4, false, |_| "0".into(), "constant-column"),
        (4, false, |price| (price.parse::<f64>().unwrap() / 10.0).to_string(), "other-units"),
        (2, false, |_| "".into(), "empty-column"),
    ];
    for (column, only_first, cell, code) in damages {
        with(column, only_first, cell);
        let result = refusal(&here, "decide run new.csv");
        assert!(result["undecided"][0]["code"] == code && result["rows"][0].is_null(), "{result}");
    }
    // A promoted club is only new, and the limits take a column that is respelled throughout.
    with(2, false, |club| club.replace("Ashby", "Zennor"));
    assert_eq!(here.ok("decide run new.csv --strict"), team);
    with(3, false, str::to_lowercase);
    assert_eq!(here.ok("decide run new.csv --strict"), team);
}

#[test]
fn an_absent_series_is_named_and_the_others_are_decided() {
    let here = case("series-absent");
    here.ok(TRAIN);
    let result = refusal(&here, "decide run new.csv");
    assert!(
        codes(&result) == ["missing-series"]
            && result["undecided"][0]["instance"] == "2024-01-30 S"
    );
    assert_eq!(result["rows"], here.json("decide run new.csv --allow missing-series")["rows"]);
    assert_eq!(result["rows"][11]["instance"], "2024-01-30 N");
}

#[test]
fn a_delay_counts_numbers_whether_or_not_the_unknown_instance_has_rows() {
    let here = case("delay2-numbered-gap");
    here.ok(TRAIN);
    let history = text(&here, "history.csv");
    let up_to = |last: usize| {
        here.write(
            "past.csv",
            edited(&history, |cells| cells[2].parse::<usize>().unwrap() <= last),
        );
    };
    let decide = "decide run new.csv --history past.csv --strict";
    up_to(58);
    let whole = here.ok(decide);
    up_to(57);
    assert_eq!(here.ok(decide), whole);
    here.write("past.csv", edited(&history, |cells| ["52", "57"].contains(&&*cells[2])));
    assert_eq!(here.ok(decide), whole);
    for last in [56, 44] {
        up_to(last);
        assert_eq!(
            codes(&refusal(&here, "decide run new.csv --history past.csv")),
            ["stale-history"]
        );
    }
}

#[test]
fn a_history_of_weekdays_is_stale_after_a_month() {
    let here = case("stale-weekday-history");
    here.ok("train config.toml --out run");
    here.refuses("decide run next.csv --history history.csv", &["stale-history", "`2024-08-08`"]);
    here.write("friday.csv", text(&here, "next.csv").replace("09-02", "08-09"));
    here.ok("decide run friday.csv --history history.csv --strict");
}

#[test]
fn a_weekend_is_no_age_and_a_delay_skips_it() {
    // Day 0 is a Friday, and day 101 a Monday.
    let is_weekday = |cells: &mut Vec<String>| {
        (0..102).any(|day| ![1, 2].contains(&(day % 7)) && cells[0].starts_with(&date(day)))
    };
    let here = market(0);
    here.write("hours.csv", edited(&hours(0..99), is_weekday));
    here.write("new.csv", hours_with(101..102, |row| row.cells[PRICE] = f64::NAN));
    for (delay, past) in [(1, "history=true"), (2, "history=true"), (2, "lags=[2,5]")] {
        here.ok(&format!("{TRAIN} --all --force --set data.{past} --set data.delay={delay}"));
        let whole = here.ok("decide run new.csv --history hours.csv --strict");
        here.write("past.csv", edited(&hours(0..100 - delay), is_weekday));
        assert_eq!(here.ok("decide run new.csv --history past.csv --strict"), whole, "{past}");
        for end in [99 - delay, 40] {
            here.write("past.csv", edited(&hours(0..end), is_weekday));
            let result = refusal(&here, "decide run new.csv --history past.csv");
            assert_eq!(codes(&result), ["stale-history"], "{past} to {end}");
        }
    }
}

#[test]
fn the_periods_that_a_clock_change_adds_are_no_alarm() {
    let here = case("strict-on-the-long-day");
    here.ok("train config.toml --out run");
    let periods: Vec<_> = (4..=9).map(|period| format!("2022-10-30 {period}")).collect();
    assert_eq!(chosen(&here.ok("decide run next.csv --strict")), periods);
    here.ok("train config.toml --out run --force --set data.features=[] --set data.categories=");
    assert_eq!(chosen(&here.ok("decide run next.csv --strict")).len(), 6);
}

#[test]
fn nor_is_the_short_day_in_the_history() {
    // In 2021, Berlin had no 02:00 on day 86.
    let is_real = |cells: &mut Vec<String>| cells[0] != "2021-03-28 02:00";
    let here = market(80);
    here.write("past.csv", edited(&hours(0..87), is_real));
    here.write("new.csv", hours_with(87..88, |row| row.cells[PRICE] = f64::NAN));
    for keys in ["history=true", "lags=[1] --set data.zone=Europe/Berlin"] {
        here.ok(&format!("{TRAIN} --all --force --set data.delay=1 --set data.{keys}"));
        here.ok("decide run new.csv --history past.csv --strict");
    }
}

#[test]
fn another_season_is_unusual_and_not_broken() {
    let scratch = trained("");
    let mild = |row: &mut super::Hour| row.cells[super::WIND] += 40.0;
    scratch.write("new.csv", super::unanswered(&hours_with(100..101, mild)));
    assert_eq!(codes(&scratch.json("decide run new.csv")), ["out-of-range"]);
}
