mod guess;

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use pto_solvers::{Order, OrderItem, OrderOptions, Problem, Reported};
use serde::{Deserialize, Serialize};

use super::selection::limit::Limits;

use super::{Amount, Factory, Form, Guide, IsSet, Key, LimitSpec, Posed, ProblemKind, Setting};
use crate::arrange::Arranged;
use crate::arrange::group::Group;
use crate::error::invalid;
use crate::table::Table;
use crate::{Columns, Error, Layout, Result};

pub(super) const GUIDE: Guide =
    Guide { layout: Layout::Amounts, guess: guess::guess, ..Guide::new("order", KEYS) };

const KEYS: &[Key] = &[
    Key::needed("shortage_cost", Form::Amount, "3", "The cost of each unit of demand that is lost")
        .when(|is_set| !is_priced(is_set)),
    Key::needed(
        "surplus_cost",
        Form::Amount,
        "1",
        "The cost of each unit that is left at the end of an instance",
    )
    .when(|is_set| !is_priced(is_set) || is_set("problem.carry")),
    Key::optional("price", Form::Amount, "4", "In place of those two, what a unit sells for")
        .when(is_priced),
    Key::optional("cost", Form::Amount, "1", "With a price, what a unit costs").when(is_priced),
    Key::optional("salvage", Form::Amount, "0", "With a price, what a unit that is left brings in"),
    Key::optional("pack", Form::Amount, "6", "Orders come in multiples of this"),
    Key::optional("limits", Form::Limits, "[{ max = 120 }]", "Limits on the amounts ordered"),
    Key::optional("carry", Form::Text, "true", "Whether what is left stays in stock"),
    Key::optional("lead_time", Form::Text, "2", "An order arrives this many instances later"),
];

/// A key, and its value if it has one.
type Named<'a> = (&'static str, Option<&'a Setting<f64>>);

fn is_priced(is_set: IsSet) -> bool {
    is_set("problem.price") || is_set("problem.cost")
}

/// `kind = "order"`. Each number but `lead_time` may differ between items, as a column.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct OrderSpec {
    /// The cost of each unit of demand that is lost.
    pub shortage_cost: Option<Setting<f64>>,
    /// The cost of each unit that is left at the end of an instance.
    pub surplus_cost: Option<Setting<f64>>,
    /// In place of those two, what a unit sells for.
    pub price: Option<Setting<f64>>,
    /// With a price, what a unit costs.
    pub cost: Option<Setting<f64>>,
    /// With a price, what a unit that is left brings in. 0 by default.
    pub salvage: Option<Setting<f64>>,
    /// Whether a part of a unit can be ordered.
    pub amount: Amount,
    /// Orders come in multiples of this.
    pub pack: Option<Setting<f64>>,
    /// What the amounts ordered must meet.
    pub limits: Vec<LimitSpec>,
    /// Whether what is left stays in stock.
    pub carry: bool,
    /// An order arrives this many instances later, before that one's demand.
    pub lead_time: usize,
    /// The stock when a decision is due. By default it is the column `stock`.
    pub stock: Option<Setting<f64>>,
    /// What has been ordered by then and has not arrived. By default it is the column `on_order`.
    pub on_order: Option<Setting<f64>>,
}

impl OrderSpec {
    fn settings(&self) -> [Named<'_>; 6] {
        [
            ("shortage_cost", self.shortage_cost.as_ref()),
            ("surplus_cost", self.surplus_cost.as_ref()),
            ("price", self.price.as_ref()),
            ("cost", self.cost.as_ref()),
            ("salvage", self.salvage.as_ref()),
            ("pack", self.pack.as_ref()),
        ]
    }

    /// Each key of the state, with its setting, if a decision depends on it.
    fn state_keys(&self) -> [Option<Named<'_>>; 2] {
        let on_order =
            (self.carry && self.lead_time > 0).then_some(("on_order", self.on_order.as_ref()));
        [self.carry.then_some(("stock", self.stock.as_ref())), on_order]
    }

    fn check(&self) -> Result<()> {
        let [shortage, surplus, price, cost, salvage, _] =
            self.settings().map(|key| key.1.is_some());
        let mistake = match (price || cost || salvage, self.carry) {
            _ if !self.carry && (self.stock.is_some() || self.on_order.is_some()) => {
                "has `stock` or `on_order`, but what is left is thrown away; set carry = true"
            }
            (false, _) if shortage && surplus => return Ok(()),
            (false, _) => {
                "needs `shortage_cost` and `surplus_cost`, or else `price` and `cost`; add them"
            }
            (true, _) if shortage || !price || !cost => {
                "takes `price` and `cost` together, in place of `shortage_cost`; give one or the other"
            }
            (true, false) if surplus => {
                "has `surplus_cost` beside `price`; remove it, and give what a unit that is left brings in as `salvage`"
            }
            (true, true) if salvage || !surplus => {
                "keeps what is left, so it has no `salvage`; give as `surplus_cost` what it costs to hold a unit for one instance"
            }
            (true, _) => return Ok(()),
        };
        invalid!("[problem] {mistake}")
    }

    /// The item that has these values of [`Self::settings`], or what is wrong with them.
    fn item(&self, values: [Option<f64>; 6]) -> std::result::Result<OrderItem, String> {
        let mut named = self.settings().into_iter().zip(values);
        // What is left may cost money to throw away.
        let is_negative = |&((key, _), value): &((&str, _), Option<f64>)| {
            key != "salvage" && value < Some(0.0) && value.is_some()
        };
        if let Some(((key, _), Some(value))) = named.find(is_negative) {
            return Err(format!("problem.{key} is {value}; give 0 or more"));
        }
        let [shortage, surplus, price, cost, salvage, pack] = values;
        let [price, cost, salvage] = [price, cost, salvage].map(|value| value.unwrap_or(0.0));
        if salvage > cost {
            return Err(format!(
                "problem.salvage is {salvage}, above the cost of {cost}, so ordering without end would pay; lower it"
            ));
        } else if cost > price {
            return Err(format!(
                "problem.cost is {cost}, above the price of {price}, so nothing is worth ordering; correct one, or leave the item out"
            ));
        }
        let item =
            OrderItem::new(shortage.unwrap_or(price - cost), surplus.unwrap_or(cost - salvage));
        Ok(match (pack, self.amount) {
            (Some(pack), _) => item.in_packs_of(pack),
            (None, Amount::Continuous) => item.continuous(),
            (None, Amount::Integer) => item,
        })
    }

    /// Gives what `table` and the keys report of an instance's state.
    fn reported<'a>(&'a self, table: &'a Table) -> impl Fn(&Group) -> Reported {
        let keys: Vec<Named> = self.state_keys().into_iter().flatten().collect();
        let read = |&(key, setting): &Named<'a>| match setting {
            Some(&Setting::Value(value)) => Ok((key, Cow::Owned(vec![value; table.rows()]))),
            _ => {
                let name = setting.and_then(Setting::column).unwrap_or(key);
                let column = table.column(name).map_err(|_| format!("there is no column `{name}`, and an order depends on each item's {}; add it, or name another with --set 'problem.{key}={{column=\"NAME\"}}'", key.replace("on_order", "amount on order")))?;
                Ok((name, column.numbers().map_err(|error| error.to_string())?))
            }
        };
        let columns = keys.iter().map(read).collect::<std::result::Result<Vec<_>, String>>();
        let is_stated: Vec<bool> =
            keys.iter().map(|key| matches!(key.1, Some(Setting::Value(_)))).collect();
        move |group| {
            let columns = match &columns {
                Ok(columns) => columns,
                Err(message) => return Reported::Absent(message.clone()),
            };
            let mut measured = columns.iter().zip(&is_stated).filter(|column| !column.1);
            let is_measured = measured
                .any(|((_, values), _)| group.rows.iter().any(|&row| !values[row].is_nan()));
            let mut reported = vec![[0.0; 2]; group.rows.len()];
            for (at, (name, values)) in columns.iter().enumerate() {
                for ((cells, &row), item) in reported.iter_mut().zip(&group.rows).zip(&group.items)
                {
                    cells[at] = values[row];
                    let message = match values[row] {
                        value if value.is_nan() => format!(
                            "{}: `{name}` is missing for `{item}`, and the problem needs it; fill it in, or add that item's row",
                            group.place(table)
                        ),
                        value if !(0.0..1e100).contains(&value) => {
                            format!("{}: `{name}` is {value}; give 0 or more", table.place(row))
                        }
                        _ => continue,
                    };
                    return if is_measured {
                        Reported::Faulty(message)
                    } else {
                        Reported::Absent(message)
                    };
                }
            }
            if is_measured { Reported::Measured(reported) } else { Reported::AtFirst(reported) }
        }
    }
}

impl ProblemKind for OrderSpec {
    fn columns(&self) -> Vec<&str> {
        let settings = self.settings().into_iter().filter_map(|key| key.1?.column());
        settings.chain(self.limits.iter().flat_map(LimitSpec::columns)).collect()
    }

    fn state_columns(&self) -> Vec<&str> {
        let keys = self.state_keys().into_iter().flatten();
        keys.filter_map(|(key, setting)| setting.map_or(Some(key), Setting::column)).collect()
    }

    fn amount_columns<'a>(&'a self, columns: &'a Columns) -> Vec<&'a str> {
        let amounts =
            [&columns.target].into_iter().chain(&columns.forecasts).chain(&columns.decisions);
        amounts.map(String::as_str).collect()
    }

    fn needs_distributions(&self) -> bool {
        true
    }

    fn label_columns(&self) -> Vec<&str> {
        self.limits
            .iter()
            .filter_map(|limit| limit.per.as_deref())
            .chain(self.matched_columns())
            .collect()
    }

    fn matched_columns(&self) -> Vec<&str> {
        self.limits.iter().flat_map(|limit| limit.filter.columns()).collect()
    }

    fn fit(&mut self, columns: &Columns, arranged: &Arranged) -> Result<()> {
        let (table, target) = (&arranged.table, &columns.target);
        let demand = table.column(target)?.numbers()?;
        if let Some(row) = demand.iter().position(|&demand| demand < 0.0) {
            invalid!(
                "{}: `{target}` {} {}, and a demand cannot be negative; correct it, or leave returns out",
                table.place(row),
                if columns.is_summed() { "adds up to" } else { "is" },
                demand[row]
            );
        }
        if let Some(hole) = arranged.first_hole(columns) {
            invalid!(
                "{hole}, and an order depends on what that means; set data.missing_rows = \"zero\" if \
                 nothing was wanted then, or \"unavailable\" if it was not on offer"
            );
        }
        let times = arranged.calendar(1).starts.len() - 1;
        if self.lead_time > 0 && 2 * self.lead_time >= times {
            invalid!(
                "{}: problem.lead_time is {}, and the table has only {times} instances to see orders \
                 arrive in; count it in instances, or add history",
                table.name(),
                self.lead_time
            );
        }
        Ok(())
    }

    fn factory<'a>(
        &'a self,
        table: &'a Table,
        _: &'a Columns,
        _: &[&Group],
    ) -> Result<Factory<'a>> {
        self.check()?;
        let (limits, reported) = (Limits::new(&self.limits, table)?, self.reported(table));
        let lookups = self
            .settings()
            .into_iter()
            .map(|key| key.1.map(|setting| setting.per_item(table)).transpose());
        let lookups: Vec<_> = lookups.collect::<Result<_>>()?;
        let mut places = HashMap::<Arc<str>, usize>::new();
        Ok(Box::new(move |group| {
            let values = lookups
                .iter()
                .map(|lookup| lookup.as_ref().map(|lookup| lookup(group)).transpose());
            let values: Vec<Option<Vec<f64>>> = values.collect::<Result<_>>()?;
            let item = |(at, &row): (usize, &usize)| {
                let item = self.item(std::array::from_fn(|key| Some(values[key].as_ref()?[at])));
                item.map_err(|mistake| Error::Invalid(format!("{}: {mistake}", table.place(row))))
            };
            let items = group.rows.iter().enumerate().map(item).collect::<Result<_>>()?;
            let mut options = OrderOptions::default();
            options.limits = limits.constraints(group)?.into_iter().map(Into::into).collect();
            (options.carry, options.lead_time, options.profit) =
                (self.carry, self.lead_time, self.price.is_some());
            let mut order = Order::new(items, &options);
            if self.carry || self.lead_time > 0 {
                let place = |item: &Arc<str>| {
                    let next = places.len();
                    *places.entry(item.clone()).or_insert(next)
                };
                let (places, reported) = (group.items.iter().map(place).collect(), reported(group));
                order = order.and_then(|order| order.with_reported(reported).with_places(places));
            }
            let order =
                order.map_err(|source| Error::Problem { place: group.place(table), source })?;
            Ok(Posed {
                notes: limits.notes.clone(),
                ..(Arc::new(order) as Arc<dyn Problem>).into()
            })
        }))
    }
}
