use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pto_solvers::{CommandProblem, Problem, Sense, SolverCommand};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::setting::{check_complete, seconds};
use super::{Allowed, Factory, Guide, ProblemKind};
use crate::arrange::group::Group;
use crate::error::invalid;
use crate::table::{Kind, Table};
use crate::{Columns, Error, Result};

pub(super) const GUIDE: Guide = Guide::new("command", &[]);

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
    #[serde(skip)]
    allowed: Option<Allowed>,
}

fn here() -> PathBuf {
    ".".into()
}

/// The caller's own [`Problem`], which stands in for the program of a `command` problem.
#[derive(Clone)]
pub struct OwnSolver(Arc<Pose>);

type Pose = dyn Fn(&[Arc<str>], Map<String, Value>) -> Arc<dyn Problem> + Send + Sync;

impl OwnSolver {
    /// `pose` gets an instance's items, and a list of their cells for each of `problem.columns`.
    /// Instances that are equal in those share one problem.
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
            allowed: None,
        }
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
            Arc::new(
                data.into_iter().fold(problem, |all, (name, cells)| all.with_data(name, cells)),
            )
        }))
    }
}

impl ProblemKind for CommandSpec {
    fn columns(&self) -> Vec<&str> {
        self.columns.iter().map(String::as_str).collect()
    }

    fn paths_mut(&mut self) -> Vec<&mut PathBuf> {
        vec![&mut self.directory]
    }

    fn open(&mut self) -> Result<()> {
        self.allow(Allowed::Command {
            argv: self.command.clone(),
            directory: self.directory.clone(),
        })
    }

    fn allow(&mut self, solver: Allowed) -> Result<()> {
        self.allowed = Some(solver);
        Ok(())
    }

    fn factory<'a>(
        &'a self,
        table: &'a Table,
        _: &'a Columns,
        _: &[&Group],
    ) -> Result<Factory<'a>> {
        let solver = match &self.allowed {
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
            let of_items = |cell: &Cell| group.rows.iter().map(|&row| cell(row)).collect();
            let data: Vec<Value> = columns.iter().map(of_items).collect();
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
    let numbers = table.column(name)?.numbers()?;
    check_complete(table, name, &numbers, 0..table.rows())?;
    Ok(Box::new(move |row| numbers[row].into()))
}
