//! An item's own past targets as features.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::wild::Fences;
use crate::arrange::Arranged;
use crate::arrange::group::each_series;
use crate::error::invalid;
use crate::{Columns, Result};

/// Dates are regular when this share of them follow the one before by the same step. Weekdays
/// alone reach four in five, and so count from Friday to Monday as one.
const REGULAR: f64 = 0.9;

/// Which past targets an item sees. Both numbers count instances back from the one being decided.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Lags {
    lags: Vec<usize>,
    /// The distance between instances, where it is regular. Lags then count steps, so that a day
    /// which a table lacks does not shift them.
    step: Option<f64>,
}

impl Lags {
    /// `delay` is the age of the newest target that is known when a decision is due: 1 if the
    /// previous instance's is. A shorter lag would leak, and is refused.
    pub fn new(lags: &[usize], delay: usize) -> Result<Self> {
        if delay == 0 {
            invalid!(
                "data.delay is 0, but an instance's own target is never known; give 1 or more"
            );
        }
        let mut lags = lags.to_vec();
        lags.sort_unstable();
        lags.dedup();
        match lags.first() {
            None => invalid!("data.lags is empty; list at least one, like [{delay}]"),
            Some(&lag) if lag < delay => invalid!(
                "data.lags has {lag}, but with data.delay = {delay} that target is not yet known \
                 when the decision is made; give lags of {delay} or more"
            ),
            Some(_) => Ok(Self { lags, step: None }),
        }
    }

    /// The lags, shortest first.
    pub fn list(&self) -> &[usize] {
        &self.lags
    }

    /// Settles how to count, from the table that a model is trained on.
    pub(crate) fn settle(&mut self, arranged: &Arranged, columns: &Columns) -> Result<()> {
        let mut gaps = Vec::new();
        for History { keys, .. } in histories(arranged, columns)? {
            gaps.extend(keys.windows(2).map(|pair| pair[1] - pair[0]));
        }
        gaps.sort_by(f64::total_cmp);
        // Numbers such as 202412 and 202501 only look as if something lay between them.
        let dated = arranged.groups.iter().all(|group| group.when.date.is_some());
        let needed = gaps.len() as f64 * if dated { REGULAR } else { 1.0 };
        self.step = gaps.get(gaps.len() / 2).copied().filter(|&step| {
            step >= 1.0 && gaps.iter().filter(|&&gap| gap == step).count() as f64 >= needed
        });
        Ok(())
    }

    /// Whether each instance's longest lag lies before the start of its series.
    pub(crate) fn warm_up(&self, arranged: &Arranged, columns: &Columns) -> Result<Vec<bool>> {
        let longest = self.lags.last().copied().unwrap_or(0);
        let mut is_early = vec![false; arranged.groups.len()];
        for History { groups, keys } in histories(arranged, columns)? {
            let count = match self.step {
                Some(step) => keys.partition_point(|key| key - keys[0] < longest as f64 * step),
                None => longest,
            };
            groups.iter().take(count).for_each(|&group| is_early[group] = true);
        }
        Ok(is_early)
    }

    /// For each lag, a value per row, or NaN.
    pub(crate) fn past(
        &self,
        arranged: &Arranged,
        columns: &Columns,
        fences: &Fences,
    ) -> Result<Vec<Vec<f64>>> {
        let (Arranged { table, groups, .. }, histories) = (arranged, histories(arranged, columns)?);
        let targets = match table.column(&columns.target) {
            Ok(column) => column.numbers()?,
            Err(cause) => invalid!(
                "{cause}. This model reads past targets, so give the recent history with its \
                 `{}`, and the rows to decide with that cell empty",
                columns.target
            ),
        };
        let mut values = vec![vec![f64::NAN; table.rows()]; self.lags.len()];
        for (&lag, column) in self.lags.iter().zip(&mut values) {
            for (now, then) in histories.iter().flat_map(|own| own.pairs(lag, self.step)) {
                let known: HashMap<_, _> = groups[then].all().map(|(r, item)| (item, r)).collect();
                for (row, item) in groups[now].all() {
                    column[row] =
                        known.get(item).map_or(f64::NAN, |&own| fences.tame(targets[own]));
                }
            }
        }
        if values.iter().flatten().all(|value| value.is_nan()) {
            invalid!(
                "{}: no item has a `{}` from {:?} instances earlier; give enough history, in which \
                 the items have the same names",
                table.name(),
                columns.target,
                self.lags
            );
        }
        Ok(values)
    }
}

/// The instances of one series, oldest first, and their places in time.
struct History {
    groups: Vec<usize>,
    keys: Vec<f64>,
}

impl History {
    /// Each instance that has one `lag` steps before it, and that one.
    fn pairs(&self, lag: usize, step: Option<f64>) -> impl Iterator<Item = (usize, usize)> {
        (0..self.groups.len()).filter_map(move |at| {
            let earlier = match step {
                Some(step) => {
                    let key = self.keys[at] - lag as f64 * step;
                    self.keys[..at].binary_search_by(|other| other.total_cmp(&key)).ok()?
                }
                None => at.checked_sub(lag)?,
            };
            Some((self.groups[at], self.groups[earlier]))
        })
    }
}

/// Without a known order, "earlier" could be later, and a lag would leak.
fn histories(arranged: &Arranged, columns: &Columns) -> Result<Vec<History>> {
    let history = |groups: Vec<usize>| {
        let keys = groups.iter().map(|&at| arranged.groups[at].when.key).collect::<Option<_>>()?;
        Some(History { groups, keys })
    };
    let series = each_series(arranged.groups.iter().map(|group| &group.when));
    match series.into_iter().map(history).collect() {
        Some(histories) => Ok(histories),
        None if columns.instance.is_empty() => invalid!(
            "data.lags needs earlier instances; set data.instance to a column of dates or numbers"
        ),
        None => invalid!(
            "{}: `{}` does not show which instance is older, which data.lags needs; write dates \
             or numbers in it",
            arranged.table.name(),
            columns.instance
        ),
    }
}
