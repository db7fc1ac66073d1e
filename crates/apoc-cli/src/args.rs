//! The command line.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Parser, Subcommand};

const COLUMNS: &str = "Columns (guessed if not given)";
const DECISION: &str = "The decision";

/// Learn to make a recurring decision from a table of history.
/// Start with `apoc demo`. For your own table: init, search, backtest, decide.
#[derive(Debug, Parser)]
#[command(name = "apoc", bin_name = "apoc", version, verbatim_doc_comment)]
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
    /// Trade a battery on generated prices, beside a simple rule and a forecast
    Demo {
        #[command(flatten)]
        overrides: Overrides,
        #[command(flatten)]
        run: Run,
    },
    /// Write a commented config for a table, asking for what it cannot guess
    Init(Box<InitArgs>),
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
    /// Walk through the history as the job would have run, and show what it earned or cost
    Backtest {
        #[command(flatten)]
        config: ConfigFile,
        #[command(flatten)]
        run: Run,
        /// Add forecasts, intervals and reasons to decisions.csv, and check the intervals
        #[arg(long)]
        explain: bool,
    },
    /// Print a saved model's decisions for new rows, as CSV
    Decide {
        #[command(flatten)]
        rows: ModelAndRows,
        #[command(flatten)]
        csv: Csv,
        /// Add a line for each other variable that is not 0: a linear program's, or a store's levels
        #[arg(long)]
        all_variables: bool,
        /// Take the past targets from this table, and decide every instance of DATA
        #[arg(long, value_name = "FILE")]
        history: Option<PathBuf>,
        /// Add each item's forecast, its 80% interval, and the three columns that most moved it
        #[arg(long, conflicts_with = "trips")]
        explain: bool,
        /// In place of any warning, print no decisions and exit with 2
        #[arg(long)]
        strict: bool,
        /// Decide an instance whose input is broken in these ways, or in `all`, with only a warning
        #[arg(long, value_name = "CODE,…", value_delimiter = ',')]
        allow: Vec<String>,
        /// Use the targets that the rows already have, such as published prices, and predict the rest
        #[arg(long)]
        known: bool,
        /// Plan only the rest of the instance, from this time or item on
        #[arg(long, value_name = "TIME")]
        from: Option<String>,
        #[command(flatten)]
        plan: PlanFiles,
    },
    /// Measure what a saved model earns or costs on rows whose target is known
    Evaluate {
        #[command(flatten)]
        rows: ModelAndRows,
        /// Also score a column of forecasts that you already have
        #[arg(long, value_name = "COLUMN")]
        forecast: Option<String>,
        /// Score the plans that were issued, in this file or pattern, in place of deciding again
        #[arg(long, value_name = "FILES")]
        plans: Option<PathBuf>,
        /// Score only the newest N instances, such as those that training did not see
        #[arg(long, value_name = "N")]
        last: Option<NonZeroUsize>,
        /// Score only the instances that the model did not learn from
        #[arg(long)]
        unseen: bool,
        /// Exit with 3 if the recent regret is above its tested range, or with 2 if the data is broken
        #[arg(long)]
        check: bool,
        /// Save a table of each decision's result, and a report, in this folder
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
        /// Replace an evaluation that the folder already holds
        #[arg(long, requires = "out")]
        force: bool,
    },
    /// Print each instance's best decision, with the target column as its costs
    Solve {
        #[command(flatten)]
        config: ConfigFile,
        #[command(flatten)]
        csv: Csv,
        #[command(flatten)]
        plan: PlanFiles,
    },
    /// Write the HTML report of a run again
    Report {
        /// The folder that search, train, compare, backtest or evaluate wrote
        run: PathBuf,
    },
    /// Print a script that completes apoc's commands and flags in a shell
    Completions {
        /// The shell that will read it
        shell: clap_complete::Shell,
    },
}

#[derive(Debug, clap::Args)]
pub struct InitArgs {
    /// The table of history
    pub data: PathBuf,
    /// The config to write, or - to print it [default: named after the table]
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long)]
    pub force: bool,
    /// Ask nothing, and confirm that the guessed features are known when deciding
    #[arg(short, long)]
    pub yes: bool,
    #[command(flatten)]
    pub overrides: Overrides,
    /// The column whose value is the same in all rows of one decision
    #[arg(long, value_name = "COLUMN", help_heading = COLUMNS)]
    pub instance: Option<String>,
    /// Cut the instance column's timestamps into these
    #[arg(long, value_parser = ["day", "week", "month"], help_heading = COLUMNS)]
    pub period: Option<String>,
    /// The column that names the things to choose among
    #[arg(long, value_name = "COLUMN", help_heading = COLUMNS)]
    pub item: Option<String>,
    /// The column of the cost or value; with one row per instance, a pattern like 'cost_*'
    #[arg(long, value_name = "COLUMN", help_heading = COLUMNS)]
    pub target: Option<String>,
    /// The columns that are known when the decision is made
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = COLUMNS)]
    pub features: Option<Vec<String>>,
    /// The columns that are known only afterwards
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = COLUMNS)]
    #[arg(conflicts_with = "features")]
    pub exclude: Vec<String>,
    /// The kind of problem [default: the one that the other flags or the columns suggest]
    #[arg(long, help_heading = DECISION)]
    #[arg(value_parser = datasets::ProblemSpec::names())]
    pub kind: Option<String>,
    /// Choose this many items: a number, a share such as 5%, a time such as 4h, or a column
    #[arg(long, value_name = "N", help_heading = DECISION)]
    pub k: Option<String>,
    /// Whether those with the smallest or the largest targets are best
    #[arg(long, value_parser = ["min", "max"], help_heading = DECISION)]
    pub sense: Option<String>,
    /// Choose the most valuable items within this budget, or store this much: a number or a column
    #[arg(long, value_name = "AMOUNT", help_heading = DECISION)]
    pub capacity: Option<String>,
    /// The column of what each item takes of the budget
    #[arg(long, value_name = "COLUMN", help_heading = DECISION)]
    pub weight: Option<String>,
    /// Choose items within this limit, like exactly=11, sum=price,max=83, per=club,max=3 or
    /// where.position=DEF,min=3; may be repeated
    #[arg(long, value_name = "KEYS", help_heading = DECISION)]
    pub limit: Vec<String>,
    /// Trade through a store that buys or sells this much an hour: a number or a column
    #[arg(long, value_name = "AMOUNT", help_heading = DECISION)]
    pub power: Option<String>,
    /// The share of what the store buys that it can sell again, like 0.9
    #[arg(long, value_name = "SHARE", help_heading = DECISION)]
    pub efficiency: Option<String>,
    /// The cost of each unit that the store sells
    #[arg(long, value_name = "AMOUNT", help_heading = DECISION)]
    pub wear_cost: Option<String>,
    /// Keep the bill of a site low: the column of the energy that it uses
    #[arg(long, value_name = "COLUMN", help_heading = DECISION)]
    pub load: Option<String>,
    /// The column of the energy that the site makes
    #[arg(long, value_name = "COLUMN", help_heading = DECISION)]
    pub generation: Option<String>,
    /// The price of what the site imports: a number or a column
    #[arg(long, value_name = "AMOUNT", help_heading = DECISION)]
    pub buy_price: Option<String>,
    /// The price of what it exports
    #[arg(long, value_name = "AMOUNT", help_heading = DECISION)]
    pub sell_price: Option<String>,
    /// Order amounts: the cost of each unit of demand that is lost, as a number or a column
    #[arg(long, value_name = "AMOUNT", help_heading = DECISION)]
    pub shortage_cost: Option<String>,
    /// The cost of each unit that is left over
    #[arg(long, value_name = "AMOUNT", help_heading = DECISION)]
    pub surplus_cost: Option<String>,
    /// In place of those two, what a unit sells for
    #[arg(long, value_name = "AMOUNT", help_heading = DECISION)]
    pub price: Option<String>,
    /// With a price, what a unit costs
    #[arg(long, value_name = "AMOUNT", help_heading = DECISION)]
    pub cost: Option<String>,
    /// Run something for this long: a count of slots, a time such as 3h, or a column
    #[arg(long, value_name = "N", help_heading = DECISION)]
    pub length: Option<String>,
    /// The shortest unbroken run
    #[arg(long, value_name = "N", help_heading = DECISION)]
    pub min_run: Option<String>,
    /// The longest unbroken run
    #[arg(long, value_name = "N", help_heading = DECISION)]
    pub max_run: Option<String>,
    /// The longest time off
    #[arg(long, value_name = "N", help_heading = DECISION)]
    pub max_pause: Option<String>,
    /// The most runs; with 1, it runs in one piece
    #[arg(long, value_name = "N", help_heading = DECISION)]
    pub max_runs: Option<String>,
    /// The cost of starting a run
    #[arg(long, value_name = "AMOUNT", help_heading = DECISION)]
    pub start_cost: Option<String>,
    /// Choose the cheapest route from this node
    #[arg(long, value_name = "NODE", help_heading = DECISION)]
    pub source: Option<String>,
    /// The node where that route ends
    #[arg(long, value_name = "NODE", help_heading = DECISION)]
    pub destination: Option<String>,
    /// Solve this LP or MPS file, whose variables are the items
    #[arg(long, value_name = "FILE", help_heading = DECISION)]
    pub lp: Option<String>,
    /// Its variable that each target prices, like net_{}; or several with factors, like
    /// sell_{}=1,buy_{}=-1
    #[arg(long, value_name = "PATTERN", help_heading = DECISION)]
    pub variables: Option<String>,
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
    #[arg(long)]
    pub force: bool,
    /// Continue the interrupted run in that folder, or the last one of this config under runs/
    #[arg(long)]
    pub resume: bool,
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
    /// Change today's limits or state, like problem.start=4, or how the table is read, like
    /// data.format.decimal=comma; may be repeated
    #[arg(long, value_name = "SECTION.KEY=VALUE")]
    pub set: Vec<String>,
    /// The solver to run, if the model was trained with a command, like "python3 solver.py"
    #[arg(long, value_name = "PROGRAM ARGS", value_parser = words)]
    pub command: Option<Words>,
}

/// A command line, split as a shell would. No shell runs it.
#[derive(Debug, Clone)]
pub struct Words(pub Vec<String>);

fn words(line: &str) -> Result<Words, &'static str> {
    // On Windows a backslash is a part of a path, and escapes nothing.
    let line = if cfg!(windows) { line.replace('\\', "/") } else { line.into() };
    let words = shlex::split(&line).filter(|words| !words.is_empty());
    words.map(Words).ok_or("give a program and its arguments, and close every quote")
}

#[derive(Debug, clap::Args)]
pub struct Csv {
    /// Print ids unchanged, even those that a spreadsheet would run as formulas
    #[arg(long)]
    pub verbatim: bool,
}

#[derive(Debug, clap::Args)]
pub struct PlanFiles {
    /// Write the plan as .csv, .json or .html, whole or not at all; may be repeated
    #[arg(long, value_name = "FILE")]
    pub plan: Vec<PathBuf>,
}
