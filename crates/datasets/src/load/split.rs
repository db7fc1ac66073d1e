use serde::{Deserialize, Serialize};

use crate::describe::fold::folds;
use crate::error::invalid;
use crate::table::{Column, Table};
use crate::time::calendar::starts_of_times;
use crate::time::parse_local;
use crate::time::when::When;
use crate::{Fold, Instance, Result, Schema};

/// How to divide the instances.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "expected three shares, like [0.7, 0.1, 0.2], the first validation and the first test \
                 instance, like [\"2016-01-01\", \"2017-01-01\"], or the name of a column"
)]
#[non_exhaustive]
pub enum Split {
    /// Train, validation and test, oldest first: shares that sum to 1, or instance counts.
    Shares([f64; 3]),
    /// A column that holds `train`, `validation` or `test`.
    Column(String),
    /// Where the validation part starts, and where the test part does: two dates or two ids.
    #[serde(deserialize_with = "texts_or_numbers")]
    From([String; 2]),
}

fn texts_or_numbers<'de, D: serde::Deserializer<'de>>(
    from: D,
) -> std::result::Result<[String; 2], D::Error> {
    Ok(<[crate::NodeName; 2]>::deserialize(from)?.map(|name| name.0))
}

impl Default for Split {
    fn default() -> Self {
        Self::Shares([0.7, 0.1, 0.2])
    }
}

impl Split {
    /// The part of each of `instances`, which came from the arranged `table`. With folds on the
    /// trips, it is the first part that any of the instance's trips is in.
    pub(super) fn folds(
        &self,
        instances: &[&Instance],
        schema: &Schema,
        table: &Table,
    ) -> Result<Vec<Fold>> {
        let ends = match self {
            _ if schema.is_split_by_trip() => {
                let first = |instance: &&Instance| {
                    let has = |fold: &Fold| {
                        instance
                            .trips()
                            .iter()
                            .any(|&trip| schema.trips()[trip].fold == Some(*fold))
                    };
                    [Fold::Train, Fold::Validation].into_iter().find(has).unwrap_or(Fold::Test)
                };
                return Ok(instances.iter().map(first).collect());
            }
            Self::Column(name) => {
                let column = table.column(name)?;
                let folds = folds(table, column)?;
                return instances
                    .iter()
                    .map(|instance| fold_of(instance, &folds, table, column))
                    .collect();
            }
            Self::Shares(shares) => cuts_in_time(*shares, instances)?,
            Self::From(starts) => cuts_at(starts, instances, table)?,
        };
        let fold = |position| match ends.partition_point(|&end| end <= position) {
            0 => Fold::Train,
            1 => Fold::Validation,
            _ => Fold::Test,
        };
        Ok((0..instances.len()).map(fold).collect())
    }
}

/// Where the training part and the validation part of `count` instances end.
pub(super) fn cuts(shares: [f64; 3], count: usize) -> Result<[usize; 2]> {
    let sum = shares.iter().sum::<f64>();
    let fits = (sum - 1.0).abs() < 1e-6 || sum == count as f64;
    if !fits || shares.iter().any(|&share| share < 0.0) {
        invalid!(
            "data.split is {shares:?}; give three shares that sum to 1, or three counts that \
             sum to the {count} instances"
        );
    }
    let [train, validation, test] = shares.map(|share| usize::from(share > 0.0));
    let cut = |share: f64| (share / sum * count as f64).round() as usize;
    let second = cut(shares[0] + shares[1]).min(count.saturating_sub(test)).max(count.min(2));
    Ok([cut(shares[0]).max(train).min(second.saturating_sub(validation)), second])
}

/// The position of the first of `whens` from `start` on, which is an id, a date or a number.
pub(super) fn position_of(start: &str, whens: &[&When]) -> Option<usize> {
    let whens = || whens.iter();
    let date = ["", "-01", "-01-01"].iter().find_map(|end| parse_local(&format!("{start}{end}")));
    let by_date = || whens().position(|when| when.date.zip(date).is_some_and(|(a, b)| a >= b));
    let by_number = || {
        let start = start.parse::<f64>().ok()?;
        whens().position(|when| {
            when.key.is_some_and(|key| when.name.parse() == Ok(key) && key >= start)
        })
    };
    whens().position(|when| *when.name == *start).or_else(by_date).or_else(by_number)
}

/// [`cuts`] for `instances`, of which those of one time stay together whatever their series.
fn cuts_in_time(shares: [f64; 3], instances: &[&Instance]) -> Result<[usize; 2]> {
    let starts =
        starts_of_times(&instances.iter().map(|instance| &instance.when).collect::<Vec<_>>());
    let ends = match shares.iter().sum::<f64>() {
        sum if sum > 1.5 && sum == instances.len() as f64 => {
            cuts(shares, instances.len())?.map(|end| starts.partition_point(|&start| start < end))
        }
        _ => cuts(shares, starts.len())?,
    };
    Ok(ends.map(|end| starts.get(end).copied().unwrap_or(instances.len())))
}

/// The positions of the first instances from each of `starts` on.
fn cuts_at(starts: &[String; 2], instances: &[&Instance], table: &Table) -> Result<[usize; 2]> {
    let whens: Vec<_> = instances.iter().map(|instance| &instance.when).collect();
    let find = |start: &String| {
        let name = |instance: Option<&&Instance>| {
            instance.map_or("".into(), |instance| instance.when.name.clone())
        };
        match position_of(start, &whens) {
            Some(position) => Ok(position),
            None => invalid!(
                "{}: data.split has `{start}`, but the instances run from `{}` to `{}`; give the \
                 first validation and the first test instance, by their ids or as dates like \
                 2024-03-31",
                table.name(),
                name(instances.first()),
                name(instances.last())
            ),
        }
    };
    let cuts = [find(&starts[0])?, find(&starts[1])?];
    if cuts[0] >= cuts[1] {
        invalid!(
            "{}: data.split starts the validation part at `{}` and the test part at `{}`, which \
             leaves no instance between them; give the earlier one first, or give three shares",
            table.name(),
            starts[0],
            starts[1]
        );
    }
    Ok(cuts)
}

/// The fold that all the rows of `instance` have in `folds`, which `column` holds.
fn fold_of(instance: &Instance, folds: &[Fold], table: &Table, column: &Column) -> Result<Fold> {
    let rows = instance.rows();
    if let Some(&row) = rows.iter().find(|&&row| folds[row] != folds[rows[0]]) {
        invalid!(
            "{}: `{}` changes within instance `{}`; put all its rows in one part",
            table.place(row),
            column.name(),
            instance.id()
        );
    }
    Ok(folds[rows[0]])
}
