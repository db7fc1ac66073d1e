//! Guards on the past that a decision reads: its age, how much of it there is, and its values.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::WarningCode::{self, PartialHistory, ShortHistory, StaleHistory};
use super::column::{ColumnProfile, RARE, Role};
use super::features::{empty_column, is_empty};
use super::finding::Finding;
use super::glance::{Glance, quantile};
use crate::arrange::Arranged;
use crate::arrange::group::Group;
use crate::features::drivers::FEWEST;
use crate::features::past::{Entry, Known, Past, older};
use crate::features::traces::ENOUGH;
use crate::{Result, Schema};

/// An instance of the history is partial with less than this share of the targets that it should have.
const WHOLE: f64 = 0.9;

/// How many targets the instances had in training.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct TargetCounts {
    /// Fewer are unusual.
    usual: f64,
    /// What a whole instance has at the least. A few broken ones in training do not lower it.
    whole: f64,
}

impl TargetCounts {
    pub(super) fn new(groups: &[&Group], targets: &[f64]) -> Self {
        let count =
            |group: &&Group| group.all().filter(|row| !targets[row.0].is_nan()).count() as f64;
        let counts: Vec<f64> = groups.iter().map(count).collect();
        let [usual, low, median] =
            [RARE, 0.1, 0.5].map(|share| quantile(counts.iter().copied(), share));
        Self { usual, whole: (low - 2.0 * (median - low)).max(usual / 2.0) }
    }
}

/// The past of one table, as the model counts it.
struct Reader<'a> {
    schema: &'a Schema,
    past: &'a Past<'a>,
    targets: Known<'a>,
    outcomes: Vec<Known<'a>>,
    drivers: Vec<(&'a String, Known<'a>)>,
    /// How many instances old the newest one is that the model reads.
    delay: usize,
    step: Option<f64>,
}

impl Schema {
    /// What is wrong with the past of each instance that `is_due`.
    pub(crate) fn guard_history(
        &self,
        past: &Past,
        is_due: impl Fn(&Group) -> bool,
    ) -> Result<Vec<Finding>> {
        let Some((delay, step)) = self.columns.nearest_past() else { return Ok(Vec::new()) };
        let outcomes = self.columns.outcomes().into_iter().map(|name| past.known(name));
        let (targets, outcomes) =
            (past.known(&self.columns.target)?, outcomes.collect::<Result<_>>()?);
        let mut drivers = Vec::new();
        if let Some(history) = &self.columns.history {
            drivers.extend(history.drivers.iter().zip(history.known_drivers(past)?));
        }
        let (reader, mut found) =
            (Reader { schema: self, past, targets, outcomes, drivers, delay, step }, Vec::new());
        for entries in &past.series {
            // The positions of the instances with targets that are old enough, and their items.
            let (mut known, mut items, mut passed) = (Vec::new(), HashSet::new(), 0);
            for (at, due) in entries.iter().enumerate() {
                if due.index.is_none() || !is_due(due.group) {
                    continue;
                }
                let end = older(entries, at, delay, step).max(passed);
                for position in (passed..end).filter(|&at| reader.targets.is_in(&entries[at])) {
                    known.push(position);
                    items.extend(entries[position].known().all().map(|member| member.1));
                }
                passed = end;
                let has_past = due.group.all().any(|member| items.contains(member.1));
                found.extend(reader.age(entries, at, &known));
                found.extend(reader.length(due.group, known.len(), has_past));
                found.extend(reader.absent_drivers(entries, due.group, &known));
                found.extend(
                    known
                        .last()
                        .into_iter()
                        .flat_map(|&at| reader.rescaled_drivers(&entries[at], due.group)),
                );
                let lags = self.columns.lags.iter().flat_map(|lags| {
                    lags.list().iter().filter_map(move |&lag| lags.earlier(entries, at, lag))
                });
                let mut read: Vec<usize> = known.last().copied().into_iter().chain(lags).collect();
                read.dedup();
                for position in read.into_iter().filter(|&at| reader.targets.is_in(&entries[at])) {
                    let damage = reader.damage(&entries[..=position], due.group);
                    found.extend(damage.into_iter().map(|finding| finding.behind(due.group)));
                }
            }
        }
        Ok(found)
    }

    /// Those of `groups`, which have no targets, that are over already, as when yesterday's file
    /// comes again: the model learned from them, or the history ends with them.
    pub(crate) fn guard_repeat(
        &self,
        arranged: &Arranged,
        past: Option<&Past>,
        groups: &[&Group],
    ) -> Result<Vec<Finding>> {
        let Some(profile) = &self.profile else { return Ok(Vec::new()) };
        let mut ends = HashSet::new();
        if let Some(past) = past {
            let targets = past.known(&self.columns.target)?;
            let newest =
                past.series.iter().map(|all| all.iter().rfind(|entry| targets.is_in(entry)));
            ends.extend(newest.flatten().map(|entry| entry.group.id.as_str()));
        }
        let is_over = |group: &&&Group| {
            ends.contains(&*group.id)
                || group.when.date.is_some() && profile.learned.contains(&group.id)
        };
        let words = "its targets are known already; check that this is not an earlier file";
        let finding = |group: &&Group| {
            Finding::new(&arranged.table, group, WarningCode::PastInstance, words.into())
        };
        Ok(groups.iter().filter(is_over).map(finding).collect())
    }
}

impl Reader<'_> {
    fn finding(&self, due: &Group, code: WarningCode, words: String) -> Finding {
        Finding::new(&self.past.arranged.table, due, code, words).about(&self.schema.columns.target)
    }

    /// Whether the newest of the `known` entries is as new as the one `at` needs.
    fn age(&self, entries: &[Entry], at: usize, known: &[usize]) -> Option<Finding> {
        let (due, newest, delay) = (entries[at].group, *known.last()?, self.delay);
        let age = match self.step {
            Some(step) => ((entries[at].key - entries[newest].key) / step).round() as usize,
            None => entries[newest + 1..=at].iter().map(|entry| 1 + entry.skipped).sum(),
        };
        let (cadence, id) = (self.past.cadence.as_ref(), &entries[newest].group.id);
        // A break that training had, such as a holiday, is not counted in the age.
        let gap = cadence.filter(|cadence| self.step.is_none() && cadence.is_even());
        let gap = gap.map_or(age, |cadence| cadence.gap(&entries[newest].group.when, &due.when));
        if age.max(gap) > delay {
            // A shop that often closes for a day cannot be told from a file that is a day late.
            let country = self
                .schema
                .columns
                .holidays
                .filter(|_| cadence.is_some_and(|cadence| cadence.has_breaks()));
            let holidays = country.map_or(0, |country| {
                country.holidays_between(&entries[newest].group.when, &due.when)
            });
            let may_be_closed = age <= delay + holidays
                || self.step.is_some()
                    && cadence.is_some_and(|cadence| cadence.is_common_gap(age - delay + 1));
            let age = age.max(gap);
            let (code, what) =
                if may_be_closed { (ShortHistory, "may be") } else { (StaleHistory, "is") };
            let words = format!(
                "the history {what} stale, as it ends with `{id}`, {age} steps earlier, and the \
                 model reads the instance {delay} back; add the newer targets"
            );
            return Some(self.finding(due, code, words));
        }
        let is_unused = |entry: &Entry| entry.index.is_none() && self.targets.is_in(entry);
        let is_irregular = self.step.is_none() && cadence.is_none_or(|cadence| !cadence.is_even());
        (is_irregular && delay == self.schema.columns.delay() && entries[newest + 1..at].iter().any(is_unused)).then(|| {
            let words = format!(
                "the instances are not regular, so data.delay = {delay} counts them, and the newest \
                 targets go unused; add those in between to the history, with empty targets"
            );
            self.finding(due, ShortHistory, words)
        })
    }

    /// Whether `count` earlier instances are enough. With `has_past`, they have an item of `due`.
    fn length(&self, due: &Group, count: usize, has_past: bool) -> Option<Finding> {
        let history = self.schema.columns.history.as_ref()?;
        let instances = self.schema.profile.as_ref().map(|profile| &profile.instances);
        let is_expected = instances.is_some_and(|instances| instances.expects_a_past(due));
        let code = if is_expected { PartialHistory } else { ShortHistory };
        let (code, words) = match count {
            0 if is_expected => {
                (code, "the history has no earlier instance of it with targets; add them".into())
            }
            1.. if !has_past => (
                code,
                "none of its items is in the history; name them as they are named there".into(),
            ),
            _ if count < ENOUGH.min(history.length / 2) => (
                ShortHistory,
                format!(
                    "the history is too short, with {count} earlier instances; give at least \
                     {ENOUGH}, and better all that there are"
                ),
            ),
            _ => return None,
        };
        Some(self.finding(due, code, words))
    }

    /// The drivers that `due` has, but the last of the `known` entries or most of the newest ones lack.
    fn absent_drivers(&self, entries: &[Entry], due: &Group, known: &[usize]) -> Option<Finding> {
        let (last, newest) = (*known.last()?, &known[known.len().saturating_sub(ENOUGH)..]);
        let is_absent = |(_, driver): &&(&String, Known)| {
            let has = |at: &&usize| driver.is_in(&entries[**at]);
            let is_short =
                newest.iter().filter(has).take(FEWEST).count() < FEWEST.min(newest.len());
            (is_short || !has(&&last)) && due.all().any(|(row, _)| !driver.now(row).is_nan())
        };
        let names: Vec<_> =
            self.drivers.iter().filter(is_absent).map(|driver| format!("`{}`", driver.0)).collect();
        (!names.is_empty()).then(|| {
            let words = format!("the history has no recent {}, so the model cannot see how today differs; add those columns to it", names.join(", "));
            self.finding(due, ShortHistory, words)
        })
    }

    /// The drivers that are in other units in `entry`, so that those of `due` would seem to have leapt.
    fn rescaled_drivers(&self, entry: &Entry, due: &Group) -> Vec<Finding> {
        let (table, group) = (&self.past.holder(entry).table, entry.known());
        let fault = |(name, driver): &(&String, Known)| {
            let usual =
                self.schema.usual(group)?.columns.get(self.schema.feature_position(name)?)?;
            let fault =
                usual.fault(&Glance::of(group, |row| driver.at(entry, row)), Role::Feature)?;
            (fault.code == WarningCode::OtherUnits)
                .then(|| Finding::in_column(table, group, name, fault).behind(due))
        };
        self.drivers.iter().filter_map(fault).collect()
    }

    /// The faults of the last of `entries`, which the decision of `due` reads.
    fn damage(&self, entries: &[Entry], due: &Group) -> Vec<Finding> {
        let (entry, before) = (&entries[entries.len() - 1], entries.iter().nth_back(1));
        let (holder, group, columns) =
            (self.past.holder(entry), entry.known(), &self.schema.columns);
        let mut found = Vec::from_iter(self.shortfall(entry, due));
        let Some(usual) = self.schema.usual(group) else { return found };
        let outcomes = columns.outcomes().into_iter().zip(&self.outcomes).zip(&usual.outcomes);
        let target = ((&columns.target, &self.targets), &usual.target);
        for (at, ((name, known), usual)) in [target].into_iter().chain(outcomes).enumerate() {
            let glance = |entry: &Entry| Glance::of(entry.known(), |row| known.at(entry, row));
            let (now, usual): (_, &ColumnProfile) = (glance(entry), usual);
            let repeat = before.and_then(|before| usual.repeat(&now, &glance(before)));
            let fault = repeat.or_else(|| usual.fault(&now, Role::Target));
            found.extend(fault.map(|fault| Finding::in_column(&holder.table, group, name, fault)));
            // An item that was unavailable has neither a target nor an outcome.
            let has_target = |row: &&usize| !self.targets.at(entry, **row).is_nan();
            let gaps = group.rows.iter().filter(has_target).count().saturating_sub(now.count);
            if at > 0
                && usual.is_lacking(&now)
                && (now.count == 0 || is_empty(Some(usual), group, gaps))
            {
                found.push(empty_column(&holder.table, group, name, now.gaps));
            }
        }
        found
    }

    /// Whether `entry` has another step, or fewer targets than both training and `due` lead one to expect.
    fn shortfall(&self, entry: &Entry, due: &Group) -> Option<Finding> {
        let (schema, holder, group) = (self.schema, self.past.holder(entry), entry.known());
        if let Some(finding) = schema.guard_step(holder, group) {
            return Some(finding);
        }
        let count = group.all().filter(|row| !self.targets.at(entry, row.0).is_nan()).count();
        let least = schema.profile.as_ref()?.instances.fewest_items() as f64;
        let counts = schema
            .usual(group)?
            .target_counts
            .unwrap_or(TargetCounts { usual: least, whole: least });
        let [usual, whole] =
            [counts.usual, counts.whole].map(|most| most.min(due.rows.len() as f64));
        let is_under = |least: f64| {
            (count as f64) < least && ((count + schema.clock_slack(holder, group)) as f64) < least
        };
        let code = match () {
            _ if is_under(WHOLE * whole) => PartialHistory,
            _ if is_under(usual) => WarningCode::MissingValues,
            _ => return None,
        };
        let target = &schema.columns.target;
        let words = format!(
            "it has `{target}` for only {count} items, where {} are due; add the missing targets",
            usual.round()
        );
        Some(Finding::new(&holder.table, group, code, words).about(target))
    }
}
