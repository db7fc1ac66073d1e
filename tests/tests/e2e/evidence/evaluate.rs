//! `apoc evaluate`.

use end_to_end::{Scratch, number};

use super::{PRICE, codes, hours, hours_with, market, method, rows};

/// A model that learned from days 0 to 119, and was tested on the 30 after them.
fn searched() -> Scratch {
    let scratch = market(150);
    scratch.ok("search config.toml --out run");
    scratch
}

#[test]
fn rows_that_the_model_learned_from_are_counted_and_show_no_gain() {
    let scratch = searched();
    let all = scratch.json("evaluate run hours.csv");
    assert!(all["learned"] == 120 && codes(&all) == ["learned-rows"], "{all}");
    assert_eq!(method(&all["evidence"], "vendor")["verdict"], "learned");

    let unseen = scratch.json("evaluate run hours.csv --unseen");
    assert!(unseen["learned"] == 0 && codes(&unseen).is_empty(), "{unseen}");
    let tested = scratch.json("search config.toml --out run --resume");
    for name in ["apoc", "rule", "vendor"] {
        let [now, then] = [&unseen, &tested].map(|own| method(&own["evidence"], name));
        assert!((number(now, "/total") - number(then, "/total")).abs() < 1e-6, "{name}");
    }
    scratch.write("old.csv", hours(0..50));
    let nothing = scratch.json("evaluate run old.csv --unseen --check");
    assert!(nothing["decisions"] == 0 && nothing["test"]["mean"].is_null(), "{nothing}");
    assert!(
        scratch.ok("evaluate run old.csv --unseen --check --out check").contains("nothing new")
    );
}

#[test]
fn regret_that_has_left_its_tested_range_exits_with_3() {
    let scratch = searched();
    scratch.write("new.csv", hours(150..180));
    let text = scratch.ok("evaluate run new.csv --check");
    assert!(text.replace('\n', " ").contains("within the range"), "{text}");

    let invert = |row: &mut super::Hour| row.cells[PRICE] = 140.0 - row.cells[PRICE];
    scratch.write("new.csv", hours_with(150..180, invert));
    for (model, part) in [("run", "test"), ("moved.safetensors", "validation")] {
        scratch.write("moved.safetensors", scratch.read("run/model.safetensors"));
        let result = scratch.json(&format!("evaluate {model} new.csv"));
        assert!(codes(&result) == ["high-regret"] && result["recent"]["part"] == part, "{result}");
        let output = scratch.run(&format!("evaluate {model} new.csv --check"));
        assert!(output.status.code() == Some(3) && !output.stdout.is_empty());
    }
}

#[test]
fn it_saves_a_line_per_decision_and_a_report_but_never_over_a_run() {
    let scratch = searched();
    let result = scratch.json("evaluate run hours.csv --unseen --out check");
    let days = rows(scratch.read("check/objectives.csv"));
    let regret =
        |day: &Vec<String>| day[2].parse::<f64>().unwrap() - day[1].parse::<f64>().unwrap();
    assert_eq!(days.len(), 30);
    assert!((days.iter().map(regret).sum::<f64>() - number(&result, "/test/total")).abs() < 1e-6);
    let page = scratch.read("check/report.html");
    scratch.ok("report check");
    assert!(scratch.read("check/report.html") == page);

    scratch.refuses("evaluate run hours.csv --out check", &["--force"]);
    scratch.ok("evaluate run hours.csv --out check --force");
    scratch.refuses("evaluate run hours.csv --out run --force", &["another job"]);
}

#[test]
fn a_broken_column_is_named_and_is_no_reason_to_retrain() {
    let scratch = searched();
    let cases: [(fn(&mut super::Hour), _, _); 5] = [
        (|row| row.cells[PRICE] = f64::NAN, "empty-column", "`price`"),
        (|row| row.cells[PRICE] /= 10.0, "other-units", "`price`"),
        (|row| row.cells[PRICE] = 0.0, "constant-column", "`price`"),
        (|row| row.cells[PRICE] /= 1000.0, "other-units", "`price`"),
        (|row| row.cells[super::LOAD] = 0.0, "constant-column", "`load`"),
    ];
    for (spoil, code, column) in cases {
        scratch.write(
            "new.csv",
            hours_with(150..180, |row| {
                if row.day > 170 {
                    spoil(row)
                }
            }),
        );
        assert_eq!(
            codes(&scratch.json("evaluate run new.csv")).into_iter().find(|&code| code != "table"),
            Some(code)
        );
        let output = scratch.run("evaluate run new.csv --check");
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains(column), "{message}");
    }
    // The newest day need not be settled yet, but days that never settle are a fault, though none is scored.
    for (end, status) in [(121, 0), (125, 2)] {
        let unsettled =
            |row: &mut super::Hour| row.cells[PRICE] *= if row.day < 120 { 1.0 } else { f64::NAN };
        scratch.write("new.csv", hours_with(100..end, unsettled));
        assert_eq!(
            scratch.run("evaluate run new.csv --unseen --check").status.code(),
            Some(status)
        );
    }
}

#[test]
fn a_forecast_adds_up_as_its_target_does() {
    let mut table = String::from("week,player,guess,points\n");
    for (week, player) in (0..30).flat_map(|week| (0..4).map(move |player| (week, player))) {
        // The weakest player has two games, and so the most points.
        let line = format!("{week},p{player},{0},{0}\n", 10 + player + week % 3);
        table += &line.repeat(if player == 0 { 2 } else { 1 });
    }
    let scratch = Scratch::default();
    scratch.write("games.csv", table);
    let config = "[data]\npath = 'games.csv'\ninstance = 'week'\nitem = 'player'\n\
        target = 'points'\nduplicates = 'sum'\n[problem]\nkind = 'top-k'\nk = 1\nsense = 'max'";
    scratch.write("config.toml", config);
    scratch.ok("train config.toml --out run --set train.epochs=1");
    let result = scratch.json("evaluate run games.csv --forecast guess");
    assert_eq!(number(&result, "/forecast/test/total"), 0.0);
}
