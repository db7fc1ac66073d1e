//! A pool of known decisions for each instance, which stands in for a slow solver.
//!
//! It grows in rounds. Each trains a short *pilot*, and solves every instance around the pilot's
//! predictions. A pool of so many rounds follows from the study alone, so a trial that names that
//! number is still a pure function, and any process can grow the same pool for itself.

mod lazy;

mod probe;
mod shared;
mod solver;
mod store;
mod view;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use atgp_loss::Recipe;
use pto_train::Sample;

use self::lazy::Lazy;

pub(crate) use self::probe::PROBES;
use self::probe::Probed;
pub use self::store::PoolStore;
pub(crate) use self::view::View;
use crate::Result;
use crate::halt::Halt;
use crate::trial::{PoolUse, Stream};

/// A failure may have taken the solver's whole time limit, so a round gives up on a kind of solve
/// that fails for each of its first so many tasks.
const TRIED: usize = 4;

/// What a pool needs in order to grow.
pub(crate) struct Source<'a> {
    pub(crate) samples: &'a [Sample],
    pub(crate) halt: &'a Halt,
    pub(crate) pilot: &'a TrainPilot<'a>,
    pub(crate) store: Option<&'a dyn PoolStore>,
    /// Told of each task that was probed. An error ends the growth.
    pub(crate) advance: &'a dyn Fn() -> Result<()>,
}

/// Trains with a loss for a share of the full steps, from a seed and against a view. It gives its
/// costs for every sample's items.
type TrainPilot<'a> = dyn Fn(Recipe, f64, u64, &View) -> Result<Vec<f64>> + 'a;

/// A study's pool, and how far it has come.
#[derive(Debug, Clone, Default)]
pub(crate) struct PoolState {
    /// How the trials that screen candidates use it; none if they ask the solver.
    pub(crate) usage: Option<PoolUse>,
    pub(crate) is_grown: bool,
    /// Whether a deadline left it fewer rounds than were planned.
    pub(crate) is_short: bool,
    pub(crate) store: Option<Arc<dyn PoolStore>>,
    pub(crate) decisions: Arc<Pool>,
}

impl PoolState {
    pub(crate) fn new(usage: Option<PoolUse>) -> Self {
        Self { usage, ..Self::default() }
    }

    /// Whether the solver is slow, and a deadline left no time to grow the pool at all.
    pub(crate) fn is_empty(&self) -> bool {
        self.usage.is_some_and(|usage| usage.rounds == 0)
    }
}

/// The rounds so far. Threads that need a further one grow it together.
#[derive(Debug, Default)]
pub(crate) struct Pool {
    rounds: Mutex<Vec<Arc<Round>>>,
    /// By their number of rounds.
    views: Mutex<HashMap<usize, Arc<Lazy<View>>>>,
}

#[derive(Debug)]
struct Round {
    predicted: Lazy<Vec<f64>>,
    /// By task.
    probed: Vec<Lazy<Probed>>,
}

impl Pool {
    /// The pool after this many `rounds`.
    pub(crate) fn view(&self, rounds: usize, source: &Source) -> Result<Arc<View>> {
        let cell = {
            let mut views = self.views.lock().unwrap_or_else(PoisonError::into_inner);
            views.entry(rounds).or_default().clone()
        };
        if let Ok(view) = cell.get(|| Err(())) {
            return Ok(view);
        }
        let found = self.grow(rounds, source)?;
        cell.get(|| Ok(View::new(source.samples, &found)))
    }

    /// What each of this many `rounds` found for each task.
    pub(crate) fn grow(&self, rounds: usize, source: &Source) -> Result<Vec<Vec<Arc<Probed>>>> {
        let (mut tasks, mut start) = (Vec::new(), 0);
        for Sample { truth, .. } in source.samples {
            let items = start..start + truth.costs().len();
            start = items.end;
            tasks.extend(truth.tasks().iter().map(|task| (task, truth.costs(), items.clone())));
        }
        let mut found = Vec::new();
        for number in 0..rounds {
            let (round, seed) = (self.round(number, tasks.len()), Stream::Pool.seed(0, number));
            let train_pilot = || {
                let (recipe, share) = probe::pilot(number);
                (source.pilot)(recipe, share, seed, &View::new(source.samples, &found))
            };
            let solve = |position: usize, wanted| -> Result<Probed> {
                let (task, truth, items) = &tasks[position];
                let sides = [truth, &round.predicted.get(train_pilot)?[items.clone()]];
                let seed = Stream::Pool.seed(seed, position);
                let probed = probe::probe(task, sides, wanted, number, seed, source.halt);
                let probed = probed.map_err(pto_train::Error::from)?;
                // A failure's cause may have passed by the time that the job is resumed.
                if let Some((store, all)) = source.store.zip(probed.whole()) {
                    store.keep(number, position, &all);
                }
                Ok(probed)
            };
            let get = |position, wanted| {
                let kept = source.store.and_then(|store| store.recall(number, position));
                let kept = kept.and_then(Probed::from_whole);
                let probed = kept.map_or_else(|| solve(position, wanted), Ok)?;
                (source.advance)().map(|()| probed)
            };
            let (first, rest) = round.probed.split_at(TRIED.min(tasks.len()));
            let mut probed = Lazy::get_all(first, |position| get(position, [true; PROBES]))?;
            let works = std::array::from_fn(|kind| probed.iter().any(|probed| probed.has()[kind]));
            probed.extend(Lazy::get_all(rest, |position| get(TRIED + position, works))?);
            found.push(probed);
        }
        Ok(found)
    }

    fn round(&self, number: usize, tasks: usize) -> Arc<Round> {
        let mut rounds = self.rounds.lock().unwrap_or_else(PoisonError::into_inner);
        while rounds.len() <= number {
            let probed = (0..tasks).map(|_| Lazy::default()).collect();
            rounds.push(Arc::new(Round { predicted: Lazy::default(), probed }));
        }
        rounds[number].clone()
    }
}
