/// A running mean and standard deviation (Welford's method), which passes over NaN.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Moments {
    pub(super) count: f64,
    pub(super) mean: f64,
    squares: f64,
}

impl Moments {
    pub(super) fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let mut moments = Self::default();
        values.into_iter().for_each(|value| moments.add(value));
        moments
    }

    pub(super) fn add(&mut self, value: f64) {
        if !value.is_nan() {
            self.count += 1.0;
            let step = value - self.mean;
            self.mean += step / self.count;
            self.squares += step * (value - self.mean);
        }
    }

    /// The z-score of `value`, which is 0 where they do not differ.
    pub(super) fn score(&self, value: f64) -> f64 {
        (value - self.mean) / self.spread().unwrap_or(f64::INFINITY)
    }

    /// The standard deviation, or `None` where the values differ by no more than rounding.
    pub(super) fn spread(&self) -> Option<f64> {
        let spread = (self.squares / self.count).sqrt();
        (spread.is_finite() && spread > 1e-12 * self.mean.abs()).then_some(spread)
    }
}
