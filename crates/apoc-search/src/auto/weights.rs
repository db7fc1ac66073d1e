//! A blend's weights, from its regret on the instances that were held out from its members.

use datasets::TieBreak;
use pto_solvers::{Regret, Truth};
use rayon::prelude::*;

use super::contender::Contender;
use crate::{Result, Study};

/// A member with less than this share is left out.
const LEAST_SHARE: f64 = 0.07;

/// The held-out instances of the first few folds, and what some contenders predicted for them.
pub(super) struct HeldOut<'a> {
    instances: Vec<(Truth, TieBreak)>,
    field: &'a [Contender],
    /// What brings each contender's predictions to one scale.
    slopes: Vec<f64>,
}

impl<'a> HeldOut<'a> {
    /// All of `field` have run on the same folds.
    pub(super) fn new(study: &Study, field: &'a [Contender]) -> Result<Self> {
        let mut instances = Vec::new();
        for fold in 0..field[0].fits.len() {
            instances.extend(study.held_out(fold)?);
        }
        let problems = || instances.iter().flat_map(|own| own.0.tasks()).map(|task| task.problem());
        // Where the solver minds the scale or the offset, the members are calibrated already.
        let is_free = problems().all(|problem| problem.ignores_scale() && problem.ignores_offset());
        let slope = |own: &Contender| if is_free { slope(&instances, &own.costs) } else { 1.0 };
        Ok(Self { slopes: field.iter().map(slope).collect(), instances, field })
    }

    /// Each contender's weight in a model where it has this share.
    pub(super) fn weights(&self, shares: &[f64]) -> Vec<f64> {
        let weights: Vec<f64> = shares.iter().zip(&self.slopes).map(|(a, b)| a * b).collect();
        normalized(weights)
    }

    /// The regret of the blend with these `shares`.
    pub(super) fn regret(&self, shares: &[f64]) -> Result<Regret> {
        let mut blended = vec![0.0; self.field[0].costs.len()];
        for (own, weight) in self.field.iter().zip(self.weights(shares)).filter(|own| own.1 > 0.0) {
            blended.iter_mut().zip(&own.costs).for_each(|(sum, cost)| *sum += weight * cost);
        }
        let (mut regret, mut rest) = (Regret::default(), blended.as_mut_slice());
        for (truth, ties) in &self.instances {
            let costs = rest.split_off_mut(..truth.costs().len()).unwrap_or_default();
            ties.apply(costs);
            truth.add_regret(costs, &mut regret).map_err(pto_train::Error::from)?;
        }
        Ok(regret)
    }

    /// Each contender's share of the best blend.
    ///
    /// Weights fitted to regret would fit its noise. So every subset is blended in equal parts, and
    /// the subsets are averaged by how likely each is to be as good as the best.
    pub(super) fn shares(&self) -> Result<Vec<f64>> {
        let count = self.field.len();
        let equal =
            |subset: usize| normalized((0..count).map(|at| (subset >> at & 1) as f64).collect());
        let subsets: Vec<Vec<f64>> = (1..1 << count).map(equal).collect();
        let regrets: Vec<Regret> =
            subsets.par_iter().map(|own| self.regret(own)).collect::<Result<_>>()?;
        let best = regrets.iter().min_by(|a, b| a.total.total_cmp(&b.total)).unwrap_or(&regrets[0]);
        let mut shares = vec![0.0; count];
        for (subset, regret) in subsets.iter().zip(&regrets) {
            let likelihood = likelihood(&regret.each, &best.each);
            shares.iter_mut().zip(subset).for_each(|(share, own)| *share += likelihood * own);
        }
        let is_kept = |share: f64| if share < LEAST_SHARE { 0.0 } else { share };
        Ok(normalized(normalized(shares).into_iter().map(is_kept).collect()))
    }
}

pub(super) fn normalized(mut weights: Vec<f64>) -> Vec<f64> {
    let total: f64 = weights.iter().sum();
    weights.iter_mut().for_each(|weight| *weight /= total);
    weights
}

/// A bell curve in the paired t-statistic of `regrets` against the `best`.
fn likelihood(regrets: &[f64], best: &[f64]) -> f64 {
    let gaps = || regrets.iter().zip(best).map(|(own, best)| own - best);
    let (sum, squares) = (gaps().sum::<f64>(), gaps().map(|gap| gap * gap).sum::<f64>());
    if squares > 0.0 { libm::exp(-0.5 * sum * sum / squares) } else { 1.0 }
}

/// The least-squares slope from `predicted` to the true costs, within each instance.
fn slope(instances: &[(Truth, TieBreak)], mut predicted: &[f64]) -> f64 {
    let (mut cross, mut own_square, mut true_square) = (0.0, 0.0, 0.0);
    for (truth, _) in instances {
        let (costs, own) =
            (truth.costs(), predicted.split_off(..truth.costs().len()).unwrap_or_default());
        let [mean_cost, mean_own] =
            [costs, own].map(|all| all.iter().sum::<f64>() / all.len() as f64);
        for (x, y) in own.iter().zip(costs).map(|(own, cost)| (own - mean_own, cost - mean_cost)) {
            (cross, own_square, true_square) =
                (cross + x * y, own_square + x * x, true_square + y * y);
        }
    }
    // Predictions that hardly correlate keep their order.
    let slope = f64::max(cross / own_square, 0.05 * (true_square / own_square).sqrt());
    if slope > 0.0 && slope < 1e6 { slope } else { 1.0 }
}

#[cfg(test)]
mod tests {
    use super::likelihood;

    #[test]
    fn a_steady_loss_is_unlikely_and_one_bad_day_is_not() {
        let best = [1.0; 100];
        let mut once = best;
        once[3] = 51.0;
        assert!((likelihood(&once, &best) - (-0.5_f64).exp()).abs() < 1e-12);
        assert!(likelihood(&[1.5; 100], &best) < 1e-20);
        assert_eq!(likelihood(&best, &best), 1.0);
    }
}
