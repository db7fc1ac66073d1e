/// A mean in which each value counts half as much after `HALF_LIFE` more.
#[derive(Clone, Copy, Default)]
pub(super) struct Decaying<const HALF_LIFE: u32> {
    sum: f64,
    weight: f64,
}

impl<const HALF_LIFE: u32> Decaying<HALF_LIFE> {
    pub(super) fn add(&mut self, value: f64) {
        self.add_weighted(value, 1.0);
    }

    pub(super) fn add_weighted(&mut self, value: f64, weight: f64) {
        // Square roots are rounded alike on every processor.
        let kept = (0..HALF_LIFE.ilog2()).fold(0.5, |kept: f64, _| kept.sqrt());
        (self.sum, self.weight) = (kept * self.sum + weight * value, kept * self.weight + weight);
    }

    /// NaN before the first value.
    pub(super) fn mean(self) -> f64 {
        self.sum / self.weight
    }

    /// The mean with one more value of 0, which has this `weight`.
    pub(super) fn shrunk(self, weight: f64) -> f64 {
        self.sum / (self.weight + weight)
    }
}
