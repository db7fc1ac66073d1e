//! Days and slots as a market means them.

use end_to_end::{Scratch, number};

use crate::cases::{case, chosen, solved, warnings, warns};

const LONG: &str = "--out run --force --set train.epochs=300 --set train.patience=0";

#[test]
fn a_range_is_read_as_its_start_across_both_clock_changes() {
    let autumn = [
        "2025-10-25: 03:00, 04:00 = 140.95",
        "2025-10-26: 02:00 (2), 04:00 = 135.14",
        "2025-10-27: 02:00, 03:00 = 145.63",
    ];
    let here = case("entsoe-time-ranges");
    assert_eq!(solved(&here, "config.toml"), autumn);
    here.ok("init prices.csv --k 2 --sense min");
    assert_eq!(solved(&here, "prices.toml"), autumn);

    let spring = [
        "2023-03-25: 03:00, 04:00 = 140.95",
        "2023-03-26: 03:00, 04:00 = 144.09",
        "2023-03-27: 02:00, 03:00 = 145.63",
    ];
    let here = case("entsoe-short-rows");
    warns(&here, "solve config.toml", &["`2023-03-26`", "data.zone"]);
    assert_eq!(solved(&here, "config.toml --set data.zone=Europe/Berlin"), spring);
    here.ok("init prices.csv --k 2 --sense min");
    assert_eq!(solved(&here, "prices.toml"), spring);
}

#[test]
fn a_slot_that_ends_at_midnight_closes_its_day() {
    let (here, ends) = (case("hour-ending"), "config.toml --set data.stamps=end");
    here.refuses("solve config.toml", &["data.stamps = \"end\""]);
    let days = solved(&here, ends);
    assert_eq!(days[0], "2024-02-13: 04:00, 24:00 = 55.81");
    let objectives = days.iter().map(|day| day.rsplit(' ').next().unwrap());
    assert!(objectives.eq(["55.81", "59.03", "60.95", "64.17", "66.09"]));
    here.ok("init prices.csv --k 2 --sense min");
    assert_eq!(solved(&here, "prices.toml"), days);

    here.ok(&format!("train {ends} --out run"));
    assert_eq!(warnings(&here, "decide run tomorrow.csv"), "");
    let hours = chosen(&here.ok("decide run tomorrow.csv"));
    assert!(
        hours.len() == 2 && hours.iter().all(|own| own.starts_with("2024-02-18 ")),
        "{hours:?}"
    );
}

#[test]
fn numbered_hours_keep_their_labels_on_a_day_of_25() {
    let here = case("hour-numbers-lost");
    let text = here.json("init prices.csv --k 1 --sense min")["text"].to_string();
    assert!(
        text.contains("\\nitem = \\\"Hour Ending") && text.contains("\\nordered = true"),
        "{text}"
    );
    let days: Vec<_> = (1..=6).map(|day| format!("2025-11-0{day}: 4 = {}.00", 10 + day)).collect();
    assert_eq!(solved(&here, "prices.toml"), days);
    here.ok(&format!("train prices.toml {LONG}"));
    assert_eq!(chosen(&here.ok("decide run tomorrow.csv")), ["2025-11-07 4"]);
}

#[test]
fn a_changed_step_is_named_and_a_duration_or_a_slot_bridges_it() {
    let here = case("hourly-then-quarter-hourly");
    warns(&here, "train config.toml --out run", &["from 60 to 15 minutes", "`2025-10-01`"]);
    here.ok("train config.toml --out run --force --set data.path=hourly.csv");
    here.refuses("decide run tomorrow.csv", &["from 60 minutes in training to 15"]);

    let last = |args: &str| {
        let result = here.json(&format!("solve config.toml {args}"));
        assert_eq!(warnings(&here, &format!("solve config.toml {args}")), "");
        [5, 6, 7]
            .map(|day| format!("{:.2}", number(&result, &format!("/instances/{day}/objective"))))
    };
    assert_eq!(last("--set problem.k=4h"), ["163.89", "616.92", "638.84"]);
    assert_eq!(last("--set problem.k=16 --set data.slot=15m"), ["655.56", "616.92", "638.84"]);

    for (keys, slots) in [("--set problem.k=4h", 16), ("--set data.slot=1h", 4)] {
        here.ok(&format!("train config.toml --out run --force --set data.path=hourly.csv {keys}"));
        let allow = if slots == 16 { "--allow changed-step" } else { "" };
        assert_eq!(
            chosen(&here.ok(&format!("decide run tomorrow.csv {allow}"))).len(),
            slots,
            "{keys}"
        );
    }
    assert!(here.ok("init prices.csv --k 4h --sense min --out -").contains("\nslot = \"15m\"\n"));
}

#[test]
fn a_night_is_one_decision() {
    let (here, nights) = (case("overnight-window"), "config.toml --set data.day_start=22:00");
    let expected: Vec<_> =
        (0..6).map(|at| format!("2025-01-{}: 00:00, 23:00 = {}.70", 13 + at, 56 + at)).collect();
    assert_eq!(solved(&here, nights), expected);
    here.ok(&format!("train {nights} --out run"));
    assert_eq!(chosen(&here.ok("decide run tonight.csv")).len(), 2);
    here.ok("init prices.csv --k 2 --sense min");
    assert_eq!(solved(&here, "prices.toml"), expected);

    here.refuses("train config.toml --out cut", &["data.day_start = \"22:00\""]);
    here.ok("train config.toml --out cut --set data.day_start=00:00");
}

#[test]
fn a_model_converts_later_rows_to_its_own_clock() {
    let here = case("zone-changes-between-files");
    for keys in ["", "--set data.zone=Europe/Berlin"] {
        here.ok(&format!("train config.toml {LONG} {keys}"));
        for file in ["local.csv", "utc.csv", "local.parquet"] {
            let decide = format!("decide run tomorrow-{file}");
            assert_eq!(
                chosen(&here.ok(&decide)),
                ["2025-07-09 13:00", "2025-07-09 14:00"],
                "{file}"
            );
            assert_eq!(warnings(&here, &decide), "", "{file}");
        }
    }
}

#[test]
fn times_that_only_the_header_calls_utc_are_converted_on_request() {
    let here = case("zone-changes-between-files");
    let local = solved(&here, "config.toml");
    let text = String::from_utf8(here.read("prices.csv")).unwrap();
    let prices = text.lines().skip(1).map(|line| line.split_once(',').unwrap().1);
    let row = |(hour, price): (usize, &str)| match hour / 24 {
        0 => format!("2025-06-30 {hour}:00,{price}\n"),
        day => format!("2025-07-{day:02} {:02}:00,{price}\n", hour % 24),
    };
    here.write(
        "utc.csv",
        format!("MTU (UTC),price\n{}", (22..).zip(prices).map(row).collect::<String>()),
    );
    here.ok("init utc.csv --k 2 --sense min");
    assert_eq!(solved(&here, "utc.toml"), local);
    warns(&here, "solve utc.toml --set data.written_in=", &["data.written_in = \"UTC\""]);
    here.refuses("solve utc.toml --set data.written_in=Europe/London", &["a fixed offset"]);
    here.refuses("solve utc.toml --set data.zone=", &["set data.zone"]);
}

#[test]
fn a_split_by_date_starts_each_part_there() {
    let here = case("zone-changes-between-files");
    let text = String::from_utf8(here.read("config.toml")).unwrap();
    here.write(
        "dated.toml",
        text.replace("[problem]", "split = [2025-07-04, 2025-07-06]\n[problem]"),
    );
    here.ok("train dated.toml --out run --set train.epochs=1");
    let counted = "train config.toml --out counted --set train.epochs=1 --set data.split=[3,2,3]";
    here.ok(counted);
    assert_eq!(here.read("run/model.safetensors"), here.read("counted/model.safetensors"));
}

#[test]
fn a_bad_value_of_any_key_names_its_remedy() {
    let here = case("hourly-then-quarter-hourly");
    for (setting, words) in [
        ("data.zone=Berlin", &["not a time zone", "\"Europe/Berlin\""][..]),
        ("data.zone=UTC+1", &["fixed offset"]),
        ("data.day_start=25:00", &["data.day_start", "23:59"]),
        ("data.stamps=middle", &["`start`", "`end`"]),
        ("data.slot=7m", &["does not divide a day"]),
        ("data.slot=hourly", &["like \"15m\""]),
        ("data.slot=-1h", &["like \"15m\""]),
        ("problem.k=soon", &["like \"4h\""]),
        ("problem.k=90m", &["no whole number of slots of 1h"]),
        ("data.duplicates=max", &["`sum`", "`last`"]),
        ("data.series=area", &["\"area\""]),
        ("data.categories=[store]", &["\"store\""]),
        ("data.where.area=N", &["\"area\""]),
        ("data.where.time=never", &["keeps no row", "change data.where"]),
        ("data.path=gone/*.csv", &["no file fits"]),
        ("data.path=*.csv", &["the same columns"]),
        ("data.split=[2025-09-30,2025-09-27]", &["the earlier one first"]),
        ("data.split=[2025-09-27,2031-01-01]", &["`2031-01-01`", "to `2025-10-02`"]),
        ("data.split=[0.8,0.2]", &["three shares"]),
    ] {
        here.refuses(&format!("train config.toml --set {setting}"), words);
    }
    let here = Scratch::with_prices();
    here.refuses("train config.toml --set problem.k=2h", &["how long a slot is", "data.slot"]);
    here.refuses(
        "train config.toml --set data.day_start=06:00",
        &["data.day_start", "data.period"],
    );
    let hours = solved(&here, "config.toml --set problem.k=8h --set data.slot=4h");
    assert_eq!(hours, solved(&here, "config.toml"));
}
