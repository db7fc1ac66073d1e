//! Stand-ins for missing targets.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::error::invalid;
use crate::table::Table;
use crate::{Result, Schema, Split};

/// Mean targets in the training data.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Fill {
    by_item: BTreeMap<String, f64>,
    overall: f64,
}

impl Fill {
    pub(crate) fn value(&self, item: &str) -> f64 {
        self.by_item.get(item).copied().unwrap_or(self.overall)
    }
}

impl Schema {
    /// Has [`Self::scenarios`] fill a missing target, in place of leaving its instance out, with the
    /// item's mean over the training part of `table`. An item with no target there gets the mean of
    /// all items. An instance without any target is still left out.
    pub fn fill_targets(&mut self, table: &Table, split: &Split) -> Result<()> {
        let table = self.arrange(table)?;
        let mut labelled = Vec::new();
        self.each_labelled(&table, true, |instance, values, _| {
            labelled.push((instance, values));
            Ok(())
        })?;
        let instances: Vec<_> = labelled.iter().map(|pair| &pair.0).collect();
        let trains = split.trains_on(&instances, self, &table)?;
        let mut sums = BTreeMap::<&str, (f64, f64)>::new();
        for ((instance, values), _) in labelled.iter().zip(trains).filter(|pair| pair.1) {
            for (item, value) in instance.items().iter().zip(values).filter(|p| !p.1.is_nan()) {
                let (sum, count) = sums.entry(item).or_default();
                (*sum, *count) = (*sum + value, *count + 1.0);
            }
        }
        let (sum, count) =
            sums.values().fold((0.0, 0.0), |all, own| (all.0 + own.0, all.1 + own.1));
        if count == 0.0 {
            invalid!(
                "{}: the training part has no `{}` to fill from; add instances or change data.split",
                table.name(),
                self.columns.target
            );
        }
        let by_item = sums.into_iter().map(|(item, (sum, count))| (item.into(), sum / count));
        self.fill = Some(Fill { by_item: by_item.collect(), overall: sum / count });
        Ok(())
    }
}
