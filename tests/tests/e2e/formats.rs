//! Files that each version of the formats wrote, in `fixtures/v1` and so on. Every later build
//! must open them, so they are never written again: a new version gets a folder of its own.

use end_to_end::{Scratch, copy, number, root};
use serde_json::Value;

fn version(number: u32) -> Scratch {
    let scratch = Scratch::default();
    copy(&root().join(format!("tests/fixtures/v{number}")), &scratch.path(""));
    scratch
}

#[test]
fn saved_models_make_the_decisions_that_they_made() {
    let first = ["top-k", "knapsack", "route", "program"].map(|name| (1, name));
    let second =
        ["blend", "schedule", "selection", "storage", "program", "route"].map(|name| (2, name));
    let third = ["program", "route"].map(|name| (3, name));
    for (saved_by, name) in first.into_iter().chain(second).chain(third) {
        let scratch = version(saved_by);
        let now = scratch.json(&format!("decide {name}/model.safetensors {name}/rows.csv"));
        let then: Value =
            serde_json::from_slice(&scratch.read(&format!("{name}/decided.json"))).unwrap();
        let [now, then] = [&now, &then].map(|all| all["rows"].as_array().unwrap());
        assert!(!then.is_empty() && now.len() == then.len());
        for (now, then) in now.iter().zip(then) {
            assert_eq!(
                (&now["item"], &now["decision"]),
                (&then["item"], &then["decision"]),
                "{name}"
            );
            if then["prediction"].is_null() {
                assert_eq!(now["prediction"], Value::Null, "{name}");
                continue;
            }
            // Processors differ in their rounding.
            let [now, then] = [now, then].map(|row| number(row, "/prediction"));
            assert!((now - then).abs() < 1e-4 * (1.0 + then.abs()), "{name}: {now} against {then}");
        }
    }
}

#[test]
fn saved_runs_are_reported_resumed_and_their_loss_reused() {
    let scratch = version(1);
    for (command, run) in [("search", "searched"), ("compare", "compared")] {
        scratch.ok(&format!("report {run}"));
        scratch.ok(&format!("{command} config.toml --out {run} --resume"));
    }
    scratch.ok("train config.toml --set loss.from=searched");

    let scratch = version(2);
    scratch.ok("report blend");
    scratch.ok("search blend/config.toml --out blend --resume");
    let again = scratch.json("train blend/config.toml --set loss.from=.");
    assert_eq!(again["parts"].as_array().unwrap().len(), 2);
}

#[test]
fn a_saved_journal_is_resumed_from_and_a_newer_one_refused() {
    let scratch = version(1);
    let journal = String::from_utf8(scratch.read("killed/journal.jsonl")).unwrap();
    scratch.write("killed/journal.jsonl", journal.replacen("\"version\":1", "\"version\":2", 1));
    scratch.refuses("search config.toml --out killed --resume", &["journal.jsonl", "newer apoc"]);
    scratch.write("killed/journal.jsonl", "\0\0\0");
    scratch.refuses("search config.toml --out killed --resume", &["not a journal", "--force"]);

    // A regret that no training gives shows that the first trial was read, and not run again.
    let mut lines: Vec<String> = journal.lines().map(String::from).collect();
    let mut first: Value = serde_json::from_str(&lines[1]).unwrap();
    first["fit"]["validation"]["total"] = 1e30.into();
    lines[1] = first.to_string();
    scratch.write("killed/journal.jsonl", lines.join("\n") + "\n{\"trial\":{\"cand");
    scratch.ok("search config.toml --out killed --resume");
    let run: Value = serde_json::from_slice(&scratch.read("killed/run.json")).unwrap();
    let trials = run["trials"].as_array().unwrap();
    assert_eq!(trials.iter().filter(|trial| trial["regret"].as_f64() > Some(1e20)).count(), 1);
}
