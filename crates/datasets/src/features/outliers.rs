//! Outliers: a few values so far from all the others that they would set their column's scale.
//!
//! A heavy tail has no outliers, since its values fill the way out, and spikes that recur are none.

use std::borrow::Cow;
use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::table::Table;

/// A column's core lies between its quantiles at this share from each end.
const TAIL: f64 = 0.05;
/// The quantiles are taken from about this many cells.
const SAMPLED: usize = 4001;
/// Fewer cells than this say nothing of what is ordinary.
const FEWEST: usize = 30;
/// The gap before an outlier, in ranges of the other values: where over a thousand of those show
/// a light tail, as a rule, and where they take under ten distinct values.
const GAPS: [f64; 3] = [3.0, 10.0, 100.0];
/// Outliers are codes for "missing", with at most this many distinct values,
const CODES: usize = 3;
/// or else accidents, in at most this share of the instances.
const ACCIDENTS: f64 = 0.02;

/// The rows of some instances.
#[derive(Default)]
pub(crate) struct Sample {
    pub(crate) rows: Vec<usize>,
    /// Where each instance's rows end.
    ends: Vec<usize>,
}

impl<'a> FromIterator<&'a [usize]> for Sample {
    fn from_iter<I: IntoIterator<Item = &'a [usize]>>(instances: I) -> Self {
        let mut sample = Self::default();
        for rows in instances {
            sample.rows.extend(rows);
            sample.ends.push(sample.rows.len());
        }
        sample
    }
}

/// A value `beyond` this one is an outlier, and the most extreme `ordinary` value stands in for it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Fence {
    beyond: f64,
    ordinary: f64,
}

/// The fences of one column, on the sides where it has outliers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Fences {
    low: Option<Fence>,
    high: Option<Fence>,
}

impl Fences {
    /// Those that the rows to `learn` from show, and a warning if they or `all` have outliers.
    pub(crate) fn survey(
        table: &Table,
        column: &str,
        numbers: &[f64],
        learn: &Sample,
        all: &Sample,
    ) -> (Self, Option<String>) {
        let fences = Self::find(numbers, learn);
        let shown = if fences.is_empty() { Self::find(numbers, all) } else { fences };
        (fences, shown.warning(table, column, numbers, &all.rows, !fences.is_empty()))
    }

    fn find(numbers: &[f64], sample: &Sample) -> Self {
        let stride = (sample.rows.len() / SAMPLED) | 1;
        let mut some: Vec<f64> = sample.rows.iter().step_by(stride).map(|&r| numbers[r]).collect();
        some.retain(|number| !number.is_nan());
        if some.len() < FEWEST {
            return Self::default();
        }
        some.sort_unstable_by(f64::total_cmp);
        let tail = (TAIL * some.len() as f64) as usize;
        let core = &some[tail..some.len() - tail];
        let (first, last) = (core[0], core[core.len() - 1]);
        let distinct = core.chunk_by(|a, b| a == b).count();
        let side = |sign: f64, [from, to]: [f64; 2]| {
            let fence =
                fence(sample, |row| sign * numbers[row], [sign * from, sign * to], distinct)?;
            Some(Fence { beyond: sign * fence.beyond, ordinary: sign * fence.ordinary })
        };
        Self { low: side(-1.0, [last, first]), high: side(1.0, [first, last]) }
    }

    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    fn stand_in(&self, number: f64) -> Option<f64> {
        let low = self.low.filter(|fence| number < fence.beyond);
        low.or(self.high.filter(|fence| number > fence.beyond)).map(|fence| fence.ordinary)
    }

    /// `number`, or what stands in for it if it is an outlier.
    pub(crate) fn winsorise(&self, number: f64) -> f64 {
        self.stand_in(number).unwrap_or(number)
    }

    pub(crate) fn winsorise_all(&self, numbers: &mut Cow<[f64]>) {
        if !self.is_empty() {
            numbers.to_mut().iter_mut().for_each(|number| *number = self.winsorise(*number));
        }
    }

    /// A warning that names the first outlier among `rows`.
    pub(crate) fn warning(
        &self,
        table: &Table,
        column: &str,
        numbers: &[f64],
        rows: &[usize],
        is_winsorised: bool,
    ) -> Option<String> {
        let rows = if self.is_empty() { &[] } else { rows };
        let outliers = rows.iter().filter_map(|&row| Some((row, self.stand_in(numbers[row])?)));
        let (row, ordinary) = outliers.clone().min_by_key(|cell| cell.0)?;
        let others = match outliers.count() - 1 {
            0 => String::new(),
            more => format!(" (and so are {more} more cells)"),
        };
        let effect = match is_winsorised {
            true => format!("so the model takes it as {ordinary}, the nearest ordinary value"),
            false => format!("which end at {ordinary}, and it may decide the regret"),
        };
        Some(format!(
            "{}: `{column}` is {}, far from its other values{others}, {effect}; correct it, or if \
             it means missing, list it in data.format.missing",
            table.place(row),
            numbers[row]
        ))
    }
}

/// The upper fence of values whose core, of `distinct` values, runs `from` one `to` the other.
fn fence(
    sample: &Sample,
    value: impl Fn(usize) -> f64,
    [from, to]: [f64; 2],
    distinct: usize,
) -> Option<Fence> {
    let values = || sample.rows.iter().map(|&row| value(row));
    if !values().any(|number| number - to > GAPS[0] * (to - from)) {
        return None;
    }
    let mut tail: Vec<(f64, usize)> = values().zip(0..).filter(|cell| cell.0 > to).collect();
    tail.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut ordinary, mut distinct) = (to, distinct);
    for (at, &(next, _)) in tail.iter().enumerate() {
        let range = ordinary - from;
        let gap = range
            * match distinct {
                ..10 => GAPS[2],
                _ if sample.rows.len() > 1000 && range < 2.0 * (to - from) => GAPS[0],
                _ => GAPS[1],
            };
        if range > 0.0 && next - ordinary > gap && are_rare(&tail[at..], sample) {
            return Some(Fence { beyond: ordinary + gap, ordinary });
        }
        (ordinary, distinct) = (next, distinct + usize::from(next > ordinary));
    }
    None
}

/// `cells` are sorted values, each with its position in `sample`.
fn are_rare(cells: &[(f64, usize)], sample: &Sample) -> bool {
    let instance = |cell: &(f64, usize)| sample.ends.partition_point(|&end| end <= cell.1);
    cells.chunk_by(|a, b| a.0 == b.0).count() <= CODES
        || cells.iter().map(instance).collect::<HashSet<_>>().len() as f64
            <= ACCIDENTS * sample.ends.len() as f64
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_distr::{Distribution, StandardNormal};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    fn normal(seed: u64) -> Vec<f64> {
        StandardNormal.sample_iter(Xoshiro256PlusPlus::seed_from_u64(seed)).take(2000).collect()
    }

    /// The positions of the outliers, with 20 rows to an instance.
    fn outliers(numbers: &[f64]) -> Vec<usize> {
        let rows: Vec<usize> = (0..numbers.len()).collect();
        let fences = Fences::find(numbers, &rows.chunks(20).collect());
        rows.into_iter().filter(|&row| fences.stand_in(numbers[row]).is_some()).collect()
    }

    #[test]
    fn codes_for_missing_and_accidents_are_outliers_on_either_side() {
        let mut numbers = normal(0);
        (numbers[7], numbers[900], numbers[901]) = (9999.0, -999.0, 1e9);
        assert_eq!(outliers(&numbers), [7, 900, 901]);

        let mut kelvin: Vec<f64> = normal(1).iter().map(|z| 280.0 + 10.0 * z).collect();
        (0..2000).step_by(40).for_each(|row| kelvin[row] = 0.0);
        assert_eq!(outliers(&kelvin).len(), 50);

        let mut ratings: Vec<f64> = (0..2000).map(|row| f64::from(row % 5)).collect();
        ratings[3] = 999.0;
        assert_eq!(outliers(&ratings), [3]);
    }

    #[test]
    fn heavy_tails_recurring_spikes_and_sparse_columns_are_not() {
        for seed in 0..20 {
            let heavy: Vec<f64> = normal(seed).iter().map(|z| (1.5 * z).exp()).collect();
            assert_eq!(outliers(&heavy), [0; 0], "seed {seed}");
        }
        let mut spiky = normal(0);
        (0..2000).step_by(200).for_each(|row| spiky[row] += 500.0);
        assert_eq!(outliers(&spiky), [0; 0]);
        let mut sparse = vec![0.0; 2000];
        (sparse[5], sparse[50]) = (1.0, 40.0);
        assert_eq!(outliers(&sparse), [0; 0]);
    }
}
