//! Helpers for the small exports in `tests/fixtures/cases`, and for tables like them.

use end_to_end::{Scratch, copy, root};

/// A folder with the files of one case.
pub fn case(name: &str) -> Scratch {
    let here = Scratch::default();
    copy(&root().join("tests/fixtures/cases").join(name), &here.path(""));
    here
}

/// Each instance that `apoc solve ARGS` gives, as `id: items = objective`.
pub fn solved(here: &Scratch, args: &str) -> Vec<String> {
    let line = |solved: &serde_json::Value| {
        let mut items: Vec<&str> =
            solved["decision"].as_object().unwrap().keys().map(String::as_str).collect();
        items.sort_unstable();
        let (id, objective) = (solved["instance"].as_str().unwrap(), solved["objective"].as_f64());
        format!("{id}: {} = {:.2}", items.join(", "), objective.unwrap())
    };
    here.json(&format!("solve {args}"))["instances"].as_array().unwrap().iter().map(line).collect()
}

/// The `instance item` of each row that `decide` chose.
pub fn chosen(csv: &str) -> Vec<String> {
    let cells = csv.lines().filter(|line| line.ends_with(",1")).map(|line| line.split(','));
    cells.map(|cells| cells.take(2).collect::<Vec<_>>().join(" ")).collect()
}

/// The warnings of a command that succeeds.
pub fn warnings(here: &Scratch, args: &str) -> String {
    let output = here.run(args);
    let log = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "apoc {args}: {log}");
    log.lines().filter(|line| line.to_lowercase().contains("warn")).collect::<Vec<_>>().join("\n")
}

/// Asserts that a command succeeds, and that its warnings mention each of `words`.
pub fn warns(here: &Scratch, args: &str, words: &[&str]) {
    let warnings = warnings(here, args);
    for word in words {
        assert!(warnings.contains(word), "apoc {args}: no `{word}` in: {warnings}");
    }
}
