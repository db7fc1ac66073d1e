use super::ROUNDING;
use crate::headroom::check_amount;
use crate::{Error, Result};

/// The limits and costs of a [`crate::Storage`].
#[derive(Debug, Clone, PartialEq)]
pub struct StorageOptions {
    pub(super) capacity: f64,
    pub(super) power: f64,
    charge_power: Option<f64>,
    pub(super) efficiency: f64,
    pub(super) wear_cost: f64,
    pub(super) reserve: f64,
    start: Option<f64>,
    pub(crate) is_measured: bool,
    pub(super) end: Option<f64>,
    pub(super) max_cycles: Option<f64>,
}

impl StorageOptions {
    /// A store that holds `capacity` and buys or sells up to `power` an hour. It starts empty, and
    /// has no losses or wear.
    pub fn new(capacity: f64, power: f64) -> Self {
        Self {
            capacity,
            power,
            charge_power: None,
            efficiency: 1.0,
            wear_cost: 0.0,
            reserve: 0.0,
            start: None,
            is_measured: false,
            end: None,
            max_cycles: None,
        }
    }

    /// Buys up to this much an hour, so that `power` limits only selling.
    pub fn with_charge_power(self, power: f64) -> Self {
        Self { charge_power: Some(power), ..self }
    }

    /// The share of what is bought that can be sold again. Its square root applies each way.
    pub fn with_efficiency(self, efficiency: f64) -> Self {
        Self { efficiency, ..self }
    }

    /// The cost of each unit sold.
    pub fn with_wear_cost(self, wear_cost: f64) -> Self {
        Self { wear_cost, ..self }
    }

    /// The level below which it never discharges.
    pub fn with_reserve(self, reserve: f64) -> Self {
        Self { reserve, ..self }
    }

    /// The level before the first slot. By default it is the reserve.
    pub fn with_start(self, start: f64) -> Self {
        Self { start: Some(start), ..self }
    }

    /// The same for a level that was read off the store, and so holds for this instance alone. A
    /// reading up to 5% over the capacity is taken as full.
    pub fn with_measured_start(self, level: f64) -> Self {
        let is_full = (self.capacity..=1.05 * self.capacity).contains(&level);
        Self { start: Some(if is_full { self.capacity } else { level }), is_measured: true, ..self }
    }

    /// The least level after the last slot. By default it is the level at the start.
    pub fn with_end(self, end: f64) -> Self {
        Self { end: Some(end), ..self }
    }

    /// Draws at most this many times the capacity from the store, over all the slots.
    pub fn with_max_cycles(self, cycles: f64) -> Self {
        Self { max_cycles: Some(cycles), ..self }
    }

    pub(super) fn start(&self) -> f64 {
        self.start.unwrap_or(self.reserve)
    }

    pub(super) fn charging(&self) -> f64 {
        self.charge_power.unwrap_or(self.power)
    }

    /// Checks that some trades in slots of these `hours` keep to all the limits.
    pub(super) fn check(&self, hours: &[f64]) -> Result<()> {
        let (&Self { capacity, efficiency, reserve, .. }, start) = (self, self.start());
        let end = self.end.unwrap_or(start);
        let amounts = [
            ("capacity", capacity),
            ("power", self.power),
            ("charge_power", self.charging()),
            ("wear_cost", self.wear_cost),
            ("reserve", reserve),
            ("start", start),
            ("end", end),
            ("max_cycles", self.max_cycles.unwrap_or(0.0)),
        ];
        amounts.into_iter().try_for_each(|(name, amount)| check_amount(name, amount))?;
        for &hours in hours {
            if hours <= 0.0 {
                return Err(Error::Invalid(format!(
                    "slot_hours is {hours}; give a number above 0"
                )));
            }
            check_amount("slot_hours", hours)?;
            check_amount("power × slot_hours", self.power.max(self.charging()) * hours)?;
        }
        if !(1e-6..=1.0).contains(&efficiency) {
            return Err(Error::Invalid(format!(
                "efficiency is {efficiency}; give a share above 0 and at most 1, such as 0.9 for 90%"
            )));
        }
        for (name, level) in [("reserve", reserve), ("start", start), ("end", end)] {
            if level > capacity {
                return Err(Error::Invalid(format!(
                    "{name} is {level}, which is more than the capacity of {capacity}; give it as \
                     an amount of energy, in the capacity's unit"
                )));
            }
        }
        let hours = hours.iter().fold(0.0, |sum, hours| sum + hours);
        let highest = start + efficiency.sqrt() * self.charging() * hours;
        if end > highest * (1.0 + ROUNDING) {
            let power = if self.charge_power.is_some() { "charge_power" } else { "power" };
            // Six digits of a product are enough to read.
            let [hours, highest] = [hours, highest].map(|amount| amount as f32);
            return Err(Error::Invalid(format!(
                "end is {end}, but from start = {start}, {power} = {} reaches only {highest} in \
                 the {hours} hours that are available; lower end, or raise start or {power}",
                self.charging()
            )));
        }
        Ok(())
    }
}
