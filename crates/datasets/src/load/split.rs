use serde::{Deserialize, Serialize};

use crate::arrange::group::When;
use crate::error::invalid;
use crate::table::{Column, Table};
use crate::time::parse_local;
use crate::{Instance, Result, Scenario, Schema};

/// A part of the split.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fold {
    /// Fits the weights.
    Train,
    /// Chooses between models.
    Validation,
    /// Only ever reported on.
    Test,
}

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
    pub(crate) fn folds(
        &self,
        instances: &[&Instance],
        schema: &Schema,
        table: &Table,
    ) -> Result<Vec<Fold>> {
        let ends = match self {
            _ if is_by_trip(schema) => {
                let first = |instance: &&Instance| {
                    let has = |fold: &Fold| {
                        instance.trips().iter().any(|&trip| schema.trips[trip].fold == Some(*fold))
                    };
                    [Fold::Train, Fold::Validation].into_iter().find(has).unwrap_or(Fold::Test)
                };
                return Ok(instances.iter().map(first).collect());
            }
            Self::Column(name) => {
                let column = table.column(name)?;
                let folds = folds(table, column)?;
                return instances.iter().map(|own| fold_of(own, &folds, table, column)).collect();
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

fn is_by_trip(schema: &Schema) -> bool {
    schema.trips.iter().any(|trip| trip.fold.is_some())
}

/// Scenarios in their three parts. The test part may be empty.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Splits {
    /// Fits the weights and the scaling.
    pub train: Vec<Scenario>,
    /// Chooses between models.
    pub validation: Vec<Scenario>,
    /// Only ever reported on.
    pub test: Vec<Scenario>,
}

impl Splits {
    /// Divides `scenarios`, which `schema` read from `table`. Trips that carry a fold override `split`.
    pub fn new(
        scenarios: Vec<Scenario>,
        split: &Split,
        schema: &Schema,
        table: &Table,
    ) -> Result<Self> {
        let arranged = matches!(split, Split::Column(_)).then(|| schema.arrange(table));
        let arranged = arranged.transpose()?;
        let table = arranged.as_ref().map_or(table, |arranged| &arranged.table);
        let instances: Vec<_> = scenarios.iter().map(|scenario| &*scenario.instance).collect();
        let folds = split.folds(&instances, schema, table)?;
        Self::by_folds(scenarios, &folds, schema, table)
    }

    pub(crate) fn by_folds(
        scenarios: Vec<Scenario>,
        folds: &[Fold],
        schema: &Schema,
        table: &Table,
    ) -> Result<Self> {
        let (count, mut splits) = (scenarios.len(), Self::default());
        if is_by_trip(schema) {
            splits = Self::by_trip(&scenarios, schema);
        } else {
            scenarios.into_iter().zip(folds).for_each(|(own, &fold)| splits.part(fold).push(own));
        }
        if count == 1 && schema.columns.instance.is_empty() {
            invalid!(
                "{}: without data.instance the table is one decision, which `solve` can make but \
                 nothing can be learned from; set data.instance to the column that tells past \
                 decisions apart",
                table.name()
            );
        }
        for (part, name) in [(&splits.train, "training"), (&splits.validation, "validation")] {
            if part.is_empty() {
                invalid!(
                    "{}: the split of its {count} instances leaves none for {name}; \
                     add instances or change data.split",
                    table.name()
                );
            }
        }
        Ok(splits)
    }

    /// Divides `scenarios` in their order. A part with a share gets an instance if there are enough.
    pub fn by_shares(mut scenarios: Vec<Scenario>, shares: [f64; 3]) -> Result<Self> {
        let [first, second] = cuts(shares, scenarios.len())?;
        let (test, validation) = (scenarios.split_off(second), scenarios.split_off(first));
        Ok(Self { train: scenarios, validation, test })
    }

    fn by_trip(scenarios: &[Scenario], schema: &Schema) -> Self {
        let mut splits = Self::default();
        for scenario in scenarios {
            let trips = scenario.instance.trips();
            for fold in [Fold::Train, Fold::Validation, Fold::Test] {
                let own =
                    scenario.truth.select(|task| schema.trips[trips[task]].fold == Some(fold));
                splits.part(fold).extend(own.map(|truth| Scenario { truth, ..scenario.clone() }));
            }
        }
        splits
    }

    fn part(&mut self, fold: Fold) -> &mut Vec<Scenario> {
        match fold {
            Fold::Train => &mut self.train,
            Fold::Validation => &mut self.validation,
            Fold::Test => &mut self.test,
        }
    }
}

/// Where the training part and the validation part of `count` instances end.
fn cuts(shares: [f64; 3], count: usize) -> Result<[usize; 2]> {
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

/// The position of the first of `whens` at each time. The series of one date share a time.
pub(super) fn starts_of_times(whens: &[&When]) -> Vec<usize> {
    let is_first = |&at: &usize| {
        let own = whens[at];
        at == 0 || own.series.is_none() || own.name.is_empty() || own.name != whens[at - 1].name
    };
    (0..whens.len()).filter(is_first).collect()
}

/// The position of the first of `whens` from `start` on, which is an id, a date or a number.
pub(super) fn position_of(start: &str, whens: &[&When]) -> Option<usize> {
    let whens = || whens.iter();
    let date = ["", "-01", "-01-01"].iter().find_map(|end| parse_local(&format!("{start}{end}")));
    let by_date = || whens().position(|own| own.date.zip(date).is_some_and(|(a, b)| a >= b));
    let by_number = || {
        let start = start.parse::<f64>().ok()?;
        whens()
            .position(|own| own.key.is_some_and(|key| own.name.parse() == Ok(key) && key >= start))
    };
    whens().position(|own| *own.name == *start).or_else(by_date).or_else(by_number)
}

/// [`cuts`] for `instances`, of which those of one time stay together whatever their series.
fn cuts_in_time(shares: [f64; 3], instances: &[&Instance]) -> Result<[usize; 2]> {
    let starts = starts_of_times(&instances.iter().map(|own| &own.when).collect::<Vec<_>>());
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
        let name = |own: Option<&&Instance>| own.map_or("".into(), |own| own.when.name.clone());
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

/// Each row's fold.
pub(crate) fn folds(table: &Table, column: &Column) -> Result<Vec<Fold>> {
    let labels = column.labels();
    let parse = |name: &String| match name.to_lowercase().as_str() {
        "train" | "training" => Some(Fold::Train),
        "validation" | "valid" | "val" => Some(Fold::Validation),
        "test" => Some(Fold::Test),
        _ => None,
    };
    let of_code: Vec<_> = labels.names().iter().map(parse).collect();
    let fold = |(row, &code): (usize, &u32)| match of_code[code as usize] {
        Some(fold) => Ok(fold),
        None => invalid!(
            "{}: `{}` is `{}`; write train, validation or test",
            table.place(row),
            column.name(),
            labels.names()[code as usize]
        ),
    };
    labels.codes().iter().enumerate().map(fold).collect()
}
