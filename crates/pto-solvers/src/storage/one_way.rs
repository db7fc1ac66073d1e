//! The best trades when no slot may both buy and sell.
//!
//! The sweep lets a slot do both in turns, which pays only at a negative price. Where its optimum
//! has no such slot, it is the optimum. Otherwise a [`Curve`] finds that, or under a cycle limit
//! branch and bound does.

use super::battery::Battery;
use super::curve::{Curve, Levels};
use super::cycles;
use super::sweep::{Slot, Sweep, Trade, sold};

/// Branch and bound gives up its proof after this many slots' worth of sweeps.
const MOST_WORK: usize = 200_000;

#[derive(Default)]
pub(super) struct Solver {
    sweep: Sweep,
    cycles: cycles::Scratch,
    pub(super) trades: Vec<Trade>,
}

impl Solver {
    /// Finds [`Self::trades`] under the `costs` of selling, and returns whether they are proven best.
    pub(super) fn solve(&mut self, battery: &Battery, costs: &[f64]) -> bool {
        let factor = crate::headroom::factor(costs, battery.wear_cost);
        self.sweep.set_prices(costs, factor, battery.wear_cost);
        let proven = self.relax(battery);
        let is_below_reserve = battery.start < battery.reserve;
        if !is_below_reserve && self.trades.iter().all(|trade| trade.bought.min(trade.sold) == 0.0)
        {
            return proven;
        }
        self.trades = by_curve(battery, costs, factor);
        if battery.most_sold.is_none_or(|most| sold(&self.trades) <= most) {
            return true;
        }
        let proven = self.branch(battery);
        if is_below_reserve {
            let amounts: Vec<f64> =
                self.trades.iter().map(|trade| trade.sold - trade.bought).collect();
            self.trades = battery.trades(battery.start, &battery.follow(battery.start, &amounts));
        }
        proven && !is_below_reserve
    }

    fn relax(&mut self, battery: &Battery) -> bool {
        let Self { sweep, cycles, trades } = self;
        sweep.solve(battery, 0.0, trades);
        battery.most_sold.is_none_or(|most| cycles.limit(battery, most, sweep, trades))
    }

    /// Forbids buying, and then selling, in the slot that gains most by doing both.
    fn branch(&mut self, battery: &Battery) -> bool {
        let (mut open, mut best, mut proven) =
            (vec![battery.clone()], (f64::INFINITY, Vec::new()), true);
        for _ in 0..(MOST_WORK / battery.slots.len()).max(1) {
            let Some(node) = open.pop() else { break };
            proven &= self.relax(&node);
            let net = |(trade, slot): (&Trade, &Slot)| {
                slot.trade(trade.bought * node.one_way - trade.sold / node.one_way, &node)
            };
            let netted: Vec<Trade> = self.trades.iter().zip(&battery.slots).map(net).collect();
            let ((bound, size), cost) = (self.sweep.cost(&self.trades), self.sweep.cost(&netted).0);
            let both = |&slot: &usize| self.trades[slot].sold - netted[slot].sold;
            let slot = (0..netted.len()).max_by(|a, b| both(a).total_cmp(&both(b))).unwrap_or(0);
            if cost < best.0 {
                best = (cost, netted);
            }
            if bound < best.0 - 1e-10 * size {
                let Trade { bought, sold } = node.slots[slot].most;
                for (bought, sold) in [(0.0, sold), (bought, 0.0)] {
                    let mut child = node.clone();
                    child.slots[slot] = Slot::new(bought, sold, node.one_way);
                    let highest = child.between(child.start, child.end).end;
                    open.extend((highest >= child.end * (1.0 - 1e-12)).then_some(child));
                }
            }
        }
        self.trades = best.1;
        proven && open.is_empty()
    }
}

/// The best trades without a cycle limit. Levels count from the lowest in reach, for precision.
fn by_curve(battery: &Battery, costs: &[f64], factor: f64) -> Vec<Trade> {
    let reach = |of: fn(&Slot) -> f64| battery.slots.iter().map(of).sum::<f64>();
    let start = reach(|slot| slot.fall).min(battery.start);
    let shift = |level: f64| (level - battery.start + start).max(0.0);
    let highest = start + reach(|slot| slot.rise).min(battery.capacity - battery.start);
    let reserve = shift(battery.reserve).min(highest);
    let levels = Levels { lowest: reserve.min(start), reserve, highest };
    let scaled = Battery { wear_cost: factor * battery.wear_cost, ..battery.clone() };
    let moves =
        |(slot, cost): (usize, &f64)| scaled.moves(slot, 0.0, |intake| -factor * cost * intake);
    let slots: Vec<_> = costs.iter().enumerate().map(moves).collect();
    battery
        .trades(start, &Curve::closing(levels, shift(battery.end), 0.0).path(&slots, levels, start))
}
