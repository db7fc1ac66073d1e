//! Stand-ins for missing targets.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::error::invalid;
use crate::table::Table;
use crate::{Instance, Result};

/// Mean targets in the training data.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Fill {
    by_item: BTreeMap<String, f64>,
    overall: f64,
}

impl Fill {
    pub(crate) fn new<'a>(
        training: impl Iterator<Item = (&'a Instance, &'a [f64])>,
        table: &Table,
        target: &str,
    ) -> Result<Self> {
        let mut sums = BTreeMap::<&str, (f64, f64)>::new();
        for (instance, targets) in training {
            for (item, value) in instance.items().iter().zip(targets).filter(|p| !p.1.is_nan()) {
                let (sum, count) = sums.entry(item).or_default();
                (*sum, *count) = (*sum + value, *count + 1.0);
            }
        }
        let (sum, count) =
            sums.values().fold((0.0, 0.0), |all, item| (all.0 + item.0, all.1 + item.1));
        if count == 0.0 {
            invalid!(
                "{}: the training part has no `{target}` to fill from; add instances or change \
                 data.split",
                table.name()
            );
        }
        let by_item = sums.into_iter().map(|(item, (sum, count))| (item.into(), sum / count));
        Ok(Self { by_item: by_item.collect(), overall: sum / count })
    }

    /// Fills the missing `targets` of `instance`, and counts them.
    pub(crate) fn apply(&self, instance: &Instance, targets: &mut [f64]) -> usize {
        let mut filled = 0;
        for (target, item) in targets.iter_mut().zip(instance.items()).filter(|p| p.0.is_nan()) {
            *target = self.by_item.get(&**item).copied().unwrap_or(self.overall);
            filled += 1;
        }
        filled
    }
}
