//! One item's costs, and the amount that is best for it alone.

use crate::headroom::check_amount;
use crate::{Distribution, Error, Result, Stake};

/// One item of an [`crate::Order`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct OrderItem {
    pub(super) shortage_cost: f64,
    pub(super) surplus_cost: f64,
    /// None for any amount.
    pub(super) pack: Option<f64>,
}

impl OrderItem {
    /// One that comes in whole units, with the costs of a unit too few and of a unit too many.
    pub fn new(shortage_cost: f64, surplus_cost: f64) -> Self {
        Self { shortage_cost, surplus_cost, pack: Some(1.0) }
    }

    /// The same item in multiples of `pack`.
    pub fn in_packs_of(self, pack: f64) -> Self {
        Self { pack: Some(pack), ..self }
    }

    /// The same item in any amount.
    pub fn continuous(self) -> Self {
        Self { pack: None, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        check_amount("shortage_cost", self.shortage_cost)?;
        check_amount("surplus_cost", self.surplus_cost)?;
        match self.pack.filter(|pack| !(1e-9..=1e15).contains(pack)) {
            Some(pack) => Err(Error::Invalid(format!("pack is {pack}; give a number above 0"))),
            None => Ok(()),
        }
    }

    pub(super) fn cost(&self, lost: f64, left: f64) -> f64 {
        self.shortage_cost * lost + self.surplus_cost * left
    }

    pub(super) fn stake(&self) -> Stake {
        let cost = self.shortage_cost + self.surplus_cost;
        Stake { level: if cost > 0.0 { self.shortage_cost / cost } else { 0.5 }, cost }
    }

    /// The amount in one step of an order: a pack, or 1 of a continuous item.
    pub(super) fn step(&self) -> f64 {
        self.pack.unwrap_or(1.0)
    }
}

/// An item with its forecast. Orders are counted in [steps](OrderItem::step).
pub(super) struct Prospect<'a> {
    pub(super) item: &'a OrderItem,
    /// That of one instance, on average over the `span` of instances that the order must cover.
    pub(super) demand: Distribution<'a>,
    pub(super) span: f64,
    /// How much of that demand is covered without the order.
    pub(super) held: f64,
}

impl Prospect<'_> {
    /// The expected cost of ordering this many `steps`, apart from a constant. It is convex.
    pub(super) fn cost(&self, steps: f64) -> f64 {
        let amount = steps * self.item.step();
        let left = self.span * self.demand.surplus((self.held + amount) / self.span);
        self.item.stake().cost * left - self.item.shortage_cost * amount
    }

    /// The steps that cover the demand with the probability `level`.
    pub(super) fn covering(&self, level: f64) -> f64 {
        (self.span * self.demand.quantile(level) - self.held).max(0.0) / self.item.step()
    }

    /// The fewest steps with the least cost, if each also pays a `toll`.
    pub(super) fn best(&self, toll: f64) -> f64 {
        let (step, stake) = (self.item.step(), self.item.stake().cost);
        let gain = self.item.shortage_cost - toll / step;
        let steps = if gain > 0.0 { self.covering(gain / stake) } else { 0.0 };
        if self.item.pack.is_none() || steps == 0.0 {
            return steps;
        }
        let fewer = steps.floor();
        let saving = self.cost(fewer) - self.cost(fewer + 1.0) - toll;
        fewer + f64::from(saving > 1e-12 * stake * step * (1.0 + fewer))
    }
}
