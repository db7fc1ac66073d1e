//! How many items the training instances had, which ones, and when.

use std::collections::{BTreeSet, HashSet};

use serde::{Deserialize, Serialize};

use super::finding::Finding;
use super::fingerprints::{self, Fingerprints};
use super::glance::quantile;
use super::{WarningCode, by_series};
use crate::arrange::Arranged;
use crate::arrange::group::Group;
use crate::arrange::wide::ROW;
use crate::time::when::When;
use crate::time::{DAY, REPEAT};
use crate::{Columns, Schema};

/// Items are many if this much more of an instance is new than ever was in the validation data.
const MANY: f64 = 0.25;
/// A series is steady if it had this share of the times since it began, and the newest.
const STEADY: f64 = 0.98;
/// A model is old after half as long as it learned from, but after a year at the latest and ten
/// instances at the earliest.
const LIFE: (f64, i64, f64) = (0.5, 366 * DAY, 10.0);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct InstanceProfile {
    /// The fewest and the most items that an instance may have.
    sizes: [usize; 2],
    usual_size: usize,
    /// None where items do not recur.
    items: Option<KnownItems>,
    /// None where instances are neither dates nor numbers.
    life: Option<Life>,
    /// The series that every time is expected to have.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    steady: BTreeSet<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct KnownItems {
    names: Fingerprints,
    /// The share of an instance's items that may be new.
    tolerated: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Life {
    /// The newest instance of the training table.
    newest: String,
    /// The time after which the model is old.
    end: f64,
    dated: bool,
}

/// A time that means the same in every table.
fn time(when: &When) -> Option<f64> {
    let number = when.key.filter(|&key| key.fract() == 0.0 && when.name.parse() == Ok(key));
    when.date.map(|date| date as f64).or(number)
}

fn new_share(group: &Group, is_known: impl Fn(&str) -> bool) -> f64 {
    let new = group.items.iter().filter(|item| !is_known(item.trim_end_matches(REPEAT)));
    new.count() as f64 / group.items.len().max(1) as f64
}

impl InstanceProfile {
    /// From the `learned` instances of `arranged`, oldest first.
    pub(super) fn new(arranged: &Arranged, learned: &[&Group], columns: &Columns) -> Self {
        let size =
            |share| quantile(learned.iter().map(|group| group.size() as f64), share) as usize;
        let (least, usual, most) = (size(0.0), size(0.5), size(1.0));
        let is_fixed = size(0.05) == size(0.95);
        let leeway = if is_fixed { 0 } else { usize::max(most - least, usual / 3).div_ceil(2) };
        Self {
            sizes: [least.saturating_sub(leeway).max(least / 2), most + leeway],
            usual_size: usual,
            items: columns
                .item
                .as_ref()
                .filter(|_| learned[0].share.is_none())
                .and_then(|_| KnownItems::new(learned)),
            life: Life::new(learned, arranged.groups.last()).filter(|_| columns.instance != ROW),
            steady: steady_series(learned),
        }
    }

    pub(super) fn fewest_items(&self) -> usize {
        self.sizes[0]
    }

    /// Whether training had the series of `group` and items like its own, so that they have a past.
    pub(super) fn expects_a_past(&self, group: &Group) -> bool {
        let is_known =
            |known: &KnownItems| new_share(group, |item| known.names.contains(item)) < 0.5;
        group.when.series.as_deref().is_none_or(|name| self.steady.contains(name))
            && self.items.as_ref().map_or(group.slots.is_some(), is_known)
    }
}

fn steady_series(learned: &[&Group]) -> BTreeSet<String> {
    let mut times: Vec<&str> = learned.iter().map(|group| &*group.when.name).collect();
    times.dedup();
    let positions: std::collections::HashMap<&str, usize> =
        times.iter().copied().zip(0..).collect();
    let steady = |groups: Vec<&Group>| {
        let since = times.len() - positions[&*groups[0].when.name];
        let is_current = times.last() == Some(&&*groups[groups.len() - 1].when.name);
        let is_steady = is_current && since >= 5 && groups.len() as f64 >= STEADY * since as f64;
        Some(groups[0].when.series.as_deref().filter(|_| is_steady)?.to_owned())
    };
    by_series(learned).into_iter().filter_map(steady).collect()
}

impl Schema {
    /// Whether a table of so many `rows` may be one instance, going by those in training.
    pub(crate) fn may_be_one_instance(&self, rows: usize) -> bool {
        self.profile.as_ref().is_some_and(|profile| rows <= profile.instances.sizes[1])
    }

    /// Whether the slots of `group` have another length than those in training.
    pub(crate) fn guard_step(&self, arranged: &Arranged, group: &Group) -> Option<Finding> {
        let words = group.changed_step(&self.timing, self.problem.kind().counts_slots())?;
        Some(Finding::new(&arranged.table, group, WarningCode::ChangedStep, words))
    }

    /// The number, the names and the age of the items of `group`.
    pub(crate) fn guard_items(&self, arranged: &Arranged, group: &Group) -> Vec<Finding> {
        let Some(profile) = self.profile.as_ref().filter(|_| !self.is_list()) else {
            return Vec::new();
        };
        let InstanceProfile { sizes, usual_size, items, life, .. } = &profile.instances;
        // The length of a period has a guard of its own.
        let size = |excess: usize, remedy: &str| {
            let is_wrong = excess > 0 && excess > self.clock_slack(arranged, group);
            (self.timing.extent.is_none() && is_wrong).then(|| {
                let size = group.size();
                format!(
                    "it has {size} rows, and those in training had about {usual_size}; {remedy}"
                )
            })
        };
        let new_items = items.as_ref().and_then(|known| {
            let share = new_share(group, |item| known.names.contains(item));
            (share > known.tolerated).then(|| {
                format!(
                    "{:.0}% of its items were not in training; check how they are named, or train again",
                    100.0 * share
                )
            })
        });
        let life = life.as_ref().filter(|life| life.dated == group.when.date.is_some());
        let old =
            life.filter(|life| time(&group.when).is_some_and(|time| time > life.end)).map(|life| {
                format!(
                    "the model is much older, as its data ends with `{}`; train it again",
                    life.newest
                )
            });
        let (fewer, more) =
            (sizes[0].saturating_sub(group.size()), group.size().saturating_sub(sizes[1]));
        let found = [
            (
                WarningCode::MissingSlots,
                size(fewer, "add the missing rows").filter(|_| !arranged.are_holes_meant),
            ),
            (WarningCode::ExtraSlots, size(more, "check that all belong to it")),
            (WarningCode::NewItems, new_items),
            (WarningCode::OldModel, old),
        ];
        let finding = |(code, words): (_, Option<String>)| {
            Some(Finding::new(&arranged.table, group, code, words?))
        };
        found.into_iter().filter_map(finding).collect()
    }

    /// The steady series that have no rows at the time of one of `groups`.
    pub(crate) fn guard_series(&self, arranged: &Arranged, groups: &[&Group]) -> Vec<Finding> {
        let (Some(profile), Some(column)) = (&self.profile, &self.columns.series) else {
            return Vec::new();
        };
        let present: HashSet<&str> =
            arranged.groups.iter().map(|group| group.id.as_str()).collect();
        let (mut times, mut found) = (HashSet::new(), Vec::new());
        for when in groups.iter().map(|group| &group.when).filter(|when| times.insert(&when.name)) {
            for name in &profile.instances.steady {
                let absent =
                    Group::new(When { series: Some(name[..].into()), ..when.clone() }, Vec::new());
                found.extend((!present.contains(&*absent.id)).then(|| Finding {
                    place: format!("{}, instance `{}`", arranged.table.name(), absent.id),
                    words: format!(
                        "there are no rows for `{name}`, which training had throughout; add them, \
                         or train again if it has ended"
                    ),
                    instance: absent.id,
                    code: WarningCode::MissingSeries,
                    column: Some(column.clone()),
                }));
            }
        }
        found
    }
}

impl KnownItems {
    /// The newest quarter of the instances shows how many new items are normal.
    fn new(learned: &[&Group]) -> Option<Self> {
        let (older, newer) = learned.split_at(learned.len() * 3 / 4);
        let mut names: HashSet<&str> =
            older.iter().flat_map(|group| group.all()).map(|row| &**row.1).collect();
        let shares = newer.iter().map(|group| new_share(group, |item| names.contains(item)));
        let tolerated = quantile(shares, 1.0) + MANY;
        names.extend(newer.iter().flat_map(|group| group.all()).map(|row| &**row.1));
        (tolerated < 1.0 && names.len() <= fingerprints::MOST)
            .then(|| Self { names: Fingerprints::of(names.into_iter()), tolerated })
    }
}

impl Life {
    fn new(learned: &[&Group], newest: Option<&Group>) -> Option<Self> {
        let (newest, count) =
            (&newest?.when, learned.chunk_by(|a, b| a.when.name == b.when.name).count());
        let span = time(&learned.last()?.when)? - time(&learned.first()?.when)?;
        let most = if newest.date.is_some() { LIFE.1 as f64 } else { f64::INFINITY };
        let life = (LIFE.0 * span).min(most).max(LIFE.2 * span / count as f64);
        let end = time(newest)? + life;
        (span > 0.0).then(|| Self {
            newest: newest.name.to_string(),
            end,
            dated: newest.date.is_some(),
        })
    }
}
