//! Which instances are old enough for their targets to be known.

use crate::time::when::When;

/// Dates are regular when this share of them follow the one before by the same step. Weekdays
/// alone reach four in five, and so count from Friday to Monday as one.
const REGULAR: f64 = 0.9;
/// So are numbers, unless they jump by more than this many steps.
const LONGEST_SKIP: f64 = 8.0;

/// The distance between instances that have these `gaps`, where it is regular.
pub(crate) fn regular_step(mut gaps: Vec<f64>, dated: bool) -> Option<f64> {
    gaps.sort_by(f64::total_cmp);
    // Numbers such as 202412 and 202501 only look as if something lay between them.
    let is_skip = |gap: f64, step: f64| gap % step == 0.0 && gap <= LONGEST_SKIP * step;
    gaps.get(gaps.len() / 2).copied().filter(|&step| {
        let count = gaps.iter().filter(|&&gap| gap == step).count();
        step >= 1.0
            && count as f64 >= REGULAR * gaps.len() as f64
            && (dated || gaps.iter().all(|&gap| is_skip(gap, step)))
    })
}

/// How many of the oldest `entries` are at least `age` steps older than the one `at`.
pub(crate) fn older_by<T>(
    entries: &[T],
    key: impl Fn(&T) -> f64,
    at: usize,
    age: usize,
    step: Option<f64>,
) -> usize {
    let latest = |step: f64| key(&entries[at]) - age as f64 * step;
    match step {
        Some(step) => entries[..at].partition_point(|entry| key(entry) <= latest(step)),
        None => (at + 1).saturating_sub(age),
    }
}

/// The times of one series' instances, oldest first. Those that have none count in their order.
#[derive(Debug)]
pub(crate) struct Ages {
    keys: Vec<f64>,
    step: Option<f64>,
}

impl Ages {
    pub(crate) fn new<'a>(whens: impl Iterator<Item = &'a When> + Clone) -> Self {
        let dated = whens.clone().all(|when| when.date.is_some());
        let keys: Vec<f64> =
            (0..).zip(whens).map(|(at, when)| when.key.unwrap_or(at.into())).collect();
        let gaps = keys.windows(2).map(|pair| pair[1] - pair[0]).collect();
        Self { step: regular_step(gaps, dated), keys }
    }

    /// How many of the oldest are known when the one `at` is due.
    pub(crate) fn known(&self, at: usize, delay: usize) -> usize {
        older_by(&self.keys, |&key| key, at, delay, self.step)
    }
}
