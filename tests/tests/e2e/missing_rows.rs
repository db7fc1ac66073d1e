//! Rows that a table lacks or repeats.

use end_to_end::{Scratch, copy, number, root, uniform};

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

/// A folder with these `rows`, and a config that takes the greatest `y` with these data `keys`.
fn greatest(rows: &str, keys: &str) -> Scratch {
    let here = Scratch::default();
    here.write("rows.csv", rows);
    let problem = "[problem]\nkind = 'top-k'\nk = 1\nsense = 'max'\n";
    here.write(
        "config.toml",
        format!("[data]\npath = 'rows.csv'\ninstance = 'date'\ntarget = 'y'\n{keys}\n{problem}"),
    );
    here
}

#[test]
fn the_number_of_a_days_sales_is_no_feature() {
    let mut rows = String::from("date,product,y\n");
    for at in 0..200 * 4 {
        rows += &format!("{},p{},1\n", at / 4, at % 4).repeat((8.0 * uniform(at + 1)) as usize);
    }
    let here = greatest(&rows, "item = 'product'\nduplicates = 'sum'\nmissing_rows = 'zero'");
    // Sales are noise, so only a leak could do much better than chance, which loses about 2.4.
    assert!(number(&here.json(&format!("train config.toml {LINEAR}")), "/test/mean") > 1.5);
}

#[test]
fn a_row_holds_over_midnight_where_the_date_and_the_time_stand_apart() {
    let day = |date: &str, hours: std::ops::Range<usize>, last: usize| -> String {
        let row = |hour| format!("{date},{hour:02}:00,{}\n", if hour == 23 { last } else { 1 });
        hours.map(row).collect()
    };
    let days =
        [day("2024-05-01", 0..24, 9), day("2024-05-02", 6..24, 2), day("2024-05-03", 0..4, 0)];
    let here = greatest(
        &format!("date,time,y\n{}", days.concat()),
        "item = 'time'\nmissing_rows = 'previous'",
    );
    // The newest day was exported at four, so it gets no further slots, and all five cannot be taken.
    let result = here.json("solve config.toml --set problem.k=5");
    let days = result["instances"].as_array().unwrap();
    assert_eq!(
        days.iter().map(|day| number(day, "/objective")).take(2).collect::<Vec<_>>(),
        [13.0, 45.0]
    );
    assert!(days.get(2).is_none_or(|day| number(day, "/objective") < 5.0), "{result}");
}

#[test]
fn a_corrected_row_does_not_hide_the_column_that_names_the_items() {
    let rows = "date,product,y\n1,mug,1\n1,cap,2\n2,mug,9\n2,cap,3\n2,mug,1\n3,mug,4\n3,cap,1\n";
    let solved = solved(&greatest(rows, "duplicates = 'last'"), "config.toml");
    assert_eq!(solved, ["1: cap = 2.00", "2: cap = 3.00", "3: mug = 4.00"]);
}

#[test]
fn unavailable_rows_leave_the_autumns_repeated_hour_readable() {
    let day = |(date, hours): (&str, Vec<usize>)| -> String {
        hours.iter().enumerate().map(|(at, hour)| format!("{date},{hour},{at}\n")).collect()
    };
    let (plain, long) = (|| (0..24).collect(), (0..3).chain(2..24).collect());
    let days = [("2024-10-26", plain()), ("2024-10-27", long), ("2024-10-28", plain())].map(day);
    let here = greatest(&format!("date,hour,y\n{}", days.concat()), "item = 'hour'");
    for keys in ["", "--set data.missing_rows=unavailable"] {
        solves(&here, &format!("config.toml {keys}"), &[23.0, 24.0, 23.0]);
    }
}
