//! The default search, which chooses predictors and inputs as well as the loss.

use std::ops::Range;

use end_to_end::{Scratch, number, uniform};

use crate::cases::{warnings, warns};

const CONFIG: &str = "[data]\npath = 'd.csv'\ninstance = 'day'\nitem = 'item'\ntarget = 'y'\n\
                      history = true\ndelay = 1\noutcomes = ['minutes']\n\
                      [problem]\nkind = 'top-k'\nk = 2\nsense = 'max'\n[search]\neffort = 'quick'\n";

/// Eight items a day, each of which is replaced by a new one every 15 days. Only an item's past
/// tells its worth. `spoiled` days have other targets and outcomes.
fn rows(days: Range<usize>, spoiled: Range<usize>) -> String {
    let row = |(day, place): (usize, usize)| {
        let item = (day + 2 * place) / 15 * 8 + place;
        let y = 10.0 * uniform(item) + uniform(1000 + 8 * day + place);
        let y = if spoiled.contains(&day) { 10.0 - y } else { y };
        format!("{day},p{item},{:.3},{:.1},{y:.3}\n", uniform(5000 + 8 * day + place), 9.0 * y)
    };
    let all = days.flat_map(|day| (0..8).map(move |place| (day, place)));
    format!("day,item,noise,minutes,y\n{}", all.map(row).collect::<String>())
}

fn squads() -> Scratch {
    let here = Scratch::default();
    here.write("d.csv", rows(0..120, 0..0));
    here.write("c.toml", CONFIG);
    here
}

#[test]
fn history_finds_what_no_column_tells_and_the_blend_can_be_trained_again() {
    let here = squads();
    let found = here.json("search c.toml --out run --threads 2");
    let blind = "--set data.history= --set data.outcomes= --set data.features=[noise]";
    let blind = number(&here.json(&format!("search c.toml {blind}")), "/test/mean");
    assert!(number(&found, "/test/mean") < 0.4 * blind, "{found} against {blind}");
    let parts = found["parts"].as_array().unwrap();
    assert!((parts.iter().map(|part| number(part, "/share")).sum::<f64>() - 1.0).abs() < 1e-9);
    assert!(found["baseline"]["predictor"].as_str().unwrap().contains("history"));
    assert!(String::from_utf8(here.read("run/report.html")).unwrap().contains("is made of"));

    here.ok("search c.toml --out alone --threads 1");
    assert_eq!(here.read("run/model.safetensors"), here.read("alone/model.safetensors"));
    let again = here.json("train c.toml --all --set loss.from=run --out all");
    let recipe = |part: &serde_json::Value| (part["predictor"].clone(), part["loss"].clone());
    assert!(again["parts"].as_array().unwrap().iter().map(recipe).eq(parts.iter().map(recipe)));
}

#[test]
fn no_prediction_depends_on_targets_or_outcomes_that_are_not_yet_known() {
    let here = squads();
    for delay in [1, 2] {
        here.ok(&format!("search c.toml --out run --force --set data.delay={delay}"));
        let decide = |spoiled: Range<usize>| {
            here.write("all.csv", rows(0..130, spoiled));
            here.ok("decide run all.csv").lines().skip(1).map(String::from).collect::<Vec<_>>()
        };
        let (clean, spoiled) = (decide(0..0), decide(125..130));
        let first = clean.iter().zip(&spoiled).position(|(a, b)| a != b).unwrap();
        assert_eq!(first / 8, 125 + delay);
    }
}

#[test]
fn the_past_may_come_from_a_second_file_which_must_be_fresh() {
    let here = squads();
    here.ok("train c.toml --out run --set train.epochs=2");
    let known = |line: &str| line.rsplitn(3, ',').last().unwrap().to_owned();
    let day = rows(120..121, 0..0);
    here.write("new.csv", day.lines().map(|line| known(line) + "\n").collect::<String>());
    let open: String = day.lines().skip(1).map(|line| known(line) + ",,\n").collect();
    here.write("both.csv", rows(0..120, 0..0) + &open);
    assert_eq!(here.ok("decide run new.csv --history d.csv"), here.ok("decide run both.csv"));
    assert_eq!(warnings(&here, "decide run new.csv --history d.csv"), "");

    // The history's targets count for a day that is decided again.
    here.write(
        "two.csv",
        rows(119..121, 0..0).lines().map(|line| known(line) + "\n").collect::<String>(),
    );
    let last = here.ok("decide run both.csv");
    assert!(
        here.ok("decide run two.csv --history d.csv").ends_with(last.split_once('\n').unwrap().1)
    );
    here.write("renamed.csv", rows(0..120, 0..0).replace(",p", ",q"));
    warns(&here, "decide run new.csv --history renamed.csv", &["none of its items"]);

    here.refuses("decide run new.csv", &["--history"]);
    here.write("old.csv", rows(0..110, 0..0));
    here.refuses("decide run new.csv --history old.csv", &["stale", "`109`", "11 steps"]);
    here.write("few.csv", rows(117..120, 0..0));
    warns(&here, "decide run new.csv --history few.csv", &["too short", "3 earlier"]);
    here.refuses("train c.toml --set data.delay=", &["data.history needs data.delay"]);
    here.refuses("train c.toml --set data.features=[minutes]", &["data.outcomes"]);
    here.refuses("train c.toml --set data.history=false", &["data.history = true"]);
    here.refuses("search c.toml --set search.effort=hard", &["`thorough`"]);
}

#[test]
fn thousands_of_categories_are_learned_and_a_new_one_is_taken() {
    let here = Scratch::default();
    let row = |at: usize| {
        let product = (uniform(at) * 1500.0) as usize;
        format!("{},sku{product},{:.3}\n", at / 40, 10.0 * uniform(product + 50_000))
    };
    here.write("d.csv", format!("day,product,y\n{}", (0..16_000).map(row).collect::<String>()));
    let data = "[data]\npath = 'd.csv'\ninstance = 'day'\ntarget = 'y'\n";
    here.write("c.toml", format!("{data}[problem]\nkind = 'top-k'\nk = 10\nsense = 'max'\n"));
    for kind in ["mlp", "trees"] {
        let keys = format!("--set model.kind={kind} --set loss.kind=l2 --set train.epochs=15");
        let trained = here.json(&format!("train c.toml --out run --force {keys}"));
        // Chance would lose 43%.
        assert!(number(&trained, "/test/normalized") < 0.08, "{kind}: {trained}");
    }
    here.write(
        "new.csv",
        format!("day,product,y\n{}400,novel,\n", (16_000..16_039).map(row).collect::<String>()),
    );
    warns(&here, "decide run new.csv", &["new to the model"]);
}

#[test]
fn keys_narrow_the_candidates_and_keep_the_race_and_the_blend() {
    let here = squads();
    let tried = |keys: &str| {
        let found =
            here.json(&format!("search c.toml --out run --force --set train.epochs=5 {keys}"));
        assert!(!found["parts"].as_array().unwrap().is_empty() && !found["baseline"].is_null());
        let run: serde_json::Value = serde_json::from_slice(&here.read("run/run.json")).unwrap();
        let trials = run["trials"].as_array().unwrap();
        let has = |kind| {
            trials
                .iter()
                .any(|trial| trial["predictor"].as_str().is_some_and(|name| name.contains(kind)))
        };
        ["trees", "network", "context"].map(has)
    };
    assert_eq!(tried(""), [true; 3]);
    assert_eq!(
        tried("--set model.hidden=[4] --set model.context=false --set search.rounds=1"),
        [true, true, false]
    );
    assert_eq!(tried("--set model.kind=linear"), [false; 3]);
}

#[test]
fn a_comparisons_apoc_is_the_search_that_users_get() {
    let here = squads();
    let found = here.json("search c.toml --seed 3");
    let compared =
        here.json("compare c.toml --seed 3 --set compare.seeds=1 --set compare.methods=[apoc]");
    assert_eq!(compared["methods"][0]["test"], found["test"]);
}
