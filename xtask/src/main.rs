//! Project tasks: fetch the benchmark data, run the experiments, build the archive.

mod bench;
mod dist;
mod experiment;
mod fetch;
mod measure;
mod reproduce;
mod results;

use std::process::ExitCode;

use clap::Parser;

/// A task's errors are only ever shown.
type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// Project tasks.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Download the real benchmarks and prepare their tables
    FetchData(fetch::FetchData),
    /// Write the synthetic benchmarks' tables
    Generate(fetch::Generate),
    /// Reproduce the paper: Table 1, Figures 2 to 4 and Theorem 1
    Reproduce(reproduce::Reproduce),
    /// Measure every method on every task, with the ablation and the study of policies
    Results(results::Results),
    /// Time apoc beside PyTorch and PyEPO
    Bench(bench::Bench),
    /// Build an archive of the apoc command, its manual and its examples
    Dist(dist::Dist),
}

fn main() -> ExitCode {
    let outcome: Outcome = match Task::parse() {
        Task::FetchData(task) => task.run().map_err(Into::into),
        Task::Generate(task) => task.run().map_err(Into::into),
        Task::Reproduce(task) => task.run(),
        Task::Results(task) => task.run(),
        Task::Bench(task) => task.run(),
        Task::Dist(task) => task.run(),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
