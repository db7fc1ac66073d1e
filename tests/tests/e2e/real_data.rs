//! Tests on the real benchmarks, which they prepare from the folder that `APOC_MIRROR` names.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use end_to_end::{Scratch, binary, copy, number, root};

/// A folder with the project's configs and the prepared `source`.
fn fetched(source: &str) -> Scratch {
    let scratch = Scratch::default();
    let mirror =
        std::env::var_os("APOC_MIRROR").expect("APOC_MIRROR names a folder of the source files");
    let mut fetch = Command::new(binary("xtask"));
    let fetch = fetch
        .args(["fetch-data", source, "--mirror"])
        .arg(mirror)
        .arg("--out")
        .arg(scratch.path("datasets"));
    assert!(fetch.output().unwrap().status.success());
    copy(&root().join("configs"), &scratch.path("configs"));
    scratch
}

#[test]
#[ignore = "needs the real data"]
fn a_linear_l2_model_reaches_the_exact_least_squares_regrets() {
    let scratch = fetched("sem-o");
    let linear =
        "--set model.kind=linear --set loss.kind=l2 --set train.epochs=200 --set train.patience=0";
    let exact = [("max", [48.381, 64.525, 41.933]), ("min", [20.706, 31.402, 48.581])];
    for (sense, regrets) in exact {
        for (k, exact) in [5, 15, 25].into_iter().zip(regrets) {
            let result = scratch.json(&format!(
                "train configs/energy.toml {linear} --set problem.k={k} --set problem.sense={sense}"
            ));
            let regret = number(&result, "/test/mean");
            assert!((regret / exact - 1.0).abs() < 0.05, "{sense} {k}: {regret} against {exact}");
        }
    }
}

#[test]
#[ignore = "needs the real data"]
fn the_twitter_trips_have_their_published_optima() {
    let solved = fetched("twitter").json("solve configs/twitter.toml");
    let total: f64 =
        solved["instances"].as_array().unwrap().iter().map(|trip| number(trip, "/objective")).sum();
    assert!((total - (199.3266 + 29.1827 + 39.6030)).abs() < 1e-3, "{total}");
}

#[test]
#[ignore = "needs the real data"]
fn the_published_files_reach_decisions_as_they_are() {
    let small = "--set model.hidden=[8] --set train.epochs=2 --set train.models=1 \
                 --set search.rounds=1 --set search.samples=2";
    for (source, file, target, slots) in [
        ("pjm", "PJM.csv", "OT", 4),
        ("nord-pool", "NP.csv", "OT", 4),
        ("carbon", "gb_ci.csv", "Carbon Intensity", 16),
        ("bikes", "hour.csv", "cnt", 4),
        ("traffic", "Metro_Interstate_Traffic_Volume.csv", "traffic_volume", 4),
    ] {
        let here = fetched(source);
        assert!(here.json(&format!("solve configs/{source}.toml"))["instances"][300].is_object());
        let k = if source == "bikes" { "4" } else { "4h" };
        let starter = here.json(&format!("init datasets/{file} --k {k} --sense min --out c.toml"));
        assert!(starter["text"].as_str().unwrap().contains(&format!("\ntarget = {target:?}")));
        here.ok(&format!("search c.toml --out run {small}"));

        let text = String::from_utf8(here.read(&format!("datasets/{file}"))).unwrap();
        let last = text.lines().last().unwrap().split([',', ' ']);
        let date = last.into_iter().find(|cell| cell.matches(['-', '/']).count() == 2).unwrap();
        let is_due = |line: &&str| line.split([',', ' ']).any(|cell| cell == date);
        let rows: Vec<&str> = text.lines().take(1).chain(text.lines().filter(is_due)).collect();
        here.write("new.csv", rows.join("\n"));
        assert_eq!(crate::cases::chosen(&here.ok("decide run new.csv")).len(), slots, "{source}");
    }
}

#[test]
#[ignore = "needs the real data"]
fn a_battery_on_six_years_of_prices_earns_what_highs_finds() {
    let keys = "k= sense= kind=storage capacity=4 power=1 efficiency=0.9 wear_cost=2";
    let flags: String = keys.split(' ').map(|key| format!(" --set problem.{key}")).collect();
    let solved = fetched("pjm").json(&format!("solve configs/pjm.toml{flags}"));
    let days = solved["instances"].as_array().unwrap();
    let total: f64 = days.iter().map(|day| number(day, "/objective")).sum();
    assert!(days.len() == 2184 && (total - 173_724.423).abs() < 0.01, "{total}");
}

#[test]
#[ignore = "needs the real data"]
fn four_in_five_of_the_published_files_targets_lie_in_their_intervals() {
    // The forecaster does not depend on the model that decides.
    let small = "--set model.kind=linear --set train.epochs=1 --set train.models=1";
    let walk = "--set search.rounds=1 --set search.samples=2 --set explain.importance=false";
    for source in ["pjm", "nord-pool", "carbon", "bikes", "traffic"] {
        let here = fetched(source);
        let args = format!("backtest configs/{source}.toml --explain {small} {walk}");
        let coverage = number(&here.json(&args), "/coverage");
        assert!((0.7..=0.9).contains(&coverage), "{source}: {coverage}");
    }
}

/// The date that `cell` starts with, as an instance is named.
fn date_in(cell: &str) -> String {
    let parts: Vec<&str> = cell.split(['-', '/', ' ']).collect();
    format!("{}-{:0>2}-{:0>2}", parts[0], parts[1], parts[2])
}

#[test]
#[ignore = "needs the real data"]
fn the_healthy_test_days_of_the_published_files_are_hardly_ever_refused_or_warned_of() {
    // The columns of the date and of the slot, the slots of a whole day, and the delay.
    for (source, file, [date, slot], whole, delay) in [
        ("pjm", "PJM.csv", [0, 0], 24, 1),
        ("nord-pool", "NP.csv", [0, 0], 24, 1),
        ("carbon", "gb_ci.csv", [0, 0], 48, 2),
        ("bikes", "hour.csv", [1, 5], 24, 1),
        ("traffic", "Metro_Interstate_Traffic_Volume.csv", [7, 7], 24, 1),
    ] {
        let here = fetched(source);
        let small = "--set model.kind=linear --set train.epochs=1 --set loss.kind=l2";
        let trained = here.json(&format!("train configs/{source}.toml --out run {small}"));
        let first = trained["tested_on"]["first"].as_str().unwrap();
        let text = String::from_utf8(here.read(&format!("datasets/{file}"))).unwrap();
        let (header, lines) = text.split_once('\n').unwrap();
        let (mut slots, mut new) =
            (BTreeMap::<String, BTreeSet<&str>>::new(), format!("{header}\n"));
        for line in lines.lines().filter(|line| line.contains(',')) {
            let cells: Vec<&str> = line.split(',').collect();
            let day = date_in(cells[date]);
            new.extend([line, "\n"].into_iter().filter(|_| *day >= *first));
            slots.entry(day).or_default().extend((!line.ends_with(',')).then_some(cells[slot]));
        }
        // A day is healthy if it has all its slots, and so has the day that is its newest history.
        let days: Vec<_> = slots.iter().collect();
        let healthy = days.windows(delay + 1).filter(|days| {
            **days[delay].0 >= *first && days[0].1.len() >= whole && days[delay].1.len() >= whole
        });
        let mut healthy: BTreeSet<&str> = healthy.map(|days| days[delay].0.as_str()).collect();
        // On these, `atemp` is 0.2424 in every hour, while the temperature that it follows moves.
        healthy.retain(|day| source != "bikes" || !["2012-08-17", "2012-12-29"].contains(day));

        here.write("new.csv", new);
        let output = here.run(&format!("decide run new.csv --history datasets/{file} --json"));
        let result: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        let [undecided, warnings] =
            ["undecided", "warnings"].map(|key| result[key].as_array().unwrap());
        // Only a remark on the table, such as on the hour that repeats in autumn, names no instance.
        let mut of_days = warnings
            .iter()
            .filter(|warning| warning["code"] != "table" && warning["code"] != "ignored-targets");
        assert!(of_days.all(|warning| warning["instances"][0].is_string()), "{warnings:?}");
        let refused: Vec<_> = undecided.iter().map(|fault| &fault["instance"]).collect();
        let warned = warnings.iter().flat_map(|warning| warning["instances"].as_array().unwrap());
        let [refused, warned] = [refused, warned.collect()].map(|ids| {
            ids.iter().filter_map(|id| healthy.get(id.as_str()?)).collect::<BTreeSet<_>>()
        });
        let count = healthy.len();
        println!(
            "{source}: of {count} healthy days, refused {refused:?}, and warned of {warned:?}"
        );
        assert!(
            count > 50 && 1000 * refused.len() <= 3 * count && 50 * warned.len() <= count,
            "{source}"
        );
    }
}

#[test]
#[ignore = "needs the real data"]
fn the_restaurant_and_the_home_beat_their_simple_rules() {
    for (source, baseline) in [("restaurant", "rule"), ("home", "self-consumption")] {
        let result = fetched(source)
            .json(&format!("search configs/{source}.toml --set search.effort=quick"));
        let best = number(&result, "/evidence/hindsight") * number(&result, "/evidence/decisions");
        let [ours, theirs] =
            ["apoc", baseline].map(|name| crate::sheet::total(&result["evidence"], name) - best);
        assert!(ours < 0.97 * theirs, "{source}: a regret of {ours} against {theirs}");
    }
}
