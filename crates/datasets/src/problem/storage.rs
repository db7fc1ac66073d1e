use std::collections::HashMap;
use std::sync::Arc;

use pto_solvers::{Problem, Storage, StorageOptions};
use serde::{Deserialize, Serialize};

use super::{Factory, Form, Guide, Key, Layout, Posed, ProblemKind, Setting};
use crate::arrange::group::Group;
use crate::table::Table;
use crate::time::HOUR;
use crate::{Columns, Error, Result};

/// The hours of the longest day. More slots than this may well be shorter than an hour.
const MOST_HOURS: usize = 25;

pub(super) const GUIDE: Guide = Guide { layout: Layout::Timeline, ..Guide::new("storage", KEYS) };

const KEYS: &[Key] = &[
    Key::needed("capacity", Form::Amount, "100", "The most energy that the store holds"),
    Key::needed(
        "power",
        Form::Amount,
        "25",
        "The most energy that the store buys or sells in an hour",
    ),
    Key::optional(
        "efficiency",
        Form::Amount,
        "0.9",
        "The share of what is bought that can be sold again",
    ),
    Key::optional("wear_cost", Form::Amount, "2", "The cost of each unit sold"),
    Key::optional("start", Form::Amount, "0", "The store's level before the first slot"),
    Key::optional("end", Form::Amount, "0", "Its least level after the last slot, if not the same"),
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
    /// The level before the first slot. 0 by default.
    pub start: Option<Setting<f64>>,
    /// The least level after the last slot. `start` by default.
    pub end: Option<Setting<f64>>,
    /// How many times its capacity may be drawn from the store in one instance.
    pub max_cycles: Option<Setting<f64>>,
    /// The hours in a slot. By default the timestamps say, and without them it is 1.
    pub slot_hours: Option<Setting<f64>>,
}

/// Puts one key's value into the options.
type Setter = fn(StorageOptions, f64) -> StorageOptions;

impl StorageSpec {
    /// A store that starts empty, and has no losses or wear.
    pub fn new(capacity: f64, power: f64) -> Self {
        Self {
            capacity: Setting::Value(capacity),
            power: Setting::Value(power),
            charge_power: None,
            efficiency: None,
            wear_cost: None,
            start: None,
            end: None,
            max_cycles: None,
            slot_hours: None,
        }
    }

    /// The optional limits and costs that are set.
    fn optional(&self) -> impl Iterator<Item = (&Setting<f64>, Setter)> {
        let keys: [(_, Setter); 6] = [
            (&self.charge_power, StorageOptions::with_charge_power),
            (&self.efficiency, StorageOptions::with_efficiency),
            (&self.wear_cost, StorageOptions::with_wear_cost),
            (&self.start, StorageOptions::with_start),
            (&self.end, StorageOptions::with_end),
            (&self.max_cycles, StorageOptions::with_max_cycles),
        ];
        keys.into_iter().filter_map(|(setting, setter)| Some((setting.as_ref()?, setter)))
    }

    /// The capacity, the power, and then [`Self::optional`].
    fn limits(&self) -> impl Iterator<Item = &Setting<f64>> {
        [&self.capacity, &self.power].into_iter().chain(self.optional().map(|key| key.0))
    }

    /// The store that has these values of [`Self::limits`].
    fn pose(&self, limits: &[f64], hours: f64, slots: &[Arc<str>]) -> pto_solvers::Result<Storage> {
        let plain = StorageOptions::new(limits[0], limits[1]);
        let set = |options, ((_, setter), &value): ((_, Setter), _)| setter(options, value);
        let options = self.optional().zip(&limits[2..]).fold(plain, set);
        Storage::new(&vec![hours; slots.len()], &options)?.with_names(slots)
    }
}

impl ProblemKind for StorageSpec {
    fn columns(&self) -> Vec<&str> {
        self.limits().chain(&self.slot_hours).filter_map(Setting::column).collect()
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
        let limits: Vec<_> =
            self.limits().map(|setting| setting.numbers(table)).collect::<Result<_>>()?;
        let stated = self.slot_hours.as_ref().map(|setting| setting.numbers(table)).transpose()?;
        let mut known: HashMap<_, Arc<dyn Problem>> = HashMap::new();
        Ok(Box::new(move |group| {
            let limits: Vec<f64> =
                limits.iter().map(|lookup| lookup(group)).collect::<Result<_>>()?;
            let stated = stated.as_ref().map(|lookup| lookup(group)).transpose()?;
            let (hours, note) = slot_hours(stated, group, table)?;
            let bits: Vec<u64> =
                limits.iter().chain([&hours]).map(|number| number.to_bits()).collect();
            let key = (bits, group.items.clone());
            let problem = match known.get(&key) {
                Some(problem) => Arc::clone(problem),
                None => {
                    let problem = self
                        .pose(&limits, hours, &group.items)
                        .map_err(|source| Error::Problem { place: group.place(table), source })?;
                    known.entry(key).or_insert(Arc::new(problem)).clone()
                }
            };
            Ok(Posed { notes: note.into_iter().collect(), ..problem.into() })
        }))
    }
}

/// The hours in each of an instance's slots, and a note if they are in doubt.
fn slot_hours(stated: Option<f64>, group: &Group, table: &Table) -> Result<(f64, Option<String>)> {
    let measured = group.step(table)?.map(|seconds| seconds as f64 / HOUR as f64);
    Ok(match (stated, measured) {
        // A twelfth of an hour is written as 0.083.
        (Some(stated), Some(measured)) if (stated / measured - 1.0).abs() > 0.05 => {
            let note = format!(
                "problem.slot_hours is {stated}, but the table's slots last {} hours; remove the \
                 key to take theirs",
                measured as f32
            );
            (stated, Some(note))
        }
        (Some(hours), _) | (None, Some(hours)) => (hours, None),
        (None, None) => {
            let note = "nothing says how long a slot lasts, so each is taken as an hour; set \
                        problem.slot_hours";
            (1.0, (group.size() > MOST_HOURS).then(|| note.into()))
        }
    })
}
