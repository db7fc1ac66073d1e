//! A CSV without quotes, read by its column names.

use std::collections::HashMap;

use end_to_end::Scratch;

pub struct Row(HashMap<String, String>);

impl Row {
    pub fn text(&self, name: &str) -> &str {
        self.0.get(name).unwrap_or_else(|| panic!("no `{name}` in {:?}", self.0))
    }

    pub fn number(&self, name: &str) -> f64 {
        self.text(name).parse().unwrap()
    }
}

pub fn parse(text: &str) -> Vec<Row> {
    let header: Vec<&str> = text.lines().next().unwrap().split(',').collect();
    let row = |line: &str| {
        Row(header
            .iter()
            .zip(line.split(','))
            .map(|(&name, cell)| (name.into(), cell.into()))
            .collect())
    };
    text.lines().skip(1).map(row).collect()
}

pub fn text(here: &Scratch, name: &str) -> String {
    String::from_utf8(here.read(name)).unwrap()
}

pub fn read(here: &Scratch, name: &str) -> Vec<Row> {
    parse(&text(here, name))
}

/// The date that is this many `days` after the first of 2025, before the next leap day.
pub fn date(days: usize) -> String {
    let (year, mut days) = (2025 + days / 365, days % 365);
    let lengths = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    let month = lengths
        .iter()
        .position(|&length| {
            days < length || {
                days -= length;
                false
            }
        })
        .unwrap();
    format!("{year}-{:02}-{:02}", month + 1, days + 1)
}

#[track_caller]
pub fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-6 * (1.0 + expected.abs()), "{found} for {expected}");
}

/// A folder with `table` as `rows.csv`, and a `config.toml` with these keys and a short search.
pub fn folder(table: &str, data: &str, problem: &str) -> Scratch {
    let here = Scratch::default();
    here.write("rows.csv", table);
    let brief = "[search]\neffort = 'quick'\n[explain]\nimportance = false";
    here.write(
        "config.toml",
        format!("[data]\npath = 'rows.csv'\n{data}\n[problem]\n{problem}\n{brief}"),
    );
    here
}

/// For a model that need not be good.
pub const SMALL: &str = "--set model.kind=linear --set train.epochs=10 --set train.models=1";

/// The `total` of the method with this `name` among some `evidence`.
pub fn total(evidence: &serde_json::Value, name: &str) -> f64 {
    let method =
        evidence["methods"].as_array().unwrap().iter().find(|method| method["name"] == name);
    end_to_end::number(method.unwrap_or_else(|| panic!("no `{name}` in {evidence}")), "/total")
}
