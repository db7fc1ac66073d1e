//! Linear programs whose items are slots, are missing or are unavailable.

use std::fmt::Write;

use end_to_end::{Scratch, number, root};
use serde_json::json;

const TRAIN: &str = "train config.toml --force --out run --set model.kind=linear \
                     --set loss.kind=l2 --set train.epochs=2";
const DAYS: &str = "instance = 'time'\nperiod = 'day'";

fn folder(model: &str, rows: &str, data: &str, problem: &str) -> Scratch {
    let here = Scratch::default();
    here.write("model.lp", model);
    here.write("rows.csv", rows);
    let data = format!("path = 'rows.csv'\ntarget = 'price'\n{data}");
    let problem = format!("kind = 'linear-program'\nfile = 'model.lp'\n{problem}");
    here.write("config.toml", format!("[data]\n{data}\n[problem]\n{problem}\n"));
    here
}

/// The least cost of a store of 1, which takes `in`, gives nine tenths of `out`, and so buys `net`.
fn battery(slots: usize) -> String {
    let (mut rows, mut bounds) = (String::new(), String::new());
    for t in 0..slots {
        let before = if t > 0 { format!("- level_{}", t - 1) } else { String::new() };
        writeln!(rows, " net_{t} - in_{t} + 0.9 out_{t} = 0").unwrap();
        writeln!(rows, " level_{t} {before} - in_{t} + out_{t} = 0").unwrap();
        writeln!(bounds, " net_{t} free\n in_{t} <= 1\n out_{t} <= 1\n level_{t} <= 1").unwrap();
    }
    format!("Minimize\n 0 net_0\nSubject To\n{rows}Bounds\n{bounds}End\n")
}

/// `time,open,price` for four slots on each of three days.
fn prices() -> String {
    let mut rows = String::from("time,open,price\n");
    for day in 0..3 {
        for (slot, price) in [30, 80, 20, 100].into_iter().enumerate() {
            writeln!(rows, "2025-05-0{} {:02}:00,1,{}", day + 1, 6 * slot, price + 10 * day)
                .unwrap();
        }
    }
    rows
}

/// Each instance's objective, to six places.
fn objectives(here: &Scratch, flags: &str) -> Vec<f64> {
    let solved = here.json(&format!("solve config.toml {flags}"));
    let instances = solved["instances"].as_array().unwrap().iter();
    instances.map(|own| (1e6 * number(own, "/objective")).round() / 1e6).collect()
}

#[test]
fn timestamps_price_numbered_variables() {
    let here = folder(&battery(4), &prices(), DAYS, "variables = 'net_{}'");
    let factors = r#"--set problem.variables={"in_{}"=1,"out_{}"=-0.9}"#;
    for flags in ["", "--set data.item=time", factors] {
        assert_eq!(objectives(&here, flags), [-112.0, -110.0, -108.0], "{flags}");
        let first = &here.json(&format!("solve config.toml {flags}"))["instances"][0]["decision"];
        let slots = ["00:00", "06:00", "12:00", "18:00"].map(|slot| first[slot].as_f64().unwrap());
        assert_eq!(slots, [1.0, -0.9, 1.0, -0.9]);
    }
    for item in ["", "time"] {
        let flags = format!("--set problem.variables= --set data.item={item}");
        here.refuses(&format!("solve config.toml {flags}"), &["problem.variables", "\"net_{}\""]);
    }
    here.refuses("solve config.toml --set problem.variables=nett_{}", &["`nett_0`", "\"net_{}\""]);
    here.refuses("solve config.toml --set problem.variables=net_0", &["needs one {}"]);

    here.ok(&format!("{TRAIN} {factors}"));
    std::fs::remove_file(here.path("model.lp")).unwrap();
    assert_eq!(here.json("decide run rows.csv")["rows"][5]["item"], "06:00");
}

#[test]
fn a_missing_or_closed_slot_shifts_no_other() {
    let rows = prices().replace("2025-05-02 12:00,1,30\n", "").replace("03 00:00,1", "03 00:00,0");
    let data = format!("{DAYS}\navailable = 'open'");
    let here = folder(&battery(4), &rows, &data, "variables = 'net_{}'\nabsent = 'zero'");
    // 40 − 0.9 × 110, and 40 − 0.9 × 120.
    assert_eq!(objectives(&here, ""), [-112.0, -59.0, -68.0]);
    let said = here.told("solve config.toml").1;
    assert!(said.contains("`2025-05-02`: there is no row for `net_2`") && !said.contains("net_0"));
    // Kept, the missing slot's energy is free. The closed one stays closed.
    assert_eq!(objectives(&here, "--set problem.absent=keep"), [-112.0, -140.0, -68.0]);
}

#[test]
fn a_day_that_is_too_long_for_the_model_is_left_out() {
    let mut rows = String::from("time,price\n");
    for (day, hour) in (25..28).flat_map(|day| (0..24).map(move |hour| (day, hour))) {
        for _ in 0..1 + usize::from((day, hour) == (26, 2)) {
            writeln!(rows, "2025-10-{day} {hour:02}:00,{}", 10 + 10 * hour).unwrap();
        }
    }
    let data = format!("{DAYS}\nzone = 'Europe/Berlin'");
    let here = folder(&battery(24), &rows, &data, "variables = 'net_{}'\nabsent = 'zero'");
    assert_eq!(objectives(&here, ""), [-206.0; 2]);
    let said = here.told("solve config.toml").1;
    assert!(said.contains("2025-10-26") && said.contains("no variable `net_24`"), "{said}");
    here.write("model.lp", battery(25));
    assert_eq!(objectives(&here, ""), [-206.0; 3]);
}

#[test]
fn a_variable_that_lacks_its_row_is_named_and_can_be_held_at_zero() {
    let model = "Minimize\n 0 h0\nSubject To\n need: h0 + h1 + h2 + h3 + h4 + h5 = 2\n\
                 Bounds\n h0 <= 1\n h1 <= 1\n h2 <= 1\n h3 <= 1\n h4 <= 1\n h5 <= 1\nEnd\n";
    let day = |day: usize, without: usize| -> String {
        let slots = [55, 49, 70, 46, 60, 67].into_iter().enumerate().filter(|own| own.0 != without);
        slots.map(|(slot, price)| format!("{day},h{slot},{slot},{price}\n")).collect()
    };
    let days: String = (1..9).map(|at| day(at, if at == 1 { 2 } else { 6 })).collect();
    let header = "day,slot,wind,price\n";
    let here = folder(model, &format!("{header}{days}"), "instance = 'day'\nitem = 'slot'", "");
    here.write("tomorrow.csv", format!("{header}{}", day(9, 2)));
    for (absent, objective, chosen, says) in
        [("keep", 46.0, 1, "absent = \"zero\""), ("zero", 95.0, 2, "held at 0")]
    {
        let flag = format!("--set problem.absent={absent}");
        assert_eq!(objectives(&here, &flag)[..2], [objective, 95.0]);
        let commands = [format!("solve config.toml {flag}"), format!("{TRAIN} {flag}")];
        for command in commands.iter().map(String::as_str).chain(["decide run tomorrow.csv"]) {
            let said = here.told(command).1;
            assert!(said.contains("no row for `h2`") && said.contains(says), "{command}: {said}");
        }
        let decided = here.ok("decide run tomorrow.csv");
        assert_eq!(decided.lines().filter(|line| line.ends_with(",1")).count(), chosen);
    }
}

#[test]
fn model_files_are_read_as_highs_reads_them_or_refused() {
    let with = |file: &str, rows: &str| {
        let text = root().join("crates/pto-solvers/tests/fixtures/models").join(file);
        let rows = format!("variable,price\n{rows}\n");
        folder(&std::fs::read_to_string(text).unwrap(), &rows, "item = 'variable'", "")
    };
    assert_eq!(objectives(&with("lower-case-binary.lp", "x,1"), ""), [2.0]);
    // GLPK writes no sense, and this model is meant to be maximised.
    with("glpk-comment.mps", "y,2").refuses("solve config.toml", &["unbounded"]);
    assert_eq!(objectives(&with("ortools-unused-variable.mps", "y,2"), ""), [33.0]);
    with("unknown-objname.mps", "x,1").refuses("solve config.toml", &["model.lp", "`cost`"]);
    with("repeated-entry.mps", "x,-1").refuses("solve config.toml", &["model.lp", "line 7"]);
}

#[test]
fn highs_solves_and_trains_alike_on_any_threads_or_says_how_to_get_it() {
    let here = folder(&battery(4), &prices(), DAYS, "variables = 'net_{}'\nsolver = 'highs'");
    if !cfg!(feature = "highs") {
        return here.refuses("solve config.toml", &["problem.solver", "--features highs"]);
    }
    assert_eq!(objectives(&here, ""), [-112.0, -110.0, -108.0]);
    let search = "search config.toml --force --out run --set model.kind=linear \
                  --set train.epochs=3 --set search.rounds=1 --set search.samples=4";
    let [one, three] = [1, 3].map(|threads| {
        here.ok(&format!("{search} --threads {threads}"));
        here.json("decide run rows.csv")
    });
    assert_eq!(one, three);
    assert_eq!(one["unproven"], json!(0));
}

#[test]
fn init_asks_which_variable_a_time_prices() {
    let here = folder(&battery(4), &prices().replace("open", "available"), DAYS, "");
    let init = "init rows.csv --lp model.lp --force --out config.toml";
    assert_eq!(here.json(init)["open"][0]["name"], "problem.variables");
    for variables in ["net_{}", "in_{}=1,out_{}=-0.9"] {
        let starter = here.json(&format!("{init} --variables {variables}"));
        let text = starter["text"].as_str().unwrap();
        assert!(text.contains("\navailable = "), "{text}");
        assert_eq!(objectives(&here, ""), [-112.0, -110.0, -108.0]);
    }
}
