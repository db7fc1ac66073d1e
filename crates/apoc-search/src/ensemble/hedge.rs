//! The spread and the level of a blend's distributions, by their realised cost on held-out instances.

use pto_solvers::Regret;
use pto_train::Hedge;
use rayon::prelude::*;

use super::weights::{HeldOut, likelihoods};
use crate::Result;

/// The logarithms of the spreads that are tried, and the shifts.
const SPREADS: [f64; 7] = [0.0, -0.5, -0.25, 0.25, 0.5, 0.75, 1.0];
const SHIFTS: [f64; 9] = [0.0, -0.6, -0.4, -0.2, -0.1, 0.1, 0.2, 0.4, 0.6];

/// Before any evidence, leaving the distributions as they are is this many times as likely as each change.
const PRIOR: f64 = 4.0;

impl HeldOut<'_> {
    /// The hedge for the blend with these `shares`: first its spread, then its shift.
    pub(super) fn hedge(&self, shares: &[f64]) -> Result<Hedge> {
        if !self.has_distributions(shares) || !self.can_afford(SPREADS.len() + SHIFTS.len()) {
            return Ok(Hedge::default());
        }
        // The best value would fit the noise, so all are averaged by how likely each is to be as good.
        let likeliest = |values: &[f64], hedge: &(dyn Fn(f64) -> Hedge + Sync)| -> Result<f64> {
            let regrets: Vec<Regret> = values
                .par_iter()
                .map(|&value| self.regret(shares, hedge(value)))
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
        eprintln!("HEDGE {spread:.2} {shift:.2}");
let knob = |name: &str, d: f64| std::env::var(name).map_or(d, |v| v.parse().unwrap());
Ok(Hedge { spread: knob("SPREAD", spread), shift: knob("SHIFT", shift) })
    }
}
