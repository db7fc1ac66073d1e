//! The warnings and the refusals of `decide`.

use std::fmt::Write;

use end_to_end::{Scratch, uniform};

use super::{Hour, LOAD, PRICE, WIND, codes, hours, hours_with, market, refusal, unanswered};

pub(super) fn trained(settings: &str) -> Scratch {
    let scratch = market(100);
    scratch.ok(&format!("train config.toml --all --out run --set loss.kind=l2 {settings}"));
    scratch
}

/// `decide` gives this one warning for `table`, with these `words`, and `--strict` refuses with it.
fn warns(scratch: &Scratch, flags: &str, table: String, code: &str, words: &[&str]) {
    scratch.write("new.csv", unanswered(&table));
    let args = format!("decide run new.csv {flags}");
    assert_eq!(codes(&scratch.json(&args)), [code], "{words:?}");
    let (decisions, told) = scratch.told(&args);
    assert!(decisions.lines().count() > 1 && told.contains("WARN"), "{told}");
    scratch.refuses(&format!("{args} --strict"), &[&[code], words].concat());
}

/// `decide` refuses `table` for this one cause, with these `words`, and decides it if that is allowed.
fn refuses(scratch: &Scratch, flags: &str, table: String, code: &str, words: &[&str]) {
    scratch.write("new.csv", unanswered(&table));
    let args = format!("decide run new.csv {flags}");
    scratch.refuses(&args, &[&[&*format!("--allow {code}")], words].concat());
    let result = refusal(scratch, &args);
    assert!(codes(&result) == [code] && result["undecided"][0]["code"] == code, "{result}");
    let (decisions, told) = scratch.told(&format!("{args} --allow {code} --strict"));
    assert!(decisions.lines().count() > 1 && told.contains("WARN"), "{told}");
    assert_eq!(scratch.ok(&format!("{args} --allow all")), decisions);
}

#[test]
fn healthy_days_get_no_warning() {
    let scratch = trained("");
    scratch.write("new.csv", unanswered(&hours(100..145)));
    let (decisions, told) = scratch.told("decide run new.csv --strict");
    assert!(decisions.lines().count() == 1 + 45 * 24 && !told.contains("WARN"), "{told}");
}

#[test]
fn a_column_that_did_not_arrive_or_is_in_other_units_is_named() {
    let scratch = trained("");
    let cases: [(fn(&mut Hour), _, _); 8] = [
        (|row| row.cells[WIND] = 0.0, "constant-column", "`wind` is 0 in every row"),
        (|row| row.cells[LOAD] = 4000.0, "constant-column", "`load` is 4000 in every row"),
        (|row| row.cells[WIND] = f64::NAN, "empty-column", "`wind`"),
        (|row| row.cells[LOAD] /= 1000.0, "other-units", "`load`"),
        (|row| row.cells[LOAD] *= 1000.0, "other-units", "`load`"),
        (|row| row.cells[LOAD] *= f64::from(u8::from(row.hour != 18)), "out-of-range", "`load`"),
        (|row| row.cells[WIND] *= -1.0, "out-of-range", "`wind`"),
        (|row| row.cells[WIND] *= [1.0, f64::NAN][row.hour % 2], "missing-values", "`wind`"),
    ];
    for (spoil, code, words) in cases {
        let is_unusual = ["out-of-range", "missing-values"].contains(&code);
        let check = if is_unusual { warns } else { refuses };
        check(&scratch, "", hours_with(100..101, spoil), code, &["new.csv", words]);
    }
    scratch.refuses("decide run new.csv --allow wind", &["`wind` is no warning's code", "all"]);
}

#[test]
fn one_bad_day_does_not_stop_the_good_ones_unless_strict() {
    let table = hours_with(100..110, |row| row.cells[WIND] *= f64::from(u8::from(row.day != 104)));
    let scratch = trained("");
    scratch.write("new.csv", unanswered(&table));
    let output = scratch.run("decide run new.csv");
    assert!(
        output.status.code() == Some(2)
            && String::from_utf8_lossy(&output.stderr).contains("2021-04-15")
    );
    let all = scratch.ok("decide run new.csv --allow all");
    let others = all.lines().filter(|line| !line.starts_with("2021-04-15"));
    assert!(
        String::from_utf8_lossy(&output.stdout).lines().eq(others) && all.lines().count() == 241
    );
    let strict = refusal(&scratch, "decide run new.csv --strict");
    assert!(strict["rows"][0].is_null() && strict["undecided"][9].is_object(), "{strict}");
    assert_eq!(strict["warnings"][0]["instances"], serde_json::json!(["2021-04-15"]));
}

#[test]
fn a_day_with_other_slots_is_named() {
    let (scratch, day) = (trained(""), hours(100..101));
    let lines = |keep: &dyn Fn(usize) -> bool| -> String {
        day.split_inclusive('\n').enumerate().filter(|own| keep(own.0)).map(|own| own.1).collect()
    };
    warns(&scratch, "", lines(&|at| at < 20), "missing-slots", &["2021-04-11"]);
    warns(&scratch, "", lines(&|at| at != 9), "missing-slots", &["2021-04-11"]);
    let halves = lines(&|at| at > 0).replace(":00,", ":30,");
    refuses(&scratch, "", day.clone() + &halves, "changed-step", &[]);
}

#[test]
fn a_model_that_is_much_older_than_its_rows_says_so() {
    warns(&trained(""), "", hours(300..301), "old-model", &["2021-04-10", "train it again"]);
}

#[test]
fn a_day_that_the_model_learned_from_is_not_taken_for_tomorrow() {
    let again = hours_with(99..100, |row| row.cells[PRICE] = f64::NAN);
    warns(&trained(""), "", again, "past-instance", &["2021-04-10", "earlier file"]);
}

#[test]
fn history_that_is_stale_short_or_in_other_units_is_named() {
    let scratch = trained("--set data.history=true --set data.delay=1");
    let due = || hours_with(100..101, |row| row.cells[PRICE] = f64::NAN);
    scratch.write("new.csv", due());
    scratch.ok("decide run new.csv --history hours.csv --strict");
    let newest = |spoil: fn(&mut Hour)| {
        hours_with(0..100, |row| {
            if row.day == 99 {
                spoil(row)
            }
        })
    };
    for (past, code) in [
        (hours(0..95), "stale-history"),
        (hours(0..99), "stale-history"),
        (hours(97..100), "short-history"),
        (hours(0..99) + hours(99..100).split_inclusive('\n').nth(1).unwrap(), "partial-history"),
        (
            newest(|row| row.cells[PRICE] *= if row.hour < 4 { 1.0 } else { f64::NAN }),
            "partial-history",
        ),
        (
            newest(|row| row.cells[PRICE] *= if row.hour < 23 { 1.0 } else { f64::NAN }),
            "missing-values",
        ),
        (newest(|row| row.cells[PRICE] /= 10.0), "other-units"),
        (
            newest(|row| row.cells[PRICE] *= if row.hour % 8 == 2 { 100.0 } else { 1.0 }),
            "out-of-range",
        ),
        (
            hours(0..99) + &hours(98..99).split_once('\n').unwrap().1.replace("04-09", "04-10"),
            "constant-column",
        ),
        (hours_with(0..100, |row| row.cells[PRICE] /= 1000.0), "other-units"),
        (newest(|row| row.cells[PRICE] = 0.0), "constant-column"),
        (newest(|row| row.cells[PRICE] -= if row.hour == 2 { 999.0 } else { 0.0 }), "out-of-range"),
        (hours(0..101), "past-instance"),
    ] {
        scratch.write("past.csv", past);
        let is_unusual =
            ["short-history", "out-of-range", "missing-values", "past-instance"].contains(&code);
        let check = if is_unusual { warns } else { refuses };
        check(&scratch, "--history past.csv", due(), code, &[]);
    }
}

/// A week's products, each of one `kind`.
fn shelf(weeks: std::ops::Range<usize>, products: std::ops::Range<usize>, kind: &str) -> String {
    let mut table = String::from("week,product,kind,hint,sales\n");
    for (week, product) in weeks.flat_map(|week| products.clone().map(move |own| (week, own))) {
        let (hint, size) = (uniform(100 * week + product + 1), product % 3);
        writeln!(
            table,
            "{week},p{product},{kind}{size},{hint:.3},{:.3}",
            hint * hint + size as f64
        )
        .unwrap();
    }
    table
}

#[test]
fn new_items_new_categories_and_another_number_of_items_are_named() {
    let scratch = Scratch::default();
    scratch.write("shelf.csv", shelf(0..60, 0..12, "size"));
    let config = "[data]\npath = 'shelf.csv'\ninstance = 'week'\nitem = 'product'\n\
                  target = 'sales'\n[problem]\nkind = 'top-k'\nk = 3\nsense = 'max'";
    scratch.write("config.toml", config);
    scratch.ok("train config.toml --all --out run --set model.kind=linear --set train.epochs=2");
    scratch.write("new.csv", unanswered(&shelf(60..61, 1..13, "size")));
    scratch.ok("decide run new.csv --strict");
    warns(&scratch, "", shelf(60..61, 6..18, "size"), "new-items", &["50%"]);
    warns(&scratch, "", shelf(60..61, 0..12, "class"), "new-categories", &["`kind`"]);
    warns(&scratch, "", shelf(60..61, 0..8, "size"), "missing-slots", &["8 rows", "12"]);
    warns(&scratch, "", shelf(60..61, 0..14, "size"), "extra-slots", &["14 rows", "12"]);
}
