//! Why a model decides as it does. Nothing here depends on the kind of predictor.

pub(crate) mod importance;
mod reasons;

use datasets::{Instance, Schema};
use pto_train::{Forecaster, Model};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Result;

/// What to expect of one item, and why it stands where it does.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Explanation {
    /// Its expected target; none if the model has no forecaster.
    pub forecast: Option<f64>,
    /// The lower end of the forecast's 80% interval.
    pub low: Option<f64>,
    /// The upper end.
    pub high: Option<f64>,
    /// At most three columns, the weightiest first.
    pub reasons: Vec<Reason>,
}

/// A column that moved an item against the others of its instance.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reason {
    /// Its name, or `past NAME` for its earlier values.
    pub column: String,
    /// How much higher the item's prediction is than with the other items' values in that column.
    pub effect: f64,
}

/// An explanation for each item of each of `instances`, on the current rayon pool.
pub(crate) fn explain(
    (model, forecaster): (&Model, Option<&Forecaster>),
    schema: &Schema,
    instances: &[&Instance],
) -> Result<Vec<Vec<Explanation>>> {
    let sources = schema.sources();
    let bare = |reasons| Explanation { reasons, ..Explanation::default() };
    // Loading the weights can cost far more than predicting one instance, so each thread does it once.
    let of_some = |instances: &[&Instance]| -> Result<Vec<Vec<Explanation>>> {
        let mut predict = model.predictor()?;
        let mut predict = |instance: &Instance| Ok(model.per_item(&predict(instance)?));
        let of_one = |instance: &&Instance| {
            let reasons = reasons::of_items(&mut predict, &sources, instance)?;
            Ok(reasons.into_iter().map(bare).collect())
        };
        instances.iter().map(of_one).collect()
    };
    let share = instances.len().div_ceil(rayon::current_num_threads()).max(1);
    let all: Vec<_> = instances.par_chunks(share).map(of_some).collect::<Result<_>>()?;
    let mut all: Vec<Vec<Explanation>> = all.into_iter().flatten().collect();
    if let Some(forecaster) = forecaster {
        let intervals = forecaster.forecast(instances.iter().copied())?.concat();
        for (item, interval) in all.iter_mut().flatten().zip(intervals) {
            (item.forecast, item.low, item.high) =
                (Some(interval.forecast), Some(interval.low), Some(interval.high));
        }
    }
    Ok(all)
}
