//! How many items the training instances had, which ones, and when.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::column::quantile;
use super::fingerprints::{self, Fingerprints};
use super::{Warning, WarningCode, first_of};
use crate::Columns;
use crate::arrange::Arranged;
use crate::arrange::group::Group;
use crate::arrange::wide::ROW;
use crate::time::when::When;
use crate::time::{DAY, REPEAT};

/// Items are many if this much more of an instance is new than ever was in the validation data.
const MANY: f64 = 0.25;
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
            items: columns.item.as_ref().and_then(|_| KnownItems::new(learned)),
            life: Life::new(learned, arranged.groups.last()).filter(|_| columns.instance != ROW),
        }
    }

    /// With `counts`, the number of items is checked too.
    pub(super) fn warnings(
        &self,
        arranged: &Arranged,
        groups: &[&Group],
        counts: bool,
    ) -> Vec<Warning> {
        let found = |code, fault: &dyn Fn(&Group) -> Option<String>| {
            let faults = groups.iter().filter_map(|group| Some((*group, fault(group)?)));
            Some(Warning::new(code, first_of(&arranged.table, faults)?))
        };
        let size = |group: &Group, is_wrong: bool, remedy: &str| {
            (counts && is_wrong).then(|| {
                let (size, usual) = (group.size(), self.usual_size);
                format!("it has {size} rows, and those in training had about {usual}; {remedy}")
            })
        };
        let new_items = |group: &Group| {
            let known = self.items.as_ref()?;
            let share = new_share(group, |item| known.names.contains(item));
            (share > known.tolerated).then(|| {
                format!(
                    "{:.0}% of its items were not in training; check how they are named, or train again",
                    100.0 * share
                )
            })
        };
        let old = |group: &Group| {
            let life = self.life.as_ref().filter(|life| life.dated == group.when.date.is_some())?;
            (time(&group.when)? > life.end).then(|| {
                format!(
                    "the model is much older, as its data ends with `{}`; train it again",
                    life.newest
                )
            })
        };
        [
            found(WarningCode::MissingSlots, &|group| {
                size(
                    group,
                    group.size() < self.sizes[0] && !arranged.are_holes_meant,
                    "add the missing rows",
                )
            }),
            found(WarningCode::ExtraSlots, &|group| {
                size(group, group.size() > self.sizes[1], "check that all belong to it")
            }),
            found(WarningCode::NewItems, &new_items),
            found(WarningCode::OldModel, &old),
        ]
        .into_iter()
        .flatten()
        .collect()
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
