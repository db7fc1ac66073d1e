//! The command line.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

/// Learn to make a recurring decision from a table of history.
/// Start with `apoc demo`.
#[derive(Debug, Parser)]
#[command(name = "apoc", version, verbatim_doc_comment)]
pub struct Args {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Debug, clap::Args)]
pub struct Common {
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// Trials at a time [default: one per core]; the result does not depend on it
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Show no progress, notes or warnings
    #[arg(short, long, global = true, conflicts_with = "verbose")]
    pub quiet: bool,
    /// Log each stage; twice, each trial
    #[arg(short, long, global = true, action = clap::ArgAction::Count)]
    pub verbose: u8,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Search on a built-in generated example, beside an l2 baseline
    Demo {
        #[command(flatten)]
        overrides: Overrides,
        #[command(flatten)]
        run: Run,
    },
    /// Find a training loss, train with it and save the model
    Search {
        #[command(flatten)]
        config: ConfigFile,
        #[command(flatten)]
        run: Run,
    },
    /// Train with the one loss that the config gives
    Train {
        #[command(flatten)]
        config: ConfigFile,
        #[command(flatten)]
        run: Run,
        /// Fit on every row, for the model that goes into use
        #[arg(long)]
        all: bool,
    },
    /// Compare methods over several seeds, tuned alike, with intervals
    Compare {
        #[command(flatten)]
        config: ConfigFile,
        #[command(flatten)]
        run: Run,
    },
    /// Print a saved model's decisions for new rows, as CSV
    Decide {
        #[command(flatten)]
        rows: ModelAndRows,
        #[command(flatten)]
        csv: Csv,
    },
    /// Measure a saved model's regret on rows whose target is known
    Evaluate {
        #[command(flatten)]
        rows: ModelAndRows,
    },
    /// Print each instance's best decision, with the target column as its costs
    Solve {
        #[command(flatten)]
        config: ConfigFile,
        #[command(flatten)]
        csv: Csv,
    },
    /// Write the HTML report of a run again
    Report {
        /// The folder that search, train or compare wrote
        run: PathBuf,
    },
}

#[derive(Debug, clap::Args)]
pub struct ConfigFile {
    /// The TOML file that describes the data and the problem
    pub config: PathBuf,
    #[command(flatten)]
    pub overrides: Overrides,
}

#[derive(Debug, clap::Args)]
pub struct Overrides {
    /// Change one config key, like train.epochs=50; may be repeated
    #[arg(long, value_name = "SECTION.KEY=VALUE")]
    pub set: Vec<String>,
}

#[derive(Debug, clap::Args)]
pub struct Run {
    /// The run folder [default: a new one under runs/; none for demo]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Replace a run that the folder already holds
    #[arg(long, requires = "out")]
    pub force: bool,
    /// Seeds everything random
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

#[derive(Debug, clap::Args)]
pub struct ModelAndRows {
    /// A model.safetensors, or the run folder that holds it
    pub model: PathBuf,
    /// A table with the columns that the model was trained on
    pub data: PathBuf,
    /// A table of trips to route, with source and destination columns
    #[arg(long, value_name = "FILE")]
    pub trips: Option<PathBuf>,
}

#[derive(Debug, clap::Args)]
pub struct Csv {
    /// Print ids unchanged, even those that a spreadsheet would run as formulas
    #[arg(long)]
    pub verbatim: bool,
}
