//! The `apoc` command, for its binary and for the Python package's.

mod args;
mod commands;
mod init;
mod progress;
mod signals;
mod text;

use std::ffi::OsString;
use std::io::{ErrorKind, Write};

use clap::{CommandFactory, Parser};

use args::Args;
use commands::Failure;

const SUCCESS: u8 = 0;
const FAILURE: u8 = 1;
/// The exit status for bad usage or input, which clap uses too.
const BAD_INPUT: u8 = 2;
/// That of `evaluate --check` for a model that needs training again.
const HIGH_REGRET: u8 = 3;

/// Runs the command line `words`, of which the first names the program, and gives the exit status.
/// It takes over the process: its signals, its logging and, for a mistake in `words`, its end.
pub fn run(words: impl IntoIterator<Item = OsString>) -> u8 {
    let args = Args::parse_from(words);
    let progress = progress::start(&args.common);
    let outcome = match &args.command {
        Some(command) => commands::run(command, &args.common, &progress),
        None => Args::command().print_help().map_err(Failure::Output),
    };
    progress.clear();
    let (message, status) = match outcome {
        Ok(()) => return SUCCESS,
        Err(Failure::HighRegret) => return HIGH_REGRET,
        // The reader has all that it wanted, as `head` does.
        Err(Failure::Output(error)) if error.kind() == ErrorKind::BrokenPipe => {
            return SUCCESS;
        }
        Err(Failure::Output(error)) => (format!("cannot write the results ({error})"), FAILURE),
        Err(Failure::Job(
            error @ (apoc_run::Error::Input(_) | apoc_run::Error::Refused { .. }),
        )) => (error.to_string(), BAD_INPUT),
        Err(Failure::Job(error @ apoc_run::Error::Interrupted { .. })) => {
            (error.to_string(), signals::INTERRUPTED)
        }
        Err(Failure::Job(error)) => (error.to_string(), FAILURE),
    };
    // With standard error closed too, the status is all that is left to say.
    let _ = writeln!(std::io::stderr(), "error: {message}");
    status
}
