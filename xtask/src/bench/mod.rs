//! `cargo xtask bench`: the tables of docs/benchmarks/performance.md.

mod alone;
mod highs;
mod history;
mod limits;
mod load;
mod programs;
mod rig;
mod searches;
mod selections;
mod slots;
mod slow;
mod trees;
mod versus;

use std::path::PathBuf;

use clap::ValueEnum;

use crate::Outcome;
use crate::experiment::{binary, markdown};
pub use rig::Rig;

/// A table whose first row is its header.
type Rows = Vec<Vec<String>>;

#[derive(clap::Args)]
pub struct Bench {
    /// The parts to run [default: all]
    parts: Vec<Benchmark>,
    /// How many times each side runs; the median counts
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    repeats: u8,
    /// A Python that has the peers and apoc [default: a new environment under target/peers]
    #[arg(long, value_name = "FILE")]
    python: Option<PathBuf>,
    /// For `problems`: a fantasy basketball table, as docs/benchmarks/performance.md describes
    #[arg(long, value_name = "FILE")]
    players: Option<PathBuf>,
    /// Use this apoc binary, and build none
    #[arg(long, value_name = "FILE")]
    apoc: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Benchmark {
    /// An epoch of SEM-O, beside PyTorch and the bare matrix products
    Epochs,
    /// Trees with l2, beside LightGBM
    Trees,
    /// The paper's search and the default one, beside the paper's in PyTorch
    Search,
    /// SPO+ on a grid and a knapsack, beside PyEPO
    SpoPlus,
    /// Our SPO+ in a PyTorch loop, beside PyEPO's
    TorchLoss,
    /// A search on two Dask workers, beside two threads
    Cluster,
    /// The search of a loss on one thread and on two
    Threads,
    /// The search for a battery and a line-up, beside that for top-k
    Problems,
    /// The solves and the regret of a search with a slow solver, beside one with a quick solver
    Pool,
    /// How long a search with a time limit takes
    TimeLimits,
    /// Ten times the instances, and ten times the items
    Scaling,
    /// The search of a loss on the daily portfolio
    Daily,
    /// Loading a million rows, plain and with a zone and a series
    Load,
    /// Deciding one day
    Decide,
    /// Training on 20,000 products, and on a tenth of the rows
    Products,
    /// Deciding one day from its history, with the default search's model
    History,
    /// One solve of the real portfolio and Twitter tasks
    Solvers,
    /// One solve of a line-up and of other selections, beside HiGHS
    Selections,
    /// Linear and integer programs with HiGHS, beside highspy; needs the feature `highs`
    Highs,
    /// One solve of storage and of a schedule, beside warm-started HiGHS
    Slots,
}

impl Bench {
    pub fn run(&self) -> Outcome {
        let rig =
            Rig::new(binary(self.apoc.as_deref())?, self.python.clone(), self.repeats.into())?;
        let is_built =
            |benchmark: &Benchmark| *benchmark != Benchmark::Highs || cfg!(feature = "highs");
        let wanted = |benchmark: &&Benchmark| {
            (self.parts.is_empty() && is_built(benchmark)) || self.parts.contains(benchmark)
        };
        for benchmark in Benchmark::value_variants().iter().filter(wanted) {
            let rows = match benchmark {
                Benchmark::Epochs => versus::epochs(&rig),
                Benchmark::Trees => trees::beside_lightgbm(&rig),
                Benchmark::Search => versus::search(&rig),
                Benchmark::SpoPlus => versus::spo_plus(&rig),
                Benchmark::TorchLoss => {
                    versus::within_python(&rig, "loop", ["apoc", "gurobi", "or-tools"])
                }
                Benchmark::Cluster => versus::within_python(&rig, "cluster", ["dask", "threads"]),
                Benchmark::Threads => alone::threads(&rig),
                Benchmark::Problems => searches::beside_top_k(&rig, self.players.as_deref()),
                Benchmark::Pool => slow::solves(&rig),
                Benchmark::TimeLimits => slow::time_limits(&rig),
                Benchmark::Scaling => alone::scaling(&rig),
                Benchmark::Daily => alone::daily(&rig),
                Benchmark::Load => load::million_rows(&rig),
                Benchmark::Decide => alone::decide(&rig),
                Benchmark::Products => history::products(&rig),
                Benchmark::History => history::decide(&rig),
                Benchmark::Solvers => limits::solvers(),
                Benchmark::Selections => selections::beside_highs(&rig),
                Benchmark::Highs => highs::beside_highspy(&rig),
                Benchmark::Slots => slots::beside_highs(&rig),
            };
            println!("{}", markdown(&rows?));
        }
        Ok(())
    }
}

fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    let at = |position: usize| values.get(position).copied().unwrap_or(f64::NAN);
    (at(values.len() / 2) + at(values.len().saturating_sub(1) / 2)) / 2.0
}

fn duration(seconds: f64) -> String {
    match seconds {
        ..1e-6 => format!("{:.2} µs", 1e6 * seconds),
        ..1e-3 => format!("{:.1} µs", 1e6 * seconds),
        ..1.0 => format!("{:.1} ms", 1e3 * seconds),
        _ => format!("{seconds:.2} s"),
    }
}
