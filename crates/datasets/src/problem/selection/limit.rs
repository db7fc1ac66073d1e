//! A selection's `limits`, and the constraints that they put on one instance.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use pto_solvers::Limit;
use serde::{Deserialize, Serialize};

use super::role::listed;
use crate::arrange::group::Group;
use crate::error::invalid;
use crate::problem::Setting;
use crate::table::{Column, Labels, Table, normalize_name};
use crate::{Error, Filter, Result};

/// One of a selection's `limits`, such as `{ per = "club", max = 3 }`. The default bounds nothing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a limit, like { sum = \"price\", max = 83 }")]
#[non_exhaustive]
pub struct LimitSpec {
    /// The column of what one of each item uses. Without it, the amounts are counted.
    pub sum: Option<String>,
    /// The limit holds for each value of this column apart.
    pub per: Option<String>,
    /// Only these items count.
    #[serde(rename = "where", skip_serializing_if = "Filter::is_empty")]
    pub filter: Filter,
    /// The least total.
    pub min: Option<Setting<f64>>,
    /// The greatest total.
    pub max: Option<Setting<f64>>,
    /// Both at once.
    pub exactly: Option<Setting<f64>>,
}

impl LimitSpec {
    pub(crate) fn columns(&self) -> impl Iterator<Item = &str> {
        let bounds = [&self.min, &self.max, &self.exactly].into_iter().flatten();
        let named = [&self.sum, &self.per].into_iter().flatten().map(String::as_str);
        named.chain(self.filter.columns()).chain(bounds.filter_map(Setting::column))
    }
}

/// A limit on one instance, or on one group of its items.
pub(crate) struct Constraint {
    name: String,
    terms: Vec<(usize, f64)>,
    lower: f64,
    upper: f64,
}

impl Constraint {
    /// Equal for constraints that differ only in name.
    pub(crate) fn key(&self) -> impl Iterator<Item = u64> {
        let terms = self.terms.iter().flat_map(|&(item, weight)| [item as u64, weight.to_bits()]);
        [self.terms.len() as u64, self.lower.to_bits(), self.upper.to_bits()]
            .into_iter()
            .chain(terms)
    }
}

impl From<Constraint> for Limit {
    fn from(constraint: Constraint) -> Self {
        Self::sum(constraint.name, constraint.terms)
            .at_least(constraint.lower)
            .at_most(constraint.upper)
    }
}

/// The limits, with the cells that they read.
pub(crate) struct Limits<'a> {
    readers: Vec<Reader<'a>>,
    /// A sentence for each value that is probably misspelled, in the config or in the table.
    pub(crate) notes: Vec<String>,
}

impl<'a> Limits<'a> {
    pub(crate) fn new(specs: &'a [LimitSpec], table: &'a Table) -> Result<Self> {
        let (mut readers, mut notes) = (Vec::new(), Vec::new());
        for (number, spec) in (1..).zip(specs) {
            let (counts, unseen) = spec.filter.survey(table)?;
            notes.extend(unseen.iter().map(|unseen| format!("in limit {number}, {unseen}")));
            readers.push(Reader::new(number, spec, table, counts)?);
        }
        let labels =
            |spec: &'a LimitSpec| spec.per.as_deref().into_iter().chain(spec.filter.columns());
        for name in specs.iter().flat_map(labels).collect::<BTreeSet<_>>() {
            notes.extend(near_twins(table.column(name)?));
            notes.extend(missed_lists(specs, table.column(name)?, name));
        }
        Ok(Self { readers, notes })
    }

    pub(crate) fn constraints(&self, group: &Group) -> Result<Vec<Constraint>> {
        let mut constraints = Vec::new();
        for reader in &self.readers {
            for (label, members) in reader.groups(group)? {
                constraints.push(reader.constraint(group, label, &members)?);
            }
        }
        Ok(constraints)
    }
}

/// A warning if a cell such as `2B/OF` lists a value that a `where` asks for, and matches none.
fn missed_lists(specs: &[LimitSpec], column: &Column, name: &str) -> Option<String> {
    let wanted: BTreeSet<String> = specs
        .iter()
        .flat_map(|spec| spec.filter.values(name))
        .map(|value| normalize_name(&value))
        .collect();
    let is_missed = |cell: &&String| {
        !wanted.contains(&normalize_name(cell)) && listed(cell).any(|part| wanted.contains(&part))
    };
    let labels = column.labels();
    Some(format!(
        "`where` matches whole cells, so it misses {:?} in `{name}`; to let an item fill any one of the values that it lists, use problem.roles",
        labels.names().iter().find(is_missed)?
    ))
}

/// A warning if two labels differ only in case or spaces, since one would slip past a limit.
fn near_twins(column: &Column) -> Option<String> {
    let (labels, mut seen) = (column.labels(), HashMap::new());
    let twin = |label| Some((seen.insert(normalize_name(label), label)?, label));
    let (first, second) = labels.names().iter().map(String::as_str).find_map(twin)?;
    Some(format!(
        "`{}` has both {first:?} and {second:?}, which the limits take as different; if they are \
         one, spell them alike",
        column.name()
    ))
}

/// A column's name and its numbers.
type Numbers<'a> = (&'a str, Cow<'a, [f64]>);

/// A row, and its item's position unless it is unavailable.
type Member = (usize, Option<usize>);

enum Bound<'a> {
    Value(f64),
    Column(Numbers<'a>),
}

struct Reader<'a> {
    /// The limit's place in the config, from 1.
    number: usize,
    spec: &'a LimitSpec,
    table: &'a Table,
    /// Whether each row meets `where`.
    counts: Vec<bool>,
    weights: Option<Numbers<'a>>,
    per: Option<(&'a str, Labels)>,
    lower: Bound<'a>,
    upper: Bound<'a>,
}

impl<'a> Reader<'a> {
    fn new(
        number: usize,
        spec: &'a LimitSpec,
        table: &'a Table,
        counts: Vec<bool>,
    ) -> Result<Self> {
        let at = format!("problem.limits: limit {number}");
        let numbers = |name: &'a str| Ok::<_, Error>((name, table.column(name)?.numbers()?));
        let bound = |setting: &'a Option<Setting<f64>>, open| match setting {
            None => Ok(Bound::Value(open)),
            Some(Setting::Value(value)) if value.is_finite() => Ok(Bound::Value(*value)),
            Some(Setting::Column { column }) => numbers(column).map(Bound::Column),
            Some(_) => invalid!("{at} needs finite numbers or {{ column = \"name\" }} as bounds"),
        };
        let (lower, upper) = match (&spec.min, &spec.max, &spec.exactly) {
            (None, None, None) => invalid!("{at} has no bound; give it `min`, `max` or `exactly`"),
            (None, None, exactly) => (exactly, exactly),
            (Some(Setting::Value(min)), Some(Setting::Value(max)), None) if min > max => {
                invalid!("{at} has min = {min} above max = {max}; swap them")
            }
            (min, max, None) => (min, max),
            _ => invalid!("{at} has `exactly` beside `min` or `max`; remove one"),
        };
        let labels = |name: &'a str| Ok::<_, Error>((name, table.column(name)?.labels()));
        Ok(Self {
            weights: spec.sum.as_deref().map(numbers).transpose()?,
            per: spec.per.as_deref().map(labels).transpose()?,
            lower: bound(lower, f64::NEG_INFINITY)?,
            upper: bound(upper, f64::INFINITY)?,
            number,
            spec,
            table,
            counts,
        })
    }

    /// The rows that count, by their value of `per`. A group whose items are all unavailable is
    /// still there, so that a job that nobody can do is a conflict and is not just left undone.
    fn groups(&self, group: &Group) -> Result<BTreeMap<Option<&str>, Vec<Member>>> {
        let available = group.rows.iter().enumerate().map(|(item, &row)| (row, Some(item)));
        let members = available.chain(group.unavailable.iter().map(|member| (member.0, None)));
        let members = members.filter(|member| self.counts[member.0]);
        let Some((column, labels)) = &self.per else {
            return Ok([(None, members.collect())].into());
        };
        let mut groups = BTreeMap::<_, Vec<Member>>::new();
        for (row, item) in members {
            match labels.names()[labels.codes()[row] as usize].as_str() {
                "" if item.is_some() => return Err(self.missing(column, row)),
                "" => {}
                label => groups.entry(Some(label)).or_default().push((row, item)),
            }
        }
        Ok(groups)
    }

    fn constraint(
        &self,
        group: &Group,
        label: Option<&str>,
        members: &[Member],
    ) -> Result<Constraint> {
        let weight = |row: usize| match &self.weights {
            None => Ok(1.0),
            Some((name, weights)) if weights[row].is_nan() => Err(self.missing(name, row)),
            Some((_, weights)) => Ok(weights[row]),
        };
        let terms = members.iter().filter_map(|&(row, item)| Some((item?, row)));
        let terms = terms.map(|(item, row)| Ok((item, weight(row)?))).collect::<Result<_>>()?;
        let lower = self.value(&self.lower, group, label, members, f64::min)?;
        let upper = self.value(&self.upper, group, label, members, f64::max)?;
        let [lower, upper] = match group.share {
            Some(share)
                if self.spec.sum.is_some()
                    || lower.fract().abs() > 0.0
                    || upper.fract().abs() > 0.0 =>
            {
                [lower * share, upper * share]
            }
            Some(_) if lower == upper => [group.scaled(lower); 2],
            Some(share) => [(lower * share).floor(), (upper * share).ceil()],
            None => [lower, upper],
        };
        Ok(Constraint { name: self.name(label, lower, upper), terms, lower, upper })
    }

    /// The one value that `members` have for `bound`. If `where` leaves none, it is the `loosest`
    /// in the instance, since the bound may be the instance's or belong to other items.
    fn value(
        &self,
        bound: &Bound,
        group: &Group,
        label: Option<&str>,
        members: &[Member],
        loosest: fn(f64, f64) -> f64,
    ) -> Result<f64> {
        let (name, numbers) = match bound {
            Bound::Value(value) => return Ok(*value),
            Bound::Column(column) => column,
        };
        let rows = || members.iter().map(|member| member.0);
        let mut filled = rows().filter(|&row| !numbers[row].is_nan());
        let value = match filled.next() {
            Some(row) => numbers[row],
            None if members.is_empty() => {
                group.all().map(|(row, _)| numbers[row]).fold(f64::NAN, loosest)
            }
            None => f64::NAN,
        };
        if value.is_nan() {
            return Err(self.missing(name, rows().next().unwrap_or(group.rows[0])));
        }
        let Some(row) = filled.find(|&row| numbers[row] != value) else { return Ok(value) };
        let (place, number, id) = (self.table.place(row), self.number, &group.id);
        match self.spec.per.as_ref().zip(label) {
            Some((per, label)) => invalid!(
                "{place}: `{name}` changes within `{per}` {label:?} of instance `{id}`, and limit \
                 {number} needs one value; give all those rows the same"
            ),
            None => invalid!(
                "{place}: `{name}` changes within instance `{id}`, and limit {number} needs one \
                 value; give all its rows the same, or give the limit a `per`"
            ),
        }
    }

    /// Such as ``limit 3 (at most 3 with `club` "ARS")``.
    fn name(&self, label: Option<&str>, lower: f64, upper: f64) -> String {
        let bounds = match (lower.is_finite(), upper.is_finite()) {
            _ if lower == upper => format!("exactly {upper}"),
            (true, true) => format!("{lower} to {upper}"),
            (true, false) => format!("at least {lower}"),
            (false, _) => format!("at most {upper}"),
        };
        let total = self.spec.sum.as_ref().map_or("in all".into(), |sum| format!("of `{sum}`"));
        let per =
            self.spec.per.as_ref().zip(label).map(|(per, label)| format!("`{per}` {label:?}"));
        let items: Vec<String> = per.into_iter().chain(self.spec.filter.conditions()).collect();
        match (&items[..], &self.spec.sum) {
            ([], _) => format!("limit {} ({bounds} {total})", self.number),
            (_, None) => format!("limit {} ({bounds} with {})", self.number, items.join(" and ")),
            _ => format!("limit {} ({bounds} {total} with {})", self.number, items.join(" and ")),
        }
    }

    fn missing(&self, column: &str, row: usize) -> Error {
        let (place, number) = (self.table.place(row), self.number);
        Error::Invalid(format!(
            "{place}: `{column}` is missing, and limit {number} needs it; fill it in"
        ))
    }
}
