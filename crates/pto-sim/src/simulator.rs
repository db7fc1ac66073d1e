//! Making the decisions that some predictions lead to, and pricing them by what came true.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use datasets::Scenario;
use pto_solvers::{Decision, Realized, Regret, State, Task, Truth};
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

/// Chance is the mean of as many draws as this many nanoseconds of solving allow.
const CHANCE_WORK: f64 = 1e8;
const MOST_DRAWS: f64 = 8.0;

/// Why a simulation ended early.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The simulator's stop flag was set.
    #[error("interrupted")]
    Interrupted,
    /// An instance could not be decided.
    #[error("instance `{instance}`: {cause}")]
    Undecided {
        /// Its id.
        instance: String,
        /// What its solver said.
        cause: pto_solvers::Error,
    },
}

/// The result of a simulation.
pub type Result<T> = std::result::Result<T, Error>;

/// One method's passage through instances, oldest first.
#[derive(Debug, Default)]
pub struct Episode<'a> {
    /// By series and task.
    states: HashMap<(Option<&'a str>, usize), Option<[State; 2]>>,
    decision: Decision,
}

impl<'a> Episode<'a> {
    /// Decides each task of `truth` by `predicted_costs`, from the state that the last step in
    /// its `series` left, and gives `record` what came of it. An error from that ends the step.
    pub fn step(
        &mut self,
        truth: &Truth,
        series: Option<&'a str>,
        predicted_costs: &[f64],
        mut record: impl FnMut(&Task, &Decision, Realized) -> pto_solvers::Result<()>,
    ) -> pto_solvers::Result<()> {
        let costs = truth.floored(predicted_costs);
        for (position, task) in truth.tasks().iter().enumerate() {
            let states = match truth.is_linear() {
                true => &mut None,
                false => self.states.entry((series, position)).or_default(),
            };
            let realized = truth.realize(task, &costs, states, &mut self.decision)?;
            record(task, &self.decision, realized)?;
        }
        Ok(())
    }

    /// [`Self::step`], which only adds to `regret`.
    pub fn add_regret(
        &mut self,
        truth: &Truth,
        series: Option<&'a str>,
        predicted_costs: &[f64],
        regret: &mut Regret,
    ) -> pto_solvers::Result<()> {
        self.step(truth, series, predicted_costs, |_, _, realized| {
            regret.push(realized);
            Ok(())
        })
    }
}

/// What one method decided, and what that cost.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Account {
    /// One for each task of each scenario, in order.
    pub decisions: Vec<Realized>,
    /// For each scenario, the items that its decisions take, and how much of each.
    pub taken: Vec<Vec<(usize, f64)>>,
}

impl Account {
    /// Each decision's realised cost.
    pub fn costs(&self) -> Vec<f64> {
        self.decisions.iter().map(|decision| decision.cost).collect()
    }

    /// Their sum.
    pub fn total(&self) -> f64 {
        self.decisions.iter().map(|decision| decision.cost).sum()
    }

    /// How far they were behind hindsight.
    pub fn regret(&self) -> Regret {
        let mut regret = Regret::default();
        self.decisions.iter().for_each(|&decision| regret.push(decision));
        regret
    }
}

/// Plays methods through scenarios, on the current rayon pool.
#[derive(Debug, Clone, Default)]
pub struct Simulator {
    stop: Arc<AtomicBool>,
}

/// About the nanoseconds that deciding one of `scenarios` takes. It never depends on a clock.
pub fn effort(scenarios: &[Scenario]) -> f64 {
    let tasks = scenarios.last().map_or(&[][..], |scenario| scenario.truth.tasks());
    tasks.first().map_or(1.0, |task| task.problem().effort().max(1.0) * tasks.len() as f64)
}

impl Simulator {
    /// One that ends with [`Error::Interrupted`] at the next solve once `stop` is set.
    pub fn with_stop_flag(stop: Arc<AtomicBool>) -> Self {
        Self { stop }
    }

    /// Decides `scenarios`, oldest first, each by its row of `predicted` targets.
    pub fn play(&self, scenarios: &[Scenario], predicted: &[Vec<f64>]) -> Result<Account> {
        let mut tasks = scenarios.iter().flat_map(|scenario| scenario.truth.tasks());
        // Each thread may start a copy of the user's solver, so idle ones must not all join in.
        let runs = match tasks.all(|task| task.problem().start().is_empty()) {
            true => 4 * std::thread::available_parallelism().map_or(1, usize::from),
            false => 1,
        };
        let size = (scenarios.len() / runs).max(1);
        let runs = scenarios.par_chunks(size).zip(predicted.par_chunks(size));
        let parts: Vec<Account> = runs
            .map(|(run, predicted)| self.play_in_order(run, predicted))
            .collect::<Result<_>>()?;
        let mut account = Account::default();
        for part in parts {
            account.decisions.extend(part.decisions);
            account.taken.extend(part.taken);
        }
        Ok(account)
    }

    fn play_in_order(&self, scenarios: &[Scenario], predicted: &[Vec<f64>]) -> Result<Account> {
        let (mut episode, mut account) = (Episode::default(), Account::default());
        let check_stop = || match self.stop.load(Ordering::Relaxed) {
            true => Err(pto_solvers::Error::Interrupted),
            false => Ok(()),
        };
        for (Scenario { instance, truth, .. }, values) in scenarios.iter().zip(predicted) {
            let (mut costs, mut taken) = (truth.sense().costs(values), Vec::new());
            // Only where items compete would a tie favour the earlier one.
            if truth.is_linear() {
                instance.tie_break().apply(&mut costs);
            }
            let record = |task: &Task, decision: &Decision, realized| {
                let amount = |&(item, entry): &_| (item, task.problem().amount(item, entry));
                taken.extend(decision.entries().iter().map(amount));
                account.decisions.push(realized);
                check_stop()
            };
            match check_stop().and_then(|()| episode.step(truth, instance.series(), &costs, record))
            {
                Ok(()) => account.taken.push(taken),
                Err(pto_solvers::Error::Interrupted) => return Err(Error::Interrupted),
                Err(cause) => {
                    return Err(Error::Undecided { instance: instance.id().into(), cause });
                }
            }
        }
        Ok(account)
    }

    /// The mean cost of deciding by targets that are drawn at random from those of `scenarios`.
    pub fn chance(&self, scenarios: &[Scenario], seed: u64) -> Result<Account> {
        let targets: Vec<f64> =
            scenarios.iter().flat_map(|scenario| scenario.truth.values()).collect();
        let affordable = CHANCE_WORK / effort(scenarios) / scenarios.len() as f64;
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut play = || {
            let draw = |Scenario { truth, .. }: &Scenario| {
                truth.costs().iter().filter_map(|_| targets.choose(&mut random)).copied().collect()
            };
            self.play(scenarios, &scenarios.iter().map(draw).collect::<Vec<_>>())
        };
        let mut decisions = play()?.decisions;
        for draws in 2..=affordable.min(MOST_DRAWS) as u32 {
            for (mean, drawn) in decisions.iter_mut().zip(play()?.decisions) {
                mean.cost += (drawn.cost - mean.cost) / f64::from(draws);
                mean.proven &= drawn.proven;
            }
        }
        Ok(Account { decisions, taken: Vec::new() })
    }
}
