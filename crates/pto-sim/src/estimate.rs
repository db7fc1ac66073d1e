use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

/// With fewer instances than this, their trips are what is sampled.
const FEWEST_INSTANCES: usize = 4;

/// A mean over decisions and seeds, with a 95% interval that allows for both.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The mean.
    pub mean: f64,
    /// Its interval. It has no width when there is one decision and one seed.
    pub interval: [f64; 2],
}

impl Estimate {
    /// From each seed's value for each decision, in time order, over this many `instances`:
    /// their distinct [times](crate::times).
    ///
    /// Neighbouring days resemble each other, so the sampling error comes from the means of about
    /// `√instances` consecutive blocks (the method of batch means), not from single decisions. The
    /// seeds' error is added to it, with Welch's degrees of freedom. A few blocks may agree by luck,
    /// so the interval is never narrower than if the decisions were independent.
    pub fn new(by_seed: &[impl AsRef<[f64]>], instances: usize) -> Self {
        let by_seed: Vec<&[f64]> = by_seed.iter().map(AsRef::as_ref).collect();
        let decisions = by_seed.iter().map(|values| values.len()).min().unwrap_or(0);
        let blocks = if instances < FEWEST_INSTANCES {
            decisions
        } else {
            instances.isqrt().max(FEWEST_INSTANCES).min(decisions)
        };
        let seed_means: Vec<f64> = by_seed.iter().map(|values| mean(values)).collect();
        let margin = |blocks: usize| {
            let block_mean = |block: usize| {
                let range = block * decisions / blocks..(block + 1) * decisions / blocks;
                mean(&by_seed.iter().map(|values| mean(&values[range.clone()])).collect::<Vec<_>>())
            };
            let errors = [
                variance_of_mean(&(0..blocks).map(block_mean).collect::<Vec<_>>()),
                variance_of_mean(&seed_means),
            ];
            let variance = errors[0].0 + errors[1].0;
            let share = |(part, freedom): &(f64, f64)| (part / variance).powi(2) / freedom;
            let t = StudentsT::new(0.0, 1.0, 1.0 / errors.iter().map(share).sum::<f64>());
            t.map_or(0.0, |t| t.inverse_cdf(0.975)) * variance.sqrt()
        };
        let (mean, margin) = (mean(&seed_means), margin(blocks).max(margin(decisions)));
        Self { mean, interval: [mean - margin, mean + margin] }
    }

    /// The sum of independent `values`.
    pub fn of_sum(values: &[f64]) -> Self {
        let (Self { mean, interval }, count) = (Self::new(&[values], 1), values.len() as f64);
        Self { mean: count * mean, interval: interval.map(|end| count * end) }
    }

    /// The same margin around another `mean`.
    pub(crate) fn centred_on(self, mean: f64) -> Self {
        Self { mean, interval: self.interval.map(|end| end - self.mean + mean) }
    }

    /// `a − b`, paired decision by decision and seed by seed.
    pub fn difference(a: &[impl AsRef<[f64]>], b: &[impl AsRef<[f64]>], instances: usize) -> Self {
        let pairs = a.iter().map(AsRef::as_ref).zip(b.iter().map(AsRef::as_ref));
        Self::new(&pairs.map(gaps).collect::<Vec<_>>(), instances)
    }
}

/// The mean of paired differences, and its standard error if they are independent.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Paired {
    /// The mean difference.
    pub mean: f64,
    /// Its standard error.
    pub error: f64,
    /// The number of pairs.
    pub count: usize,
}

impl Paired {
    /// `a − b`, decision by decision.
    pub fn new(a: &[f64], b: &[f64]) -> Self {
        let gaps = gaps((a, b));
        Self { mean: mean(&gaps), error: variance_of_mean(&gaps).0.sqrt(), count: gaps.len() }
    }
}

fn gaps((a, b): (&[f64], &[f64])) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

/// The variance of the mean of `values`, and its degrees of freedom.
fn variance_of_mean(values: &[f64]) -> (f64, f64) {
    let (centre, freedom) = (mean(values), (values.len() as f64 - 1.0).max(1.0));
    let squares: f64 = values.iter().map(|value| (value - centre).powi(2)).sum();
    (squares / freedom / values.len().max(1) as f64, freedom)
}

#[cfg(test)]
mod tests {
    use super::Estimate;

    #[test]
    fn blocks_that_agree_by_luck_leave_the_plain_t_interval() {
        let gaps = [5.0, 6.0, -4.0, -2.0, 12.0, -5.0, 3.0, 11.0, -7.0, -5.0, 14.0, 1.0];
        let [low, high] = Estimate::new(&[gaps], 12).interval;
        assert!((low + 2.2).abs() < 0.05 && (high - 7.0).abs() < 0.05, "{low} to {high}");
    }
}
