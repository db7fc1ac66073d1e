//! Runs a command's job and prints its result.

use std::io::{self, BufWriter, Write};

use apoc_run::{Cells, Config, Job, Output};
use serde::Serialize;

use crate::args::{Command, Common, ConfigFile, Csv, Run};
use crate::progress::Progress;
use crate::text;

pub enum Failure {
    Job(apoc_run::Error),
    Output(io::Error),
}

impl From<apoc_run::Error> for Failure {
    fn from(error: apoc_run::Error) -> Self {
        Self::Job(error)
    }
}

pub fn run(command: &Command, common: &Common, progress: &Progress) -> Result<(), Failure> {
    let job = |run: &Run, default: Output| {
        let mut job = Job::default();
        job.seed = run.seed;
        job.threads = common.threads.map(usize::from);
        job.observer = progress;
        job.output =
            run.out.clone().map_or(default, if run.force { Output::Replacing } else { Output::In });
        job
    };
    let saving = |run: &Run| job(run, Output::Under("runs".into()));
    let printer = Printer { json: common.json, progress };
    match command {
        Command::Demo { overrides, run } => {
            printer.print(&job(run, Output::None).demo(&overrides.set)?, text::demo)
        }
        Command::Search { config, run } => {
            printer.print(&saving(run).search(&load(config)?)?, text::summary)
        }
        Command::Train { config, run, all: false } => {
            printer.print(&saving(run).train(&load(config)?)?, text::summary)
        }
        Command::Train { config, run, all: true } => {
            printer.print(&saving(run).train_on_all(&load(config)?)?, text::summary)
        }
        Command::Compare { config, run } => {
            printer.print(&saving(run).compare(&load(config)?)?, text::comparison)
        }
        Command::Decide { rows, csv } => {
            let decisions = apoc_run::decide(
                &apoc_run::open_model(&rows.model)?,
                &rows.data,
                rows.trips.as_deref(),
            )?;
            if !decisions.forecasts {
                progress.note("the predictions are scores that lead to good decisions, not forecasts of the target");
            }
            if decisions.unproven > 0 {
                tracing::warn!(
                    "{} decisions are feasible but not proven best under the predictions",
                    decisions.unproven
                );
            }
            printer.print(&decisions, |out, decisions| match rows.trips {
                Some(_) => decisions.write_routes_csv(out, cells(csv)),
                None => decisions.write_csv(out, cells(csv)),
            })
        }
        Command::Evaluate { rows } => {
            let evaluation = apoc_run::evaluate(
                &apoc_run::open_model(&rows.model)?,
                &rows.data,
                rows.trips.as_deref(),
            )?;
            printer.print(&evaluation, text::evaluation)
        }
        Command::Solve { config, csv } => printer
            .print(&apoc_run::solve(&load(config)?)?, |out, solutions| {
                solutions.write_csv(out, cells(csv))
            }),
        Command::Report { run } => printer
            .print(&apoc_run::report(run)?, |out, written| text::report(out, &written.report)),
    }
}

fn load(file: &ConfigFile) -> apoc_run::Result<Config> {
    Config::load(&file.config, &file.overrides.set)
}

fn cells(csv: &Csv) -> Cells {
    if csv.verbatim { Cells::Verbatim } else { Cells::Guarded }
}

struct Printer<'a> {
    json: bool,
    progress: &'a Progress,
}

impl Printer<'_> {
    fn print<T: Serialize>(
        &self,
        result: &T,
        as_text: impl FnOnce(&mut dyn Write, &T) -> io::Result<()>,
    ) -> Result<(), Failure> {
        self.progress.clear();
        let mut out = BufWriter::new(io::stdout().lock());
        let written = if self.json {
            serde_json::to_writer(&mut out, result)
                .map_err(io::Error::from)
                .and_then(|()| writeln!(out))
        } else {
            as_text(&mut out, result)
        };
        written.and_then(|()| out.flush()).map_err(Failure::Output)
    }
}
