//! What loading asks of a kind of problem.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use pto_solvers::Problem;
use serde_json::Value;

use crate::arrange::Arranged;
use crate::arrange::group::Group;
use crate::error::invalid;
use crate::table::Table;
use crate::{Columns, OwnSolver, Result, Trip, WarningCode};

/// A kind's keys, and what it read and fitted for a model. That state is a field which serde skips,
/// so that no config can set it.
pub(crate) trait ProblemKind {
    /// The columns that hold constraints.
    fn columns(&self) -> Vec<&str>;

    /// Those that report the state, which only a decision that is due needs.
    fn state_columns(&self) -> Vec<&str> {
        Vec::new()
    }

    /// What is wrong with the state that `table` reports for `group`, the first of its series to be due.
    fn doubt_state(&self, _table: &Table, _group: &Group) -> Option<(WarningCode, String)> {
        None
    }

    /// Those of amounts per slot, targets included, which add up where slots are joined.
    fn amount_columns<'a>(&'a self, _columns: &'a Columns) -> Vec<&'a str> {
        Vec::new()
    }

    /// Whether its problems have [quantities](Problem::quantities).
    fn needs_distributions(&self) -> bool {
        false
    }

    /// Learns which columns are targets.
    fn bind(&mut self, columns: &Columns) -> Result<()> {
        if !columns.more_targets.is_empty() {
            invalid!("data.target lists several columns, which only a `site` takes; give one");
        }
        Ok(())
    }

    /// Those of [`Self::columns`] that name things, however much they look like amounts.
    fn label_columns(&self) -> Vec<&str> {
        Vec::new()
    }

    /// Those of these whose labels its keys spell out.
    fn matched_columns(&self) -> Vec<&str> {
        Vec::new()
    }

    /// What poses the problems of `groups`, whose rows are in `table`.
    fn factory<'a>(
        &'a self,
        table: &'a Table,
        columns: &'a Columns,
        groups: &[&Group],
    ) -> Result<Factory<'a>>;

    /// The files that it reads, each with its key.
    fn files(&self) -> Vec<(&'static str, &Path)> {
        Vec::new()
    }

    /// Those files, and any folder that it names.
    fn paths_mut(&mut self) -> Vec<&mut PathBuf> {
        Vec::new()
    }

    /// Reads its files, so that a model needs none. The caller vouches for its keys.
    fn open(&mut self) -> Result<()> {
        Ok(())
    }

    /// Learns what it needs from the training table.
    fn fit(&mut self, _columns: &Columns, _arranged: &Arranged) -> Result<()> {
        Ok(())
    }

    /// What a model stores of [`Self::open`] and [`Self::fit`].
    fn fitted(&self) -> Option<Value> {
        None
    }

    /// Takes back what [`Self::fitted`] gave.
    fn restore(&mut self, _fitted: Value) -> serde_json::Result<()> {
        Ok(())
    }

    /// Whether it counts slots, and so means something else at another step.
    fn counts_slots(&self) -> bool {
        true
    }

    /// Whether an instance that cannot be posed, though it is not infeasible, shows a mistake for the
    /// user to correct, such as a misspelled variable or a negative weight.
    fn stops_at_invalid(&self) -> bool {
        false
    }

    /// What a plan shows for an entry of the decision vector that is not 0.
    fn in_users_terms(&self, amount: f64) -> f64 {
        amount
    }

    /// What the numbers of its settings stand for, if they are no amounts.
    fn setting_names(&self) -> Vec<&str> {
        Vec::new()
    }

    /// Whether a table without instances can be dealt into smaller lists, to which its limits scale.
    fn takes_lists(&self) -> bool {
        false
    }

    /// The trips that share an instance's costs, as [`Posed::trips`] numbers them.
    fn trips(&self) -> &[Trip] {
        &[]
    }

    /// Takes the trips in the table at `path` in place of those.
    fn read_trips(&mut self, _path: &Path) -> Result<()> {
        invalid!("this model does not choose routes; leave out --trips")
    }

    /// Lets `solver` solve it.
    fn allow(&mut self, _solver: Allowed) -> Result<()> {
        invalid!("this model's problem is not solved by a command; leave out --command")
    }
}

/// The solver that the user has agreed to run. It is never stored.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Allowed {
    Command { argv: Vec<String>, directory: PathBuf },
    Own(OwnSolver),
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
/// An [`crate::Error::Problem`] leaves only its own instance out. Any other error stops training.
pub(crate) type Factory<'a> = Box<dyn FnMut(&Group) -> Result<Posed> + 'a>;
