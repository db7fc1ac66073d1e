use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::table::{Column, Table};
use crate::{Clock, Country, Filter, History, Lags, Period};

/// Which columns play which part, as the user states it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Columns {
    /// Rows with the same value here form one decision. If it is empty the table is one
    /// decision, or in the wide shape each row is, numbered from 0.
    pub instance: String,
    /// Takes the instance column as timestamps, and makes each day, week or month an instance.
    pub period: Option<Period>,
    /// Names the items; without it, they are named by their position or time within the instance.
    pub item: Option<String>,
    /// The cost or value, known only afterwards.
    pub target: String,
    /// A site's further targets.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub more_targets: Vec<String>,
    /// What to predict from, by name or by a pattern with a `*`; without it, every column that has
    /// no other part.
    pub features: Option<Vec<String>>,
    /// Adds each item's own past targets to the features.
    pub lags: Option<Lags>,
    /// Adds features from each item's past, for a search to choose among.
    pub history: Option<History>,
    /// Adds this country's public holidays to the features.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub holidays: Option<Country>,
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
    /// Keeps only these rows.
    #[serde(rename = "where")]
    pub filter: Filter,
    /// Each value of this column is decided apart. History stays within a series.
    pub series: Option<String>,
    /// Merges an item's repeated rows, which are otherwise an error.
    pub duplicates: Option<Duplicates>,
    /// Columns that are codes, whatever they look like.
    pub categories: Vec<String>,
    /// How the times are read.
    pub clock: Clock,
    /// Forecasts of the target that the user already has, to be scored beside the model.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub forecasts: Vec<String>,
    /// Decisions that were really taken, to be scored beside the model.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub decisions: Vec<String>,
    /// How many instances old the newest known target is, for simple rules and back-tests. Lags and
    /// history have their own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delay: Option<usize>,
    /// What it means when a recurring item or a slot has no row.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing_rows: Option<MissingRows>,
    /// The columns that `instance` is joined from, if there are several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub instance_parts: Vec<String>,
    /// Those of `item`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub item_parts: Vec<String>,
    /// Whether the table showed `item`, whose columns then stay features by default.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_item_inferred: bool,
    /// The columns that the problem reads.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) constraints: Vec<String>,
    /// Those that report its state, which only a decision that is due needs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) states: Vec<String>,
    /// Those of amounts per slot, which add up where slots are joined.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) amounts: Vec<String>,
}

/// What it means when a recurring item or a slot has no row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum MissingRows {
    /// It cannot be chosen.
    Unavailable,
    /// Its target is 0.
    Zero,
    /// Its last row still holds.
    Previous,
}

/// What an item's target is where it has several rows in one instance.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Duplicates {
    /// Their sum, which is missing if any of them is.
    Sum,
    /// The mean of those that are not missing.
    Mean,
    /// That of the first row in the file.
    First,
    /// That of the last.
    Last,
}

impl Columns {
    /// Unordered items, named by position, with every other column as a feature.
    pub fn new(instance: impl Into<String>, target: impl Into<String>) -> Self {
        Self { instance: instance.into(), target: target.into(), ..Self::default() }
    }

    /// Its `delay`, which is 1 unless it is set.
    pub fn delay(&self) -> usize {
        let shortest = self.lags.as_ref().and_then(|lags| lags.list().first().copied());
        self.delay.or(self.history.as_ref().map(History::delay)).or(shortest).unwrap_or(1).max(1)
    }

    /// The rule by which missing rows are added, if they are.
    pub(crate) fn filling(&self) -> Option<MissingRows> {
        self.missing_rows.filter(|&rule| rule != MissingRows::Unavailable)
    }

    /// Whether an item's target is the sum over its rows.
    pub(crate) fn is_summed(&self) -> bool {
        self.duplicates == Some(Duplicates::Sum)
    }

    /// Whether the count of summed rows is a feature: an item with two games in a week is worth
    /// about twice as much. Where no row means 0 they are sales, which are known only afterwards.
    pub(crate) fn counts_rows(&self) -> bool {
        self.is_summed() && self.missing_rows != Some(MissingRows::Zero)
    }

    /// The columns that have a part other than target or feature, with those of the `constraints`.
    pub(crate) fn named<'a>(&'a self, constraints: Vec<&'a str>) -> Vec<&'a str> {
        let item =
            self.item.iter().filter(|_| !self.is_item_inferred || !self.item_parts.is_empty());
        let parts = item.chain(self.item_parts.iter().filter(|_| !self.is_item_inferred));
        let parts =
            parts.chain(&self.instance_parts).chain(&self.available).chain(&self.unavailable);
        let named =
            [&self.instance].into_iter().chain(parts).chain(&self.ignored).chain(self.outcomes());
        let named = named.map(String::as_str).filter(|name| !name.is_empty());
        named.chain(constraints).collect()
    }

    /// The columns besides the target that are known only afterwards.
    pub(crate) fn outcomes(&self) -> Vec<&String> {
        self.history.iter().flat_map(History::outcomes).chain(&self.more_targets).collect()
    }

    /// The target, then any others.
    pub fn targets(&self) -> Vec<&str> {
        [&self.target].into_iter().chain(&self.more_targets).map(String::as_str).collect()
    }

    /// Whether `column` of `table` holds decisions or state, which no other row can stand in for.
    pub(crate) fn is_reported(&self, table: &Table, column: &Column) -> bool {
        self.decisions.iter().chain(&self.states).any(|name| is_named(table, column, name))
    }

    /// Whether `column` of `table` is the target or an outcome.
    pub(crate) fn is_afterwards(&self, table: &Table, column: &Column) -> bool {
        self.outcomes().into_iter().chain([&self.target]).any(|name| is_named(table, column, name))
    }

    /// How many instances back the nearest one is that is read, and the step that counts them.
    pub(crate) fn nearest_past(&self) -> Option<(usize, Option<f64>)> {
        let history = self.history.as_ref().map(|history| (history.delay, history.step));
        history.or(self.lags.as_ref().and_then(|lags| Some((*lags.list().first()?, lags.step))))
    }

    /// Whether earlier instances are read.
    pub(crate) fn reads_past(&self) -> bool {
        self.lags.is_some() || self.history.is_some()
    }

    /// Whether `column` of `table` is listed among the categories.
    pub(crate) fn is_category(&self, table: &Table, column: &Column) -> bool {
        self.categories.iter().any(|name| is_named(table, column, name))
    }
}

/// Whether `name` finds `column` in `table`.
pub(crate) fn is_named(table: &Table, column: &Column, name: &str) -> bool {
    table.column(name).is_ok_and(|found| found.name() == column.name())
}

/// Says that a table has one row per instance.
///
/// The target is then a pattern such as `cost_*`, in which the star stands for the item's name;
/// `cost` is short for that one. Every other column holds for all the items of its row.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Wide {
    /// More patterns with a column for each item. Each becomes one column, named by its pattern.
    pub item_columns: Vec<String>,
    /// A table with a row per item, for what never changes, such as weights or an arc's ends.
    pub items: Option<PathBuf>,
    /// That table, if it is in memory. It takes the place of `items`.
    #[serde(skip)]
    pub items_table: Option<Table>,
}
