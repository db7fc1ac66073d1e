use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use pto_solvers::{Knapsack, Problem};
use serde::{Deserialize, Serialize};

use super::setting::check_complete;
use super::{Factory, Form, Guide, Key, ProblemKind, Setting};
use crate::arrange::group::Group;
use crate::table::Table;
use crate::{Columns, Error, Result};

pub(super) const GUIDE: Guide = Guide {
    suits: |table| table.column("weight").is_ok(),
    guess: |clues| {
        let weight =
            clues.columns(&["weight", "size", "cost"]).find(|&name| Some(name) != clues.target);
        vec![
            ("weight", weight.map(Into::into)),
            ("capacity", clues.per_instance(&["capacity", "budget"])),
        ]
    },
    ..Guide::new("knapsack", KEYS)
};

const KEYS: &[Key] = &[
    Key::needed(
        "weight",
        Form::Column,
        "\"weight\"",
        "The column of what each item takes of the budget",
    ),
    Key::needed(
        "capacity",
        Form::Amount,
        "100",
        "The most that the chosen items may weigh together",
    ),
    Key::optional("quantity", Form::Column, "", "The column that multiplies each item's target"),
];

/// `kind = "knapsack"`
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct KnapsackSpec {
    /// The column of the items' weights.
    pub weight: String,
    /// The most that the chosen items may weigh together.
    pub capacity: Setting<f64>,
    /// A column that multiplies the target to give an item's value.
    pub quantity: Option<String>,
}

impl KnapsackSpec {
    /// Items weigh what the `weight` column says, and every instance has this `capacity`.
    pub fn new(weight: impl Into<String>, capacity: f64) -> Self {
        Self { weight: weight.into(), capacity: Setting::Value(capacity), quantity: None }
    }
}

impl ProblemKind for KnapsackSpec {
    fn columns(&self) -> Vec<&str> {
        [&*self.weight]
            .into_iter()
            .chain(self.capacity.column())
            .chain(self.quantity.as_deref())
            .collect()
    }

    fn takes_lists(&self) -> bool {
        true
    }

    fn stops_at_invalid(&self) -> bool {
        true
    }

    /// With quantities, the entry is the quantity.
    fn in_users_terms(&self, _: f64) -> f64 {
        1.0
    }

    fn factory<'a>(
        &'a self,
        table: &'a Table,
        _: &'a Columns,
        _: &[&Group],
    ) -> Result<Factory<'a>> {
        let numbers = |name: &'a String| Ok::<_, Error>((name, table.column(name)?.numbers()?));
        let (weights, quantities) =
            (numbers(&self.weight)?, self.quantity.as_ref().map(numbers).transpose()?);
        let capacity = self.capacity.numbers(table)?;
        let mut known: HashMap<Vec<u64>, Arc<dyn Problem>> = HashMap::new();
        Ok(Box::new(move |group| {
            let of_items = |(name, numbers): &(&String, Cow<[f64]>)| {
                check_complete(table, name, numbers, group.rows.iter().copied())?;
                Ok::<Vec<f64>, Error>(group.rows.iter().map(|&row| numbers[row]).collect())
            };
            let (weights, quantities) =
                (of_items(&weights)?, quantities.as_ref().map(of_items).transpose()?);
            let capacity = capacity(group)? * group.share.unwrap_or(1.0);
            let numbers = weights.iter().chain(quantities.iter().flatten()).chain([&capacity]);
            let key = numbers.map(|number| number.to_bits()).collect();
            let problem = Knapsack::new(weights, capacity)
                .and_then(|problem| match quantities {
                    Some(quantities) => problem.with_quantities(quantities),
                    None => Ok(problem),
                })
                .map_err(|source| Error::Problem { place: group.place(table), source })?;
            Ok(known.entry(key).or_insert_with(|| Arc::new(problem)).clone().into())
        }))
    }
}
