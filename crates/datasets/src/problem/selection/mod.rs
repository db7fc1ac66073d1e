pub(super) mod limit;
mod role;

use std::collections::HashMap;
use std::sync::Arc;

use pto_solvers::{LinearSolver, Problem, Selection, Sense};
use serde::{Deserialize, Serialize};

use super::setting::seconds;
use super::{Factory, Form, Guide, Key, Posed, ProblemKind};
use crate::arrange::group::Group;
use crate::error::invalid;
use crate::table::Table;
use crate::{Columns, Error, Result};
pub use limit::LimitSpec;
use limit::{Constraint, Limits};
pub use role::RoleSpec;
use role::Roles;

/// Each limit may hold a weight for every row, several times over.
const MAX_WEIGHTS: usize = 50_000_000;

pub(super) const GUIDE: Guide = Guide::new("selection", KEYS);

const KEYS: &[Key] = &[
    Key::needed(
        "limits",
        Form::Limits,
        "",
        "What a choice must meet: counts and sums, of all items, per group or of some",
    )
    .when(|is_set| !is_set("problem.roles")),
    Key::SENSE,
    Key::optional(
        "role_column",
        Form::Column,
        "\"position\"",
        "The column that lists each item's roles, like 2B/OF",
    ),
    Key::optional(
        "roles",
        Form::Text,
        "[{ name = \"OF\", count = 3 }]",
        "The places to fill, each by one item",
    ),
    Key::optional("amount", Form::Text, "\"continuous\"", "Whether items may be taken in part"),
    Key::optional("most", Form::Amount, "3", "The most of one item, if not 1"),
    Key::optional("quantity", Form::Column, "", "The column that multiplies each item's target"),
];

/// `kind = "selection"`
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SelectionSpec {
    /// Whether the smallest or the largest total is best.
    pub sense: Sense,
    /// What every decision must meet.
    #[serde(default)]
    pub limits: Vec<LimitSpec>,
    /// The column that lists the roles that each item can fill.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role_column: Option<String>,
    /// With any, every chosen item fills exactly one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub roles: Vec<RoleSpec>,
    /// Whether an item can be taken in part.
    #[serde(default)]
    pub amount: Amount,
    /// The most that may be taken of one item; 1 by default.
    pub most: Option<Most>,
    /// A column that multiplies the target to give the value of one of an item.
    pub quantity: Option<String>,
    /// Who solves it.
    #[serde(default)]
    pub solver: LinearSolver,
    /// The most seconds that one solve may take.
    pub time_limit: Option<f64>,
}

/// The amounts in which a selection takes its items.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Amount {
    /// Whole numbers.
    #[default]
    Integer,
    /// Any numbers.
    Continuous,
}

/// The most that a selection may take of one item.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "expected a number, or { column = \"name\" }")]
#[non_exhaustive]
pub enum Most {
    /// The same for every item.
    Value(f64),
    /// Each item has its own.
    Column {
        /// The column's name.
        column: String,
    },
}

impl SelectionSpec {
    /// Takes each item once or not at all, within `limits`.
    pub fn new(sense: Sense, limits: impl IntoIterator<Item = LimitSpec>) -> Self {
        let (amount, most, quantity, solver, time_limit) = Default::default();
        let limits = limits.into_iter().collect();
        Self {
            sense,
            limits,
            role_column: None,
            roles: Vec::new(),
            amount,
            most,
            quantity,
            solver,
            time_limit,
        }
    }

    fn most_column(&self) -> Option<&str> {
        match &self.most {
            Some(Most::Column { column }) => Some(column),
            _ => None,
        }
    }

    fn check(&self, table: &Table) -> Result<()> {
        if let Err(cause) = self.solver.check_available() {
            invalid!("problem.solver: {cause}");
        }
        if self.limits.len().saturating_mul(table.rows()) > MAX_WEIGHTS {
            invalid!(
                "{}: {} limits on {} rows pass the limit of {MAX_WEIGHTS} weights; state limits \
                 that are alike as one, with `per`",
                table.name(),
                self.limits.len(),
                table.rows()
            );
        }
        if let Some(Most::Value(most)) = self.most
            && !(most.is_finite() && most > 0.0)
        {
            invalid!("problem.most is {most}; give a finite number above 0");
        }
        if let (Some(Most::Value(most @ ..1.0)), Amount::Integer) = (&self.most, self.amount) {
            invalid!("problem.most is {most}, but amounts are whole; set amount = \"continuous\"");
        }
        Ok(())
    }

    /// A conflict in the config's words, with its two likeliest causes that no limit shows.
    fn reword(&self, error: pto_solvers::Error, limits: &Limits) -> pto_solvers::Error {
        let pto_solvers::Error::Infeasible(conflict) = error else { return error };
        let once = if self.most.is_none() { ", taking at most 1 of each" } else { "" };
        let notes: String = limits.notes.iter().map(|note| format!("; {note}")).collect();
        pto_solvers::Error::Invalid(format!(
            "{conflict}{once}{notes}; loosen a limit, or add items"
        ))
    }
}

impl ProblemKind for SelectionSpec {
    fn columns(&self) -> Vec<&str> {
        let limits = self.limits.iter().flat_map(LimitSpec::columns);
        limits
            .chain(self.most_column())
            .chain(self.quantity.as_deref())
            .chain(self.role_column.as_deref())
            .collect()
    }

    fn setting_names(&self) -> Vec<&str> {
        self.roles.iter().map(RoleSpec::name).collect()
    }

    fn takes_lists(&self) -> bool {
        self.roles.is_empty()
    }

    fn label_columns(&self) -> Vec<&str> {
        self.limits
            .iter()
            .filter_map(|limit| limit.per.as_deref())
            .chain(self.role_column.as_deref())
            .chain(self.matched_columns())
            .collect()
    }

    fn matched_columns(&self) -> Vec<&str> {
        self.limits.iter().flat_map(|limit| limit.filter.columns()).collect()
    }

    fn factory<'a>(
        &'a self,
        table: &'a Table,
        _: &'a Columns,
        _: &[&Group],
    ) -> Result<Factory<'a>> {
        self.check(table)?;
        let (mut limits, roles) = (
            Limits::new(&self.limits, table)?,
            Roles::new(&self.roles, self.role_column.as_deref(), table)?,
        );
        limits.notes.extend(roles.note.clone());
        let same = if let Some(Most::Value(most)) = self.most { most } else { 1.0 };
        let most = per_item(table, self.most_column(), same)?;
        let quantities = per_item(table, self.quantity.as_deref(), 1.0)?;
        let time_limit = self.time_limit.map(|limit| seconds("time_limit", limit)).transpose()?;
        let mut known: HashMap<Vec<u64>, Arc<dyn Problem>> = HashMap::new();
        Ok(Box::new(move |group| {
            let (most, quantities) = (most(group)?, quantities(group)?);
            let constraints = limits.constraints(group)?;
            let posed = |problem| Posed { notes: limits.notes.clone(), ..Posed::from(problem) };
            let amounts = most.iter().chain(&quantities).map(|number| number.to_bits());
            let key = [most.len() as u64].into_iter().chain(amounts).chain(roles.key(group));
            let key: Vec<u64> = key.chain(constraints.iter().flat_map(Constraint::key)).collect();
            if let Some(problem) = known.get(&key) {
                return Ok(posed(Arc::clone(problem)));
            }
            let mut builder = Selection::builder(most.len(), self.sense).solver(self.solver);
            builder = builder.most(most).quantities(quantities);
            if self.amount == Amount::Continuous {
                builder = builder.continuous();
            }
            if let Some(limit) = time_limit {
                builder = builder.time_limit(limit);
            }
            builder = constraints.into_iter().fold(builder, |all, limit| all.limit(limit.into()));
            let built = match self.roles.is_empty() {
                true => builder.build().map(|selection| Arc::new(selection) as Arc<dyn Problem>),
                false => {
                    builder.build_with_roles(&roles.of(group)).map(|line_up| Arc::new(line_up) as _)
                }
            };
            let problem = built.map_err(|source| Error::Problem {
                place: group.place(table),
                source: self.reword(source, &limits),
            })?;
            known.insert(key, problem.clone());
            Ok(posed(problem))
        }))
    }
}

/// Gives each item's number in `column`, or else the `same` for all.
fn per_item<'a>(
    table: &'a Table,
    column: Option<&'a str>,
    same: f64,
) -> Result<impl Fn(&Group) -> Result<Vec<f64>> + 'a> {
    let numbers = column.map(|name| table.column(name)?.numbers()).transpose()?;
    Ok(move |group: &Group| {
        let number = |&row: &usize| match column.zip(numbers.as_ref()) {
            None => Ok(same),
            Some((_, numbers)) if numbers[row] >= 0.0 => Ok(numbers[row]),
            Some((name, numbers)) => {
                let fault = if numbers[row].is_nan() { "missing" } else { "negative" };
                invalid!("{}: `{name}` is {fault}; give a number, 0 or more", table.place(row))
            }
        };
        group.rows.iter().map(number).collect()
    })
}
