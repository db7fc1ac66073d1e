use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pto_solvers::{CommandProblem, Problem, Sense, SolverCommand};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Factory;
use super::setting::{complete_numbers, seconds};
use crate::error::invalid;
use crate::table::{Kind, Table};
use crate::{Error, Result, Schema};

/// `kind = "command"`
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CommandSpec {
    /// The solver's program, then its arguments.
    pub command: Vec<String>,
    /// Whether the solver minimises or maximises.
    pub sense: Sense,
    /// The columns that the solver is sent, such as weights.
    #[serde(default)]
    pub columns: Vec<String>,
    /// Where it runs.
    #[serde(default = "here")]
    pub directory: PathBuf,
    /// The most seconds to wait for one answer.
    pub time_limit: Option<f64>,
    /// The seconds that a solve typically takes, from which default budgets follow.
    pub solve_time: Option<f64>,
    /// Whether its objective has a part that no item accounts for.
    #[serde(default)]
    pub fixed_part: bool,
}

fn here() -> PathBuf {
    ".".into()
}

/// A solver in this process, which stands in for the program of a `command` problem.
#[derive(Clone)]
pub struct OwnSolver(Arc<Pose>);

type Pose = dyn Fn(&[Arc<str>], Map<String, Value>) -> Arc<dyn Problem> + Send + Sync;

impl OwnSolver {
    /// `pose` gets an instance's items, and a list of their cells for each of `problem.columns`.
    pub fn new(
        pose: impl Fn(&[Arc<str>], Map<String, Value>) -> Arc<dyn Problem> + Send + Sync + 'static,
    ) -> Self {
        Self(Arc::new(pose))
    }
}

impl std::fmt::Debug for OwnSolver {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("OwnSolver")
    }
}

impl PartialEq for OwnSolver {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// The solver that the user has agreed to run. It is never stored.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Allowed {
    Command { argv: Vec<String>, directory: PathBuf },
    Own(OwnSolver),
}

impl Schema {
    /// Has `argv`, a program and its arguments, solve this schema's problem in the current folder.
    ///
    /// A schema that was deserialised, as from a model file, starts no command until this is called.
    pub fn allow_command(
        &mut self,
        argv: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<()> {
        let argv = argv.into_iter().map(Into::into).collect();
        self.allow(Allowed::Command { argv, directory: here() })
    }

    /// Has `solver` solve this schema's problem, in place of its command.
    pub fn allow_solver(&mut self, solver: OwnSolver) -> Result<()> {
        self.allow(Allowed::Own(solver))
    }

    fn allow(&mut self, solver: Allowed) -> Result<()> {
        if !matches!(self.problem, super::ProblemSpec::Command(_)) {
            invalid!("this model's problem is not solved by a command; leave out --command");
        }
        self.command = Some(solver);
        Ok(())
    }
}

impl CommandSpec {
    /// A solver that is sent only the items and their values.
    pub fn new(command: impl IntoIterator<Item = impl Into<String>>, sense: Sense) -> Self {
        Self {
            command: command.into_iter().map(Into::into).collect(),
            sense,
            columns: Vec::new(),
            directory: here(),
            time_limit: None,
            solve_time: None,
            fixed_part: false,
        }
    }

    pub(super) fn allowed(&self) -> Allowed {
        Allowed::Command { argv: self.command.clone(), directory: self.directory.clone() }
    }

    pub(super) fn factory<'a>(&'a self, table: &'a Table, schema: &Schema) -> Result<Factory<'a>> {
        let solver = match &schema.command {
            Some(Allowed::Own(solver)) => solver.clone(),
            Some(Allowed::Command { argv, directory }) => self.child(argv, directory)?,
            None => invalid!(
                "this model was trained with the solver {:?}, and a model file never starts a \
                 command by itself; pass the one to run with --command",
                self.command
            ),
        };
        let columns: Vec<_> =
            self.columns.iter().map(|name| cells(table, name)).collect::<Result<_>>()?;
        let mut known: HashMap<_, Arc<dyn Problem>> = HashMap::new();
        Ok(Box::new(move |group| {
            let own = |cell: &Cell| group.rows.iter().map(|&row| cell(row)).collect();
            let data: Vec<Value> = columns.iter().map(own).collect();
            let pose = |(items, data): &(Vec<Arc<str>>, Vec<Value>)| {
                solver.0(items, self.columns.iter().cloned().zip(data.clone()).collect())
            };
            let problem = known.entry((group.items.clone(), data)).or_insert_with_key(pose);
            if problem.sense() != self.sense {
                invalid!("the solver and the problem differ in sense; make both min or both max");
            }
            Ok(problem.clone().into())
        }))
    }

    fn child(&self, argv: &[String], directory: &Path) -> Result<OwnSolver> {
        let mut command = SolverCommand::new(argv)
            .map_err(|source| Error::Problem { place: "problem.command".into(), source })?
            .with_directory(directory)
            .with_fixed_part(self.fixed_part);
        if let Some(limit) = self.time_limit {
            command = command.with_time_limit(seconds("time_limit", limit)?);
        }
        if let Some(typical) = self.solve_time {
            command = command.with_solve_time(seconds("solve_time", typical)?);
        }
        let (command, sense) = (Arc::new(command), self.sense);
        Ok(OwnSolver::new(move |items, data| {
            let problem = CommandProblem::new(command.clone(), sense, items);
            Arc::new(data.into_iter().fold(problem, |all, (name, own)| all.with_data(name, own)))
        }))
    }
}

/// Gives a column's cell in one row.
type Cell<'a> = Box<dyn Fn(usize) -> Value + 'a>;

fn cells<'a>(table: &'a Table, name: &str) -> Result<Cell<'a>> {
    let column = table.column(name)?;
    if matches!(column.kind(), Kind::Time | Kind::Text) {
        let labels = column.labels();
        return Ok(Box::new(move |row| {
            labels.names()[labels.codes()[row] as usize].as_str().into()
        }));
    }
    let numbers = complete_numbers(table, name)?;
    Ok(Box::new(move |row| numbers[row].into()))
}
