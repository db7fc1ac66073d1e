//! However a file says when a row is, its slots tile the day. Nothing depends on the rows' order.

use end_to_end::{Scratch, number, uniform};

use crate::cases::{case, chosen, solved, warnings, warns};

pub const LINEAR: &str = "--out run --force --set model.kind=linear --set loss.kind=l2";

/// Asserts that `apoc solve ARGS` gives these objectives.
#[track_caller]
pub fn solves(here: &Scratch, args: &str, right: &[f64]) {
    let result = here.json(&format!("solve {args}"));
    let instances = result["instances"].as_array().unwrap().iter();
    let found: Vec<f64> = instances.map(|instance| number(instance, "/objective")).collect();
    let is_close = found.iter().zip(right).all(|(found, right)| (found - right).abs() < 1e-6);
    assert!(is_close && found.len() == right.len(), "{args}: {found:?}");
}

#[test]
fn the_autumn_hour_may_end_on_either_clock() {
    let here = case("end-stamps-autumn");
    assert_eq!(solved(&here, "config.toml"), ["2024-10-27: 01:00, 02:00, 03:00, 03:00 (2) = 6.00"]);
    solves(&here, "config.toml --set problem.k=25", &[300.0]);
    let here = case("end-times-in-autumn");
    solves(&here, "config.toml", &[16.417, 16.526, 16.484]);
    assert_eq!(warnings(&here, "solve config.toml"), "");
}

#[test]
fn end_times_beside_a_date_are_refused_with_their_key_which_init_sets() {
    let (here, right) = (case("end-times-beside-a-date"), [26.419, 26.221, 26.302, 26.262]);
    here.refuses("solve config.toml", &["data.stamps = \"end\""]);
    solves(&here, "config.toml --set data.stamps=end", &right);
    here.ok("init meter.csv --length 2h --max-runs 1 --sense max");
    solves(&here, "meter.toml", &right);
    here.ok("solve config.toml --set data.stamps=start");
}

#[test]
fn an_hour_that_the_clock_skips_breaks_no_run() {
    let here = case("hour-ending-in-spring");
    let stated = "config.toml --set data.zone=America/Chicago --set data.stamps=end";
    for args in ["config.toml", stated] {
        assert!(
            solved(&here, args)[2].ends_with(": 02:00, 04:00, 05:00, 06:00 = 157.08"),
            "{args}"
        );
    }
    assert_eq!(warnings(&here, &format!("solve {stated}")), "");
    here.refuses("solve config.toml --set data.zone=America/Chicago", &["data.stamps = \"end\""]);
}

#[test]
fn hour_25_lies_where_its_timestamp_says() {
    let here = case("hour-25-in-the-middle");
    for keys in ["", "--set data.zone="] {
        solves(&here, &format!("config.toml {keys}"), &[356.81, 338.80, 358.41, 369.82, 326.32]);
    }
}

#[test]
fn an_hour_and_its_interval_name_a_slot() {
    let here = case("hour-and-interval-columns");
    solves(&here, "config.toml", &[271.42, 293.98, 291.52, 281.96]);
    let config = String::from_utf8(here.read("config.toml")).unwrap();
    let item = "item = [\"Delivery Hour\", \"Delivery Interval\"]";
    here.write("listed.toml", config.replace("slot = \"15m\"", item));
    let days = solved(&here, "listed.toml");
    assert!(days == solved(&here, "config.toml") && days[0].contains(":45"), "{days:?}");
    let text =
        here.ok("init prices.csv --k 2h --sense min --set data.format.date_order=mdy --out -");
    assert!(text.contains(item), "{text}");
}

#[test]
fn periods_take_their_length_from_their_count() {
    let here = case("numbered-slots-change-length");
    for keys in ["", "--set data.slot="] {
        let right = [356.81, 338.80, 351.07, 352.515, 344.62, 336.2925];
        solves(&here, &format!("config.toml {keys}"), &right);
    }
    let text = String::from_utf8(here.read("prices.csv")).unwrap();
    let first = |rows: usize| text.split_inclusive('\n').take(1 + rows).collect::<String>();
    here.write("prices.csv", first(72));
    warns(&here, "solve config.toml", &["24 slots of 15m are no whole day", "data.slot = \"1h\""]);
    here.write("prices.csv", first(72) + "30/09/2025;25;50\n");
    here.refuses(
        "solve config.toml --set data.slot=1h",
        &["30/09/2025", "from 1 to 25", "data.zone"],
    );
}

#[test]
fn a_year_a_month_and_a_day_make_a_date() {
    let here = case("year-month-day-columns");
    let config = String::from_utf8(here.read("config.toml")).unwrap();
    here.write(
        "config.toml",
        config.replace("\"column 3\"", "['column 1', 'column 2', 'column 3']"),
    );
    solves(&here, "config.toml", &[633.63, 621.55]);
    assert!(solved(&here, "config.toml")[1].starts_with("2025-10-02: "));
    here.ok("init marginalpdbc_*.1 --k 16 --sense min --set data.format.header_line=0");
    assert_eq!(solved(&here, "apoc.toml"), solved(&here, "config.toml"));
}

#[test]
fn windows_that_overlap_are_named() {
    let here = case("last-averages-level");
    let row = |at: usize| {
        let (issue, slot) = (1 + at / 48, at % 48);
        let time = format!("2024-01-0{} {:02}:00", issue + slot / 24, slot % 24);
        format!("2024-01-0{issue},{slot},{time},0,{:.2}\n", uniform(24 * issue + slot))
    };
    here.write(
        "resent.csv",
        format!("issue,slot,time,soc,price\n{}", String::from_iter((0..192).map(row))),
    );
    for item in ["time", "slot --set data.slot=1h"] {
        let args = format!(
            "solve config.toml --set data.period= --set data.instance=issue --set data.item={item}"
        );
        warns(
            &here,
            &args,
            &["`2024-01-01`: it overlaps `2024-01-02`", "data.delay of at least 2"],
        );
    }
}

#[test]
fn an_arc_is_known_by_its_ends() {
    let here = case("arcs-by-position");
    let route = ["2024-03-31 A|B", "2024-03-31 B|D"];
    for keys in ["", "--set data.path=roads-unsorted.csv", "--set data.item=[from,to]"] {
        here.ok(&format!("train config.toml {LINEAR} {keys}"));
        for file in ["tomorrow.csv", "tomorrow-reordered.csv"] {
            assert_eq!(chosen(&here.ok(&format!("decide run {file} --strict"))), route, "{keys}");
        }
    }
    let text = here.ok("init roads.csv --source A --destination D --out -");
    assert!(text.contains("\nitem = [\"from\", \"to\"]") && !text.contains("position"), "{text}");
}

#[test]
fn a_column_that_names_the_rows_is_their_identity_without_the_key() {
    let here = case("missing-row-is-zero");
    let row = |at: usize| {
        let product = (at + at / 3) % 3;
        format!("{},{},{}\n", at / 3, ["Bag", "Cap", "Mug"][product], product as f64 + uniform(at))
    };
    here.write(
        "sales.csv",
        format!("Day,Product title,Net sales\n{}", String::from_iter((0..120).map(row))),
    );
    here.write("next.csv", "Day,Product title\n40,Mug\n40,Bag\n40,Cap\n");
    here.ok(&format!("train config.toml {LINEAR} --set data.item= --set data.features=[]"));
    assert_eq!(chosen(&here.ok("decide run next.csv")), ["40 Mug", "40 Cap"]);
}

#[test]
fn a_programs_slots_may_count_from_one() {
    let here = case("lp-counts-from-one");
    here.refuses("solve config.toml", &["problem.first_slot = 1"]);
    solves(&here, "config.toml --set problem.first_slot=1", &[356.81, 338.80, 351.07, 369.82]);
}
