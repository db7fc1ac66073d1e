//! A blend's weights, from its regret on the instances that were held out from its members.

use pto_sim::Paired;
use pto_solvers::Regret;
use pto_train::{Hedge, Sample, by_sample, misorder};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::race::{Entrant, best_l2};
use crate::{Result, Study};

/// A member with less than this share is left out.
const LEAST_SHARE: f64 = 0.07;
/// The likelihood of a subset that is three standard errors behind the best.
const COMPATIBLE: f64 = 0.01;
const INSURANCE: f64 = 0.2;

/// Distributions get equal shares where weighing them would take more nanoseconds of solving than this.
const WORK: f64 = 1e9;

/// One kind of member in a blend, and what it was worth. Regrets are means over the instances that
/// were held out, in the target's units.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BlendPart {
    /// The predictor and its inputs, in words.
    pub predictor: String,
    /// Its loss, a line per term.
    pub loss: Vec<String>,
    /// Its share of the blend.
    pub share: f64,
    /// Its regret by itself.
    pub alone: f64,
    /// How much more regret the blend has without it; none if it is the only part.
    pub worth: Option<f64>,
}

/// The held-out samples of the first few folds, and what some entrants predicted for them.
pub(crate) struct HeldOut<'a> {
    study: &'a Study,
    entrants: &'a [Entrant],
    /// By fold. They are scored by the pool, if there is one.
    samples: Vec<Vec<Sample>>,
    /// By entrant, the cost of each item, one fold after another.
    costs: Vec<Vec<f64>>,
    /// What brings each entrant's predictions to one scale.
    slopes: Vec<f64>,
}

impl<'a> HeldOut<'a> {
    /// All of `entrants` have run on the same folds.
    pub(crate) fn new(study: &'a Study, entrants: &'a [Entrant]) -> Result<Self> {
        let mut held_out = Self {
            study,
            entrants,
            samples: Vec::new(),
            costs: Vec::new(),
            slopes: vec![1.0; entrants.len()],
        };
        // There is nothing to weigh, or no time to ask the solver.
        let fewest = if study.folds.only_order_decides() { 2 } else { 1 };
        if entrants.len() < fewest || entrants[0].fits.is_empty() || study.pool.is_empty() {
            return Ok(held_out);
        }
        let view = study.pool.usage.map(|pool| study.pool_view(pool.rounds)).transpose()?;
        let with_pool = |at: usize| {
            let mut sample = study.samples()[at].clone();
            view.iter().for_each(|view| sample.truth = view.held_out[at].clone());
            sample
        };
        let blocks = (0..entrants[0].fits.len()).map(|fold| study.folds.block(fold));
        held_out.samples = blocks.clone().map(|block| block.map(with_pool).collect()).collect();
        let predict = |Entrant { candidate, fits }: &Entrant| {
            let learner = study.learner(candidate)?;
            let costs =
                fits.iter().zip(blocks.clone()).map(|(fit, block)| learner.costs(fit, block));
            Ok(costs.collect::<Result<Vec<_>>>()?.concat())
        };
        held_out.costs = entrants.iter().map(predict).collect::<Result<_>>()?;
        let samples = held_out.samples.concat();
        // Where the solver minds the scale or the offset, the members are calibrated already.
        if study.folds.only_order_decides() {
            held_out.slopes = held_out.costs.iter().map(|costs| slope(&samples, costs)).collect();
        }
        Ok(held_out)
    }

    /// Each entrant's weight in a model where it has this share.
    pub(super) fn weights(&self, shares: &[f64]) -> Vec<f64> {
        normalized(shares.iter().zip(&self.slopes).map(|(share, slope)| share * slope).collect())
    }

    /// Whether the blend with these `shares` has any spread.
    pub(super) fn has_distributions(&self, shares: &[f64]) -> bool {
        let mut parts = self.entrants.iter().zip(shares).filter(|part| *part.1 > 0.0);
        self.study.folds.has_distributions()
            && !self.costs.is_empty()
            && parts.any(|part| !part.0.candidate.forecasts())
    }

    /// About the nanoseconds that deciding all the samples this many `times` takes.
    pub(super) fn work(&self, times: usize) -> f64 {
        let tasks = self.samples().flat_map(|sample| sample.truth.tasks());
        times as f64 * tasks.map(|task| task.problem().effort()).sum::<f64>()
    }

    /// The held-out samples, one fold after another.
    pub(super) fn samples(&self) -> impl Iterator<Item = &Sample> {
        self.samples.iter().flatten()
    }

    /// Whether the size of the differences between its single values decides, and not just their order.
    pub(super) fn has_sizes(&self) -> bool {
        !self.costs.is_empty()
            && !self.study.folds.has_distributions()
            && !self.study.folds.only_order_decides()
    }

    /// The costs that the blend with these `shares` predicts.
    pub(super) fn blended(&self, shares: &[f64]) -> Vec<f64> {
        let mut blended = vec![0.0; self.costs[0].len()];
        for (costs, weight) in
            self.costs.iter().zip(self.weights(shares)).filter(|(_, weight)| *weight > 0.0)
        {
            blended.iter_mut().zip(costs).for_each(|(sum, cost)| *sum += weight * cost);
        }
        blended
    }

    /// The regret of the blend with these `shares`.
    pub(super) fn regret(&self, shares: &[f64], hedge: Hedge) -> Result<Regret> {
        let mut hedged = Vec::new();
        for (_, costs) in by_sample(self.samples(), &self.blended(shares)) {
            let start = hedged.len();
            hedged.extend(costs);
            hedge.apply(self.study.encoding().quantities(), &mut hedged[start..]);
        }
        self.regret_of(&hedged)
    }

    /// The regret of deciding by these `costs`. Each fold starts afresh.
    fn regret_of(&self, mut costs: &[f64]) -> Result<Regret> {
        let mut regret = Regret::default();
        for fold in &self.samples {
            let items: usize = fold.iter().map(Sample::predictions).sum();
            regret.merge(&pto_train::regret(fold, costs.split_off(..items).unwrap_or_default())?);
        }
        Ok(regret)
    }

    /// Each decision's regret under the blend with these `shares`, and where it is a ranking each sample's [`misorder`].
    fn scores(&self, shares: &[f64]) -> Result<(Vec<f64>, Vec<f64>)> {
        let blended = self.blended(shares);
        let rankings =
            by_sample(self.samples(), &blended).filter(|(sample, _)| sample.is_ranking());
        Ok((
            self.regret_of(&blended)?.each,
            rankings.map(|(sample, costs)| misorder(costs, sample.truth.costs())).collect(),
        ))
    }

    /// Each entrant's share of the best blend. They must be ranked, best first.
    ///
    /// Weights fitted to regret would fit its noise. So every subset is blended in equal parts, and
    /// the subsets are averaged by how likely each is to be as good as the best.
    pub(crate) fn shares(&self) -> Result<Vec<f64>> {
        let count = self.entrants.len();
        let equal =
            |subset: usize| normalized((0..count).map(|at| (subset >> at & 1) as f64).collect());
        if self.costs.is_empty() {
            return Ok(equal(1));
        }
        // A forecast without a spread is only the baseline of those that have one.
        let spread = (0..count)
            .filter(|&at| self.has_distributions(&equal(1 << at)))
            .map(|at| 1 << at)
            .sum();
        let allowed: usize = if spread > 0 { spread } else { (1 << count) - 1 };
        let subsets: Vec<Vec<f64>> =
            (1..1 << count).filter(|subset| subset & !allowed == 0).map(equal).collect();
        if subsets.len() == 1 || spread > 0 && self.work(subsets.len()) > WORK {
            return Ok(equal(allowed));
        }
        let (regrets, orders): (Vec<_>, Vec<_>) =
            subsets.par_iter().map(|subset| self.scores(subset)).collect::<Result<_>>()?;
        let mut likely = likelihoods(&regrets);
        if self.samples().all(Sample::is_ranking) {
            // Where the two scores rule out every subset between them, regret has the last word.
            let both: Vec<f64> =
                likely.iter().zip(likelihoods(&orders)).map(|(a, b)| a * b).collect();
            if both.iter().any(|&likelihood| likelihood > COMPATIBLE) {
                likely = both;
            }
        }
        let mut shares = vec![0.0; count];
        for (subset, likelihood) in subsets.iter().zip(likely) {
            shares.iter_mut().zip(subset).for_each(|(share, part)| *share += likelihood * part);
        }
        let is_kept = |share: f64| if share < LEAST_SHARE { 0.0 } else { share };
        Ok(self.insured(normalized(normalized(shares).into_iter().map(is_kept).collect())))
    }

    /// `shares`, with at least [`INSURANCE`] for forecasts if the target has a long tail. Held-out data may
    /// have none of its rare huge values, which a loss on the order cannot tell from merely large ones.
    fn insured(&self, mut shares: Vec<f64>) -> Vec<f64> {
        let folds = &self.study.folds;
        let forecasts =
            self.entrants.iter().zip(&shares).filter(|part| part.0.candidate.forecasts());
        let has: f64 = forecasts.map(|part| part.1).sum();
        if let Some(best) = best_l2(self.entrants)
            .filter(|_| has < INSURANCE && !folds.has_distributions() && folds.is_skewed())
        {
            let kept = (1.0 - INSURANCE) / (1.0 - has);
            shares.iter_mut().for_each(|share| *share *= kept);
            shares[best] += 1.0 - kept;
        }
        shares
    }

    /// What each entrant is worth in the blend with these `shares`.
    pub(super) fn parts(&self, shares: &[f64]) -> Result<Vec<BlendPart>> {
        let (unit, shares) = (self.study.encoding().unit(), normalized(shares.to_vec()));
        let regret = |shares: &[f64]| {
            (self.costs.len() > 1).then(|| self.regret(shares, Hedge::default())).transpose()
        };
        let whole = regret(&shares)?.unwrap_or_default().mean();
        let part = |(at, entrant): (usize, &Entrant)| {
            let mut others = shares.clone();
            others[at] = 0.0;
            Ok(BlendPart {
                predictor: self.study.learner(&entrant.candidate)?.spec.in_words(),
                loss: entrant
                    .candidate
                    .recipe
                    .to_string()
                    .lines()
                    .map(|line| line.trim().into())
                    .collect(),
                share: shares[at],
                alone: unit * entrant.regret(),
                worth: regret(&others)?.map(|without| unit * (without.mean() - whole)),
            })
        };
        self.entrants.iter().enumerate().map(part).collect()
    }
}

fn normalized(mut weights: Vec<f64>) -> Vec<f64> {
    let total: f64 = weights.iter().sum();
    weights.iter_mut().for_each(|weight| *weight /= total);
    weights
}

/// How likely each of `regrets` is to be as good as the best of them.
pub(super) fn likelihoods(regrets: &[Vec<f64>]) -> Vec<f64> {
    let total = |each: &[f64]| each.iter().sum::<f64>();
    let best = regrets.iter().min_by(|a, b| total(a).total_cmp(&total(b))).unwrap_or(&regrets[0]);
    regrets.iter().map(|each| likelihood(each, best)).collect()
}

/// A bell curve in the paired t-statistic of `regrets` against the `best`. Its variance is taken
/// about 0, where the mean would lie if the two were equally good.
fn likelihood(regrets: &[f64], best: &[f64]) -> f64 {
    let Paired { mean, error, count, .. } = Paired::new(regrets, best);
    let variance = ((count as f64 - 1.0) * error * error + mean * mean) / count as f64;
    if variance > 0.0 { libm::exp(-0.5 * mean * mean / variance) } else { 1.0 }
}

/// The sums of `x × y`, `x²` and `y²`, about their means.
pub(super) fn moments(xs: &[f64], ys: &[f64]) -> [f64; 3] {
    let [mean_x, mean_y] = [xs, ys].map(|all| all.iter().sum::<f64>() / all.len() as f64);
    let centred = xs.iter().zip(ys).map(|(x, y)| (x - mean_x, y - mean_y));
    centred.fold([0.0; 3], |sums, (x, y)| [sums[0] + x * y, sums[1] + x * x, sums[2] + y * y])
}

/// The least-squares slope from `predicted` to the true costs, within each instance.
fn slope(samples: &[Sample], predicted: &[f64]) -> f64 {
    let (mut cross, mut x_square, mut y_square) = (0.0, 0.0, 0.0);
    for (sample, predicted) in by_sample(samples, predicted) {
        let sums = moments(predicted, sample.truth.costs());
        (cross, x_square, y_square) = (cross + sums[0], x_square + sums[1], y_square + sums[2]);
    }
    // Predictions that hardly correlate keep their order.
    let slope = f64::max(cross / x_square, 0.05 * (y_square / x_square).sqrt());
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
