//! Buying low and selling high with a store of energy.

mod battery;
mod book;
mod carried;
mod curve;
mod cycles;
mod one_way;
mod options;
mod relaxation;
mod sweep;

use std::cell::RefCell;
use std::sync::{Arc, OnceLock};

pub use carried::CarriedStorage;
pub use options::StorageOptions;

pub(crate) use self::battery::{Battery, higher, lower};
pub(crate) use self::curve::{Curve, Moves};
use self::one_way::Solver;
use self::sweep::Trade;
use crate::error::check_values;
use crate::{
    Decision, Details, Error, Polytope, Problem, Relaxation, Result, Sense, Solution, State,
};

/// Amounts that differ by less than this share of their size differ only by rounding.
const ROUNDING: f64 = 1e-12;

/// Trade energy through a store, such as a battery, in consecutive slots.
///
/// It maximises `Σ price × (sold − bought) − wear_cost × Σ sold`. With `η` the square root of the
/// round-trip efficiency, the level moves by `η × bought − sold / η`. A slot either buys or
/// sells. The decision is `sold − bought`, and the wear is its [fixed cost](Decision::fixed_cost).
/// A trade that gains nothing is not made.
///
/// If its start is measured, or it may end lower than it starts, a simulation carries its level
/// over, since a fresh start would be energy that nobody bought. A plan still ignores the next
/// instance, which [`CarriedStorage`] allows for.
///
/// ```
/// use pto_solvers::{Problem, Storage, StorageOptions};
///
/// // Four hours, for a battery that holds 2 and moves 1 an hour.
/// let battery = Storage::new(&[1.0; 4], &StorageOptions::new(2.0, 1.0))?;
/// let best = battery.solve(&[10.0, 20.0, 70.0, 40.0])?;
/// assert_eq!((best.objective, best.decision.to_dense(4)), (80.0, vec![-1.0, -1.0, 1.0, 1.0]));
/// assert_eq!(best.others[2], ("level_1".into(), 2.0));
/// # Ok::<(), pto_solvers::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Storage {
    battery: Battery,
    names: Option<Vec<Arc<str>>>,
    carries: bool,
    polytope: OnceLock<Polytope>,
}

thread_local! {
    static SOLVER: RefCell<Solver> = RefCell::default();
}

impl Storage {
    /// A store that trades in slots of these lengths, in time order.
    ///
    /// The store loses nothing while it is idle, so a slot in which it cannot trade is left out.
    pub fn new(hours: &[f64], options: &StorageOptions) -> Result<Self> {
        let battery = Battery::new(hours, options)?;
        let carries = options.is_measured || battery.end < battery.start;
        Ok(Self { battery, names: None, carries, polytope: OnceLock::new() })
    }

    /// Names the slots in [`Solution::others`], which has the level at the `start`, `level_NAME`
    /// for the end of each slot, then each `bought_NAME` and each `sold_NAME`. By default a slot's
    /// name is its position, from 0.
    pub fn with_names(self, names: &[impl Into<Arc<str>> + Clone]) -> Result<Self> {
        if names.len() != self.size() {
            return Err(Error::Size { expected: self.size(), found: names.len() });
        }
        Ok(Self { names: Some(names.iter().cloned().map(Into::into).collect()), ..self })
    }

    /// Solves, writes the `decision`, and shows the trades behind it to `read`.
    fn trade<T>(
        battery: &Battery,
        costs: &[f64],
        decision: &mut Decision,
        read: impl FnOnce(&[Trade]) -> T,
    ) -> Result<(bool, T)> {
        check_values(costs, battery.slots.len())?;
        SOLVER.with_borrow_mut(|solver| {
            let proven = solver.solve(battery, costs);
            battery.write(&solver.trades, decision);
            Ok((proven, read(&solver.trades)))
        })
    }

    fn others(&self, trades: &[Trade]) -> Vec<(String, f64)> {
        let amounts: Vec<f64> = trades.iter().map(|trade| trade.sold - trade.bought).collect();
        let levels = self.battery.follow(self.battery.start, &amounts).into_iter();
        let named = |quantity: &'static str| {
            move |(slot, amount): (usize, f64)| match &self.names {
                Some(names) => (format!("{quantity}_{}", names[slot]), amount),
                None => (format!("{quantity}_{slot}"), amount),
            }
        };
        std::iter::once(("start".into(), self.battery.start))
            .chain(levels.enumerate().map(named("level")))
            .chain(trades.iter().map(|trade| trade.bought).enumerate().map(named("bought")))
            .chain(trades.iter().map(|trade| trade.sold).enumerate().map(named("sold")))
            .collect()
    }
}

impl Problem for Storage {
    fn size(&self) -> usize {
        self.battery.slots.len()
    }

    fn sense(&self) -> Sense {
        Sense::Max
    }

    fn minimize(&self, costs: &[f64], decision: &mut Decision) -> Result<bool> {
        Ok(Self::trade(&self.battery, costs, decision, |_| ())?.0)
    }

    fn start(&self) -> State {
        State::from_iter(self.carries.then_some(self.battery.start))
    }

    fn opening(&self, _: Option<State>) -> Result<State> {
        Ok(self.start())
    }

    fn decide(&self, predicted: &[f64], state: &State, decision: &mut Decision) -> Result<bool> {
        let battery = self.battery.between(self.battery.level(state), self.battery.end);
        Ok(Self::trade(&battery, &self.sense().costs(predicted), decision, |_| ())?.0)
    }

    fn realize(&self, decision: &Decision, actual: &[f64], state: &mut State) -> f64 {
        self.battery.earn(decision, actual, state)
    }

    fn adopt(&self, amounts: &[f64], state: &State) -> Result<Decision> {
        Ok(self.battery.adopt(amounts, state))
    }

    fn outcome(&self, decision: &Decision, _: &[f64], state: &State) -> Details {
        self.battery.outcome(decision, state)
    }

    fn solve(&self, values: &[f64]) -> Result<Solution> {
        let (costs, mut decision) = (self.sense().costs(values), Decision::new());
        let (proven, others) =
            Self::trade(&self.battery, &costs, &mut decision, |trades| self.others(trades))?;
        Ok(Solution { others, ..Solution::new(decision, proven, self.sense(), &costs) })
    }

    fn ignores_offset(&self) -> bool {
        // Otherwise the store may end fuller than it must, or lose more or less on the way.
        self.battery.one_way == 1.0 && self.battery.end == self.battery.capacity
    }

    fn ignores_scale(&self) -> bool {
        self.battery.wear_cost == 0.0
    }

    fn effort(&self) -> f64 {
        let (size, offers) = (self.size() as f64, self.battery.bends());
        let sweeps =
            if self.battery.most_sold.is_some() { 3.0 + 0.3 * size.max(1.0).log2() } else { 1.0 };
        sweeps * (60.0 + size * (45.0 + 0.5 * offers))
    }

    fn relaxation(&self) -> Option<Relaxation<'_>> {
        let polytope = self.polytope.get_or_init(|| relaxation::polytope(&self.battery));
        Some(Relaxation::Linear { polytope, unit: 1.0 })
    }
}
