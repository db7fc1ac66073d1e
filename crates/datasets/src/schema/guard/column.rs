//! What one column looked like in training, instance by instance, and how it may now differ.

use serde::{Deserialize, Serialize};

use super::WarningCode;

/// What happened in no more than this share of the training instances is not normal.
const RARE: f64 = 0.005;
/// Fewer instances say nothing of a range, and under the second count they say little.
const FEWEST: [usize; 2] = [5, 30];
/// Numbers are in other units at this many times the largest typical size, or the smallest.
const OTHER_UNITS: f64 = 3.0;
/// An instance's mean is far out at this share of the means' range beyond it, and one value at this
/// share of the values' range. The third share is for a value of exactly 0.
const FAR: [f64; 3] = [0.5, 2.0, 0.25];

/// One column in one instance.
#[derive(Debug, Clone, Copy)]
pub(super) struct Glance {
    /// The share of cells without a known value.
    missing: f64,
    count: usize,
    range: [f64; 2],
    mean: f64,
    /// The mean absolute value.
    size: f64,
}

impl Glance {
    /// NaN is missing.
    pub(super) fn of(values: impl ExactSizeIterator<Item = f64>) -> Self {
        let (all, mut count, mut sum, mut size) = (values.len(), 0, 0.0, 0.0);
        let mut range = [f64::INFINITY, f64::NEG_INFINITY];
        for value in values.filter(|value| !value.is_nan()) {
            (count, sum, size) = (count + 1, sum + value, size + value.abs());
            range = [range[0].min(value), range[1].max(value)];
        }
        let missing = (all - count) as f64 / all.max(1) as f64;
        Self { missing, count, range, mean: sum / count as f64, size: size / count as f64 }
    }

    fn only_value(&self) -> Option<f64> {
        (self.range[0] == self.range[1]).then_some(self.range[0])
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct ColumnProfile {
    /// The share of an instance's cells that may be missing or new.
    tolerated: f64,
    /// Whether it varied within nearly every instance.
    varies: bool,
    /// The most instances in a row that may have one value; none if it seldom changed.
    longest_run: Option<usize>,
    /// None for what is no number, or never varied.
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
}

/// How an instance differs.
pub(super) struct Fault {
    pub(super) code: WarningCode,
    /// What follows the column's name.
    pub(super) words: String,
}

impl ColumnProfile {
    /// From the training instances, oldest first.
    pub(super) fn new(glances: &[Glance], is_number: bool) -> Self {
        let tolerated =
            match quantile(glances.iter().map(|glance| glance.missing), 1.0 - 2.0 * RARE) {
                share if share == 0.0 || share == 1.0 => share,
                share => f64::min(share + 0.25, 0.99),
            };
        let several = || glances.iter().filter(|glance| glance.count > 1);
        let constant = several().filter(|glance| glance.only_value().is_some()).count();
        let run = longest_run(glances).map_or(0, |run| run.1);
        Self {
            tolerated,
            varies: several().count() >= FEWEST[0]
                && constant as f64 <= RARE * several().count() as f64,
            longest_run: (10 * run < glances.len()).then_some(usize::max(3 * run, 6)),
            ranges: Ranges::new(glances).filter(|_| is_number),
        }
    }

    /// Whether more of the instance is missing or new than was normal.
    pub(super) fn is_lacking(&self, glance: &Glance) -> bool {
        glance.missing > self.tolerated
    }

    /// What is wrong with the values that the instance has. A `margin` above 1 allows for spikes.
    pub(super) fn fault(&self, glance: &Glance, margin: f64) -> Option<Fault> {
        let is_zero = |ranges: &Ranges| !ranges.may_be_zero && glance.size == 0.0;
        let is_constant = self.varies && glance.only_value().is_some();
        if glance.count > 1 && (is_constant || self.ranges.as_ref().is_some_and(is_zero)) {
            let what = match self.ranges {
                Some(_) => format!("is {} in every row", glance.range[0]),
                None => "is the same in every row".into(),
            };
            let words = format!("{what}, and in training it varied; check that its data arrived");
            return Some(Fault { code: WarningCode::ConstantColumn, words });
        }
        let ranges = self.ranges.as_ref().filter(|_| glance.count > 0)?;
        self.other_units(glance, margin).or_else(|| ranges.far_out(glance, margin))
    }

    fn other_units(&self, glance: &Glance, margin: f64) -> Option<Fault> {
        let Ranges { sizes: [low, high], doubt, .. } = *self.ranges.as_ref()?;
        let factor = OTHER_UNITS * doubt * margin;
        // Sizes that reach down towards 0 will now and then come closer still.
        let is_small = glance.size > 0.0 && glance.size < low / factor.max((high / low).sqrt());
        (is_small || glance.size > factor * high).then(|| Fault {
            code: WarningCode::OtherUnits,
            words: format!(
                "is far outside its range in training: its size is about {}, and was {} to {}; check \
                 its units",
                rounded(glance.size),
                rounded(low),
                rounded(high)
            ),
        })
    }

    /// The first of a run of instances in which the column stands still for too long.
    pub(super) fn stuck(&self, glances: &[Glance]) -> Option<(usize, Fault)> {
        let (first, length) =
            longest_run(glances).filter(|run| run.1 > self.longest_run.unwrap_or(usize::MAX))?;
        let words = format!(
            "keeps one value for {length} instances, and in training it kept changing; check that \
             its data arrived"
        );
        Some((first, Fault { code: WarningCode::ConstantColumn, words }))
    }
}

impl Ranges {
    fn new(glances: &[Glance]) -> Option<Self> {
        let known = || glances.iter().filter(|glance| glance.count > 0);
        let ends = |of: fn(&Glance) -> [f64; 2]| {
            known().map(of).reduce(|all, next| [all[0].min(next[0]), all[1].max(next[1])])
        };
        let (values, count) = (ends(|glance| glance.range)?, known().count());
        let sizes = || known().map(|glance| glance.size).filter(|&size| size > 0.0);
        let sizes = [quantile(sizes(), RARE), quantile(sizes(), 1.0)];
        (count >= FEWEST[0] && values[0] < values[1] && sizes[1].is_finite()).then_some(Self {
            values,
            means: ends(|glance| [glance.mean; 2])?,
            sizes,
            may_be_zero: known().any(|glance| glance.size == 0.0) || sizes[0] < 0.05 * sizes[1],
            doubt: if count < FEWEST[1] { 2.0 } else { 1.0 },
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
        let [now, then] = [glance.range, self.values].map(|ends| ends.map(rounded).join(" to "));
        is_far.then(|| Fault {
            code: WarningCode::OutOfRange,
            words: format!(
                "is far outside its range in training: it runs from {now}, and ran from {then}; \
                 check its units, or train again"
            ),
        })
    }
}

/// Where the longest run of instances with one and the same value starts, and its length.
fn longest_run(glances: &[Glance]) -> Option<(usize, usize)> {
    let runs =
        glances.chunk_by(|a, b| a.only_value().is_some() && a.only_value() == b.only_value());
    let placed =
        runs.scan(0, |end, run| Some((std::mem::replace(end, *end + run.len()), run.len())));
    placed.max_by_key(|run| run.1)
}

/// 0 if there are no `values`.
pub(super) fn quantile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_unstable_by(f64::total_cmp);
    let at = (share * values.len() as f64) as usize;
    values.get(at).or(values.last()).copied().unwrap_or(0.0)
}

/// Three significant digits.
fn rounded(value: f64) -> String {
    match format!("{value:.2e}").parse::<f64>() {
        Ok(value) if value == 0.0 || (1e-6..1e12).contains(&value.abs()) => value.to_string(),
        _ => format!("{value:.2e}"),
    }
}
