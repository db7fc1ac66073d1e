use std::sync::Arc;

use pto_solvers::{Problem, Series, Site, SiteSeries, StorageOptions};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::battery::{self, BatteryKeys, Stated};
use super::setting::{Lookup, column_per_item};
use super::{Clues, Factory, Form, Guide, Key, Layout, Posed, ProblemKind, Setting};
use crate::arrange::Arranged;
use crate::arrange::group::Group;
use crate::error::invalid;
use crate::table::{Kind, Table, normalize_name};
use crate::time::HOUR;
use crate::{Columns, Error, Result, WarningCode};

const LOADS: &[&str] = &["load", "consumption", "usage", "demand"];
const GENERATORS: &[&str] = &["solar", "pv", "generation", "production", "wind"];
const PRICES: &[&str] = &["price", "rate", "tariff"];

pub(super) const GUIDE: Guide =
    Guide { layout: Layout::Timeline, guess, ..Guide::new("site", KEYS) };

const KEYS: &[Key] = &[
    Key::needed(
        "load",
        Form::Column,
        "\"load\"",
        "The column of the energy that the site uses in each slot",
    )
    .when(|is_set| !is_set("problem.generation")),
    Key::optional(
        "generation",
        Form::Column,
        "\"solar\"",
        "The column of the energy that it makes",
    ),
    Key::needed("buy_price", Form::Amount, "0.3", "The price of what it imports"),
    Key::needed("sell_price", Form::Amount, "0.05", "The price of what it exports"),
    battery::CAPACITY,
    battery::POWER,
    battery::EFFICIENCY,
    battery::WEAR_COST,
    battery::RESERVE,
    battery::START,
];

fn guess(clues: &Clues) -> Vec<(&'static str, Option<Value>)> {
    let find = |any: &[&str], is_price: bool| {
        let numbers = clues.table.columns().iter().filter(|column| column.kind() == Kind::Number);
        numbers.map(|column| column.name()).find(|name| {
            let has = |words: &[&str]| words.iter().any(|word| name.to_lowercase().contains(word));
            let is_bare = ["buy", "sell"].contains(&&*name.to_lowercase());
            has(any) && (has(PRICES) || is_bare) == is_price && !has(&["forecast"])
        })
    };
    let selling = find(&["sell", "export", "feed"], true);
    let buying =
        find(&["buy", "import"], true).or(find(PRICES, true).filter(|&name| Some(name) != selling));
    let column = |name: &str| json!({ "column": name });
    let [load, generation] = [("problem.load", LOADS), ("problem.generation", GENERATORS)]
        .map(|(key, words)| (clues.text)(key).or(find(words, false).map(String::from)));
    // Prices are mostly published beforehand.
    let unknown: Vec<&String> = load.iter().chain(&generation).collect();
    vec![
        ("data.target", (!unknown.is_empty()).then(|| json!(unknown))),
        ("data.history", Some(true.into())),
        ("data.delay", Some(1.into())),
        ("load", load.map(Into::into)),
        ("generation", generation.map(Into::into)),
        ("buy_price", buying.map(column)),
        ("sell_price", selling.map(column)),
    ]
}

/// `kind = "site"`. Any of its four columns may be a target.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SiteSpec {
    /// The column of the energy that it uses in each slot.
    pub load: Option<String>,
    /// The column of the energy that it makes.
    pub generation: Option<String>,
    /// The price of what it imports.
    pub buy_price: Setting<f64>,
    /// The price of what it exports.
    pub sell_price: Setting<f64>,
    /// The most energy that the battery holds.
    pub capacity: Setting<f64>,
    /// The most energy that it takes or gives in an hour.
    pub power: Setting<f64>,
    /// The most that it takes in an hour, where that differs from `power`.
    pub charge_power: Option<Setting<f64>>,
    /// The share of what it takes that it can give again. 1 by default.
    pub efficiency: Option<Setting<f64>>,
    /// The cost of each unit that it gives. 0 by default.
    pub wear_cost: Option<Setting<f64>>,
    /// The level below which it never discharges. 0 by default.
    pub reserve: Option<Setting<f64>>,
    /// The level before the first slot. The reserve by default.
    pub start: Option<Setting<f64>>,
    /// The hours in a slot. By default the timestamps say, and without them it is 1.
    pub slot_hours: Option<Setting<f64>>,
    /// The targets' names, normalised.
    #[serde(skip)]
    targets: Vec<String>,
}

impl SiteSpec {
    fn battery(&self) -> BatteryKeys<'_> {
        BatteryKeys {
            capacity: &self.capacity,
            power: &self.power,
            optional: vec![
                (&self.charge_power, StorageOptions::with_charge_power),
                (&self.efficiency, StorageOptions::with_efficiency),
                (&self.wear_cost, StorageOptions::with_wear_cost),
                (&self.reserve, StorageOptions::with_reserve),
            ],
            start: self.start.as_ref(),
            slot_hours: self.slot_hours.as_ref(),
            carries: true,
        }
    }

    /// The columns of the load, the generation and the two prices.
    fn series_columns(&self) -> [Option<&str>; 4] {
        [
            self.load.as_deref(),
            self.generation.as_deref(),
            self.buy_price.column(),
            self.sell_price.column(),
        ]
    }

    fn target(&self, column: &str) -> Option<usize> {
        self.targets.iter().position(|target| *target == normalize_name(column))
    }

    /// What gives the series in `column`, or else that of `setting`, or else zeros.
    fn series<'a>(
        &self,
        table: &'a Table,
        column: Option<&'a str>,
        setting: Option<&'a Setting<f64>>,
    ) -> Result<Lookup<'a, Series>> {
        if let Some(target) = column.and_then(|name| self.target(name)) {
            return Ok(Box::new(move |_| Ok(Series::Target(target))));
        }
        let values = match column {
            Some(column) => column_per_item(table, column)?,
            None => setting.unwrap_or(&Setting::Value(0.0)).per_item(table)?,
        };
        Ok(Box::new(move |group| values(group).map(Series::Known)))
    }

    /// Refuses a meter's running total, and generation that is written as negative.
    fn check_energy(&self, table: &Table, groups: &[&Group]) -> Result<()> {
        for (key, name) in [("load", &self.load), ("generation", &self.generation)] {
            let Some(column) = name.as_ref().and_then(|name| table.column(name).ok()) else {
                continue;
            };
            let (name, values) = (column.name(), column.numbers()?);
            // The sun of a morning only rises, too.
            let whole =
                groups.iter().filter(|group| group.rows.iter().all(|&row| !values[row].is_nan()));
            let pairs = whole.flat_map(|group| group.rows.windows(2));
            let steps: Vec<f64> = pairs
                .map(|pair| values[pair[1]] - values[pair[0]])
                .filter(|step| step.abs() > 0.0)
                .collect();
            let falls = steps.iter().filter(|&&step| step < 0.0).count();
            if steps.len() >= 12 && 50 * falls <= steps.len() {
                invalid!(
                    "{}: `{name}` only rises within an instance, as a meter's reading does, and \
                     problem.{key} is the energy of each slot; give each reading less the one before",
                    table.name()
                );
            }
            let rows =
                groups.iter().flat_map(|group| &group.rows).filter(|&&row| !values[row].is_nan());
            let total: f64 = rows.clone().map(|&row| values[row]).sum();
            let lowest = rows.min_by(|&&a, &&b| values[a].total_cmp(&values[b]));
            // An inverter draws a little at night, and a load alone may be the net of both.
            let least = -0.02 * self.capacity.numbers(table)?(groups[0]).unwrap_or(0.0);
            let may_be_net = key == "load" && self.generation.is_none();
            if let Some(&row) =
                lowest.filter(|&&row| total < 0.0 && values[row] < least && !may_be_net)
            {
                invalid!(
                    "{}: `{name}` is {}, and negative on the whole, where problem.{key} counts energy \
                     as positive; change its sign",
                    table.place(row),
                    values[row]
                );
            }
        }
        Ok(())
    }
}

impl ProblemKind for SiteSpec {
    fn columns(&self) -> Vec<&str> {
        let known =
            self.series_columns().into_iter().flatten().filter(|name| self.target(name).is_none());
        known.chain(self.battery().columns()).collect()
    }

    fn state_columns(&self) -> Vec<&str> {
        self.battery().state_columns()
    }

    fn amount_columns<'a>(&'a self, columns: &'a Columns) -> Vec<&'a str> {
        let energies = self.load.iter().chain(&self.generation);
        // Forecasts are of the first target.
        let is_energy = energies.clone().any(|name| self.target(name) == Some(0));
        energies
            .chain(&columns.decisions)
            .chain(columns.forecasts.iter().filter(|_| is_energy))
            .map(String::as_str)
            .collect()
    }

    fn doubt_state(&self, table: &Table, group: &Group) -> Option<(WarningCode, String)> {
        self.battery().doubt_state(table, group)
    }

    fn needs_distributions(&self) -> bool {
        true
    }

    fn bind(&mut self, columns: &Columns) -> Result<()> {
        self.targets = columns.targets().into_iter().map(normalize_name).collect();
        for (position, name) in columns.targets().into_iter().enumerate() {
            if !self
                .series_columns()
                .into_iter()
                .flatten()
                .any(|column| self.target(column) == Some(position))
            {
                invalid!(
                    "data.target has `{name}` twice, or it is none of problem.load, generation, \
                     buy_price and sell_price; name it there, or remove it"
                );
            }
        }
        Ok(())
    }

    /// Refuses a column whose name gives a unit that does not fit.
    fn fit(&mut self, columns: &Columns, arranged: &Arranged) -> Result<()> {
        let (table, Some(group)) =
            (&arranged.table, arranged.groups.iter().find(|group| !group.rows.is_empty()))
        else {
            return Ok(());
        };
        let is_hourly = columns.clock.slot.is_none()
            && group.step(table).ok().flatten().is_none_or(|step| step == HOUR);
        let capacity = self.capacity.numbers(table)?(group).unwrap_or(f64::INFINITY);
        for name in self.load.iter().chain(&self.generation) {
            let (values, lower) = (table.column(name)?.numbers()?, name.to_lowercase());
            let is_large =
                4 * values.iter().filter(|&&value| value > capacity).count() > values.len();
            match lower.rsplit(|letter: char| !letter.is_alphabetic()).find(|word| !word.is_empty())
            {
                Some("w" | "kw" | "mw") if !is_hourly => invalid!(
                    "{}: by its name `{name}` is a power, and a site takes the energy of each slot; multiply it by the hours in a slot, and change the unit in its name",
                    table.name()
                ),
                Some("w" | "wh") if is_large => invalid!(
                    "{}: `{name}` is often above problem.capacity, which seems to be in kWh; divide it by 1000, and change the unit in its name",
                    table.name()
                ),
                _ => {}
            }
        }
        Ok(())
    }

    fn fitted(&self) -> Option<Value> {
        Some(json!(self.targets))
    }

    fn restore(&mut self, fitted: Value) -> serde_json::Result<()> {
        self.targets = serde_json::from_value(fitted)?;
        Ok(())
    }

    fn counts_slots(&self) -> bool {
        self.slot_hours.is_some()
    }

    fn factory<'a>(
        &'a self,
        table: &'a Table,
        _: &'a Columns,
        groups: &[&Group],
    ) -> Result<Factory<'a>> {
        self.check_energy(table, groups)?;
        let (battery, [load, generation, buying, selling]) =
            (self.battery().reader(table)?, self.series_columns());
        let (load, generation) =
            (self.series(table, load, None)?, self.series(table, generation, None)?);
        let buying = self.series(table, buying, Some(&self.buy_price))?;
        let selling = self.series(table, selling, Some(&self.sell_price))?;
        Ok(Box::new(move |group| {
            let Stated { options, hours, notes } = battery(group)?;
            let series = SiteSeries {
                load: load(group)?,
                generation: generation(group)?,
                buy_price: buying(group)?,
                sell_price: selling(group)?,
            };
            let site = Site::new(&hours, series, &options)
                .map_err(|source| Error::Problem { place: group.place(table), source })?;
            if site.targets() != self.targets.len() {
                invalid!(
                    "the model forecasts a column that [problem] no longer names; train again"
                );
            }
            Ok(Posed { notes, ..(Arc::new(site) as Arc<dyn Problem>).into() })
        }))
    }
}
