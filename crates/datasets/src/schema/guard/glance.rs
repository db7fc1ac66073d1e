//! One column in one instance, summed up.

use crate::arrange::group::Group;

#[derive(Debug, Clone, Copy)]
pub(super) struct Glance {
    /// The cells with a known value, and those without.
    pub(super) count: usize,
    pub(super) gaps: usize,
    pub(super) range: [f64; 2],
    pub(super) mean: f64,
    /// The mean absolute value.
    pub(super) size: f64,
    /// The median absolute value of those that are not 0, which spikes do not move.
    pub(super) middle: f64,
    /// How many cells hold the least value or the greatest, whichever is commoner.
    ties: usize,
    /// Equal for the same values in the same order.
    checksum: u64,
}

impl Glance {
    /// Of the available rows of `group`. NaN is missing.
    pub(super) fn of(group: &Group, value: impl Fn(usize) -> f64) -> Self {
        let mut known: Vec<f64> = group.rows.iter().map(|&row| value(row)).collect();
        known.retain(|value| !value.is_nan());
        let (count, mut sum, mut size, mut checksum) = (known.len(), 0.0, 0.0, 0u64);
        let mut range = [f64::INFINITY, f64::NEG_INFINITY];
        for &value in &known {
            (sum, size) = (sum + value, size + value.abs());
            range = [range[0].min(value), range[1].max(value)];
            checksum = (checksum.rotate_left(23) ^ value.to_bits()).wrapping_mul(0x100_0000_01b3);
        }
        let [least, greatest] = range.map(|end| known.iter().filter(|&&cell| cell == end).count());
        let sizes = known.into_iter().filter(|&value| value != 0.0).map(f64::abs);
        Self {
            count,
            gaps: group.rows.len() - count,
            range,
            mean: sum / count as f64,
            size: size / count as f64,
            middle: quantile(sizes, 0.5),
            ties: least.max(greatest),
            checksum,
        }
    }

    /// The share of cells without a known value.
    pub(super) fn missing(&self) -> f64 {
        self.gaps as f64 / (self.count + self.gaps).max(1) as f64
    }

    pub(super) fn spread(&self) -> f64 {
        self.range[1] - self.range[0]
    }

    pub(super) fn only_value(&self) -> Option<f64> {
        (self.range[0] == self.range[1]).then_some(self.range[0])
    }

    /// The chance that as many cells, drawn from these, are all the same: 1 if these are.
    pub(super) fn chance_of_constant(&self) -> f64 {
        let others = self.count.saturating_sub(1).max(1) as f64;
        libm::pow(self.ties.saturating_sub(1) as f64 / others, others)
    }

    /// Whether it has the values of `earlier`, and so many different ones that this is no chance.
    pub(super) fn repeats(&self, earlier: &Self) -> bool {
        self.checksum == earlier.checksum && self.count >= self.ties + 5
    }
}

/// 0 if there are no `values`.
pub(super) fn quantile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.collect();
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    let at = last.min((share * values.len() as f64) as usize);
    *values.select_nth_unstable_by(at, f64::total_cmp).1
}
