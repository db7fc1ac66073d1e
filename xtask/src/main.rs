//! Project tasks: fetch the benchmark data, reproduce the paper.

mod fetch;

use std::process::ExitCode;

use clap::Parser;

/// Project tasks.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Download the real benchmarks and prepare their tables
    FetchData(fetch::FetchData),
    /// Write the synthetic benchmarks' tables
    Generate(fetch::Generate),
}

fn main() -> ExitCode {
    let outcome: Result<(), Box<dyn std::error::Error>> = match Task::parse() {
        Task::FetchData(task) => task.run().map_err(Into::into),
        Task::Generate(task) => task.run().map_err(Into::into),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
