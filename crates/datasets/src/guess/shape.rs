//! What tells the rows of one instance apart: an item, a series, or nothing, so that they merge.

use std::collections::{HashMap, HashSet};

use super::names::{ITEMS, SLOTS, TOTALS, has};
use super::parts::{as_ids, is_measurement};
use super::proposal::Guess;
use crate::arrange::arrange;
use crate::arrange::order::required_labels;
use crate::features::feature::MAX_CATEGORIES;
use crate::table::{Column, Kind, Labels, Table};
use crate::{Duplicates, Result};

/// A column that could hold ids.
struct Candidate<'a> {
    column: &'a Column,
    labels: Labels,
}

impl Candidate<'_> {
    fn count(&self) -> usize {
        self.labels.names().len()
    }

    fn is_named(&self) -> bool {
        has(self.column.name(), ITEMS) || has(self.column.name(), SLOTS)
    }
}

/// Whether the items of `column` are slots of time.
pub(super) fn is_slots(column: &Column) -> bool {
    has(column.name(), SLOTS) || column.kind() == Kind::Time || column.times_of_day().is_some()
}

/// A code for each row, which two rows share if they agree in `one` and in `other`.
fn joined(one: &[u32], other: &[u32]) -> Vec<u32> {
    let mut codes = HashMap::new();
    let code = |pair| {
        let next = codes.len() as u32;
        *codes.entry(pair).or_insert(next)
    };
    one.iter().zip(other).map(code).collect()
}

fn distinct(codes: &[u32]) -> usize {
    codes.iter().max().map_or(0, |&last| last as usize + 1)
}

/// How many rows agree with an earlier one in `one` and in `other`, if no more than `most` do.
fn repeated(one: &[u32], other: &[u32], most: usize) -> Option<usize> {
    let mut seen = HashSet::new();
    let count = one.iter().zip(other).filter(|&pair| !seen.insert(pair)).take(most + 1).count();
    (count <= most).then_some(count)
}

/// Each row's instance.
fn instances(table: &Table, guess: &Guess) -> Result<Vec<u32>> {
    let (columns, column) = (&guess.columns, table.column(&guess.columns.instance)?);
    let mut codes = match columns.period.zip(column.times()?) {
        Some((period, times)) => {
            let indices = times.iter().map(|time| period.index(time.unwrap_or(0)) as u32);
            joined(&indices.collect::<Vec<_>>(), &vec![0; times.len()])
        }
        None => required_labels(table, column)?.codes().to_vec(),
    };
    if let Some(series) = &columns.series {
        codes = joined(&codes, table.column(series)?.labels().codes());
    }
    Ok(codes)
}

/// The column that divides the rows which share a `key` into series.
fn series<'a>(free: &'a [Candidate], instances: &[u32], keys: &[u32]) -> Option<&'a Column> {
    let (rows, count) = (keys.len(), distinct(instances));
    let is_series = |candidate: &&Candidate| {
        // An hour that the clock repeats stays.
        if !(2..=MAX_CATEGORIES.min(rows / 4)).contains(&candidate.count())
            || is_slots(candidate.column)
            || repeated(keys, candidate.labels.codes(), rows / 25).is_none()
            || 2 * distinct(&joined(keys, candidate.labels.codes())) < rows + distinct(keys)
        {
            return false;
        }
        let mut sizes = std::collections::BTreeMap::<_, usize>::new();
        candidate
            .labels
            .codes()
            .iter()
            .zip(instances)
            .for_each(|at| *sizes.entry(at).or_default() += 1);
        let sizes: Vec<_> = sizes.into_iter().map(|(at, size)| (at.0, size)).collect();
        // The weather may tell repeated rows apart too, but it does not come in whole days.
        let steady = sizes.windows(2).filter(|pair| pair[0] == pair[1] && pair[0].1 > 1).count();
        let most_repeat =
            3 * distinct(keys) < 2 * rows && 4 * sizes.len() >= candidate.count() * count;
        most_repeat || steady > 0 && 3 * steady >= 2 * (sizes.len() - candidate.count())
    };
    let rank =
        |candidate: &&Candidate| (candidate.column.kind() == Kind::Number, candidate.count());
    free.iter().filter(is_series).min_by_key(rank).map(|candidate| candidate.column)
}

/// The column of ids that never repeats within an instance.
fn item<'a>(free: &'a [Candidate], instances: &[u32]) -> Option<&'a Candidate<'a>> {
    let mut sizes = vec![0; distinct(instances)];
    instances.iter().for_each(|&code| sizes[code as usize] += 1);
    let is_number = |candidate: &Candidate| candidate.column.kind() == Kind::Number;
    let fits = |candidate: &&Candidate| {
        (candidate.is_named()
            || !is_number(candidate)
            || Some(&candidate.count()) == sizes.iter().max())
            && repeated(instances, candidate.labels.codes(), 0).is_some()
    };
    free.iter()
        .filter(fits)
        .min_by_key(|candidate| (!candidate.is_named(), is_number(candidate), candidate.count()))
}

fn candidates<'a>(free: &[&'a Column]) -> Vec<Candidate<'a>> {
    free.iter().filter_map(|&column| Some(Candidate { column, labels: as_ids(column)? })).collect()
}

/// The column among `free` whose values are series with the same `times`, unless they are items.
pub(super) fn series_of_times(times: &Column, free: &[&Column]) -> Option<String> {
    let days: Vec<u32> =
        times.times().ok()??.iter().map(|time| (time.unwrap_or(0) / 86_400) as u32).collect();
    let (free, days) = (candidates(free), joined(&days, &vec![0; days.len()]));
    let found = series(&free, &days, times.labels().codes())?;
    let is_item =
        has(found.name(), ITEMS) && !has(found.name(), &["point", "node", "area", "zone"]);
    (!is_item).then(|| found.name().into())
}

impl Guess {
    /// Proposes `item`, `series` and `duplicates`.
    pub(super) fn shape(&mut self, table: &Table, free: &[&Column]) -> Result<()> {
        let arranges = |guess: &Self| {
            let mut columns = guess.columns.clone();
            (columns.available, columns.unavailable) = (None, None);
            arrange(table.clone(), &columns, None).is_ok()
        };
        // Timestamps name their own items.
        let has_names = self.columns.item.is_some() || self.columns.period.is_some();
        if has_names && arranges(self) {
            return Ok(());
        }
        let (mut free, instances) = (candidates(free), instances(table, self)?);
        free.retain(|candidate| !is_measurement(candidate.column, &instances));
        if let Some(item) = item(&free, &instances).filter(|_| self.columns.item.is_none()) {
            let is_row_id = self.columns.period.is_some() && 2 * item.count() > table.rows();
            if !is_row_id {
                self.columns.item = Some(item.column.name().into());
                return Ok(());
            }
        }
        if has_names {
            let naming = self.columns.item.as_ref().unwrap_or(&self.columns.instance);
            let keys = joined(&instances, table.column(naming)?.labels().codes());
            self.propose_series(series(&free, &instances, &keys));
            let is_few = self.columns.item.is_none() || 2 * distinct(&keys) >= table.rows();
            if is_few && !arranges(self) {
                self.propose_duplicates();
                if !arranges(self) {
                    // The fault is another, which loading will name.
                    self.columns.duplicates = None;
                    self.notes.retain(|note| note.0 != "data.duplicates");
                }
            }
            return Ok(());
        }

        let mut named: Vec<(usize, &Candidate)> = Vec::new();
        for candidate in
            free.iter().filter(|candidate| candidate.is_named() || is_slots(candidate.column))
        {
            named.extend(
                repeated(&instances, candidate.labels.codes(), table.rows())
                    .map(|n| (n, candidate)),
            );
        }
        named.sort_by_key(|&(repeats, candidate)| {
            (10 * repeats > table.rows(), !is_slots(candidate.column), repeats)
        });
        for &(repeats, candidate) in &named {
            let keys = joined(&instances, candidate.labels.codes());
            let is_few = 10 * repeats <= table.rows();
            let series = (!is_few).then(|| series(&free, &instances, &keys)).flatten();
            if is_few || series.is_some() && self.columns.series.is_none() {
                self.columns.item = Some(candidate.column.name().into());
                self.columns.ordered |= is_slots(candidate.column);
                self.propose_series(series);
                if !arranges(self) {
                    self.propose_duplicates();
                }
                return Ok(());
            }
        }
        // An hour and a quarter of it may number the slots together.
        self.columns.ordered |= named.first().is_some_and(|candidate| is_slots(candidate.1.column));
        let cause = match named.first() {
            Some((_, candidate)) => format!(
                "{:?} repeats within an instance. To merge its rows, name it here and set \
                 data.duplicates",
                candidate.column.name()
            ),
            None => "no column tells the rows of an instance apart".into(),
        };
        self.note("data.item", format!("Items are named by their position, from 0, as {cause}"));
        Ok(())
    }

    pub(super) fn propose_series(&mut self, column: Option<&Column>) {
        let Some(column) = column.filter(|_| self.columns.series.is_none()) else { return };
        let (name, labels) = (column.name(), column.labels());
        self.columns.series = Some(name.into());
        let first = labels.names().first().map_or("", String::as_str);
        let note = format!(
            "Each of the {} values of {name:?} gets its own decisions. To keep just one, write \
             where = {{ {name:?} = {first:?} }} instead",
            labels.names().len()
        );
        self.note("data.series", note);
    }

    fn propose_duplicates(&mut self) {
        if self.columns.duplicates.is_none() {
            let (rule, merged) = match has(&self.columns.target, TOTALS) {
                true => (Duplicates::Sum, "added up"),
                false => (Duplicates::Mean, "averaged"),
            };
            self.columns.duplicates = Some(rule);
            let note =
                format!("Some items have several rows in one instance, whose targets are {merged}");
            self.note("data.duplicates", note);
        }
    }
}
