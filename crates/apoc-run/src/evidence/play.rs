//! Making the decisions that some forecasts lead to, and scoring them against what came true.

use std::sync::atomic::{AtomicBool, Ordering};

use datasets::{Scenario, Schema};
use pto_solvers::{Decision, Regret};
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use crate::{Error, Result};

/// Chance is the mean of as many draws as this much solving allows, up to the second number.
const CHANCE: (f64, f64) = (1e8, 8.0);

/// What decisions are made with.
#[derive(Clone, Copy)]
pub(crate) struct Player<'a> {
    pub(crate) schema: &'a Schema,
    pub(crate) stop: &'a AtomicBool,
}

/// One method's decisions on some scenarios.
#[derive(Debug, Clone, Default)]
pub(crate) struct Played {
    pub(crate) regret: Regret,
    /// Each item's decision as `decide` prints it, one scenario after another.
    pub(crate) amounts: Vec<f64>,
}

impl Played {
    pub(crate) fn append(&mut self, other: &Self) {
        self.regret.merge(&other.regret);
        self.amounts.extend(&other.amounts);
    }

    pub(crate) fn joined(parts: &[Self]) -> Self {
        let mut all = Self::default();
        parts.iter().for_each(|part| all.append(part));
        all
    }
}

/// About the nanoseconds that deciding one of `scenarios` takes. It never depends on a clock.
pub(crate) fn effort(scenarios: &[Scenario]) -> f64 {
    let tasks = scenarios.last().map_or(&[][..], |own| own.truth.tasks());
    tasks.first().map_or(1.0, |task| task.problem().effort().max(1.0) * tasks.len() as f64)
}

impl Player<'_> {
    /// The decisions of one scenario, by these forecasts of its targets.
    pub(crate) fn play_one(self, scenario: &Scenario, values: &[f64]) -> Result<Played> {
        let Scenario { instance, truth, .. } = scenario;
        let (mut costs, mut decision) = (truth.sense().costs(values), Decision::new());
        instance.tie_break().apply(&mut costs);
        let costs = truth.floored(&costs);
        let mut played = Played { regret: Regret::default(), amounts: vec![0.0; costs.len()] };
        for task in truth.tasks() {
            if self.stop.load(Ordering::Relaxed) {
                return Err(Error::interrupted());
            }
            let proven = task.problem().minimize(&costs, &mut decision);
            let proven = proven
                .map_err(|cause| Error::Failed(format!("instance `{}`: {cause}", instance.id())))?;
            task.add_regret_of(&decision, proven, truth.costs(), &mut played.regret);
            for &(item, entry) in decision.entries() {
                played.amounts[item] +=
                    self.schema.problem.in_users_terms(task.problem().amount(item, entry));
            }
        }
        Ok(played)
    }

    /// What `one` gives for each of `scenarios` and its position, on the current rayon pool.
    pub(crate) fn each<T: Send>(
        self,
        scenarios: &[Scenario],
        one: impl Fn(usize, &Scenario) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        // Each thread may start a copy of the user's solver, so idle ones must not all join in.
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let all = scenarios.par_iter().enumerate().with_min_len(scenarios.len() / (4 * cores));
        all.map(|(at, scenario)| one(at, scenario)).collect()
    }

    /// The decisions of `scenarios`, given a row of `values` for each.
    pub(crate) fn play(self, scenarios: &[Scenario], values: &[Vec<f64>]) -> Result<Played> {
        Ok(Played::joined(&self.each(scenarios, |at, own| self.play_one(own, &values[at]))?))
    }

    /// The regret of deciding by targets that are drawn at random from those of `scenarios`.
    pub(crate) fn chance(self, scenarios: &[Scenario], seed: u64) -> Result<Regret> {
        let pool: Vec<f64> =
            scenarios.iter().flat_map(|own| own.truth.sense().costs(own.truth.costs())).collect();
        let draws =
            (CHANCE.0 / effort(scenarios) / scenarios.len() as f64).clamp(1.0, CHANCE.1).floor();
        let (mut random, mut mean) = (Xoshiro256PlusPlus::seed_from_u64(seed), Regret::default());
        for _ in 0..draws as usize {
            let draw = |own: &Scenario| {
                own.truth.costs().iter().filter_map(|_| pool.choose(&mut random)).copied().collect()
            };
            let own = self.play(scenarios, &scenarios.iter().map(draw).collect::<Vec<_>>())?.regret;
            mean.each.resize(own.each.len(), 0.0);
            mean.each.iter_mut().zip(&own.each).for_each(|(sum, own)| *sum += own / draws);
            (mean.total, mean.optimum) = (mean.total + own.total / draws, own.optimum);
            mean.unproven = mean.unproven.max(own.unproven);
        }
        Ok(mean)
    }
}
