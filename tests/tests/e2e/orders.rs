//! `kind = "order"`.

use std::collections::HashMap;
use std::fmt::Write;

use end_to_end::{Scratch, number, uniform};

use crate::sheet::{self, SMALL, assert_close, date, folder, total};

pub const DAYS: &str = "instance = 'date'\nitem = 'product'\ntarget = 'sold'\nfeatures = ['date', 'heat']\nhistory = true\ndelay = 1";
pub const COSTS: &str = "kind = 'order'\nshortage_cost = 3\nsurplus_cost = 1";
const PRODUCTS: usize = 6;

/// Demand is uniform from half this to one and a half times it.
fn mean(day: usize, product: usize) -> f64 {
    let weekend = if day % 7 == 3 { 1.6 } else { 1.0 };
    10.0 * 2_f64.powi(product as i32) * weekend * (0.6 + 0.8 * uniform(day + 50_000))
}

fn demand(day: usize, product: usize) -> f64 {
    (mean(day, product) * (0.5 + uniform(day * PRODUCTS + product))).round()
}

pub fn sales(days: usize) -> String {
    let mut text = String::from("date,product,heat,ordered,sold\n");
    for (day, product) in (0..days).flat_map(|day| (0..PRODUCTS).map(move |product| (day, product)))
    {
        writeln!(
            text,
            "{},p{product},{:.3},{},{}",
            date(day),
            uniform(day + 50_000),
            10 << product,
            demand(day, product)
        )
        .unwrap();
    }
    text
}

#[test]
fn on_a_known_distribution_the_expected_cost_is_within_3_percent_of_the_least() {
    let here = folder(&sales(822), DAYS, COSTS);
    here.ok("backtest config.toml --set backtest.start=2027-01-01 --set backtest.every=365 --set search.effort=normal --out run");
    let (mut ours, mut least) = (0.0, 0.0);
    for (at, row) in sheet::read(&here, "run/decisions.csv").iter().enumerate() {
        let mean = mean(730 + at / PRODUCTS, at % PRODUCTS);
        let cost = |amount: f64| {
            let demands = (0..200).map(|step| mean * (0.5 + (f64::from(step) + 0.5) / 200.0));
            demands.map(|demand| (3.0 * (demand - amount)).max(amount - demand)).sum::<f64>()
        };
        (ours, least) = (ours + cost(row.number("decision")), least + cost(1.25 * mean));
    }
    assert!(least < ours && ours < 1.03 * least, "{}", ours / least);
}

/// The cost and the share of the demand that is met, if the orders are the `column` of baselines.csv.
fn replay(here: &Scratch, column: &str, carry: bool, lead_time: usize) -> [f64; 2] {
    let (mut stocks, mut cost, mut met, mut wanted) = (HashMap::new(), 0.0, 0.0, 0.0);
    let rows = sheet::read(here, "run/baselines.csv");
    for (at, row) in rows.iter().enumerate() {
        let stock: &mut f64 = stocks.entry(row.text("item")).or_default();
        let arriving =
            at.checked_sub(lead_time * PRODUCTS).map_or(0.0, |at| rows[at].number(column));
        let (held, demand) = (if carry { *stock } else { 0.0 } + arriving, row.number("actual"));
        *stock = (held - demand).max(0.0);
        cost += 3.0 * (demand - held).max(0.0) + *stock;
        (met, wanted) = (met + demand.min(held), wanted + demand);
    }
    [cost, met / wanted]
}

#[test]
fn a_back_test_can_be_recomputed_and_later_demand_changes_no_earlier_order() {
    for (carry, lead_time) in [(false, 0), (true, 0), (true, 2), (false, 1)] {
        let problem = format!(
            "{COSTS}\ncarry = {carry}\nlead_time = {lead_time}\npack = 2\nlimits = [{{ max = 900 }}]"
        );
        let here = folder(&sales(70), &format!("{DAYS}\ndecisions = ['ordered']"), &problem);
        let command = format!("backtest config.toml --set backtest.every=10 {SMALL} --force --out");
        let result = here.json(&format!("{command} run"));
        for method in ["apoc", "rule", "ordered"] {
            let [cost, met] = replay(&here, method, carry, lead_time);
            assert_close(total(&result, method), cost);
            let listed =
                result["methods"].as_array().unwrap().iter().find(|other| other["name"] == method);
            assert_close(number(listed.unwrap(), "/demand_met"), met);
        }
        let [decided, listed] =
            ["decisions", "baselines"].map(|name| sheet::read(&here, &format!("run/{name}.csv")));
        for (day, others) in decided.chunks(PRODUCTS).zip(listed.chunks(PRODUCTS)) {
            assert!(
                day.iter()
                    .zip(others)
                    .all(|(row, other)| row.number("decision") == other.number("apoc"))
            );
            assert!(day.iter().all(|row| row.number("decision") % 2.0 == 0.0));
            assert!(day.iter().map(|row| row.number("decision")).sum::<f64>() <= 900.0);
        }
        assert!(sheet::text(&here, "run/report.html").contains("The items that cost most"));

        // The order of day 55 is made before its demand is known.
        let spoil = |(at, line): (usize, &str)| {
            format!("{line}{}\n", if at > 55 * PRODUCTS { "7" } else { "" })
        };
        here.write("rows.csv", sales(70).lines().enumerate().map(spoil).collect::<String>());
        here.ok(&format!("{command} spoiled"));
        let [plain, spoiled] =
            ["run", "spoiled"].map(|run| sheet::text(&here, &format!("{run}/decisions.csv")));
        let [plain, spoiled] = [&plain, &spoiled].map(|text| text.split_once(&date(56)).unwrap());
        assert!(plain.0 == spoiled.0 && plain.1 != spoiled.1, "{carry}, {lead_time}");
    }
}

#[test]
fn deciding_needs_the_stock_and_orders_less_where_there_is_some() {
    let here = folder(&sales(60), DAYS, &format!("{COSTS}\ncarry = true\nlead_time = 1"));
    here.ok(&format!("train config.toml --all {SMALL} --out run"));
    let orders = |header: &str, cells: &str| {
        let rows: String =
            (0..PRODUCTS).map(|product| format!("{},p{product},0.5{cells}\n", date(60))).collect();
        here.write("new.csv", format!("date,product,heat{header}\n{rows}"));
        "decide run new.csv --history rows.csv"
    };
    here.refuses(orders("", ""), &["new.csv", "no column `stock`"]);
    let ordered = |cells| {
        sheet::parse(&here.ok(orders(",stock,on_order", cells)))
            .iter()
            .map(|row| row.number("decision"))
            .collect::<Vec<_>>()
    };
    let (empty, stocked) = (ordered(",0,0"), ordered(",100,100"));
    assert!(
        empty[0] > 0.0 && stocked[0] == 0.0 && stocked[5] > 0.0 && stocked[5] <= empty[5],
        "{empty:?}, {stocked:?}"
    );
    assert_eq!(stocked, ordered(",200,0"));
}

#[test]
fn a_price_and_a_cost_give_the_same_orders_as_a_profit() {
    let run = |problem: &str| {
        let here = folder(&sales(40), DAYS, problem);
        let result = here.json(&format!("backtest config.toml {SMALL} --out run"));
        (
            total(&result, "rule"),
            result["sense"].clone(),
            sheet::read(&here, "run/baselines.csv")
                .iter()
                .map(|row| row.number("actual"))
                .sum::<f64>(),
        )
    };
    let (costs, profit) = (run(COSTS), run("kind = 'order'\nprice = 5\ncost = 2\nsalvage = 1"));
    assert_eq!(profit.1, "max");
    assert_close(profit.0, 3.0 * costs.2 - costs.0);
}

#[test]
fn bad_input_is_named() {
    let table = sales(20);
    let holed: String = table
        .lines()
        .enumerate()
        .filter(|line| line.0 != 40)
        .map(|line| format!("{}\n", line.1))
        .collect();
    for (table, problem, words) in [
        (
            table.replacen(&format!(",10,{}\n", demand(0, 0)), ",10,-4\n", 1),
            COSTS.to_owned(),
            &["line 2", "cannot be negative"][..],
        ),
        (table.clone(), COSTS.replace('3', "-3"), &["problem.shortage_cost is -3"]),
        (
            table.clone(),
            "kind = 'order'\nprice = 5\ncost = 2\nsalvage = 3".into(),
            &["salvage is 3, above the cost"],
        ),
        (
            table.clone(),
            format!("{COSTS}\nlimits = [{{ min = 9 }}, {{ max = 5 }}]"),
            &["limit 1", "limit 2"],
        ),
        (table.clone(), format!("{COSTS}\nlead_time = 30"), &["lead_time is 30", "20 instances"]),
        (holed, COSTS.into(), &["data.missing_rows"]),
    ] {
        folder(&table, DAYS, &problem).refuses("search config.toml", words);
    }
    folder(&table, DAYS, COSTS)
        .refuses("train config.toml --set loss.kind=spo-plus", &["spo-plus", "linear"]);
}

#[test]
fn init_reads_a_till_a_column_per_product_and_a_single_product() {
    let (mut till, mut wide, mut single) = (
        String::from("time,receipt,product,qty,total\n"),
        String::from("date,temperature,rye,rolls\n"),
        String::from("date,demand\n"),
    );
    for day in 0..40 {
        let sold = |product| demand(day, product) as usize;
        for (product, name) in ["rye", "rolls"].into_iter().enumerate() {
            writeln!(
                till,
                "{0} 08:1{product},{day}1,{name},1,2.5\n{0} 15:2{product},{day}2,{name},{1},{1}.5",
                date(day),
                sold(product) - 1
            )
            .unwrap();
        }
        writeln!(wide, "{},{:.1},{},{}", date(day), 20.0 * uniform(day), sold(0), sold(1)).unwrap();
        writeln!(single, "{},{}", date(day), sold(0)).unwrap();
    }
    for (table, products) in [(till, 2), (wide, 2), (single, 1)] {
        let here = Scratch::default();
        here.write("sales.csv", &table);
        let starter = here.json("init sales.csv --shortage-cost 3 --surplus-cost 1 --yes");
        let solved = here.json("solve sales.toml");
        let last = solved["instances"][39]["decision"]
            .as_object()
            .unwrap_or_else(|| panic!("{}", starter["text"]));
        let mut amounts: Vec<f64> = last.values().map(|amount| amount.as_f64().unwrap()).collect();
        let mut expected: Vec<f64> = (0..products).map(|product| demand(39, product)).collect();
        [&mut amounts, &mut expected].into_iter().for_each(|all| all.sort_by(f64::total_cmp));
        assert_eq!(amounts, expected, "{}", starter["text"]);
        here.ok(&format!("search sales.toml {SMALL}"));
    }
}

#[test]
fn real_decisions_are_scored_for_a_linear_problem_too() {
    let prices = end_to_end::prices(0..60);
    let marked = |(at, line): (usize, &str)| {
        format!(
            "{line},{}\n",
            if at == 0 { "taken".into() } else { u8::from((at - 1) % 6 < 2).to_string() }
        )
    };
    let data = "instance = 'day'\nitem = 'slot'\ntarget = 'price'\ndecisions = ['taken']";
    let here = folder(
        &prices.lines().enumerate().map(marked).collect::<String>(),
        data,
        "kind = 'top-k'\nk = 2\nsense = 'min'",
    );
    let result = here.json(&format!("train config.toml {SMALL}"));
    let tested = sheet::read(&here, "rows.csv").split_off(48 * 6);
    assert_close(
        total(&result["evidence"], "taken"),
        tested.iter().map(|row| row.number("taken") * row.number("price")).sum(),
    );
    crate::cases::warns(
        &here,
        &format!("train config.toml {SMALL} --set problem.k=3"),
        &["`taken` beats hindsight"],
    );
}

#[test]
fn the_time_of_a_sale_is_no_feature_and_a_product_may_be_respelled() {
    let till = |time: &dyn Fn(usize) -> usize| {
        let line = |at: usize| {
            let sold = demand(at / 2, at % 2);
            format!("{} {:02}:30,Rye {},{sold}\n", date(at / 2), time(sold as usize), at % 2)
        };
        let table = format!("time,product,sold\n{}", (0..120).map(line).collect::<String>());
        let data = "instance = 'time'\nperiod = 'day'\nitem = 'product'\ntarget = 'sold'\nfeatures = ['time']\nduplicates = 'sum'\nmissing_rows = 'zero'";
        let here = folder(&table, data, COSTS);
        here.ok(&format!("train config.toml {SMALL} --out run"));
        here
    };
    // The more is sold, the earlier the first sale is.
    let (telling, plain) = (till(&|sold| 20 - sold.min(48) / 4), till(&|_| 9));
    telling.write("new.csv", format!("time,product\n{0},rye 0 \n{0},RYE 1\n", date(60)));
    plain.write("new.csv", format!("time,product\n{0} 07:00,Rye 0\n{0} 12:00,Rye 1\n", date(60)));
    let [first, second] = [telling, plain].map(|here| here.ok("decide run new.csv --strict"));
    assert_eq!((first.lines().count(), &first), (3, &second));
}

#[test]
fn stock_is_taken_from_the_rows_that_are_due_and_plans_are_scored_from_it() {
    let here = folder(
        &sales(60),
        &DAYS.replace("\nhistory = true\ndelay = 1", ""),
        &format!("{COSTS}\ncarry = true\nlead_time = 1"),
    );
    here.ok(&format!("train config.toml --all {SMALL} --out run"));
    let days = |cells: &dyn Fn(usize) -> &'static str| {
        let row = |at: usize| {
            format!("{},p{},0.5,{}\n", date(60 + at / PRODUCTS), at % PRODUCTS, cells(at))
        };
        here.write(
            "new.csv",
            format!(
                "date,product,heat,stock,on_order\n{}",
                (0..2 * PRODUCTS).map(row).collect::<String>()
            ),
        );
        "decide run new.csv"
    };
    let from_empty = here.ok(days(&|at| if at < PRODUCTS { "0,0" } else { "," }));
    assert_eq!(
        from_empty,
        here.ok("decide run new.csv --set problem.stock=0 --set problem.on_order=0")
    );
    let faulty = here.run(days(&|at| if at == 8 { ",0" } else { "900,0" }));
    assert!(
        faulty.status.code() == Some(2)
            && String::from_utf8_lossy(&faulty.stderr).contains("`stock` is missing for `p2`")
    );

    here.ok(&format!("{} --plan plan.csv", days(&|_| "9000,0")));
    here.write("later.csv", sales(62));
    let evidence = &here.json("evaluate run later.csv --plans plan.csv")["evidence"];
    let held = |day| {
        (0..PRODUCTS)
            .map(|product| 9000.0 - (60..=day).map(|day| demand(day, product)).sum::<f64>())
            .sum::<f64>()
    };
    assert_close(total(evidence, "apoc"), held(60) + held(61));
    assert_close(2.0 * number(evidence, "/hindsight"), held(60) + held(61));
}
