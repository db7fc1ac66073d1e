//! What training cannot beat by much: its matrix products, and its solves.

use std::hint::black_box;
use std::time::Instant;

use datasets::table::{Format, Table};
use datasets::{Columns, Loader, ProblemSpec};
use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};
use pto_solvers::Decision;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::Rows;
use super::rig::Contest;
use crate::Outcome;
use crate::experiment::root;
use crate::measure::Timing;

/// The seconds that faer's dense products take for `rows` rows, forward and backward, through
/// layers of these `widths` in batches of `batch`.
pub fn products(widths: &[usize], batch: usize, rows: usize) -> f64 {
    let batches = rows.div_ceil(batch);
    let mut seconds = 0.0;
    for (depth, pair) in widths.windows(2).enumerate() {
        let full = |rows, columns| Mat::<f32>::full(rows, columns, 0.5);
        let (below, above, weights) =
            (full(pair[0], batch), full(pair[1], batch), full(pair[1], pair[0]));
        let (mut outputs, mut slopes, mut gradient) =
            (above.clone(), below.clone(), weights.clone());
        let started = Instant::now();
        for _ in 0..batches {
            matmul(&mut outputs, Accum::Replace, &weights, &below, 1.0, Par::Seq);
            matmul(&mut gradient, Accum::Replace, &above, below.transpose(), 1.0, Par::Seq);
            if depth > 0 {
                matmul(&mut slopes, Accum::Replace, weights.transpose(), &above, 1.0, Par::Seq);
            }
            black_box((&outputs, &slopes, &gradient));
        }
        seconds += started.elapsed().as_secs_f64();
    }
    seconds * rows as f64 / (batches * batch) as f64
}

/// Each problem of the real tasks, under its true costs and under two kinds of prediction.
pub fn solvers() -> Outcome<Rows> {
    let mut contests = Vec::new();
    for (config, name) in [("portfolio", "Portfolio knapsack"), ("twitter", "Twitter trip")] {
        let folder = root().join("configs");
        let text = std::fs::read_to_string(folder.join(config).with_extension("toml"))?;
        let config: toml::Table = text.parse()?;
        let data = |key: &str| {
            config["data"].get(key).and_then(|value| value.as_str()).unwrap_or_default()
        };
        let mut problem: ProblemSpec = config["problem"].clone().try_into()?;
        problem.paths_mut().for_each(|path| *path = folder.join(&*path));
        let table = Table::read(&folder.join(data("path")), &Format::default())?;
        let mut columns = Columns::new(data("instance"), data("target"));
        columns.features = Some(Vec::new());
        let scenarios = Loader::new(columns, problem).solve(&table)?.1.scenarios;

        let (mut contest, mut decision) = (Contest::new(name), Decision::new());
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        for (side, kept, noise) in
            [("true costs", 1.0, 0.0), ("noisy costs", 1.0, 0.5), ("nearly equal costs", 0.0, 1e-3)]
        {
            for truth in scenarios.iter().map(|scenario| &scenario.truth) {
                let mean = truth.costs().iter().sum::<f64>() / truth.costs().len() as f64;
                let mut predict = |cost: &f64| {
                    (mean + kept * (cost - mean)) * (1.0 + noise * random.random_range(-1.0..1.0))
                };
                for task in truth.tasks() {
                    let costs: Vec<f64> = truth.costs().iter().map(&mut predict).collect();
                    let started = Instant::now();
                    task.problem().minimize(&costs, &mut decision)?;
                    let seconds = started.elapsed().as_secs_f64();
                    contest.add(side, Timing { seconds, regret: None, megabytes: 0.0 });
                }
            }
        }
        contests.push(contest);
    }
    Ok(Contest::table(&contests))
}
