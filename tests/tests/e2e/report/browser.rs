//! The report in a real browser: `cargo test -p end-to-end report::browser -- --ignored`.

use std::process::Command;

use end_to_end::Scratch;
use serde_json::Value;

use super::{BATTERY, MACHINE, SCRIPT, odd_names, roads, shop, small_shop};

use crate::sheet::{SMALL, folder};
use crate::{lists, orders, plans, sites};

/// Loads a report in frames of exact widths, which a window cannot have, and prints what it finds.
const INSPECTOR: &str = include_str!("inspector.html");
const QUIET: [&str; 7] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
];

/// Chromium does not start as root with its sandbox on.
fn is_root() -> bool {
    Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout.trim_ascii() == b"0")
}

/// What the inspector finds in `run/report.html`, at each width.
fn inspect(scratch: &Scratch) -> Vec<Value> {
    scratch.write("inspector.html", INSPECTOR);
    let profile = tempfile::tempdir().unwrap();
    let output = Command::new("chromium")
        .args(QUIET)
        .args(is_root().then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", profile.path().display()))
        .args(["--allow-file-access-from-files", "--timeout=60000", "--dump-dom"])
        .arg(scratch.path("inspector.html"))
        .output()
        .expect("this test needs chromium on PATH");
    let dom = String::from_utf8_lossy(&output.stdout);
    let found = dom.split_once("<output>").and_then(|(_, rest)| rest.split_once("</output>"));
    let (found, _) = found.unwrap_or_else(|| panic!("{}", String::from_utf8_lossy(&output.stderr)));
    serde_json::from_str(found).unwrap()
}

#[test]
#[ignore = "needs chromium on PATH"]
fn nothing_overflows_a_phone_and_names_stay_text() {
    let methods = r#"--set compare.methods=["l2","spo-plus","ltr-pairwise"] --set compare.seeds=2"#;
    let paper = "--set search.space=dog --set search.rounds=4 --set data.ordered=true";
    for (scratch, command) in [
        (odd_names(), "search odd.toml".into()),
        (odd_names(), format!("compare odd.toml {methods}")),
        (odd_names(), "backtest odd.toml --set data.forecasts=['<script>hint']".into()),
        (shop(200, 24, BATTERY), "backtest shop.toml --set data.forecasts=[hint]".into()),
        (odd_names(), "evaluate model odd&amp;.csv".into()),
        (small_shop(), format!("search shop.toml {paper}")),
        (roads(), "train roads.toml".into()),
        (
            folder(&orders::sales(40), orders::DAYS, orders::COSTS),
            format!("backtest config.toml {SMALL}"),
        ),
        (
            folder(&sites::meter(40), sites::METER, sites::HOME),
            format!("search config.toml {SMALL}"),
        ),
        (
            folder(&lists::customers(0..500), lists::LIST, lists::BEST),
            format!("search config.toml {SMALL}"),
        ),
        (shop(20, 96, BATTERY), "train shop.toml".into()),
        (shop(20, 24, MACHINE), "train shop.toml".into()),
    ] {
        if command.starts_with("evaluate") {
            scratch.ok("train odd.toml --out model");
        }
        scratch.ok(&format!("{command} --out run"));
        let views = inspect(&scratch);
        assert_eq!(views.len(), 3);
        for view in views {
            let at = format!("`{command}` at {} pixels", view["width"]);
            let text = view["text"].as_str().unwrap();
            assert!(text.contains("Regret per"), "{at}: {text}");
            assert_eq!(view["overflowing"], Value::Array(Vec::new()), "{at}");
            assert_eq!(view["active"], 0, "{at}");
            assert_eq!(text.contains("<script>price"), command.contains("odd"), "{at}");
            if command == "search odd.toml" {
                assert!(text.contains(SCRIPT), "{at}: {text}");
            }
        }
    }
}

#[test]
#[ignore = "needs chromium on PATH"]
fn each_kind_of_plan_fits_a_phone_and_names_stay_text() {
    let odd = format!("<script>{}", "x".repeat(60));
    let renamed = |text: &str, name: &str| text.replace(name, &odd);
    let market = "instance = 'time'\nperiod = 'day'\ntarget = 'buy'\nfeatures = ['time']";
    let captain = format!(
        "kind = 'selection'\nsense = 'max'\nroles = [{{ name = '{odd}', takes = 'any', count = 3 }}]"
    );
    for (scratch, words) in [
        (
            folder(
                &renamed(&sites::meter(20), "buy"),
                &renamed(market, "buy"),
                "kind = 'storage'\ncapacity = 3\npower = 1",
            ),
            ["Discharge", &odd],
        ),
        (
            folder(&sites::meter(20), market, "kind = 'schedule'\nlength = 2\nsense = 'min'"),
            ["Run", "00:00 to 06:00"],
        ),
        (folder(&sites::meter(20), sites::METER, sites::HOME), ["Follow the meter", "80% range"]),
        (folder(&renamed(&orders::sales(20), "p0"), orders::DAYS, orders::COSTS), ["Order", &odd]),
        (folder(&orders::sales(20), orders::DAYS, &captain), ["Role", &odd]),
        (plans::roads(), ["Step", "|d"]),
    ] {
        scratch.ok(&format!("train config.toml {SMALL} --out model"));
        scratch.ok("decide model rows.csv --allow all --plan run/report.html");
        for view in inspect(&scratch) {
            let text = view["text"].as_str().unwrap();
            assert!(
                words.iter().chain(&["Made at", "It should"]).all(|word| text.contains(word)),
                "{words:?}: {text}"
            );
            assert!(
                view["overflowing"] == Value::Array(Vec::new()) && view["active"] == 0,
                "{words:?}: {}",
                view["overflowing"]
            );
        }
    }
}

#[test]
#[ignore = "needs chromium on PATH"]
fn the_inspector_sees_a_page_that_breaks_the_rules() {
    let scratch = Scratch::default();
    std::fs::create_dir(scratch.path("run")).unwrap();
    scratch.write("run/report.html", "<main><p style='width: 500px'>wide<script></script></main>");
    let views = inspect(&scratch);
    let overflows = views.iter().map(|view| !view["overflowing"].as_array().unwrap().is_empty());
    assert_eq!(overflows.collect::<Vec<_>>(), [true, true, false]);
    assert_eq!(views[0]["active"], 1);
}
