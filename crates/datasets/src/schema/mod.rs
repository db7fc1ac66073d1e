//! All that is fitted to the training table, and how it reads and guards a later one.

pub(crate) mod guard;
pub(crate) mod inputs;
mod leaks;
mod past;
pub(crate) mod source;

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::arrange::wide::{self, Stacking};
use crate::arrange::{Arranged, arrange};
use crate::features::feature::Feature;
use crate::features::fill::Fill;
use crate::features::outliers::Fences;
use crate::features::past::Past;
use crate::problem::Allowed;
use crate::schema::guard::Profile;
use crate::table::{Conventions, Table};
use crate::time::timing::Timing;
use crate::{Columns, OwnSolver, ProblemSpec, Result, Trip};

/// All that is needed to turn a table into instances. A model carries the one it was trained with.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Schema {
    /// The columns' parts.
    pub columns: Columns,
    /// The decision to make.
    #[serde(with = "crate::problem::stored")]
    pub problem: ProblemSpec,
    pub(crate) features: Vec<Feature>,
    #[serde(default, rename = "habits")]
    conventions: Conventions,
    pub(crate) stacking: Option<Stacking>,
    pub(crate) fill: Option<Fill>,
    pub(crate) timing: Timing,
    /// What winsorises the outlying targets among the lags.
    #[serde(default, skip_serializing_if = "Fences::is_empty")]
    pub(crate) target_fences: Fences,
    /// What the guards compare later tables with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) profile: Option<Profile>,
}

impl Schema {
    /// A schema that knows nothing yet of the rows of `table`.
    pub(crate) fn new(
        table: &Table,
        mut columns: Columns,
        mut problem: ProblemSpec,
    ) -> Result<Self> {
        columns.ordered |= problem.is_in_time();
        problem.kind_mut().bind(&columns)?;
        let kind = problem.kind();
        columns.states = kind.state_columns().into_iter().map(String::from).collect();
        columns.amounts = kind.amount_columns(&columns).into_iter().map(String::from).collect();
        if let Some(history) = &mut columns.history {
            history.standardised = kind.needs_distributions();
            history.slots = columns.ordered && !history.standardised;
        }
        columns.constraints = problem.columns().into_iter().map(String::from).collect();
        columns.identify_items(table, &problem.ends());
        let mut stacking = None;
        if let Some(wide) = &columns.wide {
            let mut named = columns.named(problem.columns());
            named.extend(columns.series.as_deref().into_iter().chain(columns.filter.columns()));
            named.extend(columns.features.iter().flatten().map(String::as_str));
            stacking = Some(Stacking::new(table, &columns, wide, &named)?);
            // The stacking has its cells now.
            columns.wide.iter_mut().for_each(|wide| wide.items_table = None);
            columns.item.get_or_insert(wide::ITEM.into());
            if columns.instance.is_empty() {
                columns.instance = wide::ROW.into();
            }
        }
        problem.kind_mut().open()?;
        Ok(Self {
            columns,
            problem,
            features: Vec::new(),
            conventions: table.conventions(),
            stacking,
            fill: None,
            timing: Timing::default(),
            target_fences: Fences::default(),
            profile: None,
        })
    }

    /// Arranges the training table, and remembers its clock, its step and how lags count.
    pub(crate) fn settle(&mut self, table: &Table) -> Result<Arranged> {
        let stacked = self.stacked(table, None)?;
        // A misspelled column is the likeliest fault, and the cheapest to find.
        self.feature_sources(&stacked)?;
        self.check_known_beforehand(&stacked)?;
        let arranged = arrange(stacked, &self.columns, None)?;
        arranged.miscut.map_or(Ok(()), |miscut| miscut.check(table.name()))?;
        self.timing = arranged.timing.clone();
        self.problem.kind_mut().fit(&self.columns, &arranged)?;
        if self.columns.reads_past() {
            let past = Past::new(&arranged, None, &self.columns)?;
            self.columns.lags.iter_mut().for_each(|lags| lags.settle(&past));
            self.columns.history.iter_mut().for_each(|history| history.settle(&past));
        }
        Ok(arranged)
    }

    /// The instances of `table`, read as the training table was.
    pub(crate) fn arrange(&self, table: &Table) -> Result<Arranged> {
        let mut arranged = arrange(self.stacked(table, None)?, &self.columns, Some(&self.timing))?;
        for group in arranged.groups.iter_mut().filter(|_| self.is_list() && self.has_profile()) {
            group.share = Some(1.0);
        }
        Ok(arranged)
    }

    /// `table` with one row per item, reading as the training table did where it could read two
    /// ways. In the wide shape, `more` is one more pattern that has a column per item.
    pub(crate) fn stacked(&self, table: &Table, more: Option<&str>) -> Result<Table> {
        let table = &self.columns.joined(table.clone().with_conventions(self.conventions))?;
        Ok(match self.stacking.as_ref().zip(self.columns.wide.as_ref()) {
            Some((stacking, wide)) => {
                let mut patterns = wide.item_columns.clone();
                let is_new = |&more: &&str| more != self.columns.target;
                let more = more.filter(is_new).map(String::from);
                patterns.extend(more.filter(|more| !wide.item_columns.contains(more)));
                stacking.stack(table, &self.columns.target, &patterns)?
            }
            None => table.clone(),
        })
    }

    /// The same schema with each path cut to its file name. What the files held is in the schema,
    /// so a saved model need not tell where they were, or differ with that.
    pub fn without_folders(mut self) -> Self {
        let items = self.columns.wide.iter_mut().flat_map(|wide| &mut wide.items);
        for path in self.problem.paths_mut().chain(items) {
            *path = path.file_name().unwrap_or_default().into();
        }
        self
    }

    /// Gives `problem.KEY` this `value`, or with none withdraws it.
    pub fn set_problem(&mut self, key: &str, value: Option<Value>) -> Result<()> {
        self.problem = self.problem.with(key, value)?;
        self.columns.constraints = self.problem.columns().into_iter().map(String::from).collect();
        self.columns.states =
            self.problem.kind().state_columns().into_iter().map(String::from).collect();
        Ok(())
    }

    /// Has `argv`, a program and its arguments, solve this schema's problem in the current folder.
    ///
    /// A schema that was deserialised, as from a model file, starts no command until this is called.
    pub fn allow_command(
        &mut self,
        argv: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<()> {
        let argv = argv.into_iter().map(Into::into).collect();
        self.problem.kind_mut().allow(Allowed::Command { argv, directory: ".".into() })
    }

    /// Has `solver` solve this schema's problem, in place of its command.
    pub fn allow_solver(&mut self, solver: OwnSolver) -> Result<()> {
        self.problem.kind_mut().allow(Allowed::Own(solver))
    }

    /// The trips to route, where the problem has a table of them.
    pub fn trips(&self) -> &[Trip] {
        self.problem.kind().trips()
    }

    /// Routes the trips at `path` in place of its own: a table of `source,destination`, and
    /// optionally `trip`, `instance` and `fold`.
    pub fn read_trips(&mut self, path: &Path) -> Result<()> {
        self.problem.kind_mut().read_trips(path)
    }

    /// Whether the trips have folds, so that an instance may be in several parts of the split.
    pub fn is_split_by_trip(&self) -> bool {
        self.trips().iter().any(|trip| trip.fold.is_some())
    }

    /// The names of the columns that the predictor reads.
    pub fn feature_columns(&self) -> impl Iterator<Item = &str> {
        self.features.iter().map(Feature::column)
    }
}
