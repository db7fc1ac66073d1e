//! Tables that need filtering, merging or stacking, and instances that have no decision.

use end_to_end::{Scratch, prices};

use crate::cases::{case, chosen, solved, warnings, warns};

#[test]
fn repeated_rows_merge_as_the_config_says() {
    let here = case("double-gameweek");
    here.refuses("solve config.toml", &["line 6", "appears twice", "data.duplicates"]);
    let week = |rule: &str| solved(&here, &format!("config.toml --set data.duplicates={rule}"));
    assert_eq!(week("sum"), ["1: 1, 3 = 11.00", "2: 1, 2 = 24.00", "3: 2, 3 = 7.00"]);
    for (rule, objective) in [("mean", "15.50"), ("first", "16.00"), ("last", "15.00")] {
        assert_eq!(week(rule)[1], format!("2: 1, 2 = {objective}"));
    }
    here.ok("init points.csv --k 2 --sense max");
    assert_eq!(solved(&here, "points.toml"), week("sum"));
}

#[test]
fn a_model_learns_that_two_games_are_worth_more_than_one() {
    let here = case("double-gameweek");
    let week = |week: usize| {
        let games = (0..6).chain([week % 6]);
        games.map(move |player| format!("{week},p{player},{},{}\n", player % 2, 10 + player))
    };
    here.write(
        "points.csv",
        "GW,element,value,total_points\n".to_owned() + &(0..60).flat_map(week).collect::<String>(),
    );
    here.ok("train config.toml --out run --set data.duplicates=sum --set problem.k=1");
    let doubles: Vec<_> = (0..60).map(|week| format!("{week} p{}", week % 6)).collect();
    assert_eq!(chosen(&here.ok("decide run points.csv")), doubles);
}

#[test]
fn each_series_is_decided_apart_and_a_filter_keeps_one() {
    let here = case("several-series-in-one-file");
    let objectives = |lines: Vec<String>| {
        lines.iter().map(|line| line.rsplit(' ').next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    for flags in ["", "--period day"] {
        here.ok(&format!("init prices.csv --k 2 --sense min --force {flags}"));
        let mut both = solved(&here, "prices.toml");
        assert_eq!(both.len(), 6);
        both.retain(|line| line.contains(" Sequence 1: "));
        assert_eq!(objectives(both), ["79.87", "83.01", "86.15"]);
    }
    let text = String::from_utf8(here.read("prices.toml")).unwrap();
    here.write(
        "one.toml",
        text.replace("series = \"Sequence\"", "where = { Sequence = \"Sequence 1\" }"),
    );
    assert_eq!(objectives(solved(&here, "one.toml")), ["79.87", "83.01", "86.15"]);

    here.ok("init by-date.csv --k 2 --sense min");
    let areas = solved(&here, "by-date.toml");
    assert_eq!(areas[..2], ["2025/11/03 North: 2, 4 = 26.00", "2025/11/03 South: 2, 4 = 27.00"]);
}

#[test]
fn a_pattern_stacks_files_and_a_resumed_run_notices_a_new_one() {
    let here = Scratch::with_prices();
    std::fs::create_dir(here.path("parts [a]")).unwrap();
    here.write("parts [a]/b.csv", prices(0..25));
    here.write("parts [a]/a.csv", prices(25..60));
    here.write("parts [a]/._a.csv", [0, 5, 22, 7]);
    here.write("parts [a]/c.toml", end_to_end::CONFIG.replace("prices.csv", "*.csv"));
    let train = |more: &[&str]| {
        here.command("train --out stacked").arg("parts [a]/c.toml").args(more).output().unwrap()
    };
    assert!(train(&[]).status.success());
    here.ok("train config.toml --out whole");
    assert_eq!(here.ok("decide stacked prices.csv"), here.ok("decide whole prices.csv"));
    here.write("parts [a]/c.csv", prices(60..62));
    let refusal = String::from_utf8(train(&["--resume"]).stderr).unwrap();
    assert!(refusal.contains("data.path has changed"), "{refusal}");

    here.write("new-1.csv", prices(70..71));
    here.write("new-2.csv", prices(71..72));
    assert_eq!(chosen(&here.ok("decide whole new-*.csv")).len(), 4);
    here.ok("init new-*.csv --k 2 --sense min --out sub/c.toml");
    assert_eq!(solved(&here, "sub/c.toml").len(), 2);
}

#[test]
fn a_table_without_instances_is_one_decision() {
    let here = Scratch::with_prices();
    here.ok("train config.toml --out run");
    let without_day = |line: &str| format!("{}\n", line.split_once(',').unwrap().1);
    here.write("one.csv", prices(70..71).lines().map(without_day).collect::<String>());
    here.write("day.csv", prices(70..71));
    let whole = "config.toml --set data.path=one.csv --set data.instance=";
    let day = solved(&here, "config.toml --set data.path=day.csv");
    assert_eq!(solved(&here, whole), [day[0].replacen("70", "all", 1)]);
    here.refuses(&format!("train {whole}"), &["one decision", "data.instance"]);
    here.refuses("solve config.toml --set data.instance=", &["appears twice", "data.instance"]);

    warns(&here, "decide run one.csv", &["no column `day`", "one decision"]);
    assert_eq!(
        here.ok("decide run one.csv"),
        here.ok("decide run day.csv").replace("\n70,", "\nall,")
    );
    here.write("two.csv", prices(70..72).lines().map(without_day).collect::<String>());
    here.refuses("decide run two.csv", &["\"day\""]);
}

#[test]
fn an_infeasible_instance_is_left_out_and_decide_goes_on_without_it() {
    let here = case("one-infeasible-instance");
    let days = solved(&here, "config.toml");
    let ends = days.iter().map(|day| (&day[..1], day.rsplit(' ').next().unwrap()));
    assert!(ends.eq([("1", "11.00"), ("2", "14.00"), ("4", "20.00"), ("5", "23.00")]), "{days:?}");
    warns(&here, "train config.toml --out run", &["left out instance `3`", "infeasible"]);

    let output = here.run("decide run costs.csv");
    let (rows, message) =
        (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert_eq!(output.status.code(), Some(2));
    assert!(rows.lines().skip(1).map(|line| &line[..1]).eq("11224455".split_inclusive(|_| true)));
    assert!(message.contains("instance `3`") && message.contains("infeasible"), "{message}");
    let result: serde_json::Value =
        serde_json::from_slice(&here.run("decide run costs.csv --json").stdout).unwrap();
    assert_eq!(result["undecided"][0]["instance"], "3");
}

#[test]
fn a_few_short_instances_are_counted_and_many_are_an_error() {
    let here = Scratch::with_prices();
    let shortened = |is_short: fn(usize) -> bool| {
        let all = prices(0..60);
        let is_kept = |(at, _): &(usize, &str)| *at == 0 || !is_short((at - 1) / 6) || at % 6 == 1;
        let kept = all.lines().enumerate().filter(is_kept).map(|line| format!("{}\n", line.1));
        here.write("prices.csv", kept.collect::<String>());
    };
    assert_eq!(warnings(&here, "train config.toml --out run"), "");
    shortened(|day| day % 20 == 7);
    warns(&here, "train config.toml --out few", &["3 instances: `7`, `27`, `47`", "only 1 item"]);
    let output = here.run("decide run prices.csv");
    assert_eq!(output.status.code(), Some(2));
    assert_eq!(chosen(&String::from_utf8(output.stdout).unwrap()).len(), 2 * 57);
    shortened(|day| day % 2 == 1);
    here.refuses("train config.toml", &["instance `1`", "29 more of the 60"]);
}
