use std::collections::HashMap;
use std::sync::Arc;

use pto_solvers::{CarriedStorage, Problem, Storage, StorageOptions};
use serde::{Deserialize, Serialize};

use super::battery::{self, BatteryKeys, Stated};
use super::{Factory, Form, Guide, Key, Layout, Posed, ProblemKind, Setting};
use crate::arrange::group::Group;
use crate::table::Table;
use crate::{Columns, Error, Result, WarningCode};

pub(super) const GUIDE: Guide = Guide {
    layout: Layout::Timeline,
    guess: |_| vec![("carry", Some(true.into()))],
    ..Guide::new("storage", KEYS)
};

const KEYS: &[Key] = &[
    battery::CAPACITY,
    battery::POWER,
    battery::EFFICIENCY,
    battery::WEAR_COST,
    Key::optional(
        "carry",
        Form::Text,
        "true",
        "Whether its level carries from one instance to the next",
    ),
    battery::RESERVE,
    battery::START,
    Key::optional("end", Form::Amount, "0", "Its least level after the last slot"),
];

/// `kind = "storage"`
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct StorageSpec {
    /// The most energy that the store holds.
    pub capacity: Setting<f64>,
    /// The most energy that it buys or sells in an hour.
    pub power: Setting<f64>,
    /// The most that it buys in an hour, where that differs from `power`.
    pub charge_power: Option<Setting<f64>>,
    /// The share of what is bought that can be sold again. 1 by default.
    pub efficiency: Option<Setting<f64>>,
    /// The cost of each unit sold. 0 by default.
    pub wear_cost: Option<Setting<f64>>,
    /// Whether the level carries over, and a plan allows for what it will be worth.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub carry: bool,
    /// The level below which it never discharges. 0 by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reserve: Option<Setting<f64>>,
    /// The level before the first slot. The reserve by default.
    pub start: Option<Setting<f64>>,
    /// The least level after the last slot. Without `carry`, `start` by default.
    pub end: Option<Setting<f64>>,
    /// How many times its capacity may be drawn from the store in one instance.
    pub max_cycles: Option<Setting<f64>>,
    /// The hours in a slot. By default the timestamps say, and without them it is 1.
    pub slot_hours: Option<Setting<f64>>,
}

impl StorageSpec {
    /// A store that starts empty, and has no losses or wear.
    pub fn new(capacity: f64, power: f64) -> Self {
        Self {
            capacity: Setting::Value(capacity),
            power: Setting::Value(power),
            charge_power: None,
            efficiency: None,
            wear_cost: None,
            carry: false,
            reserve: None,
            start: None,
            end: None,
            max_cycles: None,
            slot_hours: None,
        }
    }

    fn battery(&self) -> BatteryKeys<'_> {
        BatteryKeys {
            capacity: &self.capacity,
            power: &self.power,
            optional: vec![
                (&self.charge_power, StorageOptions::with_charge_power),
                (&self.efficiency, StorageOptions::with_efficiency),
                (&self.wear_cost, StorageOptions::with_wear_cost),
                (&self.reserve, StorageOptions::with_reserve),
                (&self.end, StorageOptions::with_end),
                (&self.max_cycles, StorageOptions::with_max_cycles),
            ],
            start: self.start.as_ref(),
            slot_hours: self.slot_hours.as_ref(),
            carries: self.carry,
        }
    }

    fn pose(
        &self,
        hours: &[f64],
        options: &StorageOptions,
        slots: &[Arc<str>],
    ) -> pto_solvers::Result<Arc<dyn Problem>> {
        Ok(match self.carry {
            true => Arc::new(CarriedStorage::new(hours, options)?),
            false => Arc::new(Storage::new(hours, options)?.with_names(slots)?),
        })
    }
}

impl ProblemKind for StorageSpec {
    fn columns(&self) -> Vec<&str> {
        self.battery().columns()
    }

    fn state_columns(&self) -> Vec<&str> {
        self.battery().state_columns()
    }

    fn amount_columns<'a>(&'a self, columns: &'a Columns) -> Vec<&'a str> {
        columns.decisions.iter().map(String::as_str).collect()
    }

    fn doubt_state(&self, table: &Table, group: &Group) -> Option<(WarningCode, String)> {
        self.battery().doubt_state(table, group)
    }

    fn needs_distributions(&self) -> bool {
        self.carry
    }

    fn counts_slots(&self) -> bool {
        self.slot_hours.is_some()
    }

    fn factory<'a>(
        &'a self,
        table: &'a Table,
        _: &'a Columns,
        _: &[&Group],
    ) -> Result<Factory<'a>> {
        let battery = self.battery().reader(table)?;
        let mut known: HashMap<_, Arc<dyn Problem>> = HashMap::new();
        Ok(Box::new(move |group| {
            let Stated { options, hours, notes } = battery(group)?;
            let key = (format!("{options:?} {}", hours[0]), group.items.clone());
            let problem = match known.get(&key) {
                Some(problem) => Arc::clone(problem),
                None => {
                    let problem = self
                        .pose(&hours, &options, &group.items)
                        .map_err(|source| Error::Problem { place: group.place(table), source })?;
                    known.entry(key).or_insert(problem).clone()
                }
            };
            Ok(Posed { notes, ..problem.into() })
        }))
    }
}
