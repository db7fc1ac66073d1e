//! The keys that storage and a site share.

use pto_solvers::StorageOptions;

use super::setting::Lookup;
use super::{Form, Key, Setting};
use crate::arrange::group::Group;
use crate::table::Table;
use crate::time::HOUR;
use crate::{Result, WarningCode};

/// The hours of the longest day. More slots than this may well be shorter than an hour.
const MOST_HOURS: usize = 25;

pub(super) const CAPACITY: Key =
    Key::needed("capacity", Form::Amount, "100", "The most energy that the store holds");
pub(super) const POWER: Key = Key::needed(
    "power",
    Form::Amount,
    "25",
    "The most energy that the store takes or gives in an hour",
);
pub(super) const EFFICIENCY: Key = Key::optional(
    "efficiency",
    Form::Amount,
    "0.9",
    "The share of what it takes that it can give again",
);
pub(super) const WEAR_COST: Key =
    Key::optional("wear_cost", Form::Amount, "2", "The cost of each unit that it gives");
pub(super) const RESERVE: Key =
    Key::optional("reserve", Form::Amount, "0", "The level below which it never discharges");
pub(super) const START: Key =
    Key::optional("start", Form::Amount, "0", "Its level before the first slot");

/// Puts one key's value into the options.
pub(super) type Setter = fn(StorageOptions, f64) -> StorageOptions;

/// A battery's keys.
pub(super) struct BatteryKeys<'a> {
    pub(super) capacity: &'a Setting<f64>,
    pub(super) power: &'a Setting<f64>,
    pub(super) optional: Vec<(&'a Option<Setting<f64>>, Setter)>,
    pub(super) start: Option<&'a Setting<f64>>,
    pub(super) slot_hours: Option<&'a Setting<f64>>,
    /// Whether its level carries over, so that a column of starts is needed only for deciding.
    pub(super) carries: bool,
}

/// One instance's battery.
pub(super) struct Stated {
    pub(super) options: StorageOptions,
    pub(super) hours: Vec<f64>,
    pub(super) notes: Vec<String>,
}

impl<'a> BatteryKeys<'a> {
    fn settings(&self) -> impl Iterator<Item = (&'a Setting<f64>, Setter)> {
        self.optional.iter().filter_map(|&(setting, setter)| Some((setting.as_ref()?, setter)))
    }

    pub(super) fn columns(&self) -> Vec<&'a str> {
        let settings =
            [self.capacity, self.power].into_iter().chain(self.settings().map(|key| key.0));
        let settings = settings.chain(self.start.filter(|_| !self.carries)).chain(self.slot_hours);
        settings.filter_map(Setting::column).collect()
    }

    pub(super) fn state_columns(&self) -> Vec<&'a str> {
        Vec::from_iter(self.start.and_then(Setting::column).filter(|_| self.carries))
    }

    /// Whether nothing gives the level, or a column that should does not.
    pub(super) fn doubt_state(
        &self,
        table: &Table,
        group: &Group,
    ) -> Option<(WarningCode, String)> {
        if self.carries && self.start.is_none() {
            let words = "nothing gives the store's level, so the plan starts from an empty one; add --set problem.start=LEVEL";
            return Some((WarningCode::Problem, words.into()));
        }
        let column = *self.state_columns().first()?;
        let words = format!(
            "`{column}` does not give the battery's level in its first row; fill it in, or add --set problem.start=LEVEL"
        );
        matches!(self.start(table).ok()?(group), Ok(None))
            .then_some((WarningCode::EmptyColumn, words))
    }

    pub(super) fn reader(self, table: &'a Table) -> Result<Lookup<'a, Stated>> {
        let (capacity, power) = (self.capacity.numbers(table)?, self.power.numbers(table)?);
        let optional =
            self.settings().map(|(setting, setter)| Ok((setting.numbers(table)?, setter)));
        let optional: Vec<_> = optional.collect::<Result<_>>()?;
        let stated = self.slot_hours.map(|setting| setting.numbers(table)).transpose()?;
        let (start, is_measured) =
            (self.start(table)?, self.start.and_then(Setting::column).is_some());
        Ok(Box::new(move |group| {
            let mut options = StorageOptions::new(capacity(group)?, power(group)?);
            for (lookup, setter) in &optional {
                options = setter(options, lookup(group)?);
            }
            options = match start(group)? {
                Some(level) if is_measured => options.with_measured_start(level),
                Some(level) => options.with_start(level),
                None => options,
            };
            let (hours, note) =
                slot_hours(stated.as_ref().map(|lookup| lookup(group)).transpose()?, group, table)?;
            Ok(Stated {
                options,
                hours: vec![hours; group.rows.len()],
                notes: note.into_iter().collect(),
            })
        }))
    }

    /// Where the level carries over, a column gives it in an instance's first row, or not at all.
    fn start(&self, table: &'a Table) -> Result<Lookup<'a, Option<f64>>> {
        if let [column] = self.state_columns()[..] {
            let levels = table
                .column(column)
                .ok()
                .map(|column| column.numbers())
                .transpose()?
                .unwrap_or_default();
            return Ok(Box::new(move |group| {
                Ok(levels.get(group.rows[0]).copied().filter(|level| !level.is_nan()))
            }));
        }
        let lookup = self.start.map(|setting| setting.numbers(table)).transpose()?;
        Ok(Box::new(move |group| lookup.as_ref().map(|lookup| lookup(group)).transpose()))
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
