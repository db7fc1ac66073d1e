//! Which variables of a linear program an item's target prices.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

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
    /// Whether `{}` is the item's slot, counted from 0.
    by_slot: bool,
}

impl<'a> Namer<'a> {
    /// `None` if the items have no names and there are no `variables`.
    pub(super) fn new(variables: Option<&'a Variables>, columns: &Columns) -> Result<Option<Self>> {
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
        let by_slot = variables.is_some()
            && columns.period.is_some()
            && columns.item.as_ref().is_none_or(is_time);
        Ok(Some(Self { patterns, by_slot }))
    }

    /// What `{}` stands for in each item that can be chosen.
    pub(super) fn available(&self, group: &Group) -> Vec<Arc<str>> {
        match &group.slots {
            Some(slots) if self.by_slot => {
                slots.positions.iter().map(|slot| slot.to_string().into()).collect()
            }
            _ => group.items.clone(),
        }
    }

    /// The same for those that cannot.
    pub(super) fn unavailable(&self, group: &Group) -> Vec<Arc<str>> {
        match &group.slots {
            Some(slots) if self.by_slot => {
                slots.unavailable.iter().map(|slot| slot.to_string().into()).collect()
            }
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

    /// Whether `variable` is some slot's, whether or not a table has that slot.
    pub(super) fn is_a_slots(&self, variable: &str) -> bool {
        let slot = |&(before, after, _): &(&str, &str, f64)| {
            variable.strip_prefix(before)?.strip_suffix(after)?.parse::<usize>().ok()
        };
        self.by_slot && self.patterns.iter().any(|pattern| slot(pattern).is_some())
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
