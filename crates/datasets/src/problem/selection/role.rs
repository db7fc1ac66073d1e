//! A selection's `roles`, and the items that each takes.

use pto_solvers::Role;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::arrange::group::Group;
use crate::error::invalid;
use crate::table::{Labels, Table, normalize_name};

/// One of a selection's `roles`, such as `{ name = "OF", count = 3 }`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a role, like { name = \"OF\", count = 3 }")]
pub struct RoleSpec {
    name: String,
    /// By default, the items that list its name.
    takes: Option<Takes>,
    /// 1 by default.
    count: Option<usize>,
    factor: Option<f64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected \"any\", or a list like [\"RB\", \"WR\"]")]
enum Takes {
    One(String),
    Several(Vec<String>),
}

impl RoleSpec {
    pub(super) fn name(&self) -> &str {
        &self.name
    }

    /// The labels that it takes, or none for any item.
    fn labels(&self) -> Option<Vec<String>> {
        let labels = match &self.takes {
            Some(Takes::One(word)) if word == "any" => return None,
            Some(Takes::One(label)) => std::slice::from_ref(label),
            Some(Takes::Several(labels)) => labels,
            None => std::slice::from_ref(&self.name),
        };
        Some(labels.iter().map(|label| normalize_name(label)).collect())
    }
}

/// A cell such as `2B/OF` whole, and then each label in it.
pub(super) fn listed(cell: &str) -> impl Iterator<Item = String> {
    [cell].into_iter().chain(cell.split(['/', ',', ';', '|'])).map(normalize_name)
}

/// The roles, with the cells that they read.
pub(super) struct Roles<'a> {
    specs: &'a [RoleSpec],
    labels: Option<Labels>,
    /// For each role, whether it takes each of the labels.
    takes: Vec<Option<Vec<bool>>>,
    /// A sentence about the items that no role takes.
    pub(super) note: Option<String>,
}

impl<'a> Roles<'a> {
    pub(super) fn new(specs: &'a [RoleSpec], column: Option<&str>, table: &Table) -> Result<Self> {
        let labels =
            column.map(|name| table.column(name)).transpose()?.map(|column| column.labels());
        let cells = labels.as_ref().map_or(&[][..], Labels::names);
        if column.is_some() && specs.is_empty() {
            invalid!(
                "problem.role_column needs roles; add some, like roles = [{{ name = \"OF\", count = 3 }}]"
            );
        }
        let mut takes = Vec::new();
        for (at, spec) in specs.iter().enumerate() {
            let (name, wanted) = (&spec.name, spec.labels());
            if specs[..at].iter().any(|other| other.name == *name) {
                invalid!("problem.roles has `{name}` twice; give it once, with a count");
            } else if wanted.is_some() && column.is_none() {
                invalid!(
                    "role `{name}` takes only some items; set problem.role_column to the column that lists their roles"
                );
            }
            let fits = |wanted: Vec<String>| {
                cells
                    .iter()
                    .map(|cell| listed(cell).any(|label| wanted.contains(&label)))
                    .collect::<Vec<_>>()
            };
            takes.push(wanted.map(fits));
        }
        let unused = (0..cells.len()).find(|&code| {
            takes.iter().all(|takes| takes.as_ref().is_some_and(|takes| !takes[code]))
        });
        let note = unused.zip(column).map(|(code, column)| {
            format!("no role takes {:?} in `{column}`, so those items are never chosen; if they should be, list it in a role's `takes`", cells[code])
        });
        Ok(Self { specs, labels, takes, note })
    }

    /// Each item's code, on which alone the roles of an instance depend.
    pub(super) fn key(&self, group: &Group) -> Vec<u64> {
        self.labels
            .iter()
            .flat_map(|labels| group.rows.iter().map(|&row| labels.codes()[row].into()))
            .collect()
    }

    pub(super) fn of(&self, group: &Group) -> Vec<Role> {
        let codes = self.key(group);
        let role = |(spec, takes): (&RoleSpec, &Option<Vec<bool>>)| {
            let items = (0..group.rows.len())
                .filter(|&item| takes.as_ref().is_none_or(|takes| takes[codes[item] as usize]));
            Role::new(&spec.name, spec.count.unwrap_or(1), items)
                .with_factor(spec.factor.unwrap_or(1.0))
        };
        self.specs.iter().zip(&self.takes).map(role).collect()
    }
}
