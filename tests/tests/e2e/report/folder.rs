//! The folder: writing the report again, replacing a run, and staying small.

use std::fs;

use serde_json::json;

use super::{saved, shop, small_shop, text};

const L2_ALONE: &str = r#"--set compare.methods=["l2"] --set compare.seeds=2"#;

#[test]
fn the_record_alone_gives_the_same_page_again() {
    let scratch = small_shop();
    scratch.ok("search shop.toml --out search");
    scratch.ok(&format!("compare shop.toml --out compare {L2_ALONE}"));
    for input in ["shop.toml", "shop.csv"] {
        fs::remove_file(scratch.path(input)).unwrap();
    }
    for (run, record) in [("search", "run.json"), ("compare", "comparison.json")] {
        let moved = format!("moved-{run}");
        fs::create_dir(scratch.path(&moved)).unwrap();
        scratch.write(&format!("{moved}/{record}"), text(&scratch, &format!("{run}/{record}")));
        let page = text(&scratch, &format!("{run}/report.html"));
        for given in [moved.clone(), format!("{moved}/{record}")] {
            let written = scratch.json(&format!("report {given}"));
            assert!(text(&scratch, written["report"].as_str().unwrap()) == page, "{given}");
        }
    }
}

#[test]
fn a_record_outlives_the_config_keys_but_not_its_version() {
    let scratch = small_shop();
    scratch.ok("train shop.toml --out run");
    let mut run = saved(&scratch, "run/run.json");
    run["config"] = json!({"retired": {"key": "old value"}});
    run["added_later"] = json!(1);
    scratch.write("run/run.json", run.to_string());
    scratch.ok("report run");
    assert!(text(&scratch, "run/report.html").contains("retired.key"));

    scratch.write("run/run.json", r#"{"version": 2}"#);
    scratch.refuses("report run", &["install a newer apoc"]);
    scratch.write("run/run.json", &run.to_string()[..100]);
    scratch.refuses("report run", &["run.json: this is not a whole record"]);
    scratch.refuses("report .", &["no run.json or comparison.json"]);
    scratch.refuses("report absent", &["absent: cannot be read"]);
}

#[test]
fn a_report_that_cannot_be_written_costs_nothing_else() {
    let scratch = small_shop();
    fs::create_dir_all(scratch.path("run/report.html")).unwrap();
    let output = scratch.run("train shop.toml --out run --force --json");
    let result: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(output.status.success() && result["report"].is_null());
    assert!(String::from_utf8_lossy(&output.stderr).contains("but not the report"));
    assert_eq!(scratch.ok("decide run shop.csv").lines().count(), 241);
    assert_eq!(scratch.run("report run").status.code(), Some(1));

    fs::remove_dir(scratch.path("run/report.html")).unwrap();
    scratch.ok("report run");
    assert!(text(&scratch, "run/report.html").contains("8 test decisions"));
}

#[test]
fn a_replaced_run_is_not_reported_again() {
    let scratch = small_shop();
    scratch.ok("train shop.toml --out run");
    scratch.ok(&format!("compare shop.toml --out run --force {L2_ALONE}"));
    scratch.ok("report run");
    assert!(text(&scratch, "run/report.html").contains("apoc comparison"));
    assert!(scratch.path("run/model.safetensors").exists());
    scratch.ok("train shop.toml --out run --force");
    assert!(!scratch.path("run/comparison.csv").exists());
}

#[test]
fn many_instances_or_items_do_not_swell_the_record_or_the_page() {
    for (days, items) in [(5001, 2), (10, 3000)] {
        let scratch =
            shop(days, items, &format!("kind = 'top-k'\nk = {}\nsense = 'max'", items / 2));
        let split = "--set data.split=[0.1,0.1,0.8]";
        let result = scratch.json(&format!("train shop.toml --out run {split}"));
        scratch.ok(&format!("compare shop.toml --out compared {split} {L2_ALONE}"));
        for file in ["run/run.json", "run/report.html", "compared/comparison.json"] {
            let size = text(&scratch, file).len();
            assert!(size < 70_000, "{file} has {size} bytes for {days} days");
        }
        let run = saved(&scratch, "run/run.json");
        let count = |key: &str| run["regrets"][key].as_u64().unwrap() as usize;
        let points = run["regrets"]["points"].as_array().unwrap();
        let each = points.iter().flat_map(|mean| vec![mean.as_f64().unwrap(); count("span")]);
        let total: f64 = each.take(count("decisions")).sum();
        assert!((total / result["test"]["total"].as_f64().unwrap() - 1.0).abs() < 1e-9);
        assert_eq!(run["example"]["model"]["taken"], items / 2);
    }
}

#[test]
fn a_dense_matrix_is_saved_once() {
    let scratch = shop(10, 60, "kind = 'top-k'\nk = 5\nsense = 'min'");
    scratch.ok("search shop.toml --out run --set search.space=dense --set data.ordered=true");
    assert!(text(&scratch, "run/loss.json").contains("\"matrix\""));
    let size = text(&scratch, "run/run.json").len();
    assert!(size < 40_000, "{size}");
}
