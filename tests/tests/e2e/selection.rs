//! Selections, from a config.

use std::collections::BTreeMap;
use std::fmt::Write;

use end_to_end::{Scratch, copy, number, root, uniform};
use serde_json::{Value, json};

const QUICK: &str = "--set model.kind=linear --set train.epochs=2 --set train.models=1";
const SLATE: &str = "Position,Name,ID,Salary,TeamAbbrev,AvgPointsPerGame
G,Player 0,9000,9000,T0,48.5
G,Player 1,9001,6000,T1,35.0
G,Player 2,9002,3000,T2,19.5
F,Player 3,9003,8000,T0,41.0
F,Player 4,9004,4000,T1,24.5
F,Player 5,9005,3000,T2,18.0
C,Player 6,9006,7000,T0,36.5
C,Player 7,9007,3500,T1,20.0
";

/// A folder with `rows.csv`, and a config with these keys.
fn folder(rows: &str, data: &str, problem: &str) -> Scratch {
    let here = Scratch::default();
    here.write("rows.csv", rows);
    let sections = format!("[data]\npath = 'rows.csv'\n{data}\n[problem]\n{problem}\n");
    here.write("config.toml", sections);
    here
}

fn slate(rows: &str, limits: &str) -> Scratch {
    let problem = format!("kind = 'selection'\nsense = 'max'\nlimits = [{limits}]");
    folder(rows, "item = 'Name'\ntarget = 'AvgPointsPerGame'", &problem)
}

fn line_up() -> Scratch {
    let here = Scratch::default();
    copy(&root().join("examples/line-up"), &here.path(""));
    here
}

/// The same value as TOML.
fn toml(value: &Value) -> String {
    match value {
        Value::Array(all) => format!("[{}]", all.iter().map(toml).collect::<Vec<_>>().join(", ")),
        Value::Object(keys) => format!("{{ {} }}", entries(keys).join(", ")),
        plain => plain.to_string(),
    }
}

fn entries(keys: &serde_json::Map<String, Value>) -> Vec<String> {
    keys.iter().map(|(key, value)| format!("{key} = {}", toml(value))).collect()
}

#[test]
fn solve_finds_the_reference_optima() {
    let file = root().join("crates/pto-solvers/tests/fixtures/selections.json");
    let file: Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    let solvers = if cfg!(feature = "highs") { &["built-in", "highs"][..] } else { &["built-in"] };
    for case in file["cases"].as_array().unwrap() {
        let problem = entries(case["problem"].as_object().unwrap()).join("\n");
        let here = folder(case["table"].as_str().unwrap(), "target = 'target'", &problem);
        for solver in solvers {
            let solved = here.json(&format!("solve config.toml --set problem.solver={solver}"));
            let gap = number(&solved, "/instances/0/objective") - number(case, "/optimum");
            assert!(gap.abs() < 1e-6, "{}, {solver}: {gap}", case["name"]);
            assert_eq!(solved["instances"][0]["proven"], true);
        }
    }
}

#[test]
fn one_slate_needs_no_instance_column() {
    let budget = "{ sum = 'Salary', max = 20000 }";
    let chosen = |limits: &str| {
        let solved = &slate(SLATE, limits).json("solve config.toml")["instances"][0];
        let names = solved["decision"].as_object().unwrap().keys();
        (names.map(|name| &name[7..]).collect::<String>(), number(solved, "/objective"))
    };
    assert_eq!(chosen(budget), ("12457".into(), 117.0));
    let one_of_each = format!("{budget}, {{ per = 'Position', exactly = 1 }}");
    assert_eq!(chosen(&one_of_each), ("046".into(), 109.5));
}

/// Every kind of limit at once, beside trying every decision.
#[test]
fn limits_mean_what_they_say() {
    let problem = "kind = 'selection'\nsense = 'max'\nquantity = 'shares'\n\
        most = { column = 'stock' }\nlimits = [{ min = 2, max = { column = 'slots' } },\n\
        { sum = 'cost', per = 'shop', max = { column = 'cash' } },\n\
        { where = { size = [1, 3], shop = 'a' }, sum = 'shares', max = 3 },\n\
        { where = { size = 2 }, per = 'shop', max = 1 }]";
    let (mut rows, mut best) = (String::new(), BTreeMap::new());
    for day in 0..40 {
        let mut stream = (100 * day..).map(uniform);
        let mut draw =
            |from: i32, count: i32| from + (stream.next().unwrap() * count as f64) as i32;
        let (slots, cash) = (draw(2, 4), [draw(3, 9), draw(3, 9)]);
        let ranges = [(0, 2), (1, 3), (1, 6), (0, 3), (0, 3), (0, 6), (-3, 12)];
        let items: Vec<[i32; 7]> = (0..6).map(|_| ranges.map(|own| draw(own.0, own.1))).collect();
        for (item, [shop, size, cost, shares, stock, open, value]) in items.iter().enumerate() {
            let (cash, shop, open) =
                (cash[*shop as usize], ["a", "b"][*shop as usize], open.min(&1));
            let cells = format!("{shop},{size},{cost},{shares},{stock},{open},{slots},{cash}");
            writeln!(rows, "{day},{item},{cells},{value}").unwrap();
        }
        for code in 0..3_i32.pow(6) {
            let amounts = || (0..6).map(|item| code / 3_i32.pow(item) % 3).zip(&items);
            let total = |weight: &dyn Fn(&[i32; 7]) -> i32| -> i32 {
                amounts().map(|(amount, item)| amount * weight(item)).sum()
            };
            let in_shop = |shop: i32| {
                total(&|own| i32::from(own[0] == shop) * own[2]) <= cash[shop as usize]
                    && total(&|own| i32::from(own[0] == shop && own[1] == 2)) <= 1
            };
            if amounts().all(|(amount, own)| amount <= own[4] * own[5].min(1))
                && (2..=slots).contains(&total(&|_| 1))
                && (0..2).all(in_shop)
                && total(&|own| i32::from(own[0] == 0 && own[1] != 2) * own[3]) <= 3
            {
                let known = best.entry(day).or_insert(i32::MIN);
                *known = total(&|own| own[3] * own[6]).max(*known);
            }
        }
    }
    let rows = format!("day,item,shop,size,cost,shares,stock,open,slots,cash,value\n{rows}");
    let data = "instance = 'day'\nitem = 'item'\ntarget = 'value'\navailable = 'open'";
    let solved = folder(&rows, data, problem).json("solve config.toml");
    let found = solved["instances"].as_array().unwrap().iter().map(|own| {
        let amounts = own["decision"].as_object().unwrap().values();
        assert!(amounts.into_iter().all(|amount| *amount == 1.0 || *amount == 2.0), "{own}");
        (
            own["instance"].as_str().unwrap().parse().unwrap(),
            number(own, "/objective").round() as i32,
        )
    });
    assert_eq!(found.collect::<BTreeMap<usize, i32>>(), best);
    assert!((25..40).contains(&best.len()), "{}", best.len());
}

#[test]
fn a_conflict_names_its_instance_and_only_its_limits() {
    let limits = "{ sum = 'Salary', max = 50000 }, { exactly = 5 }, { per = 'TeamAbbrev', max = 3 }, \
                  { where = { Position = ['G', 'F'] }, max = 2 }";
    let conflict = "limit 2 (exactly 5 in all) and limit 4 (at most 2 with `Position` \"G\" or \"F\") \
                    together, taking at most 1 of each";
    slate(SLATE, limits)
        .refuses("solve config.toml", &["instance `all`", &format!("meet {conflict}")]);

    // Nobody is free to do Tuesday's second job.
    let rows = "day,worker,job,free,cost\nmon,a,1,1,4\nmon,a,2,1,1\nmon,b,1,1,2\nmon,b,2,1,2\n\
                tue,a,1,1,4\ntue,a,2,0,1\ntue,b,1,1,2\ntue,b,2,0,2\n";
    let problem = "kind = 'selection'\nsense = 'min'\n\
                   limits = [{ per = 'worker', max = 1 }, { per = 'job', exactly = 1 }]";
    let here = folder(rows, "instance = 'day'\ntarget = 'cost'\navailable = 'free'", problem);
    here.refuses("solve config.toml", &["`tue`", "limit 2 (exactly 1 with `job` \"2\")"]);
}

#[test]
fn mistakes_in_limits_are_named() {
    let gap = SLATE.replace("9001,6000,T1", "9001,,");
    for (rows, limits, words) in [
        (SLATE, "{ sum = 'Salary' }", &["limit 1 has no bound"][..]),
        (SLATE, "{ max = 1 }, { exactly = 1, max = 2 }", &["limit 2", "remove one"]),
        (SLATE, "{ min = 5, max = 3 }", &["min = 5 above max = 3"]),
        (SLATE, "{ max = inf }", &["limit 1", "finite"]),
        (SLATE, "{ maximum = 3 }", &["config.toml", "unknown key `maximum`", "`max`"]),
        (SLATE, "11", &["a limit, like"]),
        (SLATE, "{ sum = 'Salry', max = 1 }", &["Salry", "did you mean"]),
        (SLATE, "{ sum = 'Position', max = 1 }", &["line 2", "Position"]),
        (SLATE, "{ sum = 'AvgPointsPerGame', min = 50 }", &["is the target"]),
        (SLATE, "{ max = { column = 'ID' } }", &["line 3", "`ID` changes", "`per`"]),
        (SLATE, "{ per = 'Position', max = { column = 'ID' } }", &["within `Position` \"C\""]),
        (SLATE, "{ where = { Position = 'GK' }, min = 1 }", &["never \"GK\"", "\"G\", \"F\""]),
        (&gap, "{ sum = 'Salary', max = 1 }", &["line 3", "`Salary` is missing"]),
        (&gap, "{ per = 'TeamAbbrev', max = 1 }", &["line 3", "`TeamAbbrev` is missing"]),
    ] {
        slate(rows, limits).refuses("solve config.toml", words);
    }
    let here = slate(SLATE, "{ where = { Position = 'GK' }, max = 1 }");
    assert!(here.told("solve config.toml").1.contains("in limit 1, `Position` is never \"GK\""));
    here.refuses("solve config.toml --set problem.most=0.5", &["continuous"]);
    here.refuses("solve config.toml --set problem.most=-1", &["problem.most"]);
    if !cfg!(feature = "highs") {
        here.refuses("solve config.toml --set problem.solver=highs", &["--features highs"]);
    }
    let twins = slate(&SLATE.replace("6000,T1", "6000,t1"), "{ per = 'TeamAbbrev', max = 1 }");
    assert!(twins.told("solve config.toml").1.contains("both \"t1\" and \"T1\""));
    // A cell that no limit reads may be empty.
    slate(&gap, "{ where = { Position = 'F' }, sum = 'Salary', max = 1 }").ok("solve config.toml");
}

#[test]
fn a_saved_model_picks_an_eleven_within_the_rules() {
    let here = line_up();
    here.ok(&format!(
        "search config.toml --out run {QUICK} --set search.rounds=1 --set search.samples=2"
    ));
    std::fs::remove_file(here.path("config.toml")).unwrap();
    let decided = here.json("decide run/model.safetensors next-week.csv");
    let offers = String::from_utf8(here.read("next-week.csv")).unwrap();
    let rows = offers.lines().skip(1).zip(decided["rows"].as_array().unwrap());
    let team: Vec<Vec<&str>> =
        rows.filter(|own| own.1["decision"] == 1.0).map(|own| own.0.split(',').collect()).collect();
    let count = |column: usize, cell: &str| team.iter().filter(|own| own[column] == cell).count();
    assert_eq!((count(8, "yes"), team.len(), count(3, "GK")), (11, 11, 1));
    assert!(team.iter().map(|own| own[4].parse::<f64>().unwrap()).sum::<f64>() < 72.001);
    assert!(team.iter().all(|own| count(2, own[2]) <= 3) && count(3, "DEF") >= 3);
    let report = String::from_utf8(here.read("run/report.html")).unwrap();
    assert!(report.contains("ashby-") || report.contains("brook-"));

    here.write("renamed.csv", offers.replace(",GK,", ",GKP,"));
    let said = String::from_utf8(here.run("decide run renamed.csv").stderr).unwrap();
    assert!(said.contains("`77`") && said.contains("limit 4") && said.contains("GKP"), "{said}");
}

#[test]
fn amounts_come_back_without_their_quantities() {
    let row =
        |at: usize| format!("{},{},{},{:.3}\n", at / 2, at % 2, 7 + at % 2, 1.0 + uniform(at));
    let rows = format!("day,item,shares,gain\n{}", (0..40).map(row).collect::<String>());
    let problem = "kind = 'selection'\nsense = 'max'\namount = 'continuous'\nmost = 2\n\
                   quantity = 'shares'\nlimits = [{ per = 'item', exactly = 1.5 }]";
    let here = folder(&rows, "instance = 'day'\nitem = 'item'\ntarget = 'gain'", problem);
    assert_eq!(
        here.json("solve config.toml")["instances"][0]["decision"],
        json!({"0": 1.5, "1": 1.5})
    );
    here.ok(&format!("train config.toml --out run --set loss.kind=l2 {QUICK}"));
    assert!(here.ok("decide run rows.csv").lines().skip(1).all(|line| line.ends_with(",1.5")));
}

#[test]
fn every_loss_that_applies_beats_chance() {
    let here = line_up();
    let train = |settings: &str| {
        let flags = "--force --out run --set model.kind=linear --set train.models=1";
        number(&here.json(&format!("train config.toml {flags} {settings}")), "/test/mean")
    };
    let chance = train("--set loss.kind=l2 --set data.features=[home] --set train.epochs=1");
    for loss in ["l2", "spo-plus", "pfy", "nce", "ltr-listwise", "qptl", "intopt", "atgp"] {
        let regret = train(&format!(
            "--set loss.kind={loss} --set train.epochs=6 --set train.learning_rate=0.03"
        ));
        assert!(regret < chance, "{loss}: {regret} against {chance}");
    }
    here.refuses("train config.toml --set loss.kind=neural-sort", &["top-k"]);
}

#[test]
fn init_writes_the_limits_that_it_is_given_and_offers_others() {
    let here = line_up();
    let init = "init history.csv --item player --target points --sense max --force --out own.toml \
                --set data.available=fit";
    let limits = "--limit per=club,max=3 --limit where.position=GK,exactly=1 \
        --limit where.position=DEF,min=3,max=5 --limit where.position=MID,min=2,max=5 \
        --limit where.position=FWD,min=1,max=3";
    for rest in
        ["--limit exactly=11 --limit sum=price,max=72", "--k 11 --weight price --capacity 72"]
    {
        let text = here.json(&format!("{init} {limits} {rest}"))["text"].to_string();
        let features = text.split_once("features = ").unwrap().1.split_once(']').unwrap().0;
        assert!(["form", "price", "position"].iter().all(|own| features.contains(own)), "{text}");
        let objectives = |config: &str| {
            let solved = here.json(&format!("solve {config}"));
            (0..76)
                .map(|at| number(&solved, &format!("/instances/{at}/objective")))
                .collect::<Vec<_>>()
        };
        assert_eq!(objectives("own.toml"), objectives("config.toml"));
    }
    here.refuses(&format!("{init} --limit most=3"), &["`most=3`", "sum=price,max=83"]);
    here.refuses(&format!("{init} --limit exactly=11 --limit per=club,max=1"), &["together"]);

    let starter = here.json(&format!("{init} --kind selection"));
    assert_eq!(starter["open"][0]["name"], "problem.limits");
    let (start, offered) = starter["text"].as_str().unwrap().split_once("# limits").unwrap();
    assert!(offered.contains("sum = \"price\"") && offered.contains("\"position\" = \"FWD\""));
    let filled = offered.replace("#  ", "").replace("# ]", "]").replace("exactly = N", "max = 4");
    let filled = filled.replace("min = N", "min = 0").replace("max = N", "max = 20");
    here.write("own.toml", format!("{start}limits{filled}"));
    here.ok("solve own.toml");
}
