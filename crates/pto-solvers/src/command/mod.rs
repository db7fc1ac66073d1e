//! The user's own solver, as a child process that speaks JSON lines.

mod child;
mod protocol;

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde_json::{Map, Value};

use self::child::{Child, Failure};
use crate::error::check_values;
use crate::{Decision, Error, Problem, Result, Sense};

/// How to start a solver, and the copies of it that are running.
///
/// A copy starts, without a shell, whenever a solve finds none idle, so there are as many as there
/// are threads solving at once. Dropping this closes their input, and ends those that do not exit.
#[derive(Debug)]
pub struct SolverCommand {
    argv: Vec<String>,
    directory: Option<PathBuf>,
    time_limit: Duration,
    solve_time: Duration,
    fixed_part: bool,
    idle: Mutex<Vec<Child>>,
    requests: AtomicU64,
}

impl SolverCommand {
    /// The program and its arguments. Nothing starts until the first solve.
    pub fn new(argv: impl IntoIterator<Item = impl Into<String>>) -> Result<Self> {
        let argv: Vec<String> = argv.into_iter().map(Into::into).collect();
        if argv.first().is_none_or(String::is_empty) {
            return Err(Error::Invalid(
                "the command is empty; give a program and then its arguments".into(),
            ));
        }
        Ok(Self {
            argv,
            directory: None,
            time_limit: Duration::from_secs(60),
            solve_time: Duration::from_millis(1),
            fixed_part: false,
            idle: Mutex::default(),
            requests: AtomicU64::new(0),
        })
    }

    /// Runs it in `directory`, where a relative path to the program starts too.
    pub fn with_directory(self, directory: impl Into<PathBuf>) -> Self {
        Self { directory: Some(directory.into()), ..self }
    }

    /// The longest wait for one answer, start-up included; a minute by default.
    pub fn with_time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// What a solve typically takes, for [`Problem::effort`]; a millisecond by default.
    pub fn with_solve_time(self, solve_time: Duration) -> Self {
        Self { solve_time, ..self }
    }

    /// Whether answers may have a `fixed` part of the objective, which no item accounts for.
    pub fn with_fixed_part(self, fixed_part: bool) -> Self {
        Self { fixed_part, ..self }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Child>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Sends one line and hands the answer to `read`. A copy that fails in any way is ended, since
    /// its next line could belong to this request.
    fn ask<T>(
        &self,
        request: String,
        read: impl FnOnce(&str) -> std::result::Result<T, String>,
    ) -> Result<T> {
        let name = self.argv.join(" ");
        let running = self.idle().pop();
        let start = || Child::start(&self.argv, self.directory.as_deref());
        let child = running.map_or_else(start, Ok).map_err(|cause| {
            Error::Solver(format!(
                "the command `{name}` cannot be started ({cause}); no shell reads it, so give the \
                 program's path and each argument separately"
            ))
        })?;
        let (cause, status_matters) = match child.ask(request, self.time_limit) {
            Ok(line) => match read(&line) {
                Ok(answer) => {
                    self.idle().push(child);
                    return Ok(answer);
                }
                Err(cause) => (cause, false),
            },
            Err(Failure::TimedOut) => {
                let limit = self.time_limit;
                let remedy = "raise the time limit, and flush the output after each answer";
                (format!("gave no answer within {limit:?}; {remedy}"), false)
            }
            Err(Failure::Endless) => {
                ("wrote an endless line; end each answer with a line break".into(), false)
            }
            Err(Failure::Closed) => (
                "stopped without answering; have it answer every line until its input ends".into(),
                true,
            ),
        };
        let (status, stderr) = child.finish();
        let mut message = format!("the command `{name}` {cause}");
        if let Some(status) = status.filter(|_| status_matters) {
            message += &format!(" ({status})");
        }
        if !stderr.is_empty() {
            message += &format!("\nIts standard error ended with:\n{stderr}");
        }
        Err(Error::Solver(message))
    }
}

/// One instance of a problem that a [`SolverCommand`] solves.
///
/// A request is one line, `{"id": 0, "sense": "max", "items": ["a", "b"], "values": [1.5, -2.0],
/// "data": {}}`, and so is its answer, `{"id": 0, "decision": [1, 0]}`. Results repeat only if the
/// solver gives equal answers to equal values.
#[derive(Debug)]
pub struct CommandProblem {
    command: Arc<SolverCommand>,
    sense: Sense,
    items: Vec<String>,
    data: Map<String, Value>,
}

impl CommandProblem {
    /// The instance with these named `items`.
    pub fn new(
        command: impl Into<Arc<SolverCommand>>,
        sense: Sense,
        items: &[impl AsRef<str>],
    ) -> Self {
        let items = items.iter().map(|item| item.as_ref().into()).collect();
        Self { command: command.into(), sense, items, data: Map::new() }
    }

    /// Sends `value` under `data.NAME` in every request, such as a list of weights.
    pub fn with_data(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.data.insert(name.into(), value.into());
        self
    }
}

impl Problem for CommandProblem {
    fn size(&self) -> usize {
        self.items.len()
    }

    fn sense(&self) -> Sense {
        self.sense
    }

    fn minimize(&self, costs: &[f64], decision: &mut Decision) -> Result<bool> {
        check_values(costs, self.items.len())?;
        let id = self.command.requests.fetch_add(1, Ordering::Relaxed);
        let request = protocol::request(self, id, costs);
        self.command.ask(request, |line| protocol::read_answer(self, id, line, decision))
    }

    fn ignores_scale(&self) -> bool {
        !self.command.fixed_part
    }

    fn effort(&self) -> f64 {
        self.command.solve_time.as_secs_f64() * 1e9 + 20_000.0 + 500.0 * self.items.len() as f64
    }
}
