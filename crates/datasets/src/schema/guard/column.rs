//! What one column looked like in training, instance by instance, and how it may now differ.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::WarningCode;
use super::glance::{Glance, quantile};

/// What happened in no more than this share of the training instances is not normal.
pub(super) const RARE: f64 = 0.005;
/// Fewer instances say nothing of a range, and under the second count they say little.
const FEWEST: [usize; 2] = [5, 30];
/// An instance's mean is far out at this share of the means' range beyond it, and one value at this
/// share of the values' range. The third share is for a value of exactly 0.
const FAR: [f64; 3] = [0.5, 2.0, 0.25];

/// What a column is to a decision.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Role {
    Feature,
    /// Prices have spikes, so a target or an outcome must be further out than a feature.
    Target,
    /// So must a limit, which the user may well change.
    Limit,
}

impl Role {
    /// Numbers are in other units at this many times the largest size in training, or the smallest.
    fn other_units(self) -> f64 {
        if self == Self::Feature { 3.0 } else { 4.0 }
    }

    /// The factor on [`FAR`].
    fn margin(self) -> f64 {
        if self == Self::Feature { 1.0 } else { 3.0 }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct ColumnProfile {
    /// The share of an instance's cells that may be missing or new.
    tolerated: f64,
    /// Whether it varied within nearly every instance, and not by chance.
    varies: bool,
    /// Whether no instance had the values of the one before it.
    #[serde(default)]
    never_repeats: bool,
    /// The most instances in a row that may have one value; none if it seldom changed.
    longest_run: Option<usize>,
    /// None for what is no number, and for a feature that never varied, which no model reads.
    ranges: Option<Ranges>,
}

/// The least and the most of each.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Ranges {
    values: [f64; 2],
    means: [f64; 2],
    /// Of the instances that are not 0 throughout.
    sizes: [f64; 2],
    may_be_zero: bool,
    /// What widens the margins where there were few instances.
    doubt: f64,
    #[serde(default)]
    typical: Option<Typical>,
}

/// The medians over the instances that are not 0 throughout.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Typical {
    size: f64,
    middle: f64,
    spread: f64,
}

/// How an instance differs.
#[derive(Clone)]
pub(super) struct Fault {
    pub(super) code: WarningCode,
    /// What follows the column's name.
    pub(super) words: String,
}

impl Fault {
    fn stuck(what: &str) -> Self {
        Self {
            code: WarningCode::ConstantColumn,
            words: format!("{what}; check that its data arrived"),
        }
    }
}

impl ColumnProfile {
    /// From the training instances of each series, oldest first.
    pub(super) fn new(series: &[&[Glance]], role: Role, is_number: bool) -> Self {
        let glances = series.concat();
        let tolerated = match quantile(glances.iter().map(Glance::missing), 1.0 - 2.0 * RARE) {
            share if share == 0.0 || share == 1.0 => share,
            share => f64::min(share + 0.25, 0.99),
        };
        let several = || glances.iter().filter(|glance| glance.count > 1);
        let constant: f64 = several().map(Glance::chance_of_constant).sum();
        let run = series.iter().flat_map(|glances| runs(glances)).map(|run| run.len()).max();
        let run =
            run.filter(|run| role == Role::Feature && 10 * run * series.len() < glances.len());
        let mut pairs = series.iter().flat_map(|glances| glances.windows(2));
        let is_read = |ranges: &Ranges| role == Role::Limit || ranges.values[0] < ranges.values[1];
        Self {
            tolerated,
            varies: several().count() >= FEWEST[0] && constant <= RARE * several().count() as f64,
            never_repeats: glances.len() >= FEWEST[1]
                && !pairs.any(|pair| pair[1].repeats(&pair[0])),
            longest_run: run.map(|run| usize::max(3 * run, 6)),
            ranges: is_number.then(|| Ranges::new(&glances)).flatten().filter(is_read),
        }
    }

    /// Whether more of the instance is missing or new than was normal.
    pub(super) fn is_lacking(&self, glance: &Glance) -> bool {
        glance.missing() > self.tolerated
    }

    /// Whether hardly any instance had a gap.
    pub(super) fn was_complete(&self) -> bool {
        self.tolerated == 0.0
    }

    /// What is wrong with the values that the instance has.
    pub(super) fn fault(&self, glance: &Glance, role: Role) -> Option<Fault> {
        let is_zero = |ranges: &Ranges| {
            glance.size == 0.0
                && !ranges.may_be_zero
                && ranges.values[0] != 0.0
                && !ranges.nears_zero()
                // A level that ranged widely may well run out.
                && !(role == Role::Limit && ranges.is_per_instance() && 2.0 * ranges.values[0] < ranges.values[1])
        };
        let is_constant = self.varies && glance.only_value().is_some();
        if glance.count > 1 && (is_constant || self.ranges.as_ref().is_some_and(is_zero)) {
            let value =
                self.ranges.as_ref().map_or("the same".into(), |_| glance.range[0].to_string());
            return Some(Fault::stuck(&format!("is {value} in every row, unlike in training")));
        }
        let ranges = self.ranges.as_ref().filter(|_| glance.count > 0)?;
        ranges.other_units(glance, role).or_else(|| ranges.far_out(glance, role.margin()))
    }

    /// The fault of an instance that has the very values of the one before it.
    pub(super) fn repeat(&self, glance: &Glance, earlier: &Glance) -> Option<Fault> {
        (self.never_repeats && glance.repeats(earlier))
            .then(|| Fault::stuck("has the same values as in the instance before"))
    }

    /// Each run of one series' instances in which the column stands still for too long.
    pub(super) fn standstills(&self, glances: &[Glance]) -> Vec<(Range<usize>, Fault)> {
        let long = runs(glances).filter(|run| run.len() > self.longest_run.unwrap_or(usize::MAX));
        let words = |length: usize| {
            format!("keeps one value for {length} instances, and in training it kept changing")
        };
        long.map(|run| (run.clone(), Fault::stuck(&words(run.len())))).collect()
    }
}

impl Ranges {
    fn new(glances: &[Glance]) -> Option<Self> {
        let known = || glances.iter().filter(|glance| glance.count > 0);
        let ends = |of: fn(&Glance) -> [f64; 2]| {
            known().map(of).reduce(|all, next| [all[0].min(next[0]), all[1].max(next[1])])
        };
        let values = ends(|glance| glance.range)?;
        let filled = || known().filter(|glance| glance.size > 0.0);
        let at = |of: fn(&Glance) -> f64, share| quantile(filled().map(of), share);
        let sizes = [RARE, 1.0].map(|share| at(|glance| glance.size, share));
        let is_finite = sizes[1].is_finite() && (values[1] - values[0]).is_finite();
        (known().count() >= FEWEST[0] && sizes[1] > 0.0 && is_finite).then_some(Self {
            values,
            means: ends(|glance| [glance.mean; 2])?,
            sizes,
            may_be_zero: known().any(|glance| glance.size == 0.0) || sizes[0] < 0.05 * sizes[1],
            doubt: match filled().count() {
                count if count < FEWEST[0] => 9.0,
                count if count < FEWEST[1] => 2.0,
                _ => 1.0,
            },
            typical: Some(Typical {
                size: at(|glance| glance.size, 0.5),
                middle: at(|glance| glance.middle, 0.5),
                spread: at(Glance::spread, 0.5),
            }),
        })
    }

    fn typical_size(&self) -> f64 {
        self.typical.map_or((self.sizes[0] * self.sizes[1]).sqrt(), |typical| typical.size)
    }

    fn is_per_instance(&self) -> bool {
        self.typical.is_some_and(|typical| typical.spread == 0.0)
    }

    /// Whether it is one number per instance that came near 0, and so may be as small as it likes.
    fn nears_zero(&self) -> bool {
        let crosses = self.values[0] <= 0.0 && self.values[1] >= 0.0;
        self.is_per_instance() && (crosses || 3.0 * self.sizes[0] < self.typical_size())
    }

    fn other_units(&self, glance: &Glance, role: Role) -> Option<Fault> {
        let ([low, high], usual) = (self.sizes, self.typical_size());
        let factor = role.other_units() * self.doubt.sqrt();
        // Sizes that reached far from the usual one, as those of rain do, will reach further still.
        let floor = if self.nears_zero() { 0.0 } else { low / factor.max(usual / low) };
        let reach = if 10.0 * low < usual { 3.0 } else { 1.0 };
        let ceiling = high * reach * factor.max((high / usual).sqrt());
        let is_large = glance.size > ceiling;
        if !is_large && (glance.size == 0.0 || glance.size >= floor) {
            return None;
        }
        // Another unit scales every value and their spread. A spike or another season does not.
        let is_unusual = |typical: Typical| {
            let is_spike = is_large && glance.middle < factor * typical.middle;
            let distance = if is_large { glance.size - high } else { low - glance.size };
            let keeps_scale = match self.is_per_instance() {
                // One number has no spread, but another unit would be further off than this.
                true => role == Role::Feature && (low / 7.0..7.0 * high).contains(&glance.size),
                false => (1.0 / 3.0..3.0).contains(&(glance.spread() / typical.spread)),
            };
            let is_shift = keeps_scale && distance < 3.0 * (self.values[1] - self.values[0]);
            is_spike || is_shift
        };
        let [now, low, high] = [glance.size, low, high].map(rounded);
        Some(Fault {
            code: match self.typical.is_some_and(is_unusual) {
                true => WarningCode::OutOfRange,
                false => WarningCode::OtherUnits,
            },
            words: format!(
                "is far outside its range in training: its size is about {now}, and was {low} to \
                 {high}; check its units"
            ),
        })
    }

    fn far_out(&self, glance: &Glance, margin: f64) -> Option<Fault> {
        let [values, means] =
            [self.values, self.means].map(|[low, high]| margin * self.doubt * (high - low));
        let is_beyond = |value: f64, [low, high]: [f64; 2], margin: f64| {
            value < low - margin || value > high + margin
        };
        // Means that hardly varied, as those of an hour's number, say little.
        let is_far = is_beyond(glance.mean, self.means, FAR[0] * means.max(0.5 * values))
            || glance.range.iter().any(|&end| is_beyond(end, self.values, FAR[1] * values))
            // A gap is often written as 0.
            || glance.range[0] == 0.0 && self.values[0] > FAR[2] * values;
        (is_far && values > 0.0).then(|| {
            let [now, then] = [glance.range, self.values].map(|ends| ends.map(rounded).join(" to "));
            Fault {
                code: WarningCode::OutOfRange,
                words: format!(
                    "is far outside its range in training: it runs from {now}, and ran from {then}; \
                     check its units, or train again"
                ),
            }
        })
    }
}

/// Each run of instances with one and the same value.
fn runs(glances: &[Glance]) -> impl Iterator<Item = Range<usize>> {
    let runs =
        glances.chunk_by(|a, b| a.only_value().is_some() && a.only_value() == b.only_value());
    runs.scan(0, |end, run| Some(std::mem::replace(end, *end + run.len())..*end))
}

/// Three significant digits.
fn rounded(value: f64) -> String {
    match format!("{value:.2e}").parse::<f64>() {
        Ok(value) if value == 0.0 || (1e-6..1e12).contains(&value.abs()) => value.to_string(),
        _ => format!("{value:.2e}"),
    }
}
