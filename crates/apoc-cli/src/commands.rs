//! Runs a command's job and prints its result.

use std::io::{self, BufWriter, Write};

use apoc_run::{Cells, Config, Job, Output, Request, Scoring, WarningCode, open_model};
use clap::CommandFactory;
use serde::Serialize;

use crate::args::{Args, Command, Common, ConfigFile, Csv, ModelAndRows, Run};
use crate::progress::Progress;
use crate::{init, text};

pub enum Failure {
    Job(apoc_run::Error),
    Output(io::Error),
    /// The results are printed, and `evaluate --check` found the regret too high.
    HighRegret,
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
        job.resume = run.resume;
        job.stop = progress.signals.stop.clone();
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
        Command::Init(args) => printer.print(&init::run(args, common)?, text::starter),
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
        Command::Backtest { config, run, explain } => {
            let mut config = load(config)?;
            config.backtest.explain |= explain;
            printer.print(&saving(run).backtest(&config)?, text::backtest)
        }
        Command::Decide {
            rows,
            csv,
            all_variables,
            history,
            explain,
            strict,
            allow,
            known,
            from,
            plan,
        } => {
            let model = open_model(&rows.model)?;
            let mut request = request(rows);
            (request.history, request.explain, request.strict) =
                (history.clone(), *explain, *strict);
            request.allow = WarningCode::named(allow).map_err(apoc_run::Error::from)?;
            (request.known, request.from) = (*known, from.clone());
            (request.plans, request.cells) = (plan.plan.clone(), cells(csv));
            let outcome = apoc_run::decide(&model, &request);
            let (mut decisions, refusal) = match outcome {
                Ok(decisions) => (decisions, None),
                // A header alone would pass for a plan.
                Err(apoc_run::Error::Refused { message, decisions, .. })
                    if common.json || !decisions.rows.is_empty() =>
                {
                    (*decisions, Some(apoc_run::Error::Input(message)))
                }
                Err(error) => return Err(error.into()),
            };
            if *all_variables && !common.json {
                decisions.rows.append(&mut decisions.variables);
            }
            if let Some(first) =
                decisions.variables.first().filter(|_| !common.json && plan.plan.is_empty())
            {
                progress.note(&match model.schema.problem.is_in_time() {
                    true => "--all-variables also lists the store's levels".into(),
                    false => format!(
                        "the decisions also use variables that have no row, such as `{}`, at the \
                         LP file's coefficients; --all-variables lists them",
                        first.item
                    ),
                });
            }
            if decisions.history > 0 {
                let count = decisions.history;
                progress.note(&format!("{count} instances have targets, and served as history"));
            }
            if *explain && model.forecaster.is_none() && !model.schema.problem.needs_distributions()
            {
                progress.note("this model has no forecaster, so there are only reasons; train it again with explain.forecast on");
            } else if !decisions.forecasts && !explain && !known {
                progress.note("the predictions are scores that lead to good decisions, not forecasts of the target; --explain adds those");
            }
            printer.print(&decisions, |out, decisions| match rows.trips {
                Some(_) => decisions.write_routes_csv(out, cells(csv)),
                None => decisions.write_csv(out, cells(csv)),
            })?;
            refusal.map_or(Ok(()), |refusal| Err(refusal.into()))
        }
        Command::Evaluate { rows, forecast, plans, last, unseen, check, out, force } => {
            let mut scoring = Scoring::default();
            (scoring.forecast, scoring.last) = (forecast.clone(), last.map(usize::from));
            scoring.plans.clone_from(plans);
            (scoring.unseen, scoring.run) = (*unseen, apoc_run::run_of(&rows.model));
            scoring.output = out
                .clone()
                .map_or(Output::None, if *force { Output::Replacing } else { Output::In });
            let evaluation =
                apoc_run::evaluate(&open_model(&rows.model)?, &request(rows), &scoring)?;
            printer.print(&evaluation, text::evaluation)?;
            let broken = evaluation.warnings.iter().find(|warning| warning.code.is_broken());
            if let Some(broken) = broken.filter(|_| *check) {
                let message = format!("--check found a fault in the data: {}", broken.message);
                return Err(apoc_run::Error::Input(message).into());
            }
            match *check && evaluation.recent.is_some_and(|recent| recent.above) {
                true => Err(Failure::HighRegret),
                false => Ok(()),
            }
        }
        Command::Solve { config, csv, plan } => printer.print(
            &apoc_run::solve_into(&load(config)?, &plan.plan, cells(csv))?,
            |out, solutions| solutions.write_csv(out, cells(csv)),
        ),
        Command::Report { run } => printer
            .print(&apoc_run::report(run)?, |out, written| text::report(out, &written.report)),
        Command::Completions { shell } => {
            // clap_complete panics on a closed pipe, so it writes to memory.
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Args::command(), "apoc", &mut script);
            io::stdout().write_all(&script).map_err(Failure::Output)
        }
    }
}

fn load(file: &ConfigFile) -> apoc_run::Result<Config> {
    Config::load(&file.config, &file.overrides.set)
}

fn request(rows: &ModelAndRows) -> Request {
    let mut request = Request::new(&rows.data);
    (request.trips, request.overrides) = (rows.trips.clone(), rows.set.clone());
    request.command = rows.command.clone().map(|words| words.0);
    request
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
