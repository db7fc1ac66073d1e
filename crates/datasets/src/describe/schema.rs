use serde::{Deserialize, Serialize};

use crate::arrange::group::groups;
use crate::arrange::wide::{self, Stacking};
use crate::error::invalid;
use crate::features::feature::Feature;
use crate::load::fill::Fill;
use crate::problem::Allowed;
use crate::table::{Column, Conventions, Kind, Table};
use crate::{Encoding, Instance, Lags, Period, ProblemSpec, Result, Trip, Wide};

/// Which columns play which part, as the user states it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Columns {
    /// Rows with the same value here form one decision. In the wide shape it may be empty, and the
    /// rows are then numbered from 0.
    pub instance: String,
    /// Takes the instance column as timestamps, and makes each day, week or month an instance.
    pub period: Option<Period>,
    /// Names the items; without it, they are named by their position or time within the instance.
    pub item: Option<String>,
    /// The cost or value, known only afterwards.
    pub target: String,
    /// What to predict from, by name or by a pattern with a `*`; without it, every column that has
    /// no other part.
    pub features: Option<Vec<String>>,
    /// Adds each item's own past targets to the features.
    pub lags: Option<Lags>,
    /// A column that is true for the items that can be chosen.
    pub available: Option<String>,
    /// A column that is true for the items that cannot.
    pub unavailable: Option<String>,
    /// Whether the items form a sequence, such as time slots.
    pub ordered: bool,
    /// Set if the table has one row per instance.
    pub wide: Option<Wide>,
    /// Columns that are not features by default, such as one that holds the split.
    pub ignored: Vec<String>,
}

impl Columns {
    /// Unordered items, named by position, with every other column as a feature.
    pub fn new(instance: impl Into<String>, target: impl Into<String>) -> Self {
        Self { instance: instance.into(), target: target.into(), ..Self::default() }
    }

    /// The columns that have a part other than target or feature.
    fn named<'a>(&'a self, problem: &'a ProblemSpec) -> Vec<&'a str> {
        let parts = [&self.item, &self.available, &self.unavailable].into_iter().flatten();
        let named = [&self.instance].into_iter().chain(parts).chain(&self.ignored);
        named.map(String::as_str).chain(problem.columns()).collect()
    }
}

/// All that is needed to turn a table into instances. A model carries the one it was trained with.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Schema {
    /// The columns' parts.
    pub columns: Columns,
    /// The decision to make.
    pub problem: ProblemSpec,
    /// The trips to route, where the problem has a trips table.
    pub trips: Vec<Trip>,
    pub(crate) features: Vec<Feature>,
    /// The text of a linear program's file, so that a model needs no other file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) program: Option<String>,
    #[serde(skip)]
    pub(crate) command: Option<Allowed>,
    #[serde(default, rename = "habits")]
    conventions: Conventions,
    pub(crate) stacking: Option<Stacking>,
    pub(crate) fill: Option<Fill>,
}

impl Schema {
    /// Settles the features of `table` and how it writes numbers and dates, and reads the files that
    /// `columns` and `problem` name.
    ///
    /// The caller vouches for `problem`: if it is a command, this schema may run it.
    pub fn infer(table: &Table, mut columns: Columns, problem: ProblemSpec) -> Result<Self> {
        let rules_out = columns.available.is_some() || columns.unavailable.is_some();
        if rules_out && matches!(problem, ProblemSpec::LinearProgram(_)) {
            // Without its row, a variable would keep the file's coefficient and could still be chosen.
            invalid!(
                "a linear program cannot take data.available or data.unavailable; give the \
                 variable a constraint, and set its limit from a column with problem.rhs"
            );
        }
        let mut stacking = None;
        if let Some(wide) = &columns.wide {
            let mut named = columns.named(&problem);
            named.extend(columns.features.iter().flatten().map(String::as_str));
            stacking = Some(Stacking::new(table, &columns, wide, &named)?);
            columns.item.get_or_insert(wide::ITEM.into());
            if columns.instance.is_empty() {
                columns.instance = wide::ROW.into();
            }
        }
        let trips = problem.trips_path().map(Trip::read).transpose()?.unwrap_or_default();
        let (program, command) = (problem.read_program()?, problem.allowed_command());
        let (features, conventions) = (Vec::new(), table.conventions());
        let mut schema = Self {
            columns,
            problem,
            trips,
            features,
            program,
            command,
            conventions,
            stacking,
            fill: None,
        };
        let table = schema.arrange(table)?;
        let infer = |column| Feature::infer(&table, column);
        schema.features = schema.choose(&table)?.into_iter().map(infer).collect::<Result<_>>()?;
        if let Some(mut lags) = schema.columns.lags.take() {
            lags.settle(&table, &schema.columns, &groups(&table, &schema.columns)?)?;
            schema.columns.lags = Some(lags);
        }
        Ok(schema)
    }

    /// The columns to make features of.
    fn choose<'a>(&self, table: &'a Table) -> Result<Vec<&'a Column>> {
        let target = table.column(&self.columns.target)?.name();
        let mut taken = vec![target, wide::ROW, wide::ITEM];
        let Some(names) = &self.columns.features else {
            for name in self.columns.named(&self.problem) {
                // A timestamp tells the time of day and the weekday.
                if self.columns.period.is_none() || name != self.columns.instance {
                    taken.push(table.column(name)?.name());
                }
            }
            let free = table.columns().iter().filter(|column| !taken.contains(&column.name()));
            return Ok(free.filter(|column| column.kind() != Kind::Empty).collect());
        };
        let mut chosen = Vec::new();
        for name in names {
            let is_pattern = name.contains('*') || self.stacking.is_some();
            match table.column(name) {
                Ok(column) if column.name() == target => invalid!(
                    "{}: `{target}` is the target, so it is not known when the decision is made; \
                     remove it from data.features",
                    table.name()
                ),
                Ok(column) => chosen.push(column),
                Err(error) => {
                    let mut found = wide::matches(table, name);
                    found.retain(|found| is_pattern && !taken.contains(&found.1.name()));
                    if found.is_empty() {
                        return Err(error.into());
                    }
                    chosen.extend(found.into_iter().map(|found| found.1));
                }
            }
        }
        Ok(chosen)
    }

    /// `table` with one row per item, reading as the training table did where it could read two ways.
    pub(crate) fn arrange(&self, table: &Table) -> Result<Table> {
        self.arrange_with(table, None)
    }

    /// The same, with one `more` pattern that has a column per item in the wide shape.
    pub(crate) fn arrange_with(&self, table: &Table, more: Option<&str>) -> Result<Table> {
        let table = match self.stacking.as_ref().zip(self.columns.wide.as_ref()) {
            Some((stacking, wide)) => {
                let mut patterns = wide.item_columns.clone();
                let is_new = |&more: &&str| more != self.columns.target;
                let more = more.filter(is_new).map(String::from);
                patterns.extend(more.filter(|more| !wide.item_columns.contains(more)));
                stacking.stack(table, &self.columns.target, &patterns)?
            }
            None => table.clone(),
        };
        Ok(table.with_conventions(self.conventions))
    }

    /// The same schema with each path cut to its file name. What the files held is in the schema,
    /// so a saved model need not tell where they were, or differ with that.
    #[doc(hidden)]
    pub fn without_folders(mut self) -> Self {
        let items = self.columns.wide.iter_mut().flat_map(|wide| &mut wide.items);
        for path in self.problem.paths_mut().chain(items) {
            *path = path.file_name().unwrap_or_default().into();
        }
        self
    }

    /// Each feature column with a value far outside its range in `encoding`'s training data, and
    /// the first of `instances` that has one.
    pub fn far_out<'a>(
        &self,
        encoding: &Encoding,
        instances: &'a [Instance],
    ) -> Vec<(&str, &'a Instance)> {
        let columns =
            self.features.iter().flat_map(|own| std::iter::repeat_n(own.column(), own.width()));
        let columns: Vec<&str> = columns.collect();
        let mut found: Vec<(&str, &Instance)> = Vec::new();
        for instance in instances {
            for &column in encoding.far_out(instance).filter_map(|source| columns.get(source)) {
                if found.iter().all(|own| own.0 != column) {
                    found.push((column, instance));
                }
            }
        }
        found
    }

    /// The names of the columns that the predictor reads.
    pub fn feature_columns(&self) -> impl Iterator<Item = &str> {
        self.features.iter().map(Feature::column)
    }
}
