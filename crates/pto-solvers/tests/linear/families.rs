//! Small random selections, each with all its feasible decisions.

use std::sync::Arc;

use pto_solvers::{Error, Limit, Selection, SelectionBuilder, Sense};
use rand::RngExt;

pub use crate::case::*;

pub const FAMILIES: &[Family] = &[
    ("line-up", |rng| feasible(rng, line_up)),
    ("any limits", |rng| feasible(rng, any_limits)),
    ("assignment", |rng| feasible(rng, assignment)),
];

/// A selection in plain numbers.
#[derive(Debug, Clone)]
pub struct Stated {
    pub most: Vec<f64>,
    pub quantities: Vec<f64>,
    /// `(weights, lower, upper)`
    pub rows: Vec<(Vec<f64>, f64, f64)>,
    pub continuous: bool,
}

pub const OPEN: f64 = f64::INFINITY;

impl Stated {
    pub fn new(size: usize, rows: Vec<(Vec<f64>, f64, f64)>) -> Self {
        Self { most: vec![1.0; size], quantities: vec![1.0; size], rows, continuous: false }
    }

    pub fn builder(&self, sense: Sense) -> SelectionBuilder {
        let mut builder = Selection::builder(self.most.len(), sense);
        for (number, (weights, lower, upper)) in self.rows.iter().enumerate() {
            let limit = Limit::sum(format!("<{number}>"), weights.iter().copied().enumerate());
            builder = builder.limit(limit.at_least(*lower).at_most(*upper));
        }
        builder = builder.most(self.most.clone()).quantities(self.quantities.clone());
        if self.continuous { builder.continuous() } else { builder }
    }

    pub fn allows(&self, amounts: &[f64]) -> bool {
        self.rows.iter().all(|(weights, lower, upper)| {
            let sum: f64 =
                weights.iter().zip(amounts).map(|(weight, amount)| weight * amount).sum();
            lower - 1e-9 <= sum && sum <= upper + 1e-9
        })
    }

    /// Every feasible decision of whole amounts.
    pub fn enumerate(&self) -> Vec<Vec<(usize, f64)>> {
        let (mut amounts, mut found) = (vec![0.0; self.most.len()], Vec::new());
        loop {
            if self.allows(&amounts) {
                let entries = amounts.iter().zip(&self.quantities).map(|(a, q)| a * q).enumerate();
                found.push(entries.filter(|entry| entry.1 != 0.0).collect());
            }
            let Some(item) = (0..amounts.len()).find(|&at| amounts[at] + 1.0 <= self.most[at])
            else {
                return found;
            };
            amounts[..item].fill(0.0);
            amounts[item] += 1.0;
        }
    }
}

fn feasible(rng: &mut Rng, generate: fn(&mut Rng) -> Stated) -> Case {
    loop {
        let stated = generate(rng);
        let feasible = stated.enumerate();
        match stated.builder(pick(rng, &[Sense::Min, Sense::Max])).build() {
            Ok(problem) => return Case { problem: Arc::new(problem), feasible, tolerance: 2e-9 },
            Err(Error::Infeasible(_)) if feasible.is_empty() => {}
            Err(error) => panic!("{error} for {stated:?}"),
        }
    }
}

fn members(groups: &[usize], group: usize) -> Vec<f64> {
    groups.iter().map(|&of_item| f64::from(of_item == group)).collect()
}

fn line_up(rng: &mut Rng) -> Stated {
    let team = rng.random_range(2..=4);
    players(rng, 11, team, 8, 1.0)
}

/// A `team` within a budget, with bounds per position and at most `cap` from each club.
pub fn players(rng: &mut Rng, size: usize, team: usize, clubs: usize, cap: f64) -> Stated {
    let (step, team) = (pick(rng, &[0.1, 1.0, 100.0]), team as f64);
    let top = pick(rng, &[43, 130]);
    let salaries = (0..size).map(|_| step * f64::from(rng.random_range(40..top))).collect();
    let budget = step * (team * f64::from(40 + top) * rng.random_range(0.45..0.55)).round();
    let mut rows = vec![(vec![1.0; size], team, team), (salaries, -OPEN, budget)];
    for (count, lower, upper) in
        [(3, (team / 4.0).floor(), (team / 2.0).ceil()), (clubs, -OPEN, cap)]
    {
        let groups: Vec<usize> = (0..size).map(|_| rng.random_range(0..count)).collect();
        rows.extend((0..count).map(|group| (members(&groups, group), lower, upper)));
    }
    Stated::new(size, rows)
}

pub fn any_limits(rng: &mut Rng) -> Stated {
    let size = rng.random_range(0..=6);
    let row = |rng: &mut Rng| {
        let real = rng.random_bool(0.3);
        let weight = |rng: &mut Rng| {
            let plain = pick(rng, &[0.0, 1.0, 1.0, 2.0, 0.3, 5.0, -1.0]);
            if real { rng.random_range(-1.0..5.0) } else { plain }
        };
        let weights: Vec<f64> = (0..size).map(|_| weight(rng)).collect();
        let sum: f64 = weights.iter().filter(|_| rng.random()).sum();
        let bounds =
            [(-OPEN, sum), (-OPEN, sum + 1.5), (sum, OPEN), (sum, sum), (sum - 1.0, sum + 2.0)];
        let (lower, upper) = pick(rng, &bounds);
        (weights, lower, upper)
    };
    let rows = (0..rng.random_range(0..=3)).map(|_| row(rng)).collect();
    let most = (0..size).map(|_| pick(rng, &[0.0, 1.0, 1.0, 2.5, 3.0])).collect();
    let quantities = (0..size).map(|_| pick(rng, &[1.0, 1.0, 0.5, 4.0])).collect();
    Stated { most, quantities, rows, continuous: false }
}

/// Every vertex is whole, so continuous amounts have the same optimum.
fn assignment(rng: &mut Rng) -> Stated {
    let (workers, jobs) = (rng.random_range(1..=4), rng.random_range(1..=3));
    Stated { continuous: rng.random(), ..pairs(workers, jobs) }
}

/// Each job goes to one worker, and no worker has two.
pub fn pairs(workers: usize, jobs: usize) -> Stated {
    let (worker, job): (Vec<_>, Vec<_>) =
        (0..workers * jobs).map(|at| (at / jobs, at % jobs)).unzip();
    let rows = (0..workers).map(|index| (members(&worker, index), -OPEN, 1.0));
    let rows = rows.chain((0..jobs).map(|index| (members(&job, index), 1.0, 1.0)));
    Stated::new(workers * jobs, rows.collect())
}
