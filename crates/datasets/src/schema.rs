use serde::{Deserialize, Serialize};

use crate::error::invalid;
use crate::feature::Feature;
use crate::problem::Allowed;
use crate::table::{Kind, Table};
use crate::{ProblemSpec, Result, Trip};

/// Which columns play which part, as the user states it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Columns {
    /// Rows with the same value here form one decision.
    pub instance: String,
    /// Names the items; without it, they are named by their position within the instance.
    pub item: Option<String>,
    /// The cost or value, known only afterwards.
    pub target: String,
    /// What to predict from; without it, every column that has no other part.
    pub features: Option<Vec<String>>,
    /// Whether the items form a sequence, such as time slots.
    pub ordered: bool,
    /// Columns that are not features by default, such as one that holds the split.
    pub ignored: Vec<String>,
}

impl Columns {
    /// Unordered items, named by position, with every other column as a feature.
    pub fn new(instance: impl Into<String>, target: impl Into<String>) -> Self {
        let (instance, target) = (instance.into(), target.into());
        Self { instance, item: None, target, features: None, ordered: false, ignored: Vec::new() }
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
}

impl Schema {
    /// Settles the features of `table` and reads the files that the problem names.
    ///
    /// The caller vouches for `problem`: if it is a command, this schema may run it.
    pub fn infer(table: &Table, columns: Columns, problem: ProblemSpec) -> Result<Self> {
        let target = table.column(&columns.target)?.name();
        let chosen = match &columns.features {
            Some(names) => {
                names.iter().map(|name| Ok(table.column(name)?)).collect::<Result<_>>()?
            }
            None => {
                let mut taken = vec![target];
                let named =
                    [&columns.instance].into_iter().chain(&columns.item).chain(&columns.ignored);
                for name in named.map(String::as_str).chain(problem.columns()) {
                    taken.push(table.column(name)?.name());
                }
                let free = table.columns().iter().filter(|column| !taken.contains(&column.name()));
                free.filter(|column| column.kind() != Kind::Empty).collect::<Vec<_>>()
            }
        };
        let mut features = Vec::new();
        for column in chosen {
            if column.name() == target {
                invalid!(
                    "{}: `{target}` is the target, so it is not known when the decision is made; \
                     remove it from data.features",
                    table.name()
                );
            }
            features.push(Feature::infer(table, column)?);
        }
        let trips = match problem.trips_path() {
            Some(path) => Trip::read(path)?,
            None => Vec::new(),
        };
        let (program, command) = (problem.read_program()?, problem.allowed_command());
        Ok(Self { columns, problem, trips, features, program, command })
    }

    /// The names of the columns that the predictor reads.
    pub fn feature_columns(&self) -> impl Iterator<Item = &str> {
        self.features.iter().map(Feature::column)
    }
}
