//! How the report draws a battery and a schedule, against figures worked out from the table.

use end_to_end::{Scratch, number};
use serde_json::Value;

use super::{BATTERY, MACHINE, price, saved, shop, text};

/// The example of a run on `scratch`, its day, and the page's section on it.
fn example(scratch: &Scratch, flags: &str) -> (Value, usize, String) {
    scratch.ok(&format!("train shop.toml --out run {flags}"));
    let example = saved(scratch, "run/run.json")["example"].take();
    let day = example["instance"].as_str().unwrap()[1..].parse().unwrap();
    let page = text(scratch, "run/report.html");
    scratch.ok("report run");
    assert_eq!(text(scratch, "run/report.html"), page);
    (example, day, page.split_once("One decision").unwrap().1.into())
}

fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|own| own.as_f64().unwrap()).collect()
}

#[test]
fn a_batterys_trades_and_levels_add_up_to_its_value() {
    let (example, day, page) = example(&shop(30, 12, BATTERY), "");
    for side in ["model", "best"] {
        let plan = &example["timeline"][side];
        let (amounts, levels) = (numbers(&plan["amounts"]), numbers(&plan["levels"]));
        let moves: Vec<f64> = levels.windows(2).map(|pair| pair[0] - pair[1]).collect();
        assert_eq!((levels[0], &moves), (1.0, &amounts));
        let earned = |(slot, sold): (usize, &f64)| sold * price(day, slot) - 0.5 * sold.max(0.0);
        let value: f64 = amounts.iter().enumerate().map(earned).sum();
        assert!((value - number(&example[side], "/objective")).abs() < 1e-9, "{side}: {value}");
    }
    let bought = numbers(&example["timeline"]["model"]["amounts"]).into_iter().filter(|&a| a < 0.0);
    assert_eq!(page.matches("<rect class=\"buys\"").count(), bought.count());
    assert_eq!(page.matches("<polyline").count(), 2);
    assert!(page.contains("Level of the store") && page.contains("for wear"), "{page}");
}

#[test]
fn a_schedule_shows_each_run_and_leaves_a_gap_for_an_unavailable_slot() {
    let scratch = shop(30, 12, MACHINE);
    let mark = |line: &str| match line {
        _ if line.starts_with("day") => format!("{line},shut\n"),
        _ => format!("{line},{}\n", line.contains(",i4,")),
    };
    scratch.write("shop.csv", text(&scratch, "shop.csv").lines().map(mark).collect::<String>());
    let (example, _, page) = example(&scratch, "--set data.unavailable=shut");
    let timeline = &example["timeline"];
    let places = timeline["slots"].as_array().unwrap().iter().map(|own| number(own, "/position"));
    assert!(places.eq((0..12).filter(|&slot| slot != 4).map(f64::from)), "{timeline}");
    // Each start costs 1.
    let runs = number(timeline, "/model/fixed_cost") + number(timeline, "/best/fixed_cost");
    assert_eq!(page.matches("rx=\"3\"").count() as f64, runs);
    assert_eq!(page.matches("<th scope=\"row\"><bdi class=\"name\">").count() as f64, runs);
}

#[test]
fn a_long_instance_is_cut_short_and_says_so() {
    let (example, _, page) = example(&shop(10, 800, BATTERY), "");
    assert_eq!(example["timeline"]["slots"].as_array().unwrap().len(), 676);
    assert!(page.contains("Only the first 676 slots") && page.contains("more, later on"));
}
