//! One small validation set picks a lucky moment to stop. Several, pooled, pick a good one.

use pto_train::Fit;

/// The validation curves of one candidate on several folds.
#[derive(Debug)]
pub(crate) struct Curves {
    curves: Vec<Vec<f64>>,
    decisions: usize,
}

impl Curves {
    pub(crate) fn new(fits: &[Fit]) -> Self {
        // Without early stopping, only the end was checked.
        let curve = |fit: &Fit| {
            if fit.curve.is_empty() { vec![fit.validation.mean()] } else { fit.curve.clone() }
        };
        let decisions = fits.iter().map(|fit| fit.validation.each.len()).sum();
        Self { curves: fits.iter().map(curve).collect(), decisions }
    }

    /// The least regret on the pooled curve; infinite without a curve.
    pub(crate) fn lowest(&self) -> f64 {
        self.pooled().fold(f64::INFINITY, f64::min)
    }

    /// The last check, counted from 1, whose regret is within noise of the least. Regret falls
    /// steeply before its trough and rises slowly after it, so stopping late is the safer error.
    pub(crate) fn best_check(&self) -> Option<usize> {
        // A decision's regret varies by about its mean, so this is half a standard error.
        let good =
            self.lowest() * (1.0 + (0.5 / (self.decisions as f64).sqrt()).copysign(self.lowest()));
        (1..)
            .zip(self.pooled())
            .filter(|&(_, regret)| regret <= good)
            .map(|(check, _)| check)
            .last()
    }

    /// The mean over folds at each check, blended with its neighbours. A curve that stopped early
    /// stays at its last value.
    fn pooled(&self) -> impl Iterator<Item = f64> {
        let at = |check: usize| {
            let values = self.curves.iter().map(|curve| curve[check.min(curve.len() - 1)]);
            values.sum::<f64>() / self.curves.len() as f64
        };
        let checks = self.curves.iter().map(Vec::len).max().unwrap_or(0);
        (0..checks)
            .map(move |check| (at(check.saturating_sub(1)) + 2.0 * at(check) + at(check + 1)) / 4.0)
    }
}

#[cfg(test)]
mod tests {
    use super::Curves;

    #[test]
    fn a_lucky_dip_in_one_fold_loses_to_a_trough_in_all() {
        let curves =
            vec![vec![9.0, 3.0, 9.0, 6.0, 5.0, 6.0, 9.0], vec![9.0, 9.0, 8.0, 6.0, 5.0, 6.0]];
        let many = Curves { curves: curves.clone(), decisions: 1000 };
        assert_eq!((many.lowest(), many.best_check()), (5.5, Some(5)));
        assert_eq!(Curves { curves, decisions: 16 }.best_check(), Some(6));
    }
}
