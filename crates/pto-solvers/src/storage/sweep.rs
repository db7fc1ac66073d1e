//! One pass over the slots, by dynamic programming on a convex piecewise-linear function.
//!
//! After any slot, the least cost of holding a level is convex in that level. It starts at the
//! lowest level that can be reached, and rises through *offers*: ways to hold more, sorted by their
//! cost per unit. A slot lowers that start by selling all it can, and adds two offers: not to sell
//! after all, and to buy. Then the cheapest offers are accepted until the lowest level is not below
//! 0, and the dearest are withdrawn until the highest is not above the capacity.

use super::book::{Book, Offer};
use super::{Battery, ROUNDING};
use crate::headroom::least;

/// The energy that crosses the meter in one slot.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Trade {
    pub(super) bought: f64,
    pub(super) sold: f64,
}

/// What one slot allows.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Slot {
    /// What all its time buys, or sells.
    pub(super) most: Trade,
    /// How far each of those moves the level.
    pub(super) rise: f64,
    pub(super) fall: f64,
}

impl Slot {
    pub(super) fn new(bought: f64, sold: f64, one_way: f64) -> Self {
        Self { most: Trade { bought, sold }, rise: bought * one_way, fall: sold / one_way }
    }

    /// The trade that makes this `change` to the level.
    pub(super) fn trade(&self, change: f64, battery: &Battery) -> Trade {
        Move { change, split: false }.trade(self, battery)
    }
}

/// How far a slot moves the level, with the offers that are accepted so far.
#[derive(Clone, Copy, Default)]
struct Move {
    change: f64,
    /// Whether all its time is used, to buy and to sell.
    split: bool,
}

#[derive(Default)]
pub(super) struct Sweep {
    prices: Vec<f64>,
    wear_cost: f64,
    offers: Vec<Offer>,
    moves: Vec<Move>,
}

pub(super) fn sold(trades: &[Trade]) -> f64 {
    trades.iter().fold(0.0, |sum, trade| sum + trade.sold)
}

impl Sweep {
    /// Takes the `costs` of selling and the wear, all multiplied by `factor`.
    pub(super) fn set_prices(&mut self, costs: &[f64], factor: f64, wear_cost: f64) {
        self.prices.clear();
        self.prices.extend(costs.iter().map(|cost| -factor * cost));
        self.wear_cost = factor * wear_cost;
    }

    /// What `trades` cost, and the size of the terms of that sum.
    pub(super) fn cost(&self, trades: &[Trade]) -> (f64, f64) {
        trades.iter().zip(&self.prices).fold((0.0, 0.0), |(cost, size), (trade, price)| {
            let (paid, earned) = (price * trade.bought, (price - self.wear_cost) * trade.sold);
            (cost + paid - earned, size + paid.abs() + earned.abs())
        })
    }

    /// Overwrites `trades` with the best, when each unit sold also pays a `toll`. An infinite toll
    /// forbids selling.
    pub(super) fn solve(&mut self, storage: &Battery, toll: f64, trades: &mut Vec<Trade>) {
        // Levels count from the reserve.
        let (one_way, base) = (storage.one_way, least(storage.reserve, storage.start));
        let (capacity, start) = (storage.capacity - base, storage.start - base);
        let (wear_cost, per_stored) = (self.wear_cost + toll, 1.0 / one_way);
        // A slot adds at most one offer from each end.
        let middle = storage.slots.len();
        self.offers.resize(2 * middle, Offer::default());
        let mut book = Book { offers: &mut self.offers, from: middle, to: middle };
        let moves = &mut self.moves;
        moves.clear();
        moves.resize(middle, Move::default());
        // How far the lowest level is below the start, and the highest below the capacity.
        let (mut fallen, mut room) = (0.0, capacity - start);
        for (slot, (limits, &price)) in (0..).zip(storage.slots.iter().zip(&self.prices)) {
            let (keep, buy) = ((price - wear_cost) * one_way, price * per_stored);
            let (rise, fall) = (limits.rise, if toll.is_finite() { limits.fall } else { 0.0 });
            // At a negative price, the losses of buying and selling in turns can be a gain.
            if keep > buy && rise > 0.0 && fall > 0.0 {
                let cost = (keep * fall + buy * rise) / (fall + rise);
                moves[slot as usize] = Move { change: -fall, split: true };
                book.insert_cheap(Offer { cost, amount: fall + rise, slot, calms: false });
                book.accept(fall - (start - fallen), |slot, part| moves[slot].change += part);
                book.withdraw(rise - room);
                (fallen, room) = (least(fallen + fall, start), room - least(rise, room));
                continue;
            }
            // More than the capacity cannot be used, and would cost precision.
            let (rise, fall) = (least(rise, capacity), least(fall, capacity));
            // An offer that would be accepted or withdrawn at once is not made.
            let sells =
                fallen < start || book.open().first().is_some_and(|offer| offer.cost < keep);
            let buys = room > 0.0 || book.open().last().is_some_and(|offer| offer.cost > buy);
            if sells {
                moves[slot as usize].change = -fall;
                book.insert_dear(Offer { cost: keep, amount: fall, slot, calms: true });
                book.accept(fall - (start - fallen), |slot, part| moves[slot].change += part);
                fallen = least(fallen + fall, start);
            }
            if buys {
                book.insert_cheap(Offer { cost: buy, amount: rise, slot, calms: false });
                book.withdraw(rise - room);
                room -= least(rise, room);
            }
        }
        book.accept(storage.end - storage.start + fallen, |slot, part| moves[slot].change += part);
        let gains = |offer: &&Offer| offer.cost < 0.0 || (offer.cost == 0.0 && offer.calms);
        for offer in book.open().iter().take_while(gains) {
            moves[offer.slot as usize].change += offer.amount;
        }
        trades.clear();
        trades
            .extend(moves.iter().zip(&storage.slots).map(|(step, slot)| step.trade(slot, storage)));
    }
}

impl Move {
    fn trade(self, slot: &Slot, storage: &Battery) -> Trade {
        let Trade { bought, sold } = slot.most;
        let crumb = ROUNDING * least(slot.rise + slot.fall, storage.capacity);
        // Full power is exact, and a remainder that only rounding left is nothing.
        let amount = |change: f64, full: f64, most: f64, part: f64| {
            let amount = if change >= full - crumb { most } else { part };
            if change > crumb { amount } else { 0.0 }
        };
        if self.split {
            let range = slot.rise + slot.fall;
            let buying =
                amount(self.change + slot.fall, range, 1.0, (self.change + slot.fall) / range);
            return Trade { bought: buying * bought, sold: (1.0 - buying) * sold };
        }
        Trade {
            bought: amount(self.change, slot.rise, bought, self.change / storage.one_way),
            sold: amount(-self.change, slot.fall, sold, -self.change * storage.one_way),
        }
    }
}
