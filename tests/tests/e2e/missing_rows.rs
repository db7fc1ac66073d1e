//! Rows that a table lacks or repeats.

use end_to_end::{Scratch, copy, root};

use crate::cases::{case, chosen, solved, warnings, warns};
use crate::timeline::{LINEAR, solves};

const ZERO: &str = "--set data.missing_rows=zero";

#[test]
fn a_report_without_its_zero_rows_gives_the_whole_reports_results() {
    let here = case("missing-row-is-zero");
    warns(&here, "solve config.toml", &["has no row", "data.missing_rows"]);
    assert_eq!(warnings(&here, "solve config.toml --set data.missing_rows=unavailable"), "");
    let text = String::from_utf8(here.read("sales.csv")).unwrap();
    let mut whole = text.clone();
    for day in text.lines().filter_map(|line| line.split_once(",Mug,")) {
        for product in String::from_utf8(here.read("next.csv")).unwrap().lines().skip(1) {
            let row = format!("{}{},", day.0, &product[10..]);
            whole.extend((!text.contains(&row)).then(|| row + "0\n"));
        }
    }
    here.write("whole.csv", &whole);
    let both = |command: &str, pointer: &str| {
        let found = ["--set data.path=whole.csv", ZERO]
            .map(|keys| here.json(&format!("{command} config.toml {LINEAR} {keys}")));
        assert_eq!(found[0].pointer(pointer).unwrap(), found[1].pointer(pointer).unwrap());
    };
    both("backtest --set search.effort=quick --set backtest.every=60", "/methods/0/test/mean");
    both("train", "/test/mean");
    assert_eq!(chosen(&here.ok("decide run next.csv")), ["2025-05-01 Mug", "2025-05-01 Cap"]);

    // The model knows the products that a later table never mentions.
    here.write("next.csv", "Day,Product title\n2025-05-01,Bag\n");
    let mut taken = chosen(&here.ok("decide run next.csv"));
    taken.sort();
    assert_eq!(taken, ["2025-05-01 Cap", "2025-05-01 Mug"]);
    here.write("later.csv", "Day,Product title,Net sales\n2025-05-01,Bag,15\n2025-05-01,Mug,20\n");
    assert_eq!(here.json("evaluate run later.csv")["test"]["mean"], 15.0);
    let text = here.ok("init sales.csv --k 2 --sense max --out -");
    assert!(text.contains("# missing_rows = "), "{text}");
}

#[test]
fn a_row_holds_until_the_next() {
    let here = case("rows-only-on-change");
    warns(&here, "solve config.toml", &["some slots have no row", "data.missing_rows"]);
    for keys in ["", "--set data.slot="] {
        let args = format!("config.toml --set data.missing_rows=previous {keys}");
        solves(&here, &args, &[0.105, 0.093, 0.084, 0.099, 0.105]);
        assert!(solved(&here, &args).iter().all(|day| day.contains("02:00, 03:00, 04:00")));
    }
}

#[test]
fn a_model_adds_the_slots_that_a_later_day_lacks() {
    let here = Scratch::with_prices();
    let text = String::from_utf8(here.read("prices.csv")).unwrap();
    let dated = text.lines().skip(1).filter_map(|line| line.split_once(',')).take(6 * 28);
    let row = |(day, rest): (&str, &str)| {
        format!("2025-01-{:02},{rest}\n", 1 + day.parse::<u8>().unwrap())
    };
    here.write(
        "prices.csv",
        format!("day,slot,wind,load,price\n{}", String::from_iter(dated.map(row))),
    );
    here.ok(&format!(
        "train config.toml {LINEAR} {ZERO} --set data.slot=4h --set data.features=[slot]"
    ));
    here.write("next.csv", "day,slot\n2025-01-29,3\n");
    let whole: String = [3, 0, 1, 2, 4, 5].map(|slot| format!("2025-01-29,{slot}\n")).concat();
    here.write("whole.csv", format!("day,slot\n{whole}"));
    assert_eq!(here.ok("decide run next.csv"), here.ok("decide run whole.csv"));
}

#[test]
fn a_long_day_may_be_appended_twice() {
    let here = case("dst-repeated-file");
    for keys in ["", "--set data.duplicates=", "--set data.duplicates= --set data.zone="] {
        let twice = format!("config.toml --set data.path=twice.csv {keys}");
        assert_eq!(solved(&here, &twice), solved(&here, "config.toml"));
        solves(&here, &twice, &[80.0]);
    }
}

#[test]
fn a_level_that_is_sent_again_is_not_averaged() {
    let here = case("last-averages-level");
    let empty = solved(&here, "config.toml --set problem.start=0");
    assert_ne!(empty, solved(&here, "config.toml --set problem.start=2"));
    assert_eq!(solved(&here, "config.toml"), empty);
    let mean = "config.toml --set data.duplicates=mean";
    assert_eq!(solved(&here, mean), solved(&here, &format!("{mean} --set problem.start=0")));
    warns(&here, &format!("solve {mean}"), &["`soc` differs"]);
}

#[test]
fn a_longer_slot_hides_no_missing_target_or_row() {
    let here = case("slot-hides-missing-target");
    here.refuses("solve config.toml", &["no instance has `price` in all its rows"]);
    let text = String::from_utf8(here.read("history.csv")).unwrap();
    let known = text.split_inclusive('\n').filter(|line| !line.trim_end().ends_with(','));
    here.write("history.csv", known.collect::<String>());
    warns(&here, "solve config.toml", &["only a part of this slot", "data.missing_rows"]);
    solves(&here, &format!("config.toml {ZERO}"), &[-12.5]);
}

#[test]
fn a_variable_without_a_row_is_not_chosen() {
    let here = Scratch::default();
    copy(&root().join("examples/assignment"), &here.path(""));
    here.ok(&format!("train config.toml {LINEAR} --set data.missing_rows=unavailable"));
    let text = String::from_utf8(here.read("tomorrow.csv")).unwrap();
    let kept = text.split_inclusive('\n').filter(|line| !line.contains("ana_south"));
    here.write("missing.csv", kept.collect::<String>());
    let couriers = chosen(&here.ok("decide run missing.csv"));
    assert!(couriers.len() == 3 && couriers[0].contains("ana_"), "{couriers:?}");
}
