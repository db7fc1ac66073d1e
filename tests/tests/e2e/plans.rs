//! `--plan`, the changes on the day, and scoring the plans that were issued.

use std::fmt::Write;

use end_to_end::{Scratch, copy, number, root, uniform};

use crate::cases::{case, warnings, warns};
use crate::sheet::{self, Row, SMALL, assert_close, date, folder, total};
use crate::{orders, sites};

const BERLIN: &str =
    "instance = 'time'\nperiod = 'day'\nzone = 'Europe/Berlin'\nfeatures = ['time']";
const STORE: &str =
    "kind = 'storage'\ncapacity = 3\npower = 1\nefficiency = 0.81\nwear_cost = 0.01";

/// The hours of these `days` of 2025 in Berlin, where day 88 has 23 and day 298 has 25.
fn hours(days: std::ops::Range<usize>) -> String {
    let mut text = String::from("time,buy,load,solar\n");
    for (day, hour) in days.flat_map(|day| (0..24).map(move |hour| (day, hour))) {
        let offsets: &[u8] = match (day, hour) {
            (88, 2) => &[],
            (298, 2) => &[2, 1],
            time if ((88, 2)..(298, 2)).contains(&time) => &[2],
            _ => &[1],
        };
        for &offset in offsets {
            let noise = uniform(48 * day + 2 * hour + usize::from(offset));
            let (buy, sun) = (
                0.1 + 0.02 * (hour % 12) as f64 + 0.05 * noise,
                f64::from((9..15).contains(&hour)),
            );
            writeln!(
                text,
                "{}T{hour:02}:00+0{offset}:00,{buy:.3},{:.2},{:.2}",
                date(day),
                0.3 + noise,
                sun * 2.0 * uniform(day)
            )
            .unwrap();
        }
    }
    text
}

/// The money that following `plan` brings, given the `rows` of its day.
type Follow = fn(&[Row], &[Row]) -> f64;

fn paid(plan: &[Row], rows: &[Row]) -> f64 {
    plan.iter().zip(rows).map(|(line, row)| line.number("decision") * row.number("buy")).sum()
}

fn traded(plan: &[Row], rows: &[Row]) -> f64 {
    let mut level = 0.0;
    for power in plan.iter().map(|line| (line.number("power"), line.number("level"))) {
        level -= if power.0 > 0.0 { power.0 / 0.9 } else { power.0 * 0.9 };
        assert!((level - power.1).abs() < 1e-9 && (-1e-9..=3.0 + 1e-9).contains(&level));
    }
    paid(plan, rows) - 0.01 * plan.iter().map(|line| line.number("power").max(0.0)).sum::<f64>()
}

#[test]
fn a_plan_file_alone_gives_the_reported_money_when_the_clocks_change() {
    let started: Follow = |plan, rows| {
        paid(plan, rows)
            + 0.05
                * plan
                    .chunk_by(|a, b| a.text("decision") == b.text("decision"))
                    .filter(|run| run[0].number("decision") == 1.0)
                    .count() as f64
    };
    let billed: Follow = |plan, rows| {
        sites::bill(
            rows.iter().zip(plan.iter().map(|line| [line.number("floor"), line.number("ceiling")])),
            1.0,
        )
    };
    let carried = format!("{STORE}\ncarry = true\nstart = 0");
    for (target, problem, follow) in [
        ("'buy'", "kind = 'top-k'\nk = '4h'\nsense = 'min'", paid as Follow),
        (
            "'buy'",
            "kind = 'schedule'\nlength = '5h'\nmax_pause = '7h'\nstart_cost = 0.05\nsense = 'min'",
            started,
        ),
        ("'buy'", STORE, traded),
        ("'buy'", &carried, traded),
        ("['load', 'solar']", sites::HOME, billed),
    ] {
        let here = folder(&hours(50..80), &format!("{BERLIN}\ntarget = {target}"), problem);
        here.ok(&format!("train config.toml {SMALL} --out run"));
        for (day, slots, third) in [(88, 23, "T03:00:00+02:00"), (298, 25, "T02:00:00+02:00")] {
            here.write("day.csv", hours(day..day + 1));
            here.ok("decide run day.csv --plan plan.csv --plan plan.json --plan plan.html");
            here.ok("solve config.toml --set data.path=day.csv --plan best.csv --plan best.json");
            let [plan, best, rows] =
                ["plan.csv", "best.csv", "day.csv"].map(|name| sheet::read(&here, name));
            assert_eq!(
                (plan.len(), plan[2].text("start")),
                (slots, &*format!("{}{third}", date(day)))
            );
            assert!(plan.windows(2).all(|pair| pair[0].text("end") == pair[1].text("start")));
            assert_eq!(plan[slots - 1].text("end")[..16], format!("{}T00:00", date(day + 1)));
            for flags in ["", "--plans plan.csv", "--plans plan.json"] {
                assert_close(
                    total(&here.json(&format!("evaluate run day.csv {flags}"))["evidence"], "apoc"),
                    follow(&plan, &rows),
                );
            }
            assert_close(
                number(
                    &serde_json::from_slice(&here.read("best.json")).unwrap(),
                    "/instances/0/expected",
                ),
                follow(&best, &rows),
            );
        }
    }
}

fn example(name: &str) -> Scratch {
    let here = Scratch::default();
    copy(&root().join("examples").join(name), &here.path(""));
    here
}

pub fn roads() -> Scratch {
    let arcs = ["a,b", "b,d", "a,c", "c,d", "b,c"];
    let rows = (0..150).map(|at| {
        format!(
            "{},{},{:.2},{:.2}\n",
            at / 5,
            arcs[at % 5],
            uniform(at),
            1.0 + 5.0 * uniform(at) + uniform(at + 999)
        )
    });
    let problem =
        "kind = 'shortest-path'\nfrom = 'from'\nto = 'to'\nsource = 'a'\ndestination = 'd'";
    folder(
        &format!("day,from,to,rain,time\n{}", rows.collect::<String>()),
        "instance = 'day'\ntarget = 'time'",
        problem,
    )
}

#[test]
fn the_plans_of_the_other_kinds_give_their_money_too() {
    let captain = "--set problem.role_column=position --set problem.roles=[{name='GK'},{name='field',takes=['DEF','MID','FWD'],count=9},{name='captain',takes='any',factor=2}]";
    for (here, table, flags, [instance, item, target]) in [
        (example("selection"), "history.csv", "", ["week", "campaign", "profit"]),
        (example("assignment"), "history.csv", "", ["day", "variable", "minutes"]),
        (example("line-up"), "history.csv", captain, ["week", "player", "points"]),
        (roads(), "rows.csv", "", ["day", "from", "time"]),
        (
            folder(&orders::sales(30), orders::DAYS, orders::COSTS),
            "rows.csv",
            "",
            ["date", "product", "sold"],
        ),
    ] {
        here.ok(&format!("train config.toml {SMALL} {flags} --out run"));
        here.ok(&format!("decide run {table} --allow all --plan plan.csv --plan plan.html"));
        let rows = sheet::read(&here, table);
        let money = |line: &Row| {
            let name = |row: &Row| {
                if item == "from" {
                    format!("{}|{}", row.text(item), row.text("to"))
                } else {
                    row.text(item).into()
                }
            };
            let row = rows
                .iter()
                .find(|row| {
                    row.text(instance) == line.text("instance") && name(row) == line.text("item")
                })
                .unwrap();
            match line.number("decision") {
                ordered if target == "sold" => {
                    (3.0 * (row.number(target) - ordered)).max(ordered - row.number(target))
                }
                0.0 => 0.0,
                amount => {
                    amount
                        * row.number(target)
                        * if target == "points" && line.text("role") == "captain" {
                            2.0
                        } else {
                            1.0
                        }
                }
            }
        };
        let followed: f64 = sheet::read(&here, "plan.csv").iter().map(money).sum();
        for flags in ["", "--plans plan.csv"] {
            assert_close(
                total(&here.json(&format!("evaluate run {table} {flags}"))["evidence"], "apoc"),
                followed,
            );
        }
    }
}

#[test]
fn published_prices_are_used_with_known_and_otherwise_warned_of() {
    let here = case("known-prices-ignored");
    here.ok(&format!("train config.toml --all {SMALL} --out run"));
    warns(&here, "decide run tomorrow.csv", &["`2024-03-01` already has `price`", "--known"]);
    here.refuses("decide run tomorrow.csv --strict", &["ignored-targets"]);
    here.ok("decide run tomorrow.csv --known --strict --plan plan.json");
    let earned =
        total(&here.json("evaluate run tomorrow.csv --plans plan.json")["evidence"], "apoc");
    assert!((earned - 92.86).abs() < 0.01, "{earned}");

    let rest = (2..24).map(|hour| format!("2024-03-01 {hour:02}:00:00,\n")).collect::<String>();
    here.write(
        "partly.csv",
        format!("time,price\n2024-03-01 00:00:00,-500\n2024-03-01 01:00:00,900\n{rest}"),
    );
    let rows = sheet::parse(&here.ok("decide run partly.csv --known"));
    assert_eq!(
        [rows[0].number("decision"), rows[1].number("decision"), rows[1].number("prediction")],
        [-1.0, 1.0, 900.0]
    );
    assert!((20.0..100.0).contains(&rows[5].number("prediction")));
    here.write("partly.csv", sheet::text(&here, "partly.csv").replace(",\n", ",tbd\n"));
    here.refuses("decide run partly.csv --known", &["partly.csv", "line 4", "tbd"]);
}

#[test]
fn the_rest_of_a_day_is_planned_from_the_level_that_is_set() {
    let here = folder(
        &hours(0..40),
        &format!("{BERLIN}\ntarget = 'buy'\nhistory = true\ndelay = 1"),
        STORE,
    );
    here.ok(&format!("train config.toml {SMALL} --out run"));
    let emptied = |(at, line): (usize, &str)| {
        if at > 40 * 24 + 14 { format!("{},,,\n", &line[..22]) } else { format!("{line}\n") }
    };
    here.write("today.csv", hours(0..41).lines().enumerate().map(emptied).collect::<String>());
    let command =
        "decide run today.csv --set problem.start=3 --set problem.end=0 --plan rest.csv --from";
    warns(&here, &format!("{command} 13:20"), &["scores", "may not carry over"]);
    let rest = sheet::read(&here, "rest.csv");
    assert_eq!((rest.len(), rest[0].text("item"), rest[9].number("level")), (10, "14:00", 0.0));
    assert_close(
        rest.iter()
            .map(|line| line.number("decision"))
            .map(|sold| if sold > 0.0 { sold / 0.9 } else { sold * 0.9 })
            .sum(),
        3.0,
    );

    // A failed run leaves the plan as it was.
    let before = here.read("rest.csv");
    here.refuses(&format!("{command} teatime"), &["--from is `teatime`", "`00:00` to `23:00`"]);
    here.refuses(&format!("{command} 14:00 --set problem.start=9"), &["start is 9"]);
    here.refuses(&format!("{command} 14:00 --set problem.kind=top-k"), &["train again"]);
    here.refuses(&format!("{command} 14:00 --plan today.csv"), &["today.csv", "another file"]);
    here.refuses(&format!("{command} 14:00 --plan plan.pdf"), &["plan.pdf", ".html"]);
    here.refuses(&format!("{command} 14:00 --plan run/run.json"), &["belongs to the run"]);

    assert_eq!(
        here.run(&format!("{command} 15:00 --plan rows.csv/plan.json")).status.code(),
        Some(1)
    );
    assert!(here.read("rest.csv") == before);
    here.ok(&format!("{command} 14:00 --plan ./rest.csv"));
}

#[test]
fn a_day_without_a_plan_earns_nothing() {
    let here = folder(&hours(0..30), &format!("{BERLIN}\ntarget = 'buy'"), STORE);
    here.ok(&format!("train config.toml {SMALL} --out run"));
    let mut earned = 0.0;
    for day in [31, 32, 34] {
        here.write("day.csv", hours(day..day + 1));
        here.ok(&format!("decide run day.csv --plan plans/{day}.csv"));
        earned += traded(
            &sheet::read(&here, &format!("plans/{day}.csv")),
            &sheet::read(&here, "day.csv"),
        );
    }
    here.write("rows.csv", hours(0..36));
    let command = "evaluate run rows.csv --plans plans/*";
    let result = here.json(command);
    assert!(
        earned > 0.0 && result["decisions"] == 4 && warnings(&here, command).contains(&date(33)),
        "{result}"
    );
    assert_close(total(&result["evidence"], "apoc"), earned);
    here.refuses("evaluate run rows.csv --plans day.csv", &["day.csv", "`decision`"]);
}
