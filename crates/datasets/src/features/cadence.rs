//! The calendar that instances keep to: weekdays only, every seventh day, or numbers that jump at
//! the turn of a year.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::arrange::group::Group;
use crate::time::when::{When, each_series};
use crate::time::{DAY, weekday};

/// A gap is common if it came this many times, and between this share of the instances.
const COMMON: (usize, f64) = (3, 0.02);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cadence {
    /// Which weekdays count, from Thursday, if instances are days and some weekday has none.
    weekdays: Option<[bool; 7]>,
    /// The median distance between neighbours. Gaps are multiples of it.
    unit: f64,
    /// The longest gap that is no more than the way to the next instance: 1 if they are even.
    stride: usize,
    /// The longer gaps that there were, as for a holiday, and those of them that were common.
    gaps: BTreeSet<usize>,
    common: BTreeSet<usize>,
}

fn time(when: &When) -> Option<f64> {
    when.date.map(|date| date as f64).or(when.key)
}

/// The value that this `share` of `values` stays under.
fn quantile(mut values: Vec<f64>, share: f64) -> Option<f64> {
    values.sort_unstable_by(f64::total_cmp);
    values.get((share * values.len() as f64) as usize).copied()
}

impl Cadence {
    /// That of `groups`, which come oldest first. None if no two are apart in time.
    pub(crate) fn of(groups: &[Group]) -> Option<Self> {
        let series = each_series(groups.iter().map(|group| &group.when));
        let pairs = || series.iter().flat_map(|members| members.windows(2));
        let distances = |cadence: &Self| -> Vec<f64> {
            let all =
                pairs().filter_map(|at| cadence.distance(&groups[at[0]].when, &groups[at[1]].when));
            all.filter(|&distance| distance > 0.0 && distance.is_finite()).collect()
        };
        let (gaps, common) = Default::default();
        let mut cadence = Self { weekdays: None, unit: 1.0, stride: 1, gaps, common };
        let usual = quantile(distances(&cadence), 0.5)? / DAY as f64;
        let mut counts = [0; 7];
        let dates = groups.iter().filter_map(|group| group.when.date);
        dates.for_each(|date| counts[weekday(date.div_euclid(DAY))] += 1);
        let most = counts.into_iter().max().unwrap_or(0);
        if (1.0..7.0).contains(&usual) && most >= 2 * series.len() {
            cadence.weekdays =
                Some(counts.map(|count| 4 * count > most)).filter(|days| *days != [true; 7]);
        }
        let distances = distances(&cadence);
        cadence.unit = quantile(distances.clone(), 0.5)?;
        let gaps: Vec<f64> =
            distances.iter().map(|distance| (distance / cadence.unit).round()).collect();
        let long = quantile(gaps.clone(), 0.85)? as usize;
        cadence.stride = if long <= 1 { 1 } else { long.saturating_mul(2) };
        cadence.gaps =
            gaps.iter().map(|&gap| gap as usize).filter(|&gap| gap > cadence.stride).collect();
        let least = (COMMON.0 * series.len()).max((COMMON.1 * gaps.len() as f64).ceil() as usize);
        let is_common =
            |gap: &usize| gaps.iter().filter(|&&other| other as usize == *gap).count() >= least;
        cadence.common = cadence.gaps.iter().copied().filter(is_common).collect();
        Some(cadence)
    }

    fn distance(&self, from: &When, to: &When) -> Option<f64> {
        let (Some(open), Some(from), Some(to)) = (self.weekdays, from.date, to.date) else {
            return Some(time(to)? - time(from)?);
        };
        let (first, days) = (from.div_euclid(DAY), to.div_euclid(DAY) - from.div_euclid(DAY));
        let count = |days: i64| (1..=days).filter(|day| open[weekday(first + day)]).count() as i64;
        Some((days / 7 * count(7) + count(days % 7)) as f64)
    }

    pub(crate) fn is_even(&self) -> bool {
        self.stride == 1
    }

    pub(crate) fn has_breaks(&self) -> bool {
        !self.gaps.is_empty()
    }

    pub(crate) fn is_common_gap(&self, gap: usize) -> bool {
        self.common.contains(&gap)
    }

    /// The usual distances from one instance to another.
    pub(crate) fn gap(&self, from: &When, to: &When) -> usize {
        self.distance(from, to)
            .map_or(1, |distance| (distance / self.unit).round().min(1e9) as usize)
    }

    /// How many instances lie between two. Up to `delay - 1` are expected there, as not yet known.
    /// Beyond that, a gap that training had is taken to hold none.
    pub(crate) fn between(&self, from: &When, to: &When, delay: usize) -> usize {
        let gap = self.gap(from, to);
        if self.is_even() && gap <= delay {
            return gap.saturating_sub(1);
        }
        let beyond_a_break = self.gaps.range(..=gap).next_back().map(|known| gap - known);
        let strides = gap.div_ceil(self.stride.max(1)).saturating_sub(1);
        beyond_a_break.map_or(strides, |count| count.min(strides))
    }
}
