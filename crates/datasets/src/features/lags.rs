//! An item's own past targets as features.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::arrange::group::Group;
use crate::error::invalid;
use crate::table::Table;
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
    pub(crate) fn settle(
        &mut self,
        table: &Table,
        columns: &Columns,
        groups: &[Group],
    ) -> Result<()> {
        let keys = keys(table, columns, groups)?;
        let mut gaps: Vec<f64> = keys.windows(2).map(|pair| pair[1] - pair[0]).collect();
        gaps.sort_by(f64::total_cmp);
        // Numbers such as 202412 and 202501 only look as if something lay between them.
        let dated = matches!(table.column(&columns.instance)?.times(), Ok(Some(_)));
        let needed = gaps.len() as f64 * if dated { REGULAR } else { 1.0 };
        self.step = gaps.get(gaps.len() / 2).copied().filter(|&step| {
            step >= 1.0 && gaps.iter().filter(|&&gap| gap == step).count() as f64 >= needed
        });
        Ok(())
    }

    pub(crate) fn past(&self, table: &Table, columns: &Columns, groups: &[Group]) -> Result<Past> {
        let keys = keys(table, columns, groups)?;
        let targets = match table.column(&columns.target) {
            Ok(column) => column.numbers()?,
            Err(cause) => invalid!(
                "{cause}. This model reads past targets, so give the recent history with its \
                 `{}`, and the rows to decide with that cell empty",
                columns.target
            ),
        };
        let earlier = |position: usize, lag: usize| match self.step {
            Some(step) => {
                let key = keys[position] - lag as f64 * step;
                keys[..position].binary_search_by(|other| other.total_cmp(&key)).ok()
            }
            None => position.checked_sub(lag),
        };
        let mut values = Vec::new();
        for &lag in &self.lags {
            let mut column = vec![f64::NAN; table.rows()];
            for (position, group) in groups.iter().enumerate() {
                let Some(earlier) = earlier(position, lag) else { continue };
                let known: HashMap<_, _> =
                    groups[earlier].all().map(|(r, item)| (item, r)).collect();
                for (row, item) in group.all() {
                    column[row] = known.get(item).map_or(f64::NAN, |&row| targets[row]);
                }
            }
            values.push(column);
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
        let longest = self.lags.last().copied().unwrap_or(0);
        let warm_up = match self.step {
            Some(step) => keys.partition_point(|key| key - keys[0] < longest as f64 * step),
            None => longest,
        };
        Ok(Past { values, warm_up })
    }
}

/// The past targets of one table's rows.
#[derive(Default)]
pub(crate) struct Past {
    /// For each lag, a value per row, or NaN.
    pub(crate) values: Vec<Vec<f64>>,
    /// How many of the oldest instances have their longest lag before the table's start.
    pub(crate) warm_up: usize,
}

/// Without a known order, "earlier" could be later, and a lag would leak.
fn keys(table: &Table, columns: &Columns, groups: &[Group]) -> Result<Vec<f64>> {
    match groups.iter().map(|group| group.key).collect() {
        Some(keys) => Ok(keys),
        None => invalid!(
            "{}: `{}` does not show which instance is older, which data.lags needs; write dates \
             or numbers in it",
            table.name(),
            columns.instance
        ),
    }
}
