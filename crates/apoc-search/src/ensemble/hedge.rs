//! The spread and the level of a blend's predictions, from held-out instances.

use pto_sim::Paired;

use pto_train::{Hedge, by_sample};
use rayon::prelude::*;

use super::weights::{HeldOut, likelihoods, moments};
use crate::Result;

/// The logarithms of the spreads that are tried, and the shifts.
const SPREADS: [f64; 5] = [0.0, -0.35, 0.35, 0.7, 1.05];
const SHIFTS: [f64; 7] = [0.0, -0.55, -0.3, -0.12, 0.12, 0.3, 0.55];

/// They are not tried where that would take more nanoseconds of solving than this.
const WORK: f64 = 1.5e10;

/// Before any evidence, leaving the distributions as they are is this many times as likely as each change.
const PRIOR: f64 = 3.0;

/// Single values keep no spread unless their slope is this many standard errors above 0,
const EVIDENCE: f64 = 2.0;
/// but for the first of these shares, which keeps their order. Above the second they stay as they are.
const KEPT: (f64, f64) = (0.01, 0.9);
/// The held-out regret chose the blend and flatters it, so it takes this many standard errors to keep an unproven spread.
const VETO: f64 = 3.0;

impl HeldOut<'_> {
    /// Shrinks the differences within an instance to what held-out data bears out, unless that decides worse.
    fn shrinkage(&self, shares: &[f64]) -> Result<Hedge> {
        let blended = self.blended(shares);
        let all: Vec<[f64; 3]> = by_sample(self.samples(), &blended)
            .map(|(sample, costs)| moments(costs, sample.truth.costs()))
            .collect();
        let [cross, square] = [0, 1].map(|at| all.iter().map(|sums| sums[at]).sum::<f64>());
        let slope = cross / square;
        let variance = all.iter().map(|sums| (sums[0] - slope * sums[1]).powi(2)).sum::<f64>()
            / (square * square);
        let spread = if slope > 0.0 { slope - EVIDENCE * EVIDENCE * variance / slope } else { 0.0 };
        if square <= 0.0 || spread > KEPT.1 {
            return Ok(Hedge::default());
        }
        let shrunk = Hedge { spread: spread.max(KEPT.0), shift: 0.0 };
        let rise = Paired::new(
            &self.regret(shares, shrunk)?.each,
            &self.regret(shares, Hedge::default())?.each,
        );
        tracing::info!(
            spread,
            rise = rise.mean,
            error = rise.error,
            "tried shrinking the predictions"
        );
        let allowed = if spread > KEPT.0 { 1.0 } else { VETO };
        Ok(if rise.mean <= allowed * rise.error { shrunk } else { Hedge::default() })
    }

    /// The hedge for the blend with these `shares`: first its spread, then its shift.
    pub(super) fn hedge(&self, shares: &[f64]) -> Result<Hedge> {
        if self.has_sizes() {
            return self.shrinkage(shares);
        }
        if !self.has_distributions(shares) || self.work(SPREADS.len() + SHIFTS.len()) > WORK {
            return Ok(Hedge::default());
        }
        // The best value would fit the noise, so all are averaged by how likely each is to be as good.
        let likeliest = |values: &[f64], hedge: &(dyn Fn(f64) -> Hedge + Sync)| -> Result<f64> {
            let regrets: Vec<Vec<f64>> = values
                .par_iter()
                .map(|&value| Ok(self.regret(shares, hedge(value))?.each))
                .collect::<Result<_>>()?;
            let mut weights = likelihoods(&regrets);
            weights[0] *= PRIOR;
            let sum: f64 = values.iter().zip(&weights).map(|(value, weight)| value * weight).sum();
            Ok(sum / weights.iter().sum::<f64>())
        };
        let spread =
            libm::exp(likeliest(&SPREADS, &|log| Hedge { spread: libm::exp(log), shift: 0.0 })?);
        let shift = likeliest(&SHIFTS, &|shift| Hedge { spread, shift })?;
        tracing::info!(spread, shift, "hedged the distributions");

        Ok(Hedge { spread, shift })
    }
}
