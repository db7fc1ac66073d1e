//! What many products and their history cost in training, and what history costs in deciding.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::rig::Rig;
use super::{Rows, duration, median};
use crate::Outcome;
use crate::experiment::root;
use crate::measure::measure;

const ON_OFFER: usize = 200;
const ROWS_PER_PRODUCT: usize = 12;
const BRANDS: usize = 1000;
const CONFIG: &str = "[data]\ninstance = 'day'\nitem = 'product'\ntarget = 'sales'\n\
    path = 'sales.csv'\nfeatures = ['day', 'product', 'brand', 'price', 'promoted']\n\
    [problem]\nkind = 'top-k'\nk = 20\nsense = 'max'";
/// Fixed epochs keep the work in step with the rows, which the default budget does not.
const WITH_HISTORY: &str = "data.history=true data.delay=1 train.epochs=20 train.patience=0";

/// Daily sales, in which every product is on offer equally often.
fn write_sales(path: &Path, rows: usize) -> Outcome {
    let (mut random, products) = (Xoshiro256PlusPlus::seed_from_u64(0), rows / ROWS_PER_PRODUCT);
    let appeal: Vec<f64> = (0..products).map(|_| random.random_range(10.0..100.0)).collect();
    // A child's peak memory starts from its parent's, so the table is never held here.
    let mut file = BufWriter::new(File::create(path)?);
    writeln!(file, "day,product,brand,price,promoted,sales")?;
    let days = jiff::civil::date(2020, 1, 1).series(jiff::Span::new().days(1));
    for (count, day) in days.take(rows / ON_OFFER).enumerate() {
        for product in (0..ON_OFFER).map(|place| (count * ON_OFFER + place) % products) {
            let (price, promoted) = (random.random_range(1.0..9.0), random.random_range(0..2_u8));
            let expected = appeal[product] * (1.0 + f64::from(promoted)) / f64::sqrt(price);
            let (brand, sales) = (product % BRANDS, expected * random.random_range(0.5..1.5));
            writeln!(file, "{day},P{product},B{brand},{price:.2},{promoted},{sales:.0}")?;
        }
    }
    Ok(file.flush()?)
}

/// The median CPU seconds and peak megabytes of `apoc` with these `arguments`.
fn cost(rig: &Rig, arguments: &str, repeats: usize) -> Outcome<[f64; 2]> {
    let mut runs = Vec::new();
    for _ in 0..repeats {
        let mut apoc = rig.apoc();
        apoc.args(arguments.split_whitespace());
        runs.push(measure(apoc, |_| false)?);
    }
    let seconds = median(runs.iter().map(|run| run.cpu_seconds));
    Ok([seconds, median(runs.iter().map(|run| run.whole.megabytes))])
}

pub fn products(rig: &Rig) -> Outcome<Rows> {
    let sizes = [24_000, 240_000];
    fs::write(rig.scratch.path().join("sales.toml"), CONFIG)?;
    for rows in sizes {
        write_sales(&rig.scratch.path().join(format!("{rows}.csv")), rows)?;
    }
    let header = ["Training", "24,000 rows", "240,000 rows", "Time ratio", "Memory ratio"];
    let mut table = vec![header.map(String::from).to_vec()];
    for (name, settings) in [
        ("The defaults", String::new()),
        ("A network with history, 20 epochs", WITH_HISTORY.into()),
        ("Trees with history, 20 epochs", format!("{WITH_HISTORY} model.kind=trees")),
    ] {
        let flags: String =
            settings.split_whitespace().flat_map(|setting| [" --set ", setting]).collect();
        let train = format!("train sales.toml --force --out run --threads 1{flags}");
        let [small, large] = sizes
            .map(|rows| cost(rig, &format!("{train} --set data.path={rows}.csv"), rig.repeats));
        let (small, large) = (small?, large?);
        let costs = [small, large].map(|cost| format!("{}, {:.0} MB", duration(cost[0]), cost[1]));
        let ratios = [0, 1].map(|at| format!("{:.1}", large[at] / small[at]));
        table.push([&[name.into()], &costs[..], &ratios].concat());
    }
    Ok(table)
}

/// The last day of PJM, with the default search's model.
pub fn decide(rig: &Rig) -> Outcome<Rows> {
    const HOURS: usize = 24;
    let models = &rig.job("search", "pjm", "", 2)?.printed["models"];
    let prices = fs::read_to_string(root().join("datasets/PJM.csv"))?;
    let lines: Vec<&str> = prices.split_inclusive('\n').collect();
    let (past, day) = lines[1..].split_at(lines.len() - 1 - HOURS);
    let write = |name, rows: &[&str]| {
        fs::write(rig.scratch.path().join(name), lines[0].to_owned() + &rows.concat())
    };
    write("day.csv", day)?;
    let mut table = vec![vec![format!("History, for {models} predictors"), "CPU time".into()]];
    for days in [28, 365, past.len() / HOURS] {
        write("past.csv", &past[past.len() - days * HOURS..])?;
        let [seconds, _] = cost(rig, "decide run day.csv --history past.csv", 10 * rig.repeats)?;
        table.push(vec![format!("{days} days"), duration(seconds)]);
    }
    Ok(table)
}
