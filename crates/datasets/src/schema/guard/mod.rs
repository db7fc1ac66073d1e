//! Guards: how all that a decision rests on differs from what its model learned from.
//!
//! Each limit comes from the training data, so that what was normal there is no finding. A finding
//! belongs to one instance, so that a broken one need not stop the others.

mod column;
mod features;
pub(crate) mod finding;
mod fingerprints;
mod glance;
mod history;
mod instances;
mod labelled;
mod limits;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::arrange::Arranged;
use crate::arrange::group::Group;
use crate::arrange::wide::ROW;
use crate::features::cadence::Cadence;
use crate::features::feature::Feature;
use crate::schema::inputs::Inputs;
use crate::time::DAY;
use crate::time::when::each_series;
use crate::{Columns, Period, Result, Scenario, Schema, WarningCode};
use column::{ColumnProfile, Role};
use fingerprints::Fingerprints;
use glance::{Glance, quantile};
use history::TargetCounts;
use instances::InstanceProfile;
use limits::LimitColumn;

/// A series with this many instances has a profile to itself,
const FEWEST_APART: usize = 14;
/// unless all series together would then have more columns than this.
const MOST_APART: usize = 20_000;
/// The rows by which a list is recognised.
const LIST_HEAD: usize = 2000;

/// What the training and validation data looked like.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Profile {
    #[serde(flatten)]
    pooled: SeriesProfile,
    /// One site's numbers may be a thousand times another's.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    series: BTreeMap<String, SeriesProfile>,
    /// The columns that the problem reads.
    #[serde(default)]
    limit_columns: Vec<LimitColumn>,
    instances: InstanceProfile,
    #[serde(default)]
    pub(crate) cadence: Option<Cadence>,
    /// The newest instances that were learned from.
    learned: Fingerprints,
}

/// The columns of one series, or of all together.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct SeriesProfile {
    /// One for each feature, then for each lag.
    columns: Vec<ColumnProfile>,
    target: ColumnProfile,
    #[serde(default)]
    outcomes: Vec<ColumnProfile>,
    /// One for each of [`Profile::limit_columns`].
    #[serde(default)]
    limits: Vec<ColumnProfile>,
    #[serde(default)]
    target_counts: Option<TargetCounts>,
}

/// `groups` by series, each oldest first.
fn by_series<'a>(groups: &[&'a Group]) -> Vec<Vec<&'a Group>> {
    let series = each_series(groups.iter().map(|group| &group.when));
    series.iter().map(|members| members.iter().map(|&at| groups[at]).collect()).collect()
}

/// A date names an instance in any table. A number may be used again, so a target comes with it, and
/// the number of a row says nothing.
fn identity(columns: &Columns, Scenario { instance, truth, .. }: &Scenario) -> String {
    let costs = truth.costs().iter().copied();
    match instance.when.date {
        _ if instance.is_list => list_identity(instance.rows.iter().copied().zip(truth.values())),
        Some(_) => instance.id.clone(),
        None if columns.instance == ROW => costs.map(|cost| format!("{} ", cost as f32)).collect(),
        None => format!("{} {}", instance.id, quantile(costs, 0.5) as f32),
    }
}

/// A list is known by its first targets.
fn list_identity(targets: impl Iterator<Item = (usize, f64)>) -> String {
    let mut targets: Vec<(usize, f64)> = targets.collect();
    targets.sort_unstable_by_key(|target| target.0);
    targets
        .iter()
        .take(LIST_HEAD)
        .map(|(row, target)| format!("{row}:{} ", *target as f32))
        .collect()
}

impl Profile {
    /// From the `learned` instances of `arranged`, oldest first.
    pub(crate) fn new(
        schema: &Schema,
        arranged: &Arranged,
        inputs: &Inputs,
        learned: &[&Group],
    ) -> Result<Self> {
        let (table, columns, series) = (&arranged.table, &schema.columns, by_series(learned));
        let limit_columns = LimitColumn::all(schema, table, learned)?;
        let width = inputs.cells.len() + 1 + columns.outcomes().len() + limit_columns.len();
        let may_part = series.len() > 1 && series.len() * width <= MOST_APART;
        let apart = (0..series.len()).filter(|&at| may_part && series[at].len() >= FEWEST_APART);
        let apart: Vec<usize> = apart.collect();

        // A column's pooled profile, then that of each series apart.
        let survey = |value: &dyn Fn(usize) -> f64, role: Role, is_number: bool| {
            let glance = |groups: &Vec<&Group>| -> Vec<Glance> {
                groups.iter().map(|group| Glance::of(group, value)).collect()
            };
            let glances: Vec<_> = series.iter().map(glance).collect();
            let all: Vec<&[Glance]> = glances.iter().map(Vec::as_slice).collect();
            let sets = [&all[..]].into_iter().chain(apart.iter().map(|&at| &all[at..=at]));
            sets.map(|set| ColumnProfile::new(set, role, is_number)).collect::<Vec<_>>()
        };
        let mut targets = table.column(&columns.target)?.numbers()?;
        schema.target_fences.winsorise_all(&mut targets);
        let sets = [learned].into_iter().chain(apart.iter().map(|&at| &series[at][..]));
        let begin = |(target, groups)| SeriesProfile {
            columns: Vec::new(),
            target,
            outcomes: Vec::new(),
            limits: Vec::new(),
            target_counts: Some(TargetCounts::new(groups, &targets)),
        };
        let surveyed = survey(&|row| targets[row], Role::Target, true);
        let mut profiles: Vec<SeriesProfile> = surveyed.into_iter().zip(sets).map(begin).collect();
        let mut add = |list: fn(&mut SeriesProfile) -> &mut Vec<ColumnProfile>,
                       surveyed: Vec<_>| {
            profiles
                .iter_mut()
                .zip(surveyed)
                .for_each(|(profile, column)| list(profile).push(column));
        };
        let lags = columns.lags.iter().flat_map(|lags| lags.list()).map(|_| false);
        let are_numbers = schema.features.iter().map(Feature::is_number).chain(lags);
        for (cells, is_number) in inputs.cells.iter().zip(are_numbers) {
            add(|to| &mut to.columns, survey(&|row| cells.value(row), Role::Feature, is_number));
        }
        for name in columns.outcomes() {
            let numbers = table.column(name)?.numbers()?;
            add(|to| &mut to.outcomes, survey(&|row| numbers[row], Role::Target, true));
        }
        for column in &limit_columns {
            let values = column.values(table)?;
            add(|to| &mut to.limits, survey(&|row| values[row], Role::Limit, column.is_amount));
        }
        let name = |&at: &usize| series[at][0].when.series.as_deref().unwrap_or("").to_owned();
        let of_series = profiles.split_off(1);
        let (raw, rows) = (
            table.column(&columns.target)?.numbers()?,
            arranged.groups.iter().flat_map(|group| &group.rows),
        );
        let list = schema.is_list().then(|| list_identity(rows.map(|&row| (row, raw[row]))));
        Ok(Self {
            pooled: profiles.remove(0),
            series: apart.iter().map(name).zip(of_series).collect(),
            limit_columns,
            instances: InstanceProfile::new(arranged, learned, columns),
            cadence: Cadence::of(&arranged.groups).filter(|_| columns.reads_past()),
            learned: Fingerprints::of(list.into_iter()),
        })
    }

    /// Notes the `scenarios` that are learned from, oldest first.
    pub(crate) fn learn<'a>(
        &mut self,
        columns: &Columns,
        scenarios: impl DoubleEndedIterator<Item = &'a Scenario>,
    ) {
        let mut newest = scenarios.rev().peekable();
        if newest.peek().is_some_and(|scenario| !scenario.instance.is_list) {
            self.learned = Fingerprints::of(newest.map(|scenario| identity(columns, scenario)));
        }
    }
}

impl Schema {
    /// Whether its model learned from `scenario`, or was chosen on it. A schema without a profile
    /// of its training data does not know.
    pub fn has_learned_from(&self, scenario: &Scenario) -> Option<bool> {
        Some(self.profile.as_ref()?.learned.contains(&identity(&self.columns, scenario)))
    }

    /// Whether it knows enough of its training data to guard the columns by itself.
    pub fn has_profile(&self) -> bool {
        self.profile.is_some()
    }

    /// What was usual in the series of `group`.
    fn usual(&self, group: &Group) -> Option<&SeriesProfile> {
        let profile = self.profile.as_ref()?;
        let apart = group.when.series.as_deref().and_then(|name| profile.series.get(name));
        Some(apart.unwrap_or(&profile.pooled))
    }

    /// How many slots a change of the clock may have added to `group` or taken from it.
    fn clock_slack(&self, arranged: &Arranged, group: &Group) -> usize {
        let days = match self.columns.period {
            Some(Period::Month) => 31,
            Some(Period::Week) => 7,
            _ => 1,
        };
        // A day that starts in the evening ends on the next date.
        let dates = (0..=days).filter_map(|day| Some(group.when.date? + day * DAY));
        let changes = dates.flat_map(|date| arranged.reading.changes_in_day(date)).next().is_some();
        if changes { group.size() / (23 * days as usize) } else { 0 }
    }
}
