//! When a gain is claimed, and against what.

use std::fmt::Write;

use end_to_end::{Scratch, number, uniform};

use super::{PRICE, hours_with, market, method};

#[test]
fn a_gain_is_claimed_for_at_most_one_noise_table_in_twenty() {
    let (scratch, mut gains, mut judged) = (Scratch::with_prices(), 0, 0);
    let tiny = "--set model.hidden= --set model.kind=linear --set train.epochs=2 \
                --set train.models=1 --set search.rounds=1 --set search.samples=2";
    for seed in 0..200 {
        let (days, mut table) = ([10, 25, 60, 100, 200][seed % 5], "day,slot,a,price\n".to_owned());
        for row in 0..6 * days {
            let [a, price] = [1, 2].map(|own| uniform(2400 * seed + 2 * row + own));
            // Every other table has spikes, as prices do.
            let price = if seed % 2 == 0 { price } else { (price + 0.01).recip() };
            writeln!(table, "{},{},{a:.4},{price:.4}", row / 6, row % 6).unwrap();
        }
        scratch.write("prices.csv", table);
        let command = if seed % 4 < 2 { "search" } else { "backtest" };
        let text = scratch.ok(&format!("{command} config.toml {tiny} --out run --force"));
        gains += usize::from(!text.starts_with("No gain was shown"));
        judged += usize::from(text.contains("95% interval of"));
    }
    assert!(gains <= 10 && judged >= 100, "{gains} gains among {judged}");
}

#[test]
fn a_handful_of_decisions_shows_no_gain_however_large_the_lead() {
    let scratch = market(60);
    for (tested, verdict) in [(2, "too-few"), (11, "too-few"), (20, "gain")] {
        let args = format!("search config.toml --set data.split=[30,{},{tested}]", 30 - tested);
        let result = scratch.json(&args);
        let vendor = method(&result["evidence"], "vendor");
        assert!(number(vendor, "/saving/mean") > 5.0 && vendor["verdict"] == verdict, "{vendor}");
        assert_eq!(scratch.ok(&args).starts_with("No gain was shown"), verdict != "gain");
    }
}

#[test]
fn many_trips_on_two_days_are_a_handful_too() {
    let (scratch, mut table) = (Scratch::default(), "day,from,to,hint,vendor,price\n".to_owned());
    for (day, from, hop) in (0..1600).map(|row| (row / 80, row % 80 / 2, 1 + row % 2)) {
        let price = hop as f64 * uniform(80 * day + 2 * from + hop);
        writeln!(table, "{day},n{from},n{},{price},{hop},{price}", from + hop).unwrap();
    }
    scratch.write("roads.csv", table);
    let trips: String = (0..30).map(|from| format!("n{from},n{}\n", from + 10)).collect();
    scratch.write("trips.csv", format!("source,destination\n{trips}"));
    let config = "[data]\npath = 'roads.csv'\ninstance = 'day'\ntarget = 'price'\n\
        features = ['hint']\nforecasts = ['vendor']\nsplit = [16, 2, 2]\n\
        [model]\nkind = 'linear'\n[problem]\n\
        kind = 'shortest-path'\nfrom = 'from'\nto = 'to'\ntrips = 'trips.csv'";
    scratch.write("config.toml", config);
    let result = scratch.json("train config.toml --set loss.kind=l2");
    let vendor = method(&result["evidence"], "vendor");
    assert!(number(vendor, "/saving/interval/0") > 0.0 && vendor["verdict"] == "too-few");
}

#[test]
fn the_conclusion_is_drawn_against_the_users_best_alternative() {
    let scratch = market(0);
    let evidence = |vendor: fn(f64) -> f64| {
        let table = hours_with(0..300, |row| row.cells[3] = vendor(row.cells[PRICE]));
        scratch.write("hours.csv", table);
        scratch.json("search config.toml")["evidence"].take()
    };
    let perfect = evidence(|price| price);
    assert_eq!([&perfect["against"], &method(&perfect, "vendor")["verdict"]], ["vendor", "loss"]);
    let backwards = evidence(|price| -price);
    assert_ne!(backwards["against"], "vendor");
    assert_eq!(method(&backwards, "vendor")["verdict"], "poor-baseline");
}

#[test]
fn a_gap_in_a_forecast_never_counts_for_the_model() {
    let scratch = market(0);
    let blank = |row: &mut super::Hour| {
        row.cells[3] = if row.day >= 95 { [f64::NAN, 0.0][row.day % 2] } else { row.cells[PRICE] };
    };
    scratch.write("hours.csv", hours_with(0..100, blank));
    let (_, warnings) = scratch.told("search config.toml --out run");
    assert!(
        warnings.contains("`vendor` is missing or all 0 in 5 of the 20 decisions"),
        "{warnings}"
    );
    let days = super::rows(scratch.read("run/objectives.csv"));
    assert!(days[..15].iter().all(|day| day[5] == day[1]));
    assert!(days[15..].iter().all(|day| day[5] == day[2]));
}

#[test]
fn the_demos_battery_beats_the_rule_and_the_forecast_on_five_seeds() {
    let scratch = Scratch::default();
    for seed in 0..5 {
        let evidence = scratch.json(&format!("demo --seed {seed}"))["evidence"].take();
        for name in ["rule", "price_forecast"] {
            assert_eq!(method(&evidence, name)["verdict"], "gain", "{seed}: {evidence}");
        }
    }
}
