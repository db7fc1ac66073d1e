//! Making the decisions that some predictions lead to, and pricing them by what came true.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use datasets::Scenario;
use pto_solvers::{Decision, Details, Problem, Realized, Regret, State, Task, Truth};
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

impl Error {
    fn of(instance: &str, cause: pto_solvers::Error) -> Self {
        match cause {
            pto_solvers::Error::Interrupted => Self::Interrupted,
            cause => Self::Undecided { instance: instance.into(), cause },
        }
    }
}

/// The result of a simulation.
pub type Result<T> = std::result::Result<T, Error>;

/// One method's passage through instances, oldest first.
#[derive(Debug, Default)]
pub struct Episode<'a> {
    /// By series and task.
    states: HashMap<(Option<&'a str>, usize), State>,
    decision: Decision,
}

impl<'a> Episode<'a> {
    /// Has `decide` make and price each task of `truth`, from the state that the last step in its
    /// `series` left.
    fn step(
        &mut self,
        truth: &Truth,
        series: Option<&'a str>,
        mut decide: impl FnMut(&Task, &mut State, &mut Decision) -> pto_solvers::Result<()>,
    ) -> pto_solvers::Result<()> {
        for (position, task) in truth.tasks().iter().enumerate() {
            let state = match truth.carries() {
                true => self.states.entry((series, position)).or_insert_with(|| task.start()),
                false => &mut State::new(),
            };
            decide(task, state, &mut self.decision)?;
        }
        Ok(())
    }

    /// Decides `truth`, the next in its `series`, by `predicted_costs`, and adds that to `regret`.
    ///
    /// An instance answers for the state that it leaves, and not for the one that it finds. Over a series
    /// that cancels, but it keeps what a battery buys and sells from drowning the differences between methods.
    pub fn add_regret(
        &mut self,
        truth: &Truth,
        series: Option<&'a str>,
        predicted_costs: &[f64],
        regret: &mut Regret,
    ) -> pto_solvers::Result<()> {
        let costs = truth.floored(predicted_costs);
        self.step(truth, series, |task, state, decision| {
            let before = task.handicap(state, false);
            let mut realized = truth.realize(task, &costs, state, decision)?;
            realized.cost += task.handicap(state, true) - before;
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
    /// For each scenario, its decision's [settings](pto_solvers::Problem::settings),
    pub settings: Vec<Details>,
    /// and its [outcome](pto_solvers::Problem::outcome).
    pub outcomes: Vec<Details>,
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

    /// The column of this `name` among the settings or the outcome of the scenario at `position`.
    pub fn column(&self, position: usize, name: &str) -> Option<&[f64]> {
        let mut columns = self.settings.get(position)?.iter().chain(self.outcomes.get(position)?);
        columns.find(|column| column.0 == name).map(|column| &column.1[..])
    }

    /// Its sum over all the scenarios, if they have it.
    pub fn sum_of(&self, name: &str) -> Option<f64> {
        let sum = |position| Some(self.column(position, name)?.iter().sum::<f64>());
        (0..self.outcomes.len().max(1)).map(sum).sum()
    }

    /// How far they were behind hindsight.
    pub fn regret(&self) -> Regret {
        let mut regret = Regret::default();
        self.decisions.iter().for_each(|&decision| regret.push(decision));
        regret
    }
}

/// Makes the decision of one task of the scenario at a position, and prices it.
trait Decide:
    Fn(usize, &Task, &mut State, &mut Decision) -> pto_solvers::Result<Realized> + Sync
{
}

impl<F: Fn(usize, &Task, &mut State, &mut Decision) -> pto_solvers::Result<Realized> + Sync> Decide
    for F
{
}

/// `scenarios`, with hindsight over them all where state carries over.
fn sequenced(scenarios: &[Scenario]) -> Result<Cow<'_, [Scenario]>> {
    let mut sequenced = Cow::Borrowed(scenarios);
    if let Some(first) = scenarios.iter().find(|scenario| scenario.truth.carries()) {
        Scenario::in_sequence(sequenced.to_mut())
            .map_err(|cause| Error::of(first.instance.id(), cause))?;
    }
    Ok(sequenced)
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
        self.play_sequenced(
            &sequenced(&scenarios[..predicted.len().min(scenarios.len())])?,
            predicted,
        )
    }

    /// Prices the decisions that `given` makes for each scenario's position, problem and state.
    pub fn follow(
        &self,
        scenarios: &[Scenario],
        given: impl Fn(usize, &dyn Problem, &State) -> pto_solvers::Result<Decision> + Sync,
    ) -> Result<Account> {
        let scenarios = sequenced(scenarios)?;
        self.run(&scenarios, |position, task, state, decision| {
            *decision = given(position, task.problem(), state)?;
            Ok(scenarios[position].truth.price(task, decision, state))
        })
    }

    fn play_sequenced(&self, scenarios: &[Scenario], predicted: &[Vec<f64>]) -> Result<Account> {
        let costs = |(Scenario { instance, truth, .. }, values): (&Scenario, &Vec<f64>)| {
            let mut costs = truth.sense().costs(values);
            // Only where items compete would a tie favour the earlier one.
            if truth.is_linear() {
                instance.tie_break().apply(&mut costs);
            }
            truth.floored(&costs).into_owned()
        };
        let costs: Vec<Vec<f64>> = scenarios.iter().zip(predicted).map(costs).collect();
        self.run(scenarios, |position, task, state, decision| {
            scenarios[position].truth.realize(task, &costs[position], state, decision)
        })
    }

    fn run(&self, scenarios: &[Scenario], decide: impl Decide) -> Result<Account> {
        // Each thread may start a copy of the user's solver, so idle ones must not all join in.
        let runs = match scenarios.iter().any(|scenario| scenario.truth.carries()) {
            false => 4 * std::thread::available_parallelism().map_or(1, usize::from),
            true => 1,
        };
        let size = (scenarios.len() / runs).max(1);
        let runs = scenarios.par_chunks(size).enumerate();
        let parts: Vec<Account> = runs
            .map(|(at, run)| self.run_in_order(run, at * size, &decide))
            .collect::<Result<_>>()?;
        let mut account = Account::default();
        for part in parts {
            account.decisions.extend(part.decisions);
            account.taken.extend(part.taken);
            account.settings.extend(part.settings);
            account.outcomes.extend(part.outcomes);
        }
        Ok(account)
    }

    /// `scenarios` have the positions from `first` on.
    fn run_in_order(
        &self,
        scenarios: &[Scenario],
        first: usize,
        decide: &impl Decide,
    ) -> Result<Account> {
        let (mut episode, mut account) = (Episode::default(), Account::default());
        let check_stop = || match self.stop.load(Ordering::Relaxed) {
            true => Err(pto_solvers::Error::Interrupted),
            false => Ok(()),
        };
        for (position, Scenario { instance, truth, .. }) in (first..).zip(scenarios) {
            let (actual, mut taken, mut details) = (truth.values(), Vec::new(), Default::default());
            let record = |task: &Task, state: &mut State, decision: &mut Decision| {
                let (problem, before) = (task.problem(), state.clone());
                account.decisions.push(decide(position, task, state, decision)?);
                taken.extend(
                    decision
                        .entries()
                        .iter()
                        .map(|&(item, entry)| (item, problem.amount(item, entry))),
                );
                details = (problem.settings(decision), problem.outcome(decision, &actual, &before));
                check_stop()
            };
            let stepped =
                check_stop().and_then(|()| episode.step(truth, instance.series(), record));
            stepped.map_err(|cause| Error::of(instance.id(), cause))?;
            account.taken.push(taken);
            account.settings.push(details.0);
            account.outcomes.push(details.1);
        }
        Ok(account)
    }

    /// The mean cost of deciding by targets that are drawn at random from those of `scenarios`.
    pub fn chance(&self, scenarios: &[Scenario], seed: u64) -> Result<Account> {
        let scenarios = &*sequenced(scenarios)?;
        let width = scenarios.first().map_or(1, |first| first.truth.targets());
        let values: Vec<f64> =
            scenarios.iter().flat_map(|scenario| scenario.truth.values()).collect();
        let targets: Vec<&[f64]> = values.chunks(width).collect();
        let affordable = CHANCE_WORK / effort(scenarios) / scenarios.len() as f64;
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut play = || {
            let draw = |Scenario { truth, .. }: &Scenario| {
                let items = truth.costs().chunks(width);
                items
                    .filter_map(|_| targets.choose(&mut random))
                    .flat_map(|item| item.iter().copied())
                    .collect()
            };
            self.play_sequenced(scenarios, &scenarios.iter().map(draw).collect::<Vec<_>>())
        };
        let mut decisions = play()?.decisions;
        for draws in 2..=affordable.min(MOST_DRAWS) as u32 {
            for (mean, drawn) in decisions.iter_mut().zip(play()?.decisions) {
                mean.cost += (drawn.cost - mean.cost) / f64::from(draws);
                mean.proven &= drawn.proven;
            }
        }
        Ok(Account { decisions, ..Account::default() })
    }
}
