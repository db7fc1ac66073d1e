//! Schedules and storage, from a config.

use std::fmt::Write;

use end_to_end::{Scratch, copy, number, root, uniform};
use serde_json::{Value, json};

use crate::cases::warnings;

const DAYS: &str = "instance = 'time'\nperiod = 'day'";

/// A folder with `rows.csv`, and a config with these keys.
fn folder(rows: &str, data: &str, problem: &str) -> Scratch {
    let here = Scratch::default();
    here.write("rows.csv", rows);
    let data = format!("path = 'rows.csv'\ntarget = 'price'\n{data}");
    here.write("config.toml", format!("[data]\n{data}\n[problem]\n{problem}\n"));
    here
}

/// `time,price` for three days, whose slots are `minutes` apart. Each day is `rise` dearer.
fn timed(prices: &[i32], minutes: usize, rise: i32) -> String {
    let mut rows = String::from("time,price\n");
    for (day, (slot, price)) in (0..3).flat_map(|d| prices.iter().enumerate().map(move |p| (d, p)))
    {
        let (hour, minute, price) = (slot * minutes / 60, slot * minutes % 60, price + day * rise);
        writeln!(rows, "2025-05-0{} {hour:02}:{minute:02},{price}", day + 1).unwrap();
    }
    rows
}

/// Each instance's objective, to six places.
fn objectives(solved: &Value) -> Vec<f64> {
    let instances = solved["instances"].as_array().unwrap().iter();
    instances.map(|own| (1e6 * number(own, "/objective")).round() / 1e6).collect()
}

#[test]
fn solve_finds_the_reference_optima() {
    let file = std::fs::read(root().join("crates/pto-solvers/tests/fixtures/slots.json")).unwrap();
    let file: Value = serde_json::from_slice(&file).unwrap();
    let keys = |section: &Value| -> String {
        let keys = section.as_object().unwrap().iter();
        keys.map(|(key, value)| format!("{key} = {value}\n")).collect()
    };
    for case in file["cases"].as_array().unwrap() {
        let row = |row: &Value| format!("a,{},{}\n", row["target"], u8::from(row["free"] != 0));
        let rows: String = case["rows"].as_array().unwrap().iter().map(row).collect();
        let data = format!("instance = 'day'\n{}", keys(&case["data"]));
        let here = folder(&format!("day,price,free\n{rows}"), &data, &keys(&case["problem"]));
        let found = number(&here.json("solve config.toml"), "/instances/0/objective");
        assert!((found - number(case, "/optimum")).abs() < 1e-6, "{}: {found}", case["name"]);
    }
}

const BLOCK: [i32; 8] = [10, 50, 21, 22, 23, 60, 11, 40];
const ONE_RUN: &str = "kind = 'schedule'\nsense = 'min'\nmax_runs = 1";

#[test]
fn an_unbroken_block_lasts_its_duration_at_any_step() {
    let here = folder(&timed(&BLOCK, 60, 1), DAYS, &format!("{ONE_RUN}\nlength = '3h'"));
    let solved = here.json("solve config.toml");
    assert_eq!(objectives(&solved), [66.0, 69.0, 72.0]);
    assert_eq!(
        solved["instances"][0]["decision"],
        json!({"02:00": 1.0, "03:00": 1.0, "04:00": 1.0})
    );

    here.write("rows.csv", timed(&BLOCK, 30, 1));
    assert_eq!(objectives(&here.json("solve config.toml")), [177.0, 183.0, 189.0]);
    here.refuses("solve config.toml --set problem.length=45m", &["length", "45m"]);
}

#[test]
fn a_missing_or_unavailable_slot_breaks_a_run() {
    let whole = timed(&BLOCK, 60, 1);
    let problem = format!("{ONE_RUN}\nlength = 3");
    let here = folder(&whole.replace("2025-05-02 03:00,23\n", ""), DAYS, &problem);
    assert_eq!(objectives(&here.json("solve config.toml")), [66.0, 84.0, 72.0]);

    // Slots by number, and by names whose alphabetical order is not their order in time.
    let names = ["night", "dawn", "early", "noon", "late", "dusk", "evening", "bed"];
    for name in [|slot: usize, _| slot.to_string(), |_, name: &str| name.to_string()] {
        let row = |slot| format!("a,{},{},{}\n", name(slot, names[slot]), BLOCK[slot], slot != 3);
        let rows = format!("day,slot,price,free\n{}", (0..8).map(row).collect::<String>());
        let here = folder(&rows, "instance = 'day'\nitem = 'slot'", &problem);
        assert_eq!(objectives(&here.json("solve config.toml")), [66.0]);
        assert_eq!(objectives(&here.json("solve config.toml --set data.available=free")), [81.0]);
    }
}

#[test]
fn a_run_goes_on_through_a_change_of_the_clocks() {
    let day = |date: &str, hours: &[usize]| -> String {
        let price = |hour: usize| if (1..=3).contains(&hour) { 1 } else { 100 };
        hours.iter().map(|&hour| format!("{date} {hour:02}:00,{}\n", price(hour))).collect()
    };
    let hours: Vec<usize> = (0..24).collect();
    let spring = day("2025-03-30", &[&hours[..2], &hours[3..]].concat());
    let autumn = day("2025-10-26", &[&hours[..3], &hours[2..]].concat());
    let data = format!("{DAYS}\nzone = 'Europe/Berlin'");
    let here = folder(&format!("time,price\n{spring}{autumn}"), &data, ONE_RUN);
    assert_eq!(objectives(&here.json("solve config.toml --set problem.length=2h")), [2.0, 2.0]);
    assert_eq!(objectives(&here.json("solve config.toml --set problem.length=4h")), [202.0, 4.0]);
}

#[test]
fn a_battery_takes_the_length_of_a_slot_from_the_timestamps() {
    // In six hours it can fill up, or sell the 90% of that which it gives back.
    let battery = "kind = 'storage'\ncapacity = 0.9486832980505138\npower = 0.25\nefficiency = 0.9";
    let here = folder(&timed(&[30, 80, 20, 100], 360, 10), DAYS, battery);
    let solved = here.json("solve config.toml");
    assert_eq!(objectives(&solved), [112.0, 110.0, 108.0]);
    for (slot, sold) in [("00:00", -1.0), ("06:00", 0.9), ("12:00", -1.0), ("18:00", 0.9)] {
        assert!((number(&solved, &format!("/instances/0/decision/{slot}")) - sold).abs() < 1e-9);
    }

    let hourly = "solve config.toml --set problem.slot_hours=1";
    assert_eq!(objectives(&here.json(hourly))[0], 28.5);
    assert!(warnings(&here, hourly).contains("slots last 6 hours"));
    assert_eq!(warnings(&here, "solve config.toml --set problem.slot_hours=6"), "");
}

#[test]
fn many_slots_of_unknown_length_are_not_taken_as_hours_in_silence() {
    let rows: String = (0..48).map(|slot| format!("a,{slot},{}\n", slot / 47)).collect();
    let (data, battery) = ("instance = 'day'\nitem = 'slot'", "capacity = 4\npower = 1");
    let here =
        folder(&format!("day,slot,price\n{rows}"), data, &format!("kind = 'storage'\n{battery}"));
    assert!(warnings(&here, "solve config.toml").contains("problem.slot_hours"));
    for setting in ["problem.slot_hours=0.5", "data.slot=30m"] {
        let args = format!("solve config.toml --set {setting}");
        assert_eq!((objectives(&here.json(&args)), warnings(&here, &args)), (vec![0.5], "".into()));
    }
}

#[test]
fn every_limit_may_come_from_a_column() {
    let day = |(id, limit): (&str, i32)| {
        [10, 50, 20, 40].map(|price| format!("{id},{limit},{price}\n")).concat()
    };
    let rows = format!("day,limit,price\n{}", [("a", 1), ("b", 2)].map(day).concat());
    let (store, machine) = ("kind = 'storage'", "kind = 'schedule'\nsense = 'max'");
    for (kind, others, key, expected) in [
        (store, "power = 9", "capacity", [60.0, 120.0]),
        (store, "capacity = 9", "power", [60.0, 120.0]),
        (store, "capacity = 9\npower = 9", "charge_power", [60.0, 120.0]),
        (store, "capacity = 2\npower = 2", "wear_cost", [116.0, 112.0]),
        (store, "capacity = 2\npower = 2", "start", [90.0, 60.0]),
        (store, "capacity = 2\npower = 2", "end", [80.0, 40.0]),
        (store, "capacity = 2\npower = 2", "max_cycles", [80.0, 120.0]),
        (store, "capacity = 9\npower = 1", "slot_hours", [60.0, 120.0]),
        (machine, "", "length", [50.0, 90.0]),
        (machine, "length = 2", "min_run", [90.0, 70.0]),
        (machine, "length = 2", "max_runs", [70.0, 90.0]),
        (machine, "length = 2", "start_cost", [88.0, 86.0]),
    ] {
        let problem = format!("{kind}\n{others}\n{key} = {{ column = 'limit' }}");
        let here = folder(&rows, "instance = 'day'", &problem);
        assert_eq!(objectives(&here.json("solve config.toml")), expected, "{key}");
    }
}

#[test]
fn impossible_limits_name_the_instance_and_each_other() {
    let rows = timed(&BLOCK, 60, 1);
    let (store, machine) = ("kind = 'storage'\ncapacity = 9", "kind = 'schedule'\nsense = 'min'");
    for (kind, keys, words) in [
        (machine, "length = '2h'\nmin_run = '3h'", ["length is 2 slots", "min_run of 3 slots"]),
        (machine, "length = '9h'", ["length is 9 slots", "room for only 8"]),
        (machine, "length = 2\nmax_runs = 1.5", ["max_runs is 1.5", "whole number"]),
        (store, "power = 1\nend = 9", ["end is 9", "power = 1 reaches only 8"]),
        (store, "power = 1\nstart = 50", ["start is 50", "capacity of 9"]),
        (store, "power = 1\nefficiency = 90", ["efficiency is 90", "0.9 for 90%"]),
    ] {
        let here = folder(&rows, DAYS, &format!("{kind}\n{keys}"));
        here.refuses("solve config.toml", &["rows.csv", "`2025-05-01`", words[0], words[1]]);
    }
}

#[test]
fn the_example_batterys_trades_keep_to_its_limits_and_explain_its_levels() {
    let here = Scratch::default();
    copy(&root().join("examples/battery"), &here.path("."));
    here.ok("train config.toml --set model.kind=linear --set train.models=1 --out run");
    let decided = here.json("decide run tomorrow.csv --set problem.start=2");
    let variables = decided["variables"].as_array().unwrap();
    let (one_way, mut level, mut highest) = (0.88_f64.sqrt(), 2.0, 0.0);
    for row in decided["rows"].as_array().unwrap() {
        let sold = number(row, "/decision");
        level -= if sold > 0.0 { sold / one_way } else { sold * one_way };
        let name = format!("level_{}", row["item"].as_str().unwrap());
        let listed = variables.iter().find(|own| own["item"] == name);
        assert!((listed.map_or(0.0, |own| number(own, "/decision")) - level).abs() < 1e-9, "{row}");
        assert!(sold.abs() <= 2.0, "{row}");
        highest = level.max(highest);
    }
    assert!((highest - 8.0).abs() < 1e-9, "{highest}");
    assert!(
        here.ok("decide run tomorrow.csv --set problem.start=2 --all-variables")
            .contains(",start,,2")
    );
}

/// Prices near 1,000 that a feature nearly gives away, and fixed costs that matter beside them.
/// A loss that got the scale or the offset wrong would trade, or start, far too much or too little.
#[test]
fn every_loss_weighs_the_prices_against_wear_losses_and_starts() {
    let mut rows = String::from("day,slot,load,price\n");
    for (day, slot) in (0..60).flat_map(|day| (0..8).map(move |slot| (day, slot))) {
        let [load, noise] = [1, 2].map(|stream| uniform(16 * day + 2 * slot + stream));
        writeln!(rows, "{day},{slot},{load:.4},{:.1}", 800.0 + 400.0 * load + 8.0 * noise).unwrap();
    }
    let quick = "[model]\nkind = 'linear'\n[compare]\nseeds = 1\n\
                 [train]\nepochs = 60\nlearning_rate = 0.03\nmodels = 1\nrefit = false";
    for problem in [
        "kind = 'storage'\ncapacity = 2\npower = 1\nefficiency = 0.9\nwear_cost = 60",
        "kind = 'schedule'\nsense = 'min'\nlength = 4\nstart_cost = 120",
    ] {
        let here = folder(
            &rows,
            "instance = 'day'\nitem = 'slot'\nfeatures = ['load']",
            &format!("{problem}\n{quick}"),
        );
        let methods = "l2,spo-plus,dbb,qptl,intopt,pfy,imle,nce,ltr-listwise,ltr-pairwise,\
                       atgp,atgp-mixed,neural-sort";
        let result = here.json(&format!("compare config.toml --set compare.methods=[{methods}]"));
        assert_eq!(result["skipped"].as_array().unwrap().len(), 1, "{result}");
        let chance = number(&result, "/random/test/mean");
        for method in result["methods"].as_array().unwrap() {
            assert!(number(method, "/test/mean") < 0.05 * chance, "{problem}: {method}, {chance}");
        }
    }
}

#[test]
fn init_takes_the_kind_from_its_flags_and_explains_the_other_keys() {
    let here = folder(&timed(&BLOCK, 60, 1), "", "");
    here.ok("init rows.csv --length 3h --sense min --max-runs 1 --out run.toml");
    assert_eq!(objectives(&here.json("solve run.toml")), [66.0, 69.0, 72.0]);
    here.ok("init rows.csv --capacity 1 --power 1 --wear-cost 30 --out trade.toml");
    assert_eq!(objectives(&here.json("solve trade.toml")), [20.0; 3]);

    let found = here.json("init rows.csv --kind storage --out -");
    let open = found["open"].as_array().unwrap().iter().map(|key| &key["name"]);
    assert!(open.eq(["problem.capacity", "problem.power"]), "{found}");
    let text = found["text"].as_str().unwrap();
    assert!(text.contains("# efficiency = 0.9") && !text.contains("min_run"), "{text}");
    here.refuses("init rows.csv --length 9h --sense min", &["room for only 8"]);
}
