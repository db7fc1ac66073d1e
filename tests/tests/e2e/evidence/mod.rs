//! Back-tests, baselines, explanations, guards and evaluations.

mod backtest;
mod claims;
mod evaluate;
mod explain;
mod guards;
mod hindsight;
mod refusals;
mod unusual;

use std::fmt::Write;
use std::ops::Range;

use end_to_end::{Scratch, uniform};
use serde_json::Value;

/// The two cheapest of each day's hours, with a small model.
const CONFIG: &str = r#"
[data]
path = "hours.csv"
instance = "time"
period = "day"
target = "price"
ordered = true
features = ["wind", "load", "moon"]
forecasts = ["vendor"]

[problem]
kind = "top-k"
k = 2
sense = "min"

[model]
kind = "linear"

[train]
epochs = 10
models = 1

[search]
rounds = 1
samples = 2
"#;

/// The date of a `day` that counts from 1 January 2021. It knows no leap year.
fn date(day: usize) -> String {
    let (mut month, mut rest) = (0, day % 365);
    for length in [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30] {
        if rest < length {
            break;
        }
        (month, rest) = (month + 1, rest - length);
    }
    format!("{}-{:02}-{:02}", 2021 + day / 365, month + 1, rest + 1)
}

/// One row of [`hours`], for a test to spoil.
struct Hour {
    day: usize,
    hour: usize,
    /// `wind`, `load`, `moon`, `vendor` and `price`. NaN is written as an empty cell.
    cells: [f64; 5],
}

const WIND: usize = 0;
const LOAD: usize = 1;
const PRICE: usize = 4;

/// The price follows the load most, the wind less, and the moon not at all. The vendor's forecast
/// knows only the wind.
fn hours_with(days: Range<usize>, mut change: impl FnMut(&mut Hour)) -> String {
    let mut text = String::from("time,wind,load,moon,vendor,price\n");
    for (day, hour) in days.flat_map(|day| (0..24).map(move |hour| (day, hour))) {
        let [wind, load, moon, noise] = [1, 2, 3, 4].map(|own| uniform(96 * day + 4 * hour + own));
        let price = 50.0 + 40.0 * load - 15.0 * wind + 10.0 * noise;
        let cells = [20.0 * wind, 3000.0 + 2000.0 * load, moon, 75.0 - 15.0 * wind, price];
        let mut row = Hour { day, hour, cells };
        change(&mut row);
        let cells = row.cells.map(|own| if own.is_nan() { "".into() } else { format!("{own:.3}") });
        writeln!(text, "{} {:02}:00,{}", date(day), row.hour, cells.join(",")).unwrap();
    }
    text
}

fn hours(days: Range<usize>) -> String {
    hours_with(days, |_| {})
}

/// `table` with the cells of its last column, the target, left empty.
fn unanswered(table: &str) -> String {
    let (header, rows) = table.split_once('\n').unwrap();
    let blank = |line: &str| format!("{},\n", line.rsplit_once(',').unwrap().0);
    format!("{header}\n{}", rows.lines().map(blank).collect::<String>())
}

/// A folder with [`CONFIG`] as `config.toml`, and this many days as `hours.csv`.
fn market(days: usize) -> Scratch {
    let scratch = Scratch::default();
    scratch.write("hours.csv", hours(0..days));
    scratch.write("config.toml", CONFIG);
    scratch
}

/// The cells of a CSV text that quotes none, without its header.
fn rows(text: impl AsRef<[u8]>) -> Vec<Vec<String>> {
    let lines = std::str::from_utf8(text.as_ref()).unwrap().lines().skip(1);
    lines.map(|line| line.split(',').map(String::from).collect()).collect()
}

fn method<'a>(evidence: &'a Value, name: &str) -> &'a Value {
    let mut methods = evidence["methods"].as_array().unwrap().iter();
    methods.find(|own| own["name"] == name).unwrap_or_else(|| panic!("no {name} in {evidence}"))
}

/// What a command prints with `--json` as it exits with 2.
fn refusal(scratch: &Scratch, args: &str) -> Value {
    let output = scratch.run(&format!("{args} --json"));
    let told = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(2), "apoc {args}: {told}");
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("apoc {args}: {told}"))
}

fn codes(result: &Value) -> Vec<&str> {
    result["warnings"].as_array().unwrap().iter().map(|own| own["code"].as_str().unwrap()).collect()
}
