//! Tests on the real benchmarks, which they prepare from the folder that `APOC_MIRROR` names.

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

#[test]
#[ignore = "needs the real data"]
fn the_test_days_of_two_markets_get_no_warning() {
    for (source, file) in [("pjm", "PJM.csv"), ("nord-pool", "NP.csv")] {
        let here = fetched(source);
        let small = "--set model.kind=linear --set train.epochs=1";
        here.ok(&format!("train configs/{source}.toml --out run {small}"));
        let text = String::from_utf8(here.read(&format!("datasets/{file}"))).unwrap();
        let lines: Vec<&str> = text.lines().collect();
        here.write("new.csv", [&lines[..1], &lines[lines.len() - 450 * 24..]].concat().join("\n"));
        here.ok(&format!("decide run new.csv --history datasets/{file} --strict"));
    }
}
