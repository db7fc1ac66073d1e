//! `apoc backtest`.

use std::collections::HashMap;

use end_to_end::{Scratch, number};

use super::{PRICE, date, hours, hours_with, market, method, rows};

const MONTHLY: &str =
    "backtest config.toml --set backtest.start=2021-03-01 --set backtest.every=1mo";

/// The prices of each day's hours.
fn prices(days: usize) -> Vec<Vec<f64>> {
    let all: Vec<f64> = rows(hours(0..days)).iter().map(|row| row[5].parse().unwrap()).collect();
    all.chunks(24).map(Vec::from).collect()
}

/// What the two hours that are lowest `by` some forecast cost at these `prices`.
fn cost(prices: &[f64], by: &[f64]) -> f64 {
    let mut order: Vec<usize> = (0..24).collect();
    order.sort_by(|&a, &b| by[a].total_cmp(&by[b]));
    prices[order[0]] + prices[order[1]]
}

fn is_near(a: f64, b: f64) -> bool {
    (a - b).abs() < 1e-8 * (1.0 + b.abs())
}

#[test]
fn its_figures_follow_from_its_decisions_and_the_table() {
    let (scratch, prices) = (market(150), prices(150));
    let result = scratch.json(&format!("{MONTHLY} --out run"));
    assert_eq!([&result["decisions"], &result["refits"], &result["searches"]], [91, 3, 1]);

    assert!(scratch.read("run/decisions.csv").starts_with(b"instance,item,prediction,decision\n"));
    let days: HashMap<String, usize> = (0..150).map(|day| (date(day), day)).collect();
    let mut paid = vec![0.0; 150];
    for row in rows(scratch.read("run/decisions.csv")) {
        let (day, hour) = (days[&row[0]], row[1][..2].parse::<usize>().unwrap());
        paid[day] += prices[day][hour] * row[3].parse::<f64>().unwrap();
    }
    let mean = |of: &dyn Fn(usize) -> f64| (59..150).map(of).sum::<f64>() / 91.0;
    let (ours, best) = (mean(&|day| paid[day]), mean(&|day| cost(&prices[day], &prices[day])));
    assert!(is_near(number(method(&result, "apoc"), "/objective"), ours));
    assert!(is_near(number(method(&result, "apoc"), "/test/mean"), ours - best));
    assert!(is_near(number(&result, "/hindsight"), best));

    let vendor: Vec<f64> = rows(hours(0..150)).iter().map(|row| row[4].parse().unwrap()).collect();
    let theirs = mean(&|day| cost(&prices[day], &vendor[24 * day..]));
    assert!(is_near(number(method(&result, "vendor"), "/saving/mean"), theirs - ours));
    assert_eq!([&result["against"], &method(&result, "vendor")["verdict"]], ["vendor", "gain"]);

    // Every method's decisions are listed beside the prices, and its results by day.
    let (baselines, objectives) = ("run/baselines.csv", "run/objectives.csv");
    assert!(scratch.read(baselines).starts_with(b"instance,item,actual,apoc,l2,rule,vendor\n"));
    let column = |file: &str, at: usize| -> Vec<f64> {
        rows(scratch.read(file)).iter().map(|row| row[at].parse().unwrap()).collect()
    };
    for (at, name) in ["apoc", "l2", "rule", "vendor"].into_iter().enumerate() {
        let stated = number(method(&result, name), "/total");
        let paid = column(baselines, 2).into_iter().zip(column(baselines, 3 + at));
        assert!(is_near(paid.map(|(price, amount)| price * amount).sum(), stated), "{name}");
        assert!(is_near(column(objectives, 2 + at).iter().sum(), stated), "{name}");
    }
}

#[test]
fn the_rule_is_the_one_that_the_data_was_built_for() {
    // Each weekday has its own shape, which drifts, so only its last week is a guide.
    let shape = |day: usize, hour: usize| {
        let steps =
            (0..=day / 7).map(|week| end_to_end::uniform(999 * week + 24 * (day % 7) + hour));
        steps.map(|step| step - 0.5).sum::<f64>()
    };
    let scratch = market(0);
    let table = hours_with(0..300, |row| row.cells[PRICE] = shape(row.day, row.hour));
    scratch.write("hours.csv", &table);
    let result = scratch.json("backtest config.toml --set backtest.every=150");
    let rule = method(&result, "rule");
    assert_eq!(rule["about"], "each item's last known value on the same weekday");
    let prices: Vec<f64> = rows(table).iter().map(|row| row[5].parse().unwrap()).collect();
    let paid = (150..300).map(|day| cost(&prices[24 * day..], &prices[24 * (day - 7)..]));
    assert!(is_near(number(rule, "/total"), paid.sum()));
}

#[test]
fn spoiling_later_targets_changes_no_earlier_decision() {
    // The windows start on days 59, 79 and 99.
    for (delay, first_spoiled) in [(1, 59), (1, 79), (1, 85), (2, 58), (2, 78), (2, 85)] {
        let scratch = market(110);
        let args = format!(
            "backtest config.toml --set backtest.start=2021-03-01 --set backtest.every=20 \
             --set data.history=true --set data.lags=[2] --set data.delay={delay} --explain --out"
        );
        scratch.ok(&format!("{args} clean"));
        let spoil = |row: &mut super::Hour| {
            if row.day >= first_spoiled {
                row.cells[PRICE] = 400.0 - 3.0 * row.cells[PRICE];
            }
        };
        scratch.write("hours.csv", hours_with(0..110, spoil));
        scratch.ok(&format!("{args} spoiled"));

        let blind = 24 * (first_spoiled + delay - 59);
        let [clean, spoiled] =
            ["clean", "spoiled"].map(|run| rows(scratch.read(&format!("{run}/decisions.csv"))));
        assert!(clean[..blind] == spoiled[..blind], "{delay}, {first_spoiled}");
        assert!(clean[blind..][..24] != spoiled[blind..][..24], "{delay}, {first_spoiled}");
        let [clean, spoiled] =
            ["clean", "spoiled"].map(|run| rows(scratch.read(&format!("{run}/baselines.csv"))));
        assert!((0..blind).all(|at| clean[at][3..] == spoiled[at][3..]), "{delay}");
    }
}

#[test]
fn a_window_forgets_what_is_older() {
    let scratch = market(150);
    let args = format!("{MONTHLY} --set backtest.window=30 --set backtest.search_every=1 --out");
    scratch.ok(&format!("{args} clean"));
    let spoil = |row: &mut super::Hour| row.cells[PRICE] *= if row.day < 59 { -1.0 } else { 1.0 };
    scratch.write("hours.csv", hours_with(0..150, spoil));
    assert_eq!(scratch.json(&format!("{args} spoiled"))["searches"], 3);
    let [clean, spoiled] =
        ["clean", "spoiled"].map(|run| rows(scratch.read(&format!("{run}/decisions.csv"))));
    assert!(clean[..24] != spoiled[..24] && clean[31 * 24..] == spoiled[31 * 24..]);
}

#[cfg(unix)]
#[test]
fn killed_and_resumed_on_other_threads_it_gives_the_same_files() {
    let scratch = market(150);
    let args = "backtest config.toml --set backtest.every=10 --set backtest.search_every=4 \
                --set train.epochs=40";
    scratch.ok(&format!("{args} --out whole --threads 1"));
    let mut caught_midway = 0;
    for trials in [1, 8, 15, 19, 24, 36] {
        let own = format!("{args} --out run-{trials}");
        crate::resume::kill_after(&scratch, &own, trials, 0.0);
        caught_midway += usize::from(scratch.path(&format!("run-{trials}/journal.jsonl")).exists());
        scratch.ok(&format!("{own} --resume --threads 3"));
        for file in ["decisions.csv", "baselines.csv", "objectives.csv"] {
            let read = |run: &str| scratch.read(&format!("{run}/{file}"));
            assert!(read(&format!("run-{trials}")) == read("whole"), "{trials}: {file}");
        }
    }
    assert!(caught_midway >= 3, "{caught_midway}");
}

#[test]
fn a_plan_that_cannot_be_followed_is_refused_with_its_remedy() {
    let scratch = market(40);
    for (setting, words) in [
        ("start=2030-01-01", &["backtest.start", "2021-02-09"][..]),
        ("start=2021-01-03", &["only 2 instances", "later"]),
        ("every=0", &["backtest.every is 0"]),
        ("every=soon", &["no duration"]),
        ("every=1m", &["1mo"]),
        ("window=2", &["backtest.window"]),
        ("search_every=0", &["backtest.search_every"]),
    ] {
        scratch.refuses(&format!("backtest config.toml --set backtest.{setting}"), words);
    }
    let numbered = Scratch::with_prices();
    numbered.refuses("backtest config.toml --set backtest.every=7d", &["not dates"]);
}

#[test]
fn no_job_replaces_a_file_that_the_user_saved() {
    let scratch = market(40);
    std::fs::create_dir(scratch.path("run")).unwrap();
    scratch.write("run/decisions.csv", "mine");
    scratch.refuses("backtest config.toml --out run", &["decisions.csv"]);
    let names = ["objectives.csv", "evaluation.json", "backtest.json", "decisions.csv"];
    names.iter().for_each(|name| scratch.write(&format!("run/{name}"), "mine"));
    scratch.ok("train config.toml --out run");
    scratch.ok("train config.toml --out run --force");
    scratch.refuses("backtest config.toml --out run --force", &["of your own"]);
    assert!(names.iter().all(|name| scratch.read(&format!("run/{name}")) == b"mine"));

    // What a back-test wrote does not pass for the next run's.
    scratch.ok("backtest config.toml --out other");
    scratch.ok("train config.toml --out other --force");
    assert!(!scratch.path("other/decisions.csv").exists());
}

#[test]
fn its_report_has_the_course_and_can_be_written_again() {
    let scratch = market(150);
    let text = scratch.ok(&format!("{MONTHLY} --out run"));
    assert!(text.starts_with("On 91 past decisions, this model saved "), "{text}");
    let page = String::from_utf8(scratch.read("run/report.html")).unwrap();
    let parts =
        ["What the decisions cost", "Running total", "Each month", "Regret per", "How the back"];
    assert!(parts.map(|part| page.find(part).expect(part)).is_sorted());
    std::fs::remove_file(scratch.path("hours.csv")).unwrap();
    scratch.ok("report run");
    assert!(scratch.read("run/report.html") == page.as_bytes());
}
