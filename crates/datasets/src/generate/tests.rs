use super::draws::Draws;
use super::{Error, Grid, Knapsack, Prices};

fn text(write: impl FnOnce(&mut Vec<u8>) -> Result<(), Error>) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn rows(write: impl FnOnce(&mut Vec<u8>) -> Result<(), Error>) -> Vec<Vec<f64>> {
    let cells = |line: &str| line.split(',').map(|cell| cell.parse().unwrap()).collect();
    text(write).lines().skip(1).map(cells).collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn covariance(a: &[f64], b: &[f64]) -> f64 {
    mean(&a.iter().zip(b).map(|(a, b)| a * b).collect::<Vec<_>>()) - mean(a) * mean(b)
}

/// Whether one 0/1 row of B explains all of an item's outcomes, by trying the 32 of them.
fn some_loading_fits(rows: &[&Vec<f64>], degree: i32, fits: impl Fn(f64, f64) -> bool) -> bool {
    (0..32).any(|mask| {
        rows.iter().all(|row| {
            let x = &row[row.len() - 6..];
            let signal: f64 = (0..5).filter(|j| mask >> j & 1 == 1).map(|j| x[j]).sum();
            fits((signal / 5f64.sqrt() + 3.0).powi(degree) + 1.0, x[5])
        })
    })
}

#[test]
fn normal_draws_have_the_right_moments() {
    let mut draws = Draws::new(1);
    let sample: Vec<f64> = (0..40_000).map(|_| draws.normal()).collect();
    let moment = |order| mean(&sample.iter().map(|x| x.powi(order)).collect::<Vec<_>>());
    assert!(moment(1).abs() < 0.02);
    assert!((moment(2) - 1.0).abs() < 0.03);
    assert!((moment(4) - 3.0).abs() < 0.15);
}

#[test]
fn grid_arcs_go_right_and_down() {
    let rows = rows(|out| Grid::new(0).size(3).instances(1).write(out));
    let arcs: Vec<_> = rows.iter().map(|row| format!("{}>{}", row[2], row[3])).collect();
    assert_eq!(arcs.join(" "), "0>1 0>3 1>2 1>4 2>5 3>4 3>6 4>5 4>7 5>8 6>7 7>8");
}

#[test]
fn grid_costs_follow_the_formula_within_the_noise() {
    let exact = rows(|out| Grid::new(3).degree(4).noise(0.0).instances(30).write(out));
    assert_eq!(exact.len(), 30 * 40);
    for arc in 0..40 {
        let history: Vec<_> = exact.iter().skip(arc).step_by(40).collect();
        assert!(some_loading_fits(&history, 4, |formula, cost| (formula - cost).abs() < 1e-5));
    }
    let noisy = rows(|out| Grid::new(3).degree(4).noise(0.5).instances(30).write(out));
    let ratios: Vec<f64> = noisy.iter().zip(&exact).map(|(a, b)| a[9] / b[9]).collect();
    assert!(ratios.iter().all(|ratio| (ratio - 1.0).abs() < 0.5001));
    assert!((covariance(&ratios, &ratios) - 1.0 / 12.0).abs() < 0.01);
}

#[test]
fn knapsack_values_follow_the_formula_and_weights_are_fixed() {
    let rows = rows(|out| Knapsack::new(5).noise(0.0).instances(30).write(out));
    assert_eq!(rows.len(), 30 * 48);
    for item in 0..48 {
        let history: Vec<_> = rows.iter().skip(item).step_by(48).collect();
        assert!((3.0..8.0).contains(&history[0][2]));
        assert!(history.iter().all(|row| row[2] == history[0][2]));
        let fits = |formula: f64, value| (formula * 5.0 / 3.5f64.powi(4)).ceil() == value;
        assert!(some_loading_fits(&history, 4, fits));
    }
}

#[test]
fn prices_have_a_dominant_explained_level_and_rare_spikes() {
    let rows = rows(|out| Prices::new(2).days(400).write(out));
    assert_eq!(rows.len(), 400 * 24);
    let prices: Vec<f64> = rows.iter().map(|row| row[7]).collect();
    let levels: Vec<f64> = prices.chunks(24).map(mean).collect();
    let gas: Vec<f64> = rows.iter().step_by(24).map(|row| row[2]).collect();
    let between = covariance(&levels, &levels);
    assert!(between > 0.65 * covariance(&prices, &prices));
    assert!(covariance(&levels, &gas).powi(2) > 0.75 * between * covariance(&gas, &gas));

    let shape: Vec<f64> = prices.iter().enumerate().map(|(i, p)| p - levels[i / 24]).collect();
    let spikes = shape.iter().filter(|&&excess| excess > 60.0).count();
    assert!((40..200).contains(&spikes), "{spikes} spikes");
    let net_load: Vec<f64> = rows.iter().map(|row| row[4] - row[5] - row[6]).collect();
    assert!(covariance(&shape, &net_load) > 20.0);
}

#[test]
fn more_instances_only_append_and_seeds_differ() {
    let tables = |seed, count| {
        [
            text(|out| Grid::new(seed).instances(count).write(out)),
            text(|out| Knapsack::new(seed).instances(count).write(out)),
            text(|out| Prices::new(seed).days(count).write(out)),
        ]
    };
    for ((short, long), other) in tables(1, 2).iter().zip(tables(1, 3)).zip(tables(2, 2)) {
        assert!(long.starts_with(short) && long.len() > short.len());
        assert_ne!(*short, other);
    }
}

/// Published figures rest on these streams, so a change of platform or dependency must not move them.
#[test]
fn the_streams_are_pinned() {
    let last = |table: String| table.lines().last().unwrap().to_owned();
    let rows = [
        last(text(|out| Grid::new(0).instances(3).write(out))),
        last(text(|out| Knapsack::new(0).instances(3).write(out))),
        last(text(|out| Prices::new(0).days(3).write(out))),
    ];
    assert_eq!(
        rows,
        [
            "2,39,23,24,-0.310241,0.13556,-1.549927,0.659577,1.251627,6347.178996",
            "2,47,3.83,-0.754015,0.17795,0.197092,0.154533,-2.261963,1",
            "3,23,42.09,17.6,36.96,5.01,0.00,101.06"
        ]
    );
}

#[test]
fn bad_settings_are_named_and_write_nothing() {
    let mut out = Vec::new();
    let outcomes = [
        ("size", Grid::new(0).size(1).write(&mut out)),
        ("size", Grid::new(0).size(usize::MAX).write(&mut out)),
        ("degree", Grid::new(0).degree(0).write(&mut out)),
        ("noise", Knapsack::new(0).noise(f64::NAN).write(&mut out)),
        ("items", Knapsack::new(0).items(0).write(&mut out)),
    ];
    for (setting, outcome) in outcomes {
        assert!(matches!(outcome, Err(Error::Setting { name, .. }) if name == setting));
    }
    assert!(out.is_empty());
}
