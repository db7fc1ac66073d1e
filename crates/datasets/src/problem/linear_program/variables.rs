//! Which variables of a linear program an item's target prices.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::LinearProgramSpec;
use crate::arrange::group::Group;
use crate::error::invalid;
use crate::{Columns, Result};

/// What stands for the item in a pattern.
const ITEM: &str = "{}";

/// The variables that an item's target prices, as patterns in which `{}` stands for the item.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "expected a pattern like \"net_{}\", or patterns with factors like \
                 { \"sell_{}\" = 1, \"buy_{}\" = -1 }"
)]
#[non_exhaustive]
pub enum Variables {
    /// One variable per item.
    Pattern(String),
    /// Several, each with the factor on the target.
    Factors(BTreeMap<String, f64>),
}

/// Names the variables of an instance's items.
pub(super) struct Namer<'a> {
    /// The text before and after `{}`, and the factor.
    patterns: Vec<(&'a str, &'a str, f64)>,
    /// Whether `{}` is the item's slot, counted from `first`.
    by_slot: bool,
    first: usize,
}

impl<'a> Namer<'a> {
    /// `None` if the items have no names and there are no `variables`.
    pub(super) fn new(spec: &'a LinearProgramSpec, columns: &Columns) -> Result<Option<Self>> {
        let variables = spec.variables.as_ref();
        let stated: Vec<(&str, f64)> = match variables {
            None if columns.item.is_none() => return Ok(None),
            None => vec![(ITEM, 1.0)],
            Some(Variables::Pattern(pattern)) => vec![(pattern, 1.0)],
            Some(Variables::Factors(all)) => {
                all.iter().map(|(pattern, &by)| (&**pattern, by)).collect()
            }
        };
        if stated.is_empty() {
            invalid!("problem.variables is empty; give a pattern, like \"net_{ITEM}\"");
        }
        let split = |(pattern, factor): (&'a str, f64)| match pattern.split_once(ITEM) {
            _ if !factor.is_finite() => {
                invalid!("problem.variables gives `{pattern}` the factor {factor}; give a number")
            }
            Some((before, after)) if !after.contains(ITEM) => Ok((before, after, factor)),
            _ => invalid!(
                "problem.variables has `{pattern}`, which needs one {ITEM} to stand for the item; \
                 write it like \"net_{ITEM}\""
            ),
        };
        let patterns = stated.into_iter().map(split).collect::<Result<_>>()?;
        // A period may also gather the rows of items that are no slots, such as a week's products.
        let is_time = |item: &String| *item == columns.instance || columns.ordered;
        let is_cut = columns.period.is_some() && columns.item.as_ref().is_none_or(is_time);
        let by_slot =
            variables.is_some() && (is_cut || spec.first_slot.is_some() && columns.ordered);
        if spec.first_slot.is_some() && !by_slot {
            invalid!(
                "problem.first_slot numbers slots of time in problem.variables; give such a \
                 pattern, with data.period or data.ordered = true"
            );
        }
        Ok(Some(Self { patterns, by_slot, first: spec.first_slot.unwrap_or(0) }))
    }

    fn numbers(&self, slots: &[usize]) -> Vec<Arc<str>> {
        slots.iter().map(|slot| slot.saturating_add(self.first).to_string().into()).collect()
    }

    /// What `{}` stands for in each item that can be chosen.
    pub(super) fn available(&self, group: &Group) -> Vec<Arc<str>> {
        match &group.slots {
            Some(slots) if self.by_slot => self.numbers(&slots.positions),
            _ => group.items.clone(),
        }
    }

    /// The same for those that cannot.
    pub(super) fn unavailable(&self, group: &Group) -> Vec<Arc<str>> {
        match &group.slots {
            Some(slots) if self.by_slot => self.numbers(&slots.unavailable),
            _ => group.unavailable.iter().map(|member| member.1.clone()).collect(),
        }
    }

    pub(super) fn all(&self, group: &Group) -> impl Iterator<Item = Arc<str>> {
        self.available(group).into_iter().chain(self.unavailable(group))
    }

    /// The variables of one item, with their factors.
    pub(super) fn terms(&self, item: &str) -> Vec<(String, f64)> {
        let term = |&(before, after, factor)| (format!("{before}{item}{after}"), factor);
        self.patterns.iter().map(term).collect()
    }

    /// The number of the slot that `variable` belongs to, whether or not a table has that slot.
    pub(super) fn slot_of(&self, variable: &str) -> Option<usize> {
        let slot = |&(before, after, _): &(&str, &str, f64)| {
            variable.strip_prefix(before)?.strip_suffix(after)?.parse::<usize>().ok()
        };
        self.patterns.iter().find_map(slot).filter(|_| self.by_slot)
    }
}

/// The end of a message, which offers the patterns of the `variables` that are numbered from 0.
pub(super) fn suggestion(variables: &[String]) -> String {
    let pattern = |name: &String| {
        let (before, after) = name.split_once('0')?;
        let is_alone = !before.chars().chain(after.chars()).any(|letter| letter.is_ascii_digit());
        is_alone.then(|| format!("\"{before}{ITEM}{after}\""))
    };
    let patterns: Vec<_> = variables.iter().filter_map(pattern).take(6).collect();
    match patterns.is_empty() {
        true => String::new(),
        false => format!(", or set problem.variables to a pattern: {}", patterns.join(" or ")),
    }
}
