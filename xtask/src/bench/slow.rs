//! The search with a slow solver: how often it asks, what that costs in regret, and its time limit.

use std::fmt::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use apoc_run::{Config, Job, Output, Request, Scoring, Summary};
use apoc_search::Estimate;
use datasets::OwnSolver;
use pto_solvers::{Decision, Knapsack, Problem, Sense, Storage, StorageOptions, TopK};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::rig::Rig;
use super::{Rows, duration};
use crate::Outcome;
use crate::experiment::root;

const DAYS: usize = 150;
const SEEDS: u64 = 5;
const HOURS: usize = 24;
/// What the slow solver declares.
const SOLVE_TIME: Duration = Duration::from_millis(100);
const CONFIG: &str = "[data]
path = 'days.csv'
instance = 'day'
item = 'hour'
target = 'price'
ordered = true
features = ['hour', 'weekday', 'system_load', 'zone_load', 'yesterday', 'last_week']
[model]
kind = 'mlp'
[problem]
kind = 'command'
command = ['none']
sense = 'max'";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Battery,
    TopK,
    /// Its weights change every day, so no decision serves two days.
    Knapsack,
}

/// A built-in solver that is counted, and may pass for a slow one.
#[derive(Debug)]
struct Disguised {
    problem: Box<dyn Problem>,
    disguise: Disguise,
}

#[derive(Clone, Debug, Default)]
struct Disguise {
    solves: Arc<AtomicUsize>,
    declared: Option<Duration>,
    waits: Duration,
}

impl Problem for Disguised {
    fn size(&self) -> usize {
        self.problem.size()
    }

    fn sense(&self) -> Sense {
        self.problem.sense()
    }

    fn minimize(&self, costs: &[f64], decision: &mut Decision) -> pto_solvers::Result<bool> {
        self.disguise.solves.fetch_add(1, Ordering::Relaxed);
        std::thread::sleep(self.disguise.waits);
        self.problem.minimize(costs, decision)
    }

    fn ignores_scale(&self) -> bool {
        self.problem.ignores_scale()
    }

    fn effort(&self) -> f64 {
        self.disguise
            .declared
            .map_or_else(|| self.problem.effort(), |declared| declared.as_nanos() as f64)
    }
}

impl Kind {
    fn solver(self, disguise: &Disguise) -> OwnSolver {
        let disguise = disguise.clone();
        OwnSolver::new(move |_, data| {
            let weights = data.get("weight").and_then(|list| list.as_array()).into_iter().flatten();
            let problem = self.problem(weights.filter_map(|weight| weight.as_f64()).collect());
            let problem = problem.expect("the benchmark's problems are sound");
            Arc::new(Disguised { problem, disguise: disguise.clone() })
        })
    }

    fn problem(self, weights: Vec<f64>) -> pto_solvers::Result<Box<dyn Problem>> {
        let battery = StorageOptions::new(4.0, 1.0).with_efficiency(0.9).with_wear_cost(2.0);
        Ok(match self {
            Self::Battery => Box::new(Storage::new(&[1.0; HOURS], &battery)?),
            Self::TopK => Box::new(TopK::new(HOURS, 4, Sense::Max)?),
            Self::Knapsack => Box::new(Knapsack::new(weights, 40.0)?),
        })
    }

    fn search(self, rig: &Rig, job: &mut Job, setting: Option<String>) -> Outcome<Summary> {
        let columns = if self == Self::Knapsack { "\ncolumns = ['weight']" } else { "" };
        let (text, file) = (format!("{CONFIG}{columns}"), rig.scratch.path().join("task.toml"));
        job.output = Output::Replacing(rig.scratch.path().join("run"));
        Ok(job.search(&Config::parse(&text, &file, setting.as_slice())?)?)
    }
}

/// Each seed searches on its own 150 days of PJM's prices, and is scored on all the other days.
pub fn solves(rig: &Rig) -> Outcome<Rows> {
    let header = ["Problem", "Solves", "Without a pool", "Regret", "Without", "Change"];
    let mut rows = vec![header.map(String::from).to_vec()];
    for kind in [Kind::Battery, Kind::TopK, Kind::Knapsack] {
        let (mut solves, mut regrets) = ([0; 2], [Vec::new(), Vec::new()]);
        for seed in 0..SEEDS {
            let mut request = Request::new(draw_days(rig, seed)?);
            request.solver = Some(kind.solver(&Disguise::default()));
            for (side, declared) in [Some(SOLVE_TIME), None].into_iter().enumerate() {
                let (mut job, disguise) =
                    (Job::default(), Disguise { declared, ..Disguise::default() });
                (job.seed, job.solver) = (seed, Some(kind.solver(&disguise)));
                let saved = kind.search(rig, &mut job, None)?.model.ok_or("no model was saved")?;
                solves[side] = solves[side].max(disguise.solves.load(Ordering::Relaxed));
                let model = apoc_run::open_model(&saved)?;
                let scored = apoc_run::evaluate(&model, &request, &Scoring::default())?;
                regrets[side].push([scored.test.mean]);
            }
        }
        let [with, without] = [0, 1].map(|side| Estimate::new(&regrets[side], 1).mean);
        let change = Estimate::difference(&regrets[0], &regrets[1], 1);
        let [mean, high] = [change.mean, change.interval[1]].map(|amount| 100.0 * amount / without);
        rows.push(vec![
            format!("{kind:?}"),
            solves[0].to_string(),
            solves[1].to_string(),
            format!("{with:.3}"),
            format!("{without:.3}"),
            format!("{mean:+.1}% ± {:.1}", high - mean),
        ]);
    }
    Ok(rows)
}

/// Whole jobs on two threads, from reading the table to writing the report.
pub fn time_limits(rig: &Rig) -> Outcome<Rows> {
    let header = ["Work", "Limit", "Taken", "Share", "Trials", "Baseline"];
    let mut rows = vec![header.map(String::from).to_vec()];
    let mut add = |work: String, limit: f64, taken: f64, summary: Summary| {
        let (share, trials) = (format!("{:.2}", taken / limit), summary.trials.to_string());
        let baseline = summary.baseline.is_some().to_string();
        rows.push(vec![work, duration(limit), duration(taken), share, trials, baseline]);
    };
    for (config, limit) in [("energy", 2.0), ("scheduling", 5.0)] {
        let settings = format!("model.kind=mlp search.time_limit={limit}");
        let ran = rig.job("search", config, &settings, 2)?;
        add(config.into(), limit, ran.whole.seconds, serde_json::from_value(ran.printed)?);
    }
    draw_days(rig, 0)?;
    for (milliseconds, is_declared, limit) in
        [(10, true, 10.0), (10, false, 10.0), (100, true, 20.0), (100, true, 40.0)]
    {
        let waits = Duration::from_millis(milliseconds);
        let disguise =
            Disguise { declared: is_declared.then_some(waits), waits, ..Disguise::default() };
        let (mut job, started) = (Job::default(), Instant::now());
        (job.threads, job.solver) = (Some(2), Some(Kind::Knapsack.solver(&disguise)));
        let summary =
            Kind::Knapsack.search(rig, &mut job, Some(format!("search.time_limit={limit}")))?;
        let work = format!("{waits:?} a solve{}", if is_declared { "" } else { ", undeclared" });
        add(work, limit, started.elapsed().as_secs_f64(), summary);
    }
    Ok(rows)
}

/// Writes [`DAYS`] random days as `days.csv`, and gives the path of the others.
fn draw_days(rig: &Rig, seed: u64) -> Outcome<PathBuf> {
    let path = root().join("datasets/PJM.csv");
    let text = std::fs::read_to_string(&path).map_err(|cause| {
        format!("{}: {cause}; run `cargo xtask fetch-data pjm`", path.display())
    })?;
    let hours: Vec<Vec<&str>> =
        text.lines().skip(1).map(|line| line.split(',').collect()).collect();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut days: Vec<usize> = (7..hours.len() / HOURS).collect();
    days.shuffle(&mut random);
    for (name, days) in [("days.csv", &days[..DAYS]), ("others.csv", &days[DAYS..])] {
        let mut table = String::from(
            "day,hour,weekday,system_load,zone_load,price,yesterday,last_week,weight\n",
        );
        for (id, day) in days.iter().enumerate() {
            for hour in 0..HOURS {
                let [now, yesterday, last_week] =
                    [0, 1, 7].map(|lag| &hours[(day - lag) * HOURS + hour]);
                let (known, weight) = (now[1..].join(","), 3 + 2 * random.random_range(0..3));
                let past = [yesterday[3], last_week[3]].join(",");
                writeln!(table, "{id},{hour},{},{known},{past},{weight}", day % 7)?;
            }
        }
        std::fs::write(rig.scratch.path().join(name), table)?;
    }
    Ok(rig.scratch.path().join("others.csv"))
}
