use std::path::PathBuf;

use datasets::table::Format;
use datasets::{
    Columns, Country, DayStart, Duplicates, Filter, History, Lags, MissingRows, Period, Split,
    Stamps, TimeSpan, Wide, Zone,
};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// `[data]`
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct DataConfig {
    /// The table: one row per item of an instance, unless it is `wide`. A pattern such as
    /// `prices/*.csv` stacks files that have the same columns.
    pub path: PathBuf,
    /// Rows with the same value in this column form one decision. Without it the table is one
    /// decision, or if it is wide each row is.
    #[serde(default)]
    pub instance: ColumnNames,
    /// Takes `instance` as timestamps, and makes each day, week or month one decision.
    pub period: Option<Period>,
    /// The column that names the items, or several that do so together.
    pub item: Option<ColumnNames>,
    /// The column of the cost, value or demand. For a site, every column that is known only afterwards.
    pub target: ColumnNames,
    /// Keeps only these rows.
    #[serde(default, rename = "where", skip_serializing_if = "Filter::is_empty")]
    pub filter: Filter,
    /// Each value of this column is decided apart.
    pub series: Option<String>,
    /// Merges an item's repeated rows.
    pub duplicates: Option<Duplicates>,
    /// Columns that are codes, whatever they look like.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub categories: Vec<String>,
    /// The clock that days are cut on and items are named by.
    pub zone: Option<Zone>,
    /// The fixed offset of timestamps that state none, if they are not on `zone`.
    pub written_in: Option<Zone>,
    /// Where a day begins, if not at midnight.
    pub day_start: Option<DayStart>,
    /// Which end of its slot a time names; by default the start.
    pub stamps: Option<Stamps>,
    /// Brings every row to this step.
    pub slot: Option<TimeSpan>,
    /// What becomes of an instance in which some targets are missing.
    #[serde(default)]
    pub missing_targets: MissingTargets,
    /// What it means when a recurring item or a slot has no row.
    pub missing_rows: Option<MissingRows>,
    /// The columns to predict from; by default, every column not named elsewhere.
    pub features: Option<Vec<String>>,
    /// Adds as features each item's targets from this many instances earlier.
    #[serde(default)]
    pub lags: Vec<usize>,
    /// Lets the search build features from each item's past.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub history: bool,
    /// Adds this country's public holidays to the features.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub holidays: Option<Country>,
    /// Other columns that are known only afterwards. Only their past is used.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outcomes: Vec<String>,
    /// Columns of forecasts that the user already has, to be scored beside the model.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub forecasts: Vec<String>,
    /// Columns of decisions that were really taken, to be scored beside the model.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub decisions: Vec<String>,
    /// How many instances old the newest known target is when a decision is due. Lags and history
    /// need it.
    pub delay: Option<usize>,
    /// A column that is true for the items that can be chosen.
    pub available: Option<String>,
    /// A column that is true for the items that cannot.
    pub unavailable: Option<String>,
    /// Whether the items form a sequence.
    #[serde(default)]
    pub ordered: bool,
    /// Train, validation and test.
    #[serde(default)]
    pub split: Split,
    /// Whether the table has one row per instance, and `target` is a pattern such as `cost_*`.
    #[serde(default)]
    pub wide: bool,
    /// In a wide table, more patterns that have a column for each item.
    #[serde(default)]
    pub item_columns: Vec<String>,
    /// Beside a wide table, a table with a row per item.
    pub items: Option<PathBuf>,
    /// Settles what the table's spelling leaves open.
    #[serde(default)]
    pub format: Format,
}

/// The columns that name one thing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a column's name, or a list of names")]
#[non_exhaustive]
pub enum ColumnNames {
    /// One, or none if the name is empty.
    One(String),
    /// Parts of a date, a time or a name.
    Several(Vec<String>),
}

impl Default for ColumnNames {
    fn default() -> Self {
        Self::One(String::new())
    }
}

impl ColumnNames {
    fn list(&self) -> &[String] {
        match self {
            Self::One(name) if name.is_empty() => &[],
            Self::One(name) => std::slice::from_ref(name),
            Self::Several(names) => names,
        }
    }
}

/// What becomes of an instance in which some targets are missing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum MissingTargets {
    /// It is left out.
    #[default]
    Skip,
    /// Each gap gets its item's mean in the training data.
    Fill,
}

impl DataConfig {
    /// The files that `path` stands for: itself, or those that fit it as a pattern, by name.
    pub fn tables(&self) -> Result<Vec<PathBuf>> {
        crate::tables::paths(&self.path)
    }

    pub(super) fn check(&self) -> Result<()> {
        if self.instance.list().is_empty() && self.period.is_some() {
            return Err(Error::Input("the key `instance` is missing from [data]; add it".into()));
        }
        if self.target.list().is_empty() {
            return Err(Error::Input("data.target names no column; give one".into()));
        }
        self.columns().map(drop)
    }

    pub(crate) fn columns(&self) -> Result<Columns> {
        let refuse = |message: &str| Err(Error::Input(message.into()));
        let targets = self.target.list();
        let mut columns = Columns::new("", targets.first().map_or("", String::as_str));
        columns.more_targets = targets.iter().skip(1).cloned().collect();
        columns.decisions = self.decisions.clone();
        columns.set_instance(self.instance.list());
        (columns.period, columns.ordered) = (self.period, self.ordered);
        columns.set_item(self.item.as_ref().map_or(&[], ColumnNames::list));
        (columns.missing_rows, columns.holidays) = (self.missing_rows, self.holidays);
        columns.features = self.features.clone();
        columns.available = self.available.clone();
        columns.unavailable = self.unavailable.clone();
        (columns.filter, columns.series) = (self.filter.clone(), self.series.clone());
        (columns.duplicates, columns.categories) = (self.duplicates, self.categories.clone());
        (columns.forecasts, columns.delay) = (self.forecasts.clone(), self.delay);
        let clock = &mut columns.clock;
        (clock.zone, clock.day_start) = (self.zone.clone(), self.day_start);
        clock.written_in = self.written_in.clone();
        (clock.stamps, clock.slot) = (self.stamps.unwrap_or_default(), self.slot);
        clock.are_starts_stated = self.stamps == Some(Stamps::Start);
        if let Split::Column(name) = &self.split {
            columns.ignored.push(name.clone());
        }
        let delay = |key: &str| {
            self.delay.ok_or(Error::Input(format!(
                "data.{key} needs data.delay; set it to 1 if the previous instance's targets are \
                 known when you decide, to 2 if only those before it are, and so on"
            )))
        };
        if !self.lags.is_empty() {
            columns.lags = Some(Lags::new(&self.lags, delay("lags")?)?);
        }
        if self.history {
            columns.history = Some(History::new(delay("history")?, &self.outcomes)?);
        } else if !self.outcomes.is_empty() {
            return refuse("data.outcomes are used only by their past; set data.history = true");
        }
        if self.wide {
            let wide = columns.wide.insert(Wide::default());
            (wide.item_columns, wide.items) = (self.item_columns.clone(), self.items.clone());
            let more = columns.more_targets.iter().chain(&self.forecasts).chain(&self.decisions);
            let more =
                more.filter(|name| !self.item_columns.contains(name) && **name != columns.target);
            wide.item_columns.extend(more.cloned());
        } else if self.items.is_some() || !self.item_columns.is_empty() {
            return refuse(
                "data.items and data.item_columns describe a table with one row per instance; \
                 set data.wide = true, or remove them",
            );
        }
        Ok(columns)
    }
}
