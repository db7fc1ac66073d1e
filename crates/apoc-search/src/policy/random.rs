use super::{Distribution, Policy, Tuning};

/// Random search, the control: it samples the starting distribution and keeps the best point.
struct Random {
    distribution: Distribution,
    best: Option<(f64, Vec<f64>)>,
}

pub(super) fn build(distribution: Distribution, _: Tuning) -> Box<dyn Policy> {
    Box::new(Random { distribution, best: None })
}

impl Policy for Random {
    fn ask(&mut self, count: usize) -> Vec<Vec<f64>> {
        self.distribution.sample(count)
    }

    fn tell(&mut self, points: &[Vec<f64>], rewards: &[f64]) {
        // Rounds differ in their seed and fold, so a point counts by its lead over its own round.
        let finite = || points.iter().zip(rewards).filter(|(_, reward)| reward.is_finite());
        let mean = finite().map(|(_, reward)| reward).sum::<f64>() / finite().count() as f64;
        for (point, reward) in finite() {
            if self.best.as_ref().is_none_or(|best| reward - mean > best.0) {
                self.best = Some((reward - mean, point.clone()));
            }
        }
    }

    fn choice(&self) -> Vec<f64> {
        self.best.as_ref().map_or_else(|| self.distribution.centre(), |best| best.1.clone())
    }
}
