//! Buying low and selling high with a store of energy.

mod book;
mod cycles;
mod options;
mod relaxation;
mod sweep;

use std::cell::RefCell;
use std::sync::{Arc, OnceLock};

pub use options::StorageOptions;

use self::sweep::{Slot, Sweep, Trade};
use crate::error::check_values;
use crate::{Decision, Error, Polytope, Problem, Relaxation, Result, Sense, Solution, headroom};

/// Amounts that differ by less than this share of their size differ only by rounding.
const ROUNDING: f64 = 1e-12;

/// Trade energy through a store, such as a battery, in consecutive slots.
///
/// It maximises `Σ price × (sold − bought) − wear_cost × Σ sold`. With `η` the square root of the
/// round-trip efficiency, the level moves by `η × bought − sold / η`. A slot's time may be split
/// between buying and selling, which pays at negative prices. The decision is `sold − bought`, and
/// the wear is its [fixed cost](Decision::fixed_cost). A trade that gains nothing is not made.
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
    slots: Vec<Slot>,
    names: Option<Vec<Arc<str>>>,
    capacity: f64,
    /// The efficiency of one way, `η`.
    one_way: f64,
    wear_cost: f64,
    start: f64,
    end: f64,
    /// What the cycle limit allows to be sold, where it can bind.
    most_sold: Option<f64>,
    polytope: OnceLock<Polytope>,
}

#[derive(Default)]
struct Scratch {
    sweep: Sweep,
    trades: Vec<Trade>,
    cycles: cycles::Scratch,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

impl Storage {
    /// A store that trades in slots of these lengths, in time order.
    ///
    /// The store loses nothing while it is idle, so a slot in which it cannot trade is left out.
    pub fn new(hours: &[f64], options: &StorageOptions) -> Result<Self> {
        options.check(hours)?;
        let &StorageOptions { capacity, power, wear_cost, start, .. } = options;
        let one_way = options.efficiency.sqrt();
        let slot = |hours: &f64| Slot::new(options.charging() * hours, power * hours, one_way);
        let slots: Vec<Slot> = hours.iter().map(slot).collect();
        let unlimited: f64 = slots.iter().map(|slot| slot.most.sold).sum();
        let most_sold = options.max_cycles.map(|cycles| cycles * capacity * one_way);
        Ok(Self {
            slots,
            names: None,
            capacity,
            one_way,
            wear_cost,
            start,
            end: options.end.unwrap_or(start),
            most_sold: most_sold.filter(|&most| most < unlimited),
            polytope: OnceLock::new(),
        })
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
        &self,
        costs: &[f64],
        decision: &mut Decision,
        read: impl FnOnce(&[Trade]) -> T,
    ) -> Result<(bool, T)> {
        check_values(costs, self.size())?;
        SCRATCH.with_borrow_mut(|Scratch { sweep, trades, cycles }| {
            sweep.set_prices(costs, headroom::factor(costs, self.wear_cost), self.wear_cost);
            sweep.solve(self, 0.0, trades);
            let proven = self.most_sold.is_none_or(|most| cycles.limit(self, most, sweep, trades));
            decision.select(self.size(), |slot| {
                let net = trades[slot].sold - trades[slot].bought;
                (net != 0.0, net)
            });
            if self.wear_cost > 0.0 {
                decision.set_fixed_cost(self.wear_cost * sweep::sold(trades));
            }
            Ok((proven, read(trades)))
        })
    }

    fn others(&self, trades: &[Trade]) -> Vec<(String, f64)> {
        let mut highest = self.start;
        let levels = trades.iter().scan(self.start, |level, trade| {
            *level += self.one_way * trade.bought - trade.sold / self.one_way;
            highest = level.max(highest);
            if *level <= ROUNDING * highest {
                *level = 0.0;
            } else if *level >= (1.0 - ROUNDING) * self.capacity {
                *level = self.capacity;
            }
            Some(*level)
        });
        let named = |quantity: &'static str| {
            move |(slot, amount): (usize, f64)| match &self.names {
                Some(names) => (format!("{quantity}_{}", names[slot]), amount),
                None => (format!("{quantity}_{slot}"), amount),
            }
        };
        std::iter::once(("start".into(), self.start))
            .chain(levels.enumerate().map(named("level")))
            .chain(trades.iter().map(|trade| trade.bought).enumerate().map(named("bought")))
            .chain(trades.iter().map(|trade| trade.sold).enumerate().map(named("sold")))
            .collect()
    }
}

impl Problem for Storage {
    fn size(&self) -> usize {
        self.slots.len()
    }

    fn sense(&self) -> Sense {
        Sense::Max
    }

    fn minimize(&self, costs: &[f64], decision: &mut Decision) -> Result<bool> {
        Ok(self.trade(costs, decision, |_| ())?.0)
    }

    fn solve(&self, values: &[f64]) -> Result<Solution> {
        let (costs, mut decision) = (self.sense().costs(values), Decision::new());
        let (proven, others) = self.trade(&costs, &mut decision, |trades| self.others(trades))?;
        Ok(Solution { others, ..Solution::new(decision, proven, self.sense(), &costs) })
    }

    fn ignores_offset(&self) -> bool {
        // Otherwise the store may end fuller than it must, or lose more or less on the way.
        self.one_way == 1.0 && self.end == self.capacity
    }

    fn ignores_scale(&self) -> bool {
        self.wear_cost == 0.0
    }

    fn effort(&self) -> f64 {
        let size = self.size() as f64;
        let range: f64 = self.slots.iter().map(|slot| slot.rise + slot.fall).sum();
        // The sweep keeps as many offers as it takes to fill the store.
        let offers = (2.0 * size * self.capacity / range).min(size);
        let sweeps = if self.most_sold.is_some() { 3.0 + 0.3 * size.max(1.0).log2() } else { 1.0 };
        sweeps * (60.0 + size * (45.0 + 0.5 * offers))
    }

    fn relaxation(&self) -> Option<Relaxation<'_>> {
        let polytope = self.polytope.get_or_init(|| relaxation::polytope(self));
        Some(Relaxation::Linear { polytope, unit: 1.0 })
    }
}
