//! The `[problem]` of a config, and how each kind reads its constraints from a table.

mod command;
mod knapsack;
mod limit;
mod linear_program;
mod schedule;
mod selection;
mod setting;
mod shortest_path;
mod storage;
mod top_k;
mod trip;
mod variables;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use pto_solvers::Problem;
use serde::{Deserialize, Serialize};

pub(crate) use command::Allowed;
pub use command::{CommandSpec, OwnSolver};
pub use knapsack::KnapsackSpec;
pub use limit::LimitSpec;
pub(crate) use linear_program::Priced;
pub use linear_program::{Absent, LinearProgramSpec};
pub use schedule::ScheduleSpec;
pub use selection::{Amount, Most, SelectionSpec};
pub use setting::{NodeName, Setting};
pub use shortest_path::ShortestPathSpec;
pub use storage::StorageSpec;
pub use top_k::TopKSpec;
pub use trip::Trip;
pub use variables::Variables;

use crate::arrange::Arranged;
use crate::arrange::group::Group;
use crate::table::Table;
use crate::{Columns, Error, Result, Schema};

/// The decision to make in each instance.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ProblemSpec {
    /// Choose `k` items.
    TopK(TopKSpec),
    /// Choose the most valuable items that fit.
    Knapsack(KnapsackSpec),
    /// Choose the cheapest route; the items are arcs.
    ShortestPath(ShortestPathSpec),
    /// Solve the user's own LP or MPS file; the items are some of its variables.
    LinearProgram(LinearProgramSpec),
    /// Ask the user's own solver.
    Command(CommandSpec),
    /// Run something in the best slots of time.
    Schedule(ScheduleSpec),
    /// Buy low and sell high with a store of energy; the items are slots of time.
    Storage(StorageSpec),
    /// Choose amounts of items under any number of limits.
    Selection(SelectionSpec),
}

/// One instance's problems, and the trip that each stands for.
pub(crate) struct Posed {
    pub(crate) problems: Vec<Arc<dyn Problem>>,
    pub(crate) trips: Vec<usize>,
    /// What the user should know of it. Instances with the same note share one warning.
    pub(crate) notes: Vec<String>,
}

impl From<Arc<dyn Problem>> for Posed {
    fn from(problem: Arc<dyn Problem>) -> Self {
        Self { problems: vec![problem], trips: Vec::new(), notes: Vec::new() }
    }
}

/// States each instance's problems. Instances with equal constraints get the same problem object,
/// which tells losses that they may share solutions.
///
/// An [`crate::Error::Problem`] leaves only its own instance out. Any other error stops the rest.
pub(crate) type Factory<'a> = Box<dyn FnMut(&Group) -> Result<Posed> + 'a>;

impl ProblemSpec {
    pub(crate) fn factory<'a>(
        &'a self,
        table: &'a Table,
        schema: &'a Schema,
        groups: &[&Group],
    ) -> Result<Factory<'a>> {
        match self {
            Self::TopK(spec) => spec.factory(table),
            Self::Knapsack(spec) => spec.factory(table),
            Self::ShortestPath(spec) => spec.factory(table, &schema.trips, groups),
            Self::LinearProgram(spec) => spec.factory(table, schema, groups),
            Self::Selection(spec) => spec.factory(table, schema),
            Self::Command(spec) => spec.factory(table, schema),
            Self::Schedule(spec) => spec.factory(table),
            Self::Storage(spec) => spec.factory(table),
        }
    }

    /// The columns that hold constraints.
    pub fn columns(&self) -> Vec<&str> {
        let columns = match self {
            Self::TopK(spec) => vec![spec.k.column()],
            Self::Knapsack(spec) => {
                vec![Some(spec.weight.as_str()), spec.capacity.column(), spec.quantity.as_deref()]
            }
            Self::ShortestPath(spec) => {
                let ends = [&spec.source, &spec.destination].map(|end| end.as_ref()?.column());
                [Some(spec.from.as_str()), Some(spec.to.as_str())].into_iter().chain(ends).collect()
            }
            Self::LinearProgram(spec) => spec.rhs.values().map(Setting::column).collect(),
            Self::Selection(spec) => spec.columns().map(Some).collect(),
            Self::Command(spec) => spec.columns.iter().map(|name| Some(name.as_str())).collect(),
            Self::Schedule(spec) => spec.columns(),
            Self::Storage(spec) => spec.columns(),
        };
        columns.into_iter().flatten().collect()
    }

    /// The files that it names, to be made relative to the config file.
    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        match self {
            Self::ShortestPath(spec) => spec.trips.as_mut(),
            Self::LinearProgram(spec) => Some(&mut spec.file),
            Self::Command(spec) => Some(&mut spec.directory),
            _ => None,
        }
        .into_iter()
    }

    /// An entry of a decision vector in the user's terms: 1 for a chosen item.
    pub fn in_users_terms(&self, amount: f64) -> f64 {
        match self {
            // With quantities, the entry is the quantity.
            Self::Knapsack(_) => 1.0,
            _ => amount,
        }
    }

    /// Whether `error` is a mistake for the user to correct, such as a misspelled variable or a
    /// negative weight, and not just an instance that has no decision.
    pub(crate) fn is_mistake(&self, error: &Error) -> bool {
        // With `variables`, a day of 25 hours may just be too long for the model.
        matches!(
            self,
            Self::Knapsack(_) | Self::LinearProgram(LinearProgramSpec { variables: None, .. })
        ) && !matches!(error, Error::Problem { source: pto_solvers::Error::Infeasible(_), .. })
    }

    /// Whether its items are slots of time, whose order matters to the decision.
    pub fn is_in_time(&self) -> bool {
        matches!(self, Self::Schedule(_) | Self::Storage(_))
    }

    /// Whether it counts slots, and so means something else at another step.
    pub(crate) fn counts_slots(&self) -> bool {
        match self {
            Self::TopK(spec) => !spec.k.is_duration(),
            Self::Schedule(spec) => spec.counts_slots(),
            Self::Storage(spec) => spec.slot_hours.is_some(),
            _ => true,
        }
    }

    pub(crate) fn trips_path(&self) -> Option<&Path> {
        match self {
            Self::ShortestPath(spec) => spec.trips.as_deref(),
            _ => None,
        }
    }

    pub(crate) fn read_program(&self) -> Result<Option<String>> {
        match self {
            Self::LinearProgram(spec) => spec.read().map(Some),
            _ => Ok(None),
        }
    }

    pub(crate) fn priced(&self, columns: &Columns, arranged: &Arranged) -> Result<Priced> {
        match self {
            Self::LinearProgram(spec) => spec.priced(columns, arranged),
            _ => Ok(Priced::new()),
        }
    }

    pub(crate) fn allowed_command(&self) -> Option<Allowed> {
        match self {
            Self::Command(spec) => Some(spec.allowed()),
            _ => None,
        }
    }
}
