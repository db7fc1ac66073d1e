//! An item's own past targets as features.

use std::collections::HashMap;

use super::outliers::Fences;
use super::past::{Entry, Past, older};
use crate::error::invalid;
use crate::time::REPEAT;
use crate::{Lags, Result};

impl Lags {
    /// Settles how to count, from the table that a model is trained on.
    pub(crate) fn settle(&mut self, past: &Past) {
        self.step = past.step();
    }

    /// Whether each instance's longest lag lies before the start of its series.
    pub(crate) fn warm_up(&self, past: &Past) -> Vec<bool> {
        let longest = self.lags.last().copied().unwrap_or(0);
        let mut is_early = vec![false; past.arranged.groups.len()];
        for entries in &past.series {
            let early =
                (0..entries.len()).take_while(|&at| older(entries, at, longest, self.step) == 0);
            early.filter_map(|at| entries[at].index).for_each(|group| is_early[group] = true);
        }
        is_early
    }

    /// The position of the instance that is `lag` steps before the one `at`.
    pub(crate) fn earlier(&self, entries: &[Entry], at: usize, lag: usize) -> Option<usize> {
        let found = older(entries, at, lag, self.step).checked_sub(1)?;
        let is_exact = match self.step {
            Some(step) => entries[found].key == entries[at].key - lag as f64 * step,
            None => entries[found].rank + lag == entries[at].rank,
        };
        is_exact.then_some(found)
    }

    /// For each lag, a value per row, or NaN.
    pub(crate) fn values(
        &self,
        past: &Past,
        target: &str,
        fences: &Fences,
    ) -> Result<Vec<Vec<f64>>> {
        let (table, targets) = (&past.arranged.table, past.known(target)?);
        let mut values = vec![vec![f64::NAN; table.rows()]; self.lags.len()];
        for (&lag, column) in self.lags.iter().zip(&mut values) {
            for entries in &past.series {
                for (at, now) in entries.iter().enumerate().filter(|entry| entry.1.index.is_some())
                {
                    let Some(then) = self.earlier(entries, at, lag) else { continue };
                    let then = &entries[then];
                    let known: HashMap<_, _> =
                        then.known().all().map(|(r, item)| (&**item, r)).collect();
                    for (row, item) in now.group.all() {
                        let value =
                            |&earlier_row: &usize| fences.winsorise(targets.at(then, earlier_row));
                        column[row] = known
                            .get(&**item)
                            .or_else(|| known.get(item.trim_end_matches(REPEAT)))
                            .map_or(f64::NAN, value);
                    }
                }
            }
        }
        // What a second table lacks is for the guards to name, instance by instance.
        if past.earlier.is_none() && values.iter().flatten().all(|value| value.is_nan()) {
            invalid!(
                "{}: no item has a `{target}` from {:?} instances earlier; give enough history, in \
                 which the items have the same names",
                table.name(),
                self.lags
            );
        }
        Ok(values)
    }
}
