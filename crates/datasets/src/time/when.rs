//! An instance's place in time.

use std::sync::Arc;

/// Where an instance stands among the others.
#[derive(Debug, Clone, Default)]
pub(crate) struct When {
    /// The instance column's value or the period's name, which the instances of all series share.
    pub(crate) name: Arc<str>,
    /// Its place in time, where the instance column gives one.
    pub(crate) key: Option<f64>,
    /// The local time at which its date or its period starts, where it has one.
    pub(crate) date: Option<i64>,
    pub(crate) series: Option<Arc<str>>,
}

impl When {
    /// Its date in days, or else its number.
    pub(crate) fn day(&self) -> Option<i64> {
        self.date.map(|date| date.div_euclid(super::DAY)).or(self.key.map(|key| key as i64))
    }
}

/// The positions of the groups of each series, oldest first.
pub(crate) fn each_series<'a>(whens: impl Iterator<Item = &'a When>) -> Vec<Vec<usize>> {
    let mut found = std::collections::BTreeMap::<_, Vec<usize>>::new();
    whens.enumerate().for_each(|(at, when)| found.entry(&when.series).or_default().push(at));
    found.into_values().collect()
}
