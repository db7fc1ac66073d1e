//! What a store can do in each slot, whatever it is used for.

use super::curve::{Levels, Moves};
use super::sweep::{Slot, Trade};
use super::{ROUNDING, StorageOptions};
use crate::{Decision, Details, Result};

#[derive(Debug, Clone)]
pub(crate) struct Battery {
    pub(crate) slots: Vec<Slot>,
    pub(crate) hours: std::sync::Arc<[f64]>,
    pub(crate) capacity: f64,
    pub(crate) reserve: f64,
    /// The efficiency of one way, `η`.
    pub(crate) one_way: f64,
    pub(crate) wear_cost: f64,
    pub(crate) start: f64,
    pub(crate) end: f64,
    /// What the cycle limit allows to be sold, where it can bind.
    pub(crate) most_sold: Option<f64>,
}

/// [`f64::max`] without its care for NaN, which would take much of a band's time. A NaN as `value` gives `bound`.
pub(crate) fn higher(value: f64, bound: f64) -> f64 {
    if value > bound { value } else { bound }
}

/// The same for [`f64::min`].
pub(crate) fn lower(value: f64, bound: f64) -> f64 {
    if value < bound { value } else { bound }
}

impl Battery {
    pub(crate) fn new(hours: &[f64], options: &StorageOptions) -> Result<Self> {
        options.check(hours)?;
        let &StorageOptions { capacity, power, wear_cost, reserve, .. } = options;
        let (one_way, start) = (options.efficiency.sqrt(), options.start());
        let slot = |hours: &f64| Slot::new(options.charging() * hours, power * hours, one_way);
        let slots: Vec<Slot> = hours.iter().map(slot).collect();
        let unlimited: f64 = slots.iter().map(|slot| slot.most.sold).sum();
        let most_sold = options.max_cycles.map(|cycles| cycles * capacity * one_way);
        let (end, most_sold) =
            (options.end.unwrap_or(start), most_sold.filter(|&most| most < unlimited));
        Ok(Self {
            slots,
            hours: hours.into(),
            capacity,
            reserve,
            one_way,
            wear_cost,
            start,
            end,
            most_sold,
        })
    }

    /// The level that `state` holds.
    pub(crate) fn level(&self, state: &[f64]) -> f64 {
        state.first().map_or(self.start, |level| level.clamp(0.0, self.capacity))
    }

    /// The same store from `start`, to end at `end` or as near as it can.
    pub(crate) fn between(&self, start: f64, end: f64) -> Self {
        let highest = start + self.slots.iter().map(|slot| slot.rise).sum::<f64>();
        Self { start, end: end.min(highest).min(self.capacity), ..self.clone() }
    }

    /// The levels that it can have from `start`.
    pub(crate) fn levels(&self, start: f64) -> Levels {
        Levels { lowest: self.reserve.min(start), reserve: self.reserve, highest: self.capacity }
    }

    /// The energy that it takes in for this `change` of its level, which is negative if it falls.
    pub(crate) fn intake(&self, change: f64) -> f64 {
        if change > 0.0 { change / self.one_way } else { change * self.one_way }
    }

    /// The change of its level for this `intake`.
    pub(crate) fn change(&self, intake: f64) -> f64 {
        if intake > 0.0 { intake * self.one_way } else { intake / self.one_way }
    }

    /// The level that `slot` reaches from `level`, on its way to the `wanted` one.
    pub(crate) fn towards(&self, slot: usize, level: f64, wanted: f64) -> f64 {
        let Slot { rise, fall, .. } = self.slots[slot];
        let [least, most] =
            [higher(level - fall, lower(self.reserve, level)), lower(level + rise, self.capacity)];
        lower(higher(wanted, least), most)
    }

    /// What `slot` pays for each change of the level, given the `bill` for an intake, which may bend
    /// at the intake `kink`.
    pub(crate) fn moves(&self, slot: usize, kink: f64, bill: impl Fn(f64) -> f64) -> Moves {
        let Slot { rise, fall, .. } = self.slots[slot];
        let (rise, fall) = (rise.min(self.capacity), fall.min(self.capacity));
        let kink = self.change(kink).clamp(-fall, rise);
        let mut changes = vec![-fall, kink.min(0.0), kink.max(0.0), rise];
        changes.dedup();
        let cost = |intake: f64| bill(intake) + self.wear_cost * (-intake).max(0.0);
        changes.into_iter().map(|change| [change, cost(self.intake(change))]).collect()
    }

    /// The trades that go through these `levels` from `start`.
    pub(crate) fn trades(&self, start: f64, levels: &[f64]) -> Vec<Trade> {
        let befores = [&start].into_iter().chain(levels);
        let changes = levels.iter().zip(befores).map(|(after, before)| after - before);
        changes.zip(&self.slots).map(|(change, slot)| slot.trade(change, self)).collect()
    }

    /// The level after each slot, when it sells these `amounts` as far as it can.
    pub(crate) fn follow(&self, start: f64, amounts: &[f64]) -> Vec<f64> {
        let mut highest = start;
        let step = |level: &mut f64, (slot, amount): (usize, &f64)| {
            *level = self.towards(slot, *level, *level + self.change(-amount));
            highest = level.max(highest);
            if *level <= ROUNDING * highest {
                *level = 0.0;
            } else if *level >= (1.0 - ROUNDING) * self.capacity {
                *level = self.capacity;
            }
            Some(*level)
        };
        amounts.iter().take(self.slots.len()).enumerate().scan(start, step).collect()
    }

    /// Overwrites `decision` with `trades`: what each slot sells less what it buys.
    pub(crate) fn write(&self, trades: &[Trade], decision: &mut Decision) {
        decision.select(trades.len(), |slot| {
            let net = trades[slot].sold - trades[slot].bought;
            (net != 0.0, net)
        });
        if self.wear_cost > 0.0 {
            decision.set_fixed_cost(self.wear_cost * super::sweep::sold(trades));
        }
    }

    /// The decision that sells these `amounts` from `state`, as far as the store can.
    pub(crate) fn adopt(&self, amounts: &[f64], state: &[f64]) -> Decision {
        let (start, mut decision) = (self.level(state), Decision::new());
        self.write(&self.trades(start, &self.follow(start, amounts)), &mut decision);
        decision
    }

    /// The level after each slot of `decision`, from `state`.
    pub(crate) fn levels_under(&self, decision: &Decision, state: &[f64]) -> Vec<f64> {
        self.follow(self.level(state), &decision.to_dense(self.slots.len()))
    }

    /// Each slot's `power` under `decision`, its closing level, and what it draws in capacities.
    pub(crate) fn details(&self, decision: &Decision, start: f64, levels: Vec<f64>) -> Details {
        let befores = [&start].into_iter().chain(&levels);
        let drawn = befores.zip(&levels).map(|(before, after)| (before - after).max(0.0));
        let cycles = drawn.map(|drawn| drawn / self.capacity.max(f64::MIN_POSITIVE)).collect();
        let power = decision
            .to_dense(self.hours.len())
            .into_iter()
            .zip(&*self.hours)
            .map(|(amount, hours)| amount / hours);
        vec![("power", power.collect()), ("level", levels), ("cycles", cycles)]
    }

    pub(crate) fn outcome(&self, decision: &Decision, state: &[f64]) -> Details {
        self.details(decision, self.level(state), self.levels_under(decision, state))
    }

    /// About how many bends its value has: as many as the slots that it takes to fill and to empty it.
    pub(crate) fn bends(&self) -> f64 {
        let size = self.slots.len() as f64;
        let range: f64 = self.slots.iter().map(|slot| slot.rise + slot.fall).sum();
        (2.0 * size * self.capacity / range).min(size)
    }

    /// What `decision` earns at these `prices`. A `state` becomes the level that it leaves.
    pub(crate) fn earn(&self, decision: &Decision, prices: &[f64], state: &mut [f64]) -> f64 {
        if let [level] = state {
            *level = self.levels_under(decision, &[*level]).pop().unwrap_or(*level);
        }
        decision.dot(prices) - 2.0 * decision.fixed_cost()
    }
}
