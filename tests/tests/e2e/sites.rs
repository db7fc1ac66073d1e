//! `kind = "site"`, and storage that carries its level.

use std::fmt::Write;

use end_to_end::{Scratch, number, uniform};

use crate::cases::case;
use crate::sheet::{self, Row, SMALL, assert_close, date, folder, total};

pub const METER: &str = "instance = 'time'\nperiod = 'day'\ntarget = ['load', 'solar']\nfeatures = ['time']\nhistory = true\ndelay = 1";
pub const HOME: &str = "kind = 'site'\nload = 'load'\ngeneration = 'solar'\nbuy_price = { column = 'buy' }\nsell_price = 0.05\n\
                        capacity = 6\npower = 1\nefficiency = 0.81\nreserve = 1";
const MARKET: &str = "instance = 'time'\nperiod = 'day'\ntarget = 'buy'\nfeatures = ['time']";
const SLOTS: usize = 8;

/// Slots of three hours, with a cheap night and a dear evening.
pub fn meter(days: usize) -> String {
    let mut text = String::from("time,buy,load,solar\n");
    for (day, slot) in (0..days).flat_map(|day| (0..SLOTS).map(move |slot| (day, slot))) {
        let load = [1.0, 1.0, 2.0, 1.0, 1.0, 2.0, 4.0, 2.0][slot]
            * (0.6 + 0.8 * uniform(day * SLOTS + slot));
        let solar = [0.0, 0.0, 1.0, 4.0, 4.0, 1.0, 0.0, 0.0][slot] * uniform(day + 9000);
        let buy = [0.1, 0.1, 0.3, 0.3, 0.3, 0.3, 0.5, 0.3][slot];
        writeln!(text, "{} {:02}:00,{buy},{load:.3},{solar:.3}", date(day), 3 * slot).unwrap();
    }
    text
}

/// The bill of `HOME`'s inverter for these `rows` and their bands, with slots of this many `hours`.
pub fn bill<'a>(slots: impl Iterator<Item = (&'a Row, [f64; 2])>, hours: f64) -> f64 {
    let settle = |level: &mut f64, (row, [floor, ceiling]): (&Row, [f64; 2])| {
        let net = row.number("load") - row.number("solar");
        let wanted = (*level - if net > 0.0 { net / 0.9 } else { net * 0.9 }).clamp(floor, ceiling);
        let change = (wanted - *level).clamp(-hours / 0.9, hours * 0.9);
        *level += change;
        let bought = net + if change > 0.0 { change / 0.9 } else { change * 0.9 };
        Some(bought * if bought > 0.0 { row.number("buy") } else { 0.05 })
    };
    slots.scan(1.0, settle).sum()
}

#[test]
fn a_back_test_beats_self_consumption_can_be_recomputed_and_sees_nothing_later() {
    // The level must survive a day that is missing.
    let table: String = meter(70)
        .lines()
        .filter(|line| !line.starts_with(&date(45)))
        .map(|line| format!("{line}\n"))
        .collect();
    let here = folder(&table, METER, HOME);
    let command = "backtest config.toml --set backtest.every=20 --out";
    let result = here.json(&format!("{command} run"));
    let (decided, rows) = (sheet::read(&here, "run/decisions.csv"), sheet::read(&here, "rows.csv"));
    let tested = || rows[rows.len() - decided.len()..].iter();
    let bands = decided.iter().map(|row| ["floor", "ceiling"].map(|edge| row.number(edge)));
    assert_close(total(&result, "apoc"), bill(tested().zip(bands), 3.0));
    for (name, band) in [("self-consumption", [1.0, 6.0]), ("no battery", [1.0; 2])] {
        assert_close(total(&result, name), bill(tested().map(|row| (row, band)), 3.0));
        assert!(total(&result, "apoc") < 0.95 * total(&result, name), "{result}");
    }
    assert!(number(&result, "/methods/0/test/total") > 0.0);
    let report = sheet::text(&here, "run/report.html");
    assert!(
        ["The worst day", "The worst month", "A typical day", "cycles"]
            .iter()
            .all(|words| report.contains(words))
    );

    let spoil = |line: &str| {
        if line[..4] == *"2025" && line[..10] >= *date(60) {
            line.replacen(",0.000", ",9.000", 1)
        } else {
            line.into()
        }
    };
    here.write("rows.csv", table.lines().map(|line| spoil(line) + "\n").collect::<String>());
    here.ok(&format!("{command} spoiled"));
    let [plain, spoiled] =
        ["run", "spoiled"].map(|run| sheet::text(&here, &format!("{run}/decisions.csv")));
    let [plain, spoiled] = [&plain, &spoiled].map(|text| text.split_once(&date(61)).unwrap());
    assert!(plain.0 == spoiled.0 && plain.1 != spoiled.1);
}

#[cfg(unix)]
#[test]
fn killed_and_resumed_it_gives_the_same_plans() {
    let here = folder(&meter(50), METER, HOME);
    let command = "backtest config.toml --set backtest.every=9 --threads 1 --out";
    here.ok(&format!("{command} whole"));
    let mut child = here
        .command(&format!("{command} run -q"))
        .stdout(std::process::Stdio::null())
        .spawn()
        .unwrap();
    let trials = || {
        std::fs::read(here.path("run/journal.jsonl"))
            .map_or(0, |bytes| bytes.iter().filter(|&&byte| byte == b'\n').count())
    };
    while trials() < 3 && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(!here.path("run/decisions.csv").exists());
    here.ok(&format!("{command} run --resume"));
    assert!(here.read("run/decisions.csv") == here.read("whole/decisions.csv"));
}

#[test]
fn each_series_keeps_its_own_level() {
    let table = meter(30);
    let copies = |line: &str| format!("{line},a\n{line},b\n");
    let doubled = format!(
        "time,buy,load,solar,home\n{}",
        table.lines().skip(1).map(copies).collect::<String>()
    );
    let run = |table: &str, series: &str| {
        folder(table, &format!("{METER}\n{series}"), HOME)
            .json(&format!("backtest config.toml {SMALL}"))
    };
    let (one, two) = (run(&table, ""), run(&doubled, "series = 'home'"));
    assert_close(total(&two, "self-consumption"), 2.0 * total(&one, "self-consumption"));
    assert_close(number(&two, "/hindsight"), number(&one, "/hindsight"));
}

#[test]
fn a_store_that_carries_its_level_buys_on_one_day_for_the_next() {
    let price = |day: usize| if day % 7 == 4 { 10.0 } else { 60.0 };
    let rows = (0..140 * 4).map(|at| {
        format!("{} {:02}:00,{:.1}\n", date(at / 4), at % 4 * 6, price(at / 4) + uniform(at))
    });
    let here = folder(
        &format!("time,buy\n{}", rows.collect::<String>()),
        MARKET,
        "kind = 'storage'\ncapacity = 24\npower = 1\nwear_cost = 2",
    );
    let [carried, alone] = ["true", "false"].map(|carry| {
        here.json(&format!(
            "backtest config.toml --set backtest.every=99 --set problem.carry={carry}"
        ))
    });
    let best = number(&carried, "/hindsight") * number(&carried, "/decisions");
    assert!(
        best > 10_000.0
            && total(&carried, "apoc") > 0.85 * best
            && total(&alone, "apoc") < 0.01 * best,
        "{carried}"
    );
}

#[test]
fn on_flat_prices_no_method_earns_more_than_its_first_charge() {
    for carry in [false, true] {
        let result = case("free-energy")
            .json(&format!("backtest config.toml {SMALL} --set problem.carry={carry}"));
        let earned =
            result["methods"].as_array().unwrap().iter().map(|method| number(method, "/total"));
        let best = number(&result, "/hindsight") * number(&result, "/decisions");
        assert!(
            earned.chain([best]).all(|earned| earned < 4.0 * 0.95 * 101.0) && best > 370.0,
            "{result}"
        );
    }
}

#[test]
fn decision_alone_never_overfills_the_store() {
    let solved = case("net-decision-overfills").json("solve config.toml");
    let mut level = 0.0;
    for sold in solved["instances"][0]["decision"]
        .as_object()
        .unwrap()
        .values()
        .map(|sold| sold.as_f64().unwrap())
    {
        level -= if sold > 0.0 { sold / 0.9 } else { sold * 0.9 };
        assert!((-1e-9..=2.0 + 1e-9).contains(&level), "{solved}");
    }
    assert!(number(&solved, "/instances/0/objective") > 200.0);
}

#[test]
fn a_site_takes_two_prices() {
    let keys = "kind=site buy_price={column='import_rate'} sell_price={column='export_rate'}";
    let flags: String = keys.split(' ').map(|key| format!(" --set problem.{key}")).collect();
    let solved = case("import-and-export-prices").json(&format!("solve config.toml{flags}"));
    for (day, earned) in [37.5866, 35.6156, 39.0386, 40.0222].into_iter().enumerate() {
        assert!(
            (number(&solved, &format!("/instances/{day}/objective")) + earned).abs() < 1e-4,
            "{solved}"
        );
    }
}

#[test]
fn bad_input_is_named() {
    let rows = sheet::parse(&meter(10));
    let table = |cells: &dyn Fn(usize, &Row) -> [f64; 2]| {
        let line = |(at, row): (usize, &Row)| {
            format!("{},0.3,{},{}\n", row.text("time"), cells(at, row)[0], cells(at, row)[1])
        };
        format!("time,buy,load,solar\n{}", rows.iter().enumerate().map(line).collect::<String>())
    };
    for (table, problem, words) in [
        (
            table(&|at, row| [1000.0 + 2.0 * at as f64 + uniform(at), row.number("solar")]),
            HOME.to_owned(),
            ["`load` only rises", "less the one before"],
        ),
        (
            table(&|_, row| [row.number("load"), -row.number("solar")]),
            HOME.into(),
            ["`solar` is -", "change its sign"],
        ),
        (
            meter(10),
            HOME.replace("reserve = 1", "reserve = 20"),
            ["reserve is 20", "capacity of 6"],
        ),
    ] {
        folder(&table, METER, &problem).refuses("search config.toml", &words);
    }
}

#[test]
fn init_reads_a_meter_and_a_level_just_over_the_capacity_is_full() {
    let here = Scratch::default();
    here.write("home.csv", meter(30));
    here.ok("init home.csv --load load --capacity 6 --power 1 --sell-price 0.05 --yes");
    let config = sheet::text(&here, "home.toml");
    assert!(
        config.contains(r#"target = ["load", "solar"]"#)
            && config.contains(r#"buy_price = { column = "buy" }"#),
        "{config}"
    );
    here.ok(&format!("train home.toml --all {SMALL} --out run"));
    let decide = |level: &str| {
        let rows = (0..SLOTS).map(|slot| {
            format!(
                "{} {:02}:00,0.{},{}\n",
                date(30),
                3 * slot,
                1 + slot % 5,
                if slot == 0 { level } else { "" }
            )
        });
        here.write("new.csv", format!("time,buy,soc\n{}", rows.collect::<String>()));
        "decide run new.csv --history home.csv --set problem.start={column='soc'}"
    };
    let [full, over, empty] = ["6", "6.2", "0"].map(|level| here.ok(decide(level)));
    assert!(
        full == over
            && full != empty
            && full.starts_with("instance,item,prediction,decision,floor,ceiling\n"),
        "{full}"
    );
    here.refuses(decide("62"), &["start is 62", "capacity"]);
    here.refuses(decide(""), &["`soc` does not give the battery's level"]);
}

#[test]
fn an_old_day_without_targets_takes_nothing_of_todays_and_a_plan_is_scored_from_its_level() {
    let here = folder(&meter(30), METER, HOME);
    here.ok(&format!("train config.toml --all {SMALL} --out run"));
    let plan = |open: &[usize]| {
        let line = |(at, line): (usize, &str)| match at > 0 && open.contains(&((at - 1) / SLOTS)) {
            true => format!("{},,\n", line.rsplitn(3, ',').last().unwrap()),
            false => format!("{line}\n"),
        };
        here.write("new.csv", meter(31).lines().enumerate().map(line).collect::<String>());
        here.ok("decide run new.csv --from 12:00 --set problem.start=5 --plan plan.csv");
        sheet::read(&here, "plan.csv")
    };
    let rest = plan(&[9, 30]);
    assert_eq!(
        (rest.len(), rest[0].text("instance"), rest[0].number("opening")),
        (4, &*date(30), 5.0)
    );
    plan(&[30]);
    crate::cases::warns(&here, "decide run new.csv", &["nothing gives the store's level"]);

    here.ok("decide run new.csv --set problem.start=5 --plan plan.csv");
    here.write("later.csv", meter(31));
    let cost = |flags: &str| {
        total(&here.json(&format!("evaluate run later.csv {flags}"))["evidence"], "apoc")
    };
    assert_close(cost("--plans plan.csv"), cost("--last 1 --set problem.start=5"));
    assert!(cost("--plans plan.csv") < cost("--last 1"));
}

#[test]
fn a_power_or_another_unit_is_refused_by_its_name() {
    for (name, capacity, words) in
        [("load (kW)", "6", "is a power"), ("load_Wh", "1", "divide it by 1000")]
    {
        let named = |text: &str| text.replace("'load'", &format!("'{name}'"));
        let home = named(HOME).replace("capacity = 6", &format!("capacity = {capacity}"));
        folder(&meter(10).replacen("load", name, 1), &named(METER), &home)
            .refuses("search config.toml", &[name, words]);
    }
}

#[test]
fn joining_slots_adds_up_forecasts_and_real_trades() {
    let line = |(at, line): (usize, &str)| match at {
        0 => format!("{line},vendor,traded\n"),
        _ => format!(
            "{line},{},{}\n",
            line.split(',').nth(2).unwrap(),
            [-0.5, -0.5, 0.0, 0.0, 0.0, 0.0, 0.5, 0.5][(at - 1) % SLOTS]
        ),
    };
    let table: String = meter(30).lines().enumerate().map(line).collect();
    let evidence = |data: &str, problem: &str| {
        folder(&table, &format!("{data}\nslot = '6h'"), problem)
            .json(&format!("train config.toml {SMALL}"))["evidence"]
            .take()
    };
    let store = evidence(
        &format!("{MARKET}\ndecisions = ['traded']"),
        "kind = 'storage'\ncapacity = 2\npower = 1",
    );
    assert_close(total(&store, "traded"), number(&store, "/decisions") * (0.4 - 0.1));

    // With a forecast that is right, nothing more is bought at night than the day needs.
    let home = "kind = 'site'\nload = 'load'\nbuy_price = { column = 'buy' }\nsell_price = 0\ncapacity = 30\npower = 9";
    let site =
        evidence(&format!("{}\nforecasts = ['vendor']", MARKET.replace("'buy'", "'load'")), home);
    assert!(
        total(&site, "vendor") < 1.1 * number(&site, "/decisions") * number(&site, "/hindsight"),
        "{site}"
    );
}
