//! The counts and sums of the real tables. Run with `APOC_MIRROR=DIR cargo test -p xtask -- --ignored`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use datasets::benchmarks::Wiki;
use datasets::table::{Format, Table};
use datasets::{Columns, LinearProgramSpec, Loader, ProblemSpec};
use tempfile::{TempDir, tempdir};

use crate::fetch::manifest::{Manifest, Quandl};
use crate::fetch::{FetchData, Source, Store, files};

fn mirror() -> PathBuf {
    std::env::var_os("APOC_MIRROR").expect("APOC_MIRROR names the mirror folder").into()
}

fn prepare(source: Source) -> TempDir {
    let out = tempdir().unwrap();
    let (sources, mirror) = (vec![source], Some(mirror()));
    FetchData { sources, mirror, out: out.path().to_owned(), daily: true }.run().unwrap();
    out
}

fn rows(out: &TempDir, name: &str) -> impl Iterator<Item = csv::StringRecord> + use<> {
    csv::Reader::from_path(out.path().join(name)).unwrap().into_records().map(Result::unwrap)
}

/// Rows per instance, after checking that they are oldest first and that all numbers are finite.
fn sizes(out: &TempDir, name: &str) -> BTreeMap<String, usize> {
    let mut sizes = BTreeMap::<String, usize>::new();
    for row in rows(out, name) {
        assert!(sizes.last_key_value().is_none_or(|(latest, _)| latest.as_str() <= &row[0]));
        assert!(row.iter().skip(2).all(|cell| number(cell).is_finite()));
        *sizes.entry(row[0].to_owned()).or_default() += 1;
    }
    sizes
}

fn number(cell: &str) -> f64 {
    cell.parse().unwrap()
}

#[test]
#[ignore = "needs APOC_MIRROR"]
fn sem_o() {
    let out = prepare(Source::SemO);
    for name in ["sem-o.csv", "sem-o-knapsack.csv"] {
        let days = sizes(&out, name);
        assert_eq!(days.len(), 789);
        assert!(days.values().all(|&slots| slots == 48));
        for dropped in ["2012-03-25", "2012-10-27", "2013-03-31"] {
            assert!(!days.contains_key(dropped));
        }
        let prices: Vec<f64> = rows(&out, name).map(|row| number(&row[10])).collect();
        assert!((prices.iter().sum::<f64>() - 2_428_114.41).abs() < 0.005);
        assert!(prices.iter().any(|&price| price < 0.0));
        assert!(rows(&out, name).all(|row| number(&row[9]) > 0.0));
    }
}

/// The optima are from HiGHS, under the first three days' prices.
#[test]
#[ignore = "needs APOC_MIRROR"]
fn scheduling() {
    let out = prepare(Source::SemO);
    let text = fs::read_to_string(out.path().join("sem-o-scheduling.csv")).unwrap();
    let days = text.lines().take(1 + 3 * 48).collect::<Vec<_>>().join("\n");
    let table = Table::from_bytes("prices", days.as_bytes(), &Format::default()).unwrap();
    let mut columns = Columns::new("day", "price");
    (columns.item, columns.ordered) = (Some("slot".into()), true);
    for (load, optima) in [
        (1, [1818019.901, 1678245.136, 2076008.305]),
        (2, [1132665.114, 1056724.163, 1139222.692]),
        (3, [2789780.232, 2458134.039, 3069149.480]),
    ] {
        let spec = LinearProgramSpec::new(out.path().join(format!("scheduling-{load}.lp")));
        let loader = Loader::new(columns.clone(), ProblemSpec::LinearProgram(spec));
        let scenarios = loader.solve(&table).unwrap().1.scenarios;
        assert_eq!((scenarios.len(), &*scenarios[0].instance.items()[10]), (3, "energy_10"));
        for (scenario, optimum) in scenarios.iter().zip(optima) {
            let task = &scenario.truth.tasks()[0];
            assert!(task.proven() && (task.cost() - optimum).abs() < 1e-3, "load {load}");
        }
    }
}

#[test]
#[ignore = "needs APOC_MIRROR"]
fn twitter() {
    let out = prepare(Source::Twitter);
    let node = |cell: &str| cell.parse::<usize>().unwrap();
    let arcs: Vec<_> = rows(&out, "twitter.csv")
        .inspect(|row| assert_eq!((&row[0], row.len()), ("ego", 4 + 1050 + 1)))
        .map(|row| (node(&row[2]), node(&row[3]), number(&row[1054])))
        .collect();
    assert_eq!(arcs.len(), 2861);
    let nodes: BTreeSet<_> = arcs.iter().flat_map(|&(from, to, _)| [from, to]).collect();
    assert_eq!(nodes.len(), 231);
    assert!((0..arcs.len()).filter(|&arc| arcs[arc].0 == arcs[arc].1).eq([1852]));

    // Bellman–Ford, so that the check does not rest on our own solver.
    let optimum = |source: usize, destination: usize| {
        let mut distance = [f64::INFINITY; 231];
        distance[source] = 0.0;
        loop {
            let before = distance;
            for &(from, to, cost) in &arcs {
                distance[to] = distance[to].min(distance[from] + cost);
            }
            if distance == before {
                return distance[destination];
            }
        }
    };
    for (fold, count, sum) in
        [("train", 80, 199.3266), ("validation", 15, 29.1827), ("test", 20, 39.6030)]
    {
        let trips = rows(&out, "twitter-trips.csv").filter(|row| &row[3] == fold);
        let optima: Vec<f64> = trips.map(|row| optimum(node(&row[1]), node(&row[2]))).collect();
        assert_eq!(optima.len(), count);
        assert!((optima.iter().sum::<f64>() - sum).abs() < 1e-4, "{fold}");
    }
}

#[test]
#[ignore = "needs APOC_MIRROR"]
fn portfolio() {
    let out = prepare(Source::Quandl);
    let months = sizes(&out, "portfolio.csv");
    assert_eq!((months.len(), months.values().sum::<usize>()), (150, 68_351));
    assert_eq!((months.values().min(), months.values().max()), (Some(&418), Some(&489)));
    let days = sizes(&out, "portfolio-daily.csv");
    assert_eq!(days.len(), 3129);
    for instances in [&months, &days] {
        assert_eq!(instances.keys().next().unwrap(), "2004-07-30");
        assert_eq!(instances.keys().next_back().unwrap(), "2016-12-30");
    }
}

/// Compares the mirror's export with as many of the per-ticker files as the mirror has.
#[test]
#[ignore = "needs APOC_MIRROR"]
fn both_quandl_routes_agree() {
    let quandl = Manifest::pinned().quandl;
    let whole = Store::Mirror(mirror()).stocks(&quandl).unwrap();
    let mut absent = quandl.tickers();
    absent.retain(|ticker| whole.tickers().all(|found| found != *ticker));
    assert_eq!((whole.tickers().count(), absent), (502, vec!["BKNG", "CBRE", "WELL"]));

    let mut tickers = Vec::new();
    for (ticker, pin) in quandl.tickers().into_iter().zip(quandl.pinned_files()) {
        if fs::exists(mirror().join(&pin.file)).unwrap() {
            files::verify(&mirror().join(&pin.file), &pin.sha256).unwrap();
            tickers.push(ticker);
        }
    }
    let some = Wiki::read_folder(&mirror().join(Quandl::FOLDER), &tickers).unwrap();
    let [from_export, from_files] = [whole, some].map(|wiki| {
        let mut table = Vec::new();
        wiki.write_monthly(&mut table).unwrap();
        String::from_utf8(table).unwrap()
    });
    let shared =
        from_export.lines().filter(|row| tickers.contains(&row.split(',').nth(1).unwrap()));
    assert!(from_files.lines().count() > 150);
    assert!(shared.eq(from_files.lines().skip(1)));
}

#[test]
#[ignore = "needs APOC_MIRROR"]
fn the_published_tables_are_copied_and_read_whole() {
    let manifest = Manifest::pinned();
    for (source, pinned, target) in [
        (Source::Pjm, manifest.pjm, "OT"),
        (Source::NordPool, manifest.nord_pool, "OT"),
        (Source::Carbon, manifest.carbon, "Carbon Intensity"),
        (Source::Bikes, manifest.bikes, "cnt"),
        (Source::Traffic, manifest.traffic, "traffic_volume"),
    ] {
        let out = prepare(source);
        let path = out.path().join(&pinned.file);
        files::verify(&path, &pinned.sha256).unwrap();
        let table = Table::read(&path, &Format::default()).unwrap();
        let last = rows(&out, &pinned.file).map(|row| number(&row[row.len() - 1]));
        assert_eq!(table.column(target).unwrap().numbers().unwrap(), last.collect::<Vec<_>>());
    }
}
