//! A feature against its own past. A target is learned as a change from its recent level, and that
//! follows from how the weather or a price has changed, not from where it stands.

use std::collections::HashMap;

use super::decaying::Decaying;
use crate::arrange::group::Group;
use crate::time::REPEAT;

/// Its distances from the item's last value and from its recent mean.
pub(super) const WIDTH: usize = 2;
/// Only this many features are read so.
pub(crate) const MOST: usize = 12;
/// A distance is in the item's own deviations, and stays below this many.
const CLIP: f64 = 8.0;

#[derive(Clone, Copy, Default)]
struct DriverPast {
    last: f64,
    mean: Decaying<8>,
    deviation: Decaying<32>,
}

/// What is known of one feature in one series.
#[derive(Default)]
pub(super) struct Driver<'a>(HashMap<&'a str, DriverPast>);

impl<'a> Driver<'a> {
    pub(super) fn add(&mut self, group: &'a Group, value: impl Fn(usize) -> f64) {
        for (value, item) in
            group.all().map(|(row, item)| (value(row), item)).filter(|pair| !pair.0.is_nan())
        {
            let past = self.0.entry(item).or_default();
            past.mean.add(value);
            past.deviation.add((value - past.mean.mean()).abs());
            past.last = value;
        }
    }

    /// Those of `item`, which has this `value` now.
    pub(super) fn read(&self, item: &str, value: f64) -> [f64; WIDTH] {
        let Some(past) = self.0.get(item.trim_end_matches(REPEAT)) else { return [0.0; WIDTH] };
        [past.last, past.mean.mean()].map(|before| match value - before {
            // A constant's mean differs from it by rounding.
            distance if distance.abs() > 1e-9 * value.abs() => {
                distance / (past.deviation.mean() + distance.abs() / CLIP)
            }
            _ => 0.0,
        })
    }
}
