//! A store that keeps its level, and plans for what that will be worth.

use super::StorageOptions;
use super::battery::Battery;
use super::curve::{Curve, Moves};
use super::one_way::Solver;
use super::sweep::sold;
use crate::error::check_values;
use crate::{Decision, Details, Prediction, Problem, Quantity, Result, Sense, State};

/// This instance's prices, those of the same slots in the next, and those of the five after that.
const QUANTITIES: [Quantity; 3] = [
    Quantity { target: 0, ahead: [0, 0], caution: 0 },
    Quantity { target: 0, ahead: [1, 1], caution: 1 },
    Quantity { target: 0, ahead: [2, 6], caution: 1 },
];

/// After the next instance, the level is valued in this many equal slices,
const SLICES: usize = 8;
/// at quantiles of the later prices that span this much about their median.
const SPAN: f64 = 0.4;

/// [`crate::Storage`] whose level carries over from one instance to the next.
///
/// A plan is the best at the expected prices of this instance and the next. After that, charge is worth
/// about the later prices, and more where the store is near empty. Hindsight is the best over all the instances.
#[derive(Debug, Clone)]
pub struct CarriedStorage {
    battery: Battery,
    /// The least level at the end of every instance.
    end: f64,
    is_measured: bool,
}

impl CarriedStorage {
    /// A store that trades in slots of these lengths, in time order.
    pub fn new(hours: &[f64], options: &StorageOptions) -> Result<Self> {
        let (end, is_measured) = (options.end.unwrap_or(0.0), options.is_measured);
        Ok(Self { battery: Battery::new(hours, options)?, end, is_measured })
    }

    fn slots(&self, prices: impl Iterator<Item = f64>) -> Vec<Moves> {
        let moves =
            |(slot, price): (usize, f64)| self.battery.moves(slot, 0.0, |intake| price * intake);
        prices.enumerate().map(moves).collect()
    }

    /// What each slice of the level is worth after the next instance, from the lowest up.
    fn worths(&self, predicted: &Prediction) -> [f64; SLICES] {
        let of_slot =
            |slot| [0.1, 0.3, 0.5, 0.7, 0.9].map(|level| predicted.of(slot, 2).quantile(level));
        let mut prices: Vec<f64> = (0..self.size()).flat_map(of_slot).collect();
        prices.sort_by(f64::total_cmp);
        std::array::from_fn(|slice| {
            let level = 0.5 + SPAN * (0.5 - (slice as f64 + 0.5) / SLICES as f64);
            (prices[(level * prices.len() as f64) as usize] - self.battery.wear_cost / 2.0).max(0.0)
        })
    }

    /// The best trades at `prices` from `start`, given the cost from each closing level on.
    fn plan(&self, prices: &[f64], later: Curve, start: f64, decision: &mut Decision) -> bool {
        let (battery, later) = (&self.battery, later.at_least(self.end));
        let levels = later.path(&self.slots(prices.iter().copied()), battery.levels(start), start);
        let (trades, mut solver) = (battery.trades(start, &levels), Solver::default());
        if battery.most_sold.is_none_or(|most| sold(&trades) <= most) {
            battery.write(&trades, decision);
            return true;
        }
        // The closing level stays the one that is best without the cycle limit.
        let closing = levels.last().copied().unwrap_or(start);
        let proven = solver.solve(&battery.between(start, closing), &Sense::Max.costs(prices));
        battery.write(&solver.trades, decision);
        proven
    }
}

impl Problem for CarriedStorage {
    fn size(&self) -> usize {
        self.battery.slots.len()
    }

    fn sense(&self) -> Sense {
        Sense::Max
    }

    fn is_linear(&self) -> bool {
        false
    }

    fn quantities(&self) -> &[Quantity] {
        &QUANTITIES
    }

    fn start(&self) -> State {
        vec![self.battery.start]
    }

    fn opening(&self, expected: Option<State>) -> Result<State> {
        Ok(expected.filter(|_| !self.is_measured).unwrap_or_else(|| self.start()))
    }

    fn decide(&self, predicted: &[f64], state: &State, decision: &mut Decision) -> Result<bool> {
        let (predicted, start) = (Prediction::new(self, predicted)?, self.battery.level(state));
        let next = || (0..self.size()).map(|slot| predicted.of(slot, 1).mean());
        let (levels, slots) = (self.battery.levels(start), self.slots(next()));
        let later = Curve::sliced(levels, &self.worths(&predicted)).before_all(&slots, levels);
        Ok(self.plan(&predicted.means(), later, start, decision))
    }

    fn realize(&self, decision: &Decision, actual: &[f64], state: &mut State) -> f64 {
        self.battery.earn(decision, actual, state)
    }

    fn foresee(&self, actual: &[f64], later: &[f64]) -> Vec<f64> {
        let levels = self.battery.levels(0.0);
        let later = Curve::from_numbers(later, levels).at_least(self.end);
        later.before_all(&self.slots(actual.iter().copied()), levels).into_numbers()
    }

    fn cost_ahead(&self, foreseen: &[f64], state: &State) -> f64 {
        Curve::cost_at(foreseen, self.battery.level(state))
    }

    fn decide_in_hindsight(
        &self,
        actual: &[f64],
        later: Option<&[f64]>,
        state: &State,
        decision: &mut Decision,
    ) -> Result<bool> {
        check_values(actual, self.size())?;
        let start = self.battery.level(state);
        let later = match (later, self.battery.levels(start)) {
            (Some(later), levels) => Curve::from_numbers(later, levels),
            (None, levels) => Curve::closing(levels, self.battery.end, 0.0),
        };
        Ok(self.plan(actual, later, start, decision))
    }

    fn adopt(&self, amounts: &[f64], state: &State) -> Result<Decision> {
        Ok(self.battery.adopt(amounts, state))
    }

    fn outcome(&self, decision: &Decision, _: &[f64], state: &State) -> Details {
        self.battery.outcome(decision, state)
    }

    fn effort(&self) -> f64 {
        3.0 * self.size() as f64 * (500.0 + 15.0 * self.battery.bends())
    }
}
