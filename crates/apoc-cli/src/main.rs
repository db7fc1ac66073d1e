//! The `apoc` command.

mod args;
mod commands;
mod init;
mod progress;
mod signals;
mod text;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use args::Args;
use commands::Failure;

/// The exit status for bad usage or input, which clap uses too.
const BAD_INPUT: u8 = 2;
/// That of `evaluate --check` for a model that needs training again.
const HIGH_REGRET: u8 = 3;

fn main() -> ExitCode {
    let args = Args::parse();
    let progress = progress::start(&args.common);
    let outcome = match &args.command {
        Some(command) => commands::run(command, &args.common, &progress),
        None => Args::command().print_help().map_err(Failure::Output),
    };
    progress.clear();
    let (message, status) = match outcome {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::HighRegret) => return HIGH_REGRET.into(),
        // The reader has all that it wanted, as `head` does.
        Err(Failure::Output(error)) if error.kind() == ErrorKind::BrokenPipe => {
            return ExitCode::SUCCESS;
        }
        Err(Failure::Output(error)) => {
            (format!("cannot write the results ({error})"), ExitCode::FAILURE)
        }
        Err(Failure::Job(
            error @ (apoc_run::Error::Input(_) | apoc_run::Error::Refused { .. }),
        )) => (error.to_string(), BAD_INPUT.into()),
        Err(Failure::Job(error @ apoc_run::Error::Interrupted { .. })) => {
            (error.to_string(), signals::INTERRUPTED.into())
        }
        Err(Failure::Job(error)) => (error.to_string(), ExitCode::FAILURE),
    };
    // With standard error closed too, the status is all that is left to say.
    let _ = writeln!(std::io::stderr(), "error: {message}");
    status
}
