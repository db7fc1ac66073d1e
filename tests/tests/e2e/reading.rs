//! Files in the forms in which markets and libraries export them.

use std::fmt::Write;

use end_to_end::{CONFIG, Scratch, number, uniform};

use crate::cases::{case, chosen, solved};

#[test]
fn tomorrows_file_may_be_one_column_with_a_space_in_its_name() {
    let here = case("one-column-file");
    here.ok("train config.toml --out run --set train.epochs=300 --set train.patience=0");
    assert_eq!(chosen(&here.ok("decide run tomorrow.csv")), ["2025-02-07 03:00"]);
}

#[test]
fn a_stacked_header_solves_as_the_plain_one_does() {
    let here = case("two-row-header");
    here.ok("init prices.csv --k 1 --sense max --target Close* --out stacked.toml");
    here.ok("init closes.csv --k 1 --sense max --target * --instance Date --out plain.toml");
    let stacked = solved(&here, "stacked.toml");
    assert_eq!(stacked, solved(&here, "plain.toml"));
    let closes = [120.0, 126.0, 121.5, 127.5, 123.0, 129.0, 124.5, 120.0];
    let ends: Vec<_> = stacked.iter().map(|line| line.split_once(": ").unwrap().1).collect();
    assert_eq!(ends, closes.map(|close| format!("CCC = {close:.2}")));

    let single = here.ok("init single.csv --k 1 --sense max --target Close --out -");
    assert!(single.contains("\"Date\"") && single.contains("\"High AAA\""), "{single}");
}

#[test]
fn a_frames_unnamed_index_does_not_leak_the_target() {
    const LINEAR: &str = "--set loss.kind=l2 --set model.kind=linear";
    let here = case("parquet-index");
    let regret = |args: &str| number(&here.json(&format!("train {args} {LINEAR}")), "/test/mean");
    let leaked = regret("c.toml --set data.features=[__index_level_0__]");
    assert!(regret("c.toml") > 10.0 * leaked + 0.1, "{leaked}");

    // In a CSV, the index is a first column without a name.
    let mut text = String::from(",day,slot,wind,price\n");
    for row in 0..600 {
        let (price, wind) = ((1000.0 * uniform(row)) as usize, uniform(1000 + row));
        writeln!(text, "{price},{},{},{wind:.3},{price}", row / 6, row % 6).unwrap();
    }
    here.write("prices.csv", text);
    here.write("config.toml", &CONFIG[..CONFIG.find("[model]").unwrap()]);
    assert_eq!(regret("config.toml"), regret("config.toml --set data.features=[wind]"));
}

#[test]
fn formulas_that_were_never_calculated_are_refused() {
    case("uncalculated-formulas").refuses("solve c.toml", &["row 2", "=B2*10", "without a result"]);
}

/// A folder whose prices follow from a code, which `spell` writes, but not from its size.
fn with_codes(spell: impl Fn(usize) -> String) -> Scratch {
    let mut text = String::from("day,slot,store,price\n");
    for row in 0..600 {
        let store = (5.0 * uniform(row)) as usize;
        let price = [30.0, 10.0, 50.0, 20.0, 40.0][store] + uniform(1000 + row);
        writeln!(text, "{},{},{},{price:.2}", row / 6, row % 6, spell(store + 1)).unwrap();
    }
    let here = Scratch::with_prices();
    here.write("prices.csv", text);
    here
}

#[test]
fn codes_are_categories() {
    const TRAIN: &str = "train config.toml --set loss.kind=l2 --set model.kind=linear";
    let regret = |here: &Scratch, more: &str| here.json(&format!("{TRAIN} {more}"))["test"].take();
    let named = regret(&with_codes(|code| format!("S{code:03}")), "");
    assert_eq!(regret(&with_codes(|code| format!("{code:03}")), ""), named);

    let plain = with_codes(|code| code.to_string());
    assert!(number(&regret(&plain, ""), "/mean") > 10.0 * number(&named, "/mean"));
    assert_eq!(regret(&plain, "--set data.categories=[store]"), named);

    let mixed = with_codes(|code| if code < 5 { code.to_string() } else { "5+".into() });
    mixed.refuses(TRAIN, &["5+", "data.categories"]);
    assert_eq!(regret(&mixed, "--set data.categories=[store]"), named);
}
