//! A feature against its own past. A target is learned as a change from its recent level, and that
//! follows from how the weather or a price has changed, not from where it stands.

use std::collections::HashMap;

use super::decaying::Decaying;
use super::moments::Moments;
use crate::arrange::group::Group;
use crate::time::REPEAT;

/// Only this many features are read so.
pub(crate) const MOST: usize = 12;
/// A distance is in the item's own deviations, and stays below this many.
const CLIP: f64 = 8.0;
/// An item's deviation means little until it has this many values.
pub(crate) const FEWEST: usize = 4;
/// A slot's surroundings reach this share of its instance to either side.
const REACH_SHARE: usize = 8;

#[derive(Clone, Copy, Default)]
struct DriverPast {
    count: usize,
    last: f64,
    mean: Decaying<8>,
    deviation: Decaying<32>,
    /// Its z-score within its instance: the last, and a mean.
    score: (f64, Decaying<4>),
}

/// What is known of one feature in one series.
pub(super) struct Driver<'a> {
    items: HashMap<&'a str, DriverPast>,
    /// Whether the items are slots, along which the feature has a shape.
    has_shape: bool,
    /// Whether the last instance had any value.
    is_current: bool,
}

impl<'a> Driver<'a> {
    pub(super) fn new(has_shape: bool) -> Self {
        Self { items: HashMap::new(), has_shape, is_current: false }
    }

    /// Each item has its distances from its last value and from its recent mean. With a shape it has the same for its
    /// z-score, the mean score of its surroundings, and the scores so far.
    pub(super) fn width(has_shape: bool) -> usize {
        if has_shape { 6 } else { 2 }
    }

    pub(super) fn add(&mut self, group: &'a Group, value: impl Fn(usize) -> f64) {
        let moments =
            Moments::of(group.all().filter(|_| self.has_shape).map(|(row, _)| value(row)));
        self.is_current = false;
        for (value, item) in
            group.all().map(|(row, item)| (value(row), item)).filter(|pair| !pair.0.is_nan())
        {
            let past = self.items.entry(item).or_default();
            (past.count, self.is_current) = (past.count + 1, true);
            past.mean.add(value);
            past.deviation.add((value - past.mean.mean()).abs());
            past.score.1.add(moments.score(value));
            (past.last, past.score.0) = (value, moments.score(value));
        }
    }

    /// The features of each of `members` in turn, which are rows and their items. One without a recent past has zeros.
    pub(super) fn read(&self, members: &[(usize, &str)], value: impl Fn(usize) -> f64) -> Vec<f64> {
        let moments = Moments::of(members.iter().map(|member| value(member.0)));
        let or_zero = |number: f64| if number.is_nan() { 0.0 } else { number };
        let mut sums = vec![0.0];
        for (at, member) in members.iter().enumerate() {
            sums.push(sums[at] + or_zero(moments.score(value(member.0))));
        }
        let (mut out, count) = (Vec::new(), members.len());
        for (at, &(row, item)) in members.iter().enumerate() {
            let past = self.items.get(item.trim_end_matches(REPEAT));
            let Some(past) = past.filter(|past| self.is_current && past.count >= FEWEST) else {
                out.resize(out.len() + Self::width(self.has_shape), 0.0);
                continue;
            };
            out.extend(past.distances(value(row)));
            if self.has_shape {
                let change = |before: f64| or_zero(moments.score(value(row)) - before);
                let (start, end) = (
                    at.saturating_sub(count / REACH_SHARE),
                    count.min(at + 1 + count / REACH_SHARE),
                );
                out.extend([past.score.0, past.score.1.mean()].map(change));
                // Over a whole instance the scores add up to 0, but for rounding.
                let rounded = |mean: f64| (mean * 1e9).round() / 1e9;
                out.extend(
                    [(sums[end] - sums[start]) / (end - start) as f64, sums[at + 1] / count as f64]
                        .map(rounded),
                );
            }
        }
        out
    }
}

impl DriverPast {
    fn distances(&self, value: f64) -> [f64; 2] {
        [self.last, self.mean.mean()].map(|before| match value - before {
            // A constant's mean differs from it by rounding.
            distance if distance.abs() > 1e-9 * value.abs() => {
                distance / (self.deviation.mean() + distance.abs() / CLIP)
            }
            _ => 0.0,
        })
    }
}

/// Whether a feature with this `value` in each row differs between the items of any of `groups`.
pub(crate) fn differs_within(groups: &[&Group], value: impl Fn(usize) -> f64) -> bool {
    groups.iter().any(|group| {
        let mut known = group.all().map(|(row, _)| value(row)).filter(|value| !value.is_nan());
        known.next().is_some_and(|first| known.any(|value| value != first))
    })
}

/// Whether it ever changes for an item.
pub(crate) fn changes(groups: &[&Group], value: impl Fn(usize) -> f64) -> bool {
    let mut firsts = HashMap::new();
    groups.iter().any(|group| {
        let mut known =
            group.all().map(|(row, item)| (value(row), item)).filter(|pair| !pair.0.is_nan());
        known.any(|(value, item)| {
            *firsts.entry((&group.when.series, item)).or_insert(value) != value
        })
    })
}
