use serde::{Deserialize, Serialize};

use crate::error::invalid;
use crate::table::{Column, Table};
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
    expecting = "expected three shares, like [0.7, 0.1, 0.2], or the name of a column"
)]
#[non_exhaustive]
pub enum Split {
    /// Train, validation and test, oldest first: shares that sum to 1, or instance counts.
    Shares([f64; 3]),
    /// A column that holds `train`, `validation` or `test`.
    Column(String),
}

impl Default for Split {
    fn default() -> Self {
        Self::Shares([0.7, 0.1, 0.2])
    }
}

impl Split {
    /// Which of `instances` [`Splits::new`] will put in the training part.
    pub(crate) fn trains_on(
        &self,
        instances: &[&Instance],
        schema: &Schema,
        table: &Table,
    ) -> Result<Vec<bool>> {
        match self {
            _ if is_by_trip(schema) => {
                let trains = |&trip: &usize| schema.trips[trip].fold == Some(Fold::Train);
                Ok(instances.iter().map(|instance| instance.trips().iter().any(trains)).collect())
            }
            Self::Shares(shares) => {
                let [end, _] = cuts(*shares, instances.len())?;
                Ok((0..instances.len()).map(|position| position < end).collect())
            }
            Self::Column(name) => {
                let column = table.column(name)?;
                let folds = folds(table, column)?;
                let trains =
                    |own: &&Instance| Ok(fold_of(own, &folds, table, column)? == Fold::Train);
                instances.iter().map(trains).collect()
            }
        }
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
        let count = scenarios.len();
        let splits = match split {
            _ if is_by_trip(schema) => Self::by_trip(&scenarios, schema),
            Split::Shares(shares) => Self::by_shares(scenarios, *shares)?,
            Split::Column(name) => {
                let table = &schema.arrange(table)?;
                Self::by_column(scenarios, table, table.column(name)?)?
            }
        };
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

    fn by_column(scenarios: Vec<Scenario>, table: &Table, column: &Column) -> Result<Self> {
        let folds = folds(table, column)?;
        let mut splits = Self::default();
        for scenario in scenarios {
            splits.part(fold_of(&scenario.instance, &folds, table, column)?).push(scenario);
        }
        Ok(splits)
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
