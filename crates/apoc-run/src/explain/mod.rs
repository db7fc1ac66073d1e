//! Why a model decides as it does. Nothing here depends on the kind of predictor.

pub(crate) mod importance;
mod reasons;

use datasets::{Instance, Schema};
use pto_train::{Forecaster, Interval, Model};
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

impl Explanation {
    /// That of a target that is known.
    pub(crate) fn of_known(value: f64) -> Self {
        Self { forecast: Some(value), low: Some(value), high: Some(value), reasons: Vec::new() }
    }
}

/// The forecast of each item of each of `instances`, without reasons.
pub(crate) fn forecast(
    (model, forecaster): (&Model, Option<&Forecaster>),
    instances: &[&Instance],
) -> Result<Vec<Vec<Explanation>>> {
    let intervals: Vec<Vec<Interval>> = match forecaster {
        Some(forecaster) => forecaster.forecast(instances.iter().copied())?,
        None if model.encoding().quantities().is_empty() => Vec::new(),
        None => model
            .predict(instances.iter().copied())?
            .iter()
            .filter_map(|all| model.intervals(all))
            .collect(),
    };
    let of_items = |(at, instance): (usize, &&Instance)| {
        let Some(intervals) = intervals.get(at) else {
            return vec![Explanation::default(); instance.items().len()];
        };
        // A demand has a stake, and is never below 0.
        let is_demand = instance.problems().iter().any(|problem| problem.stake(0).is_some());
        let shown = |value: f64| Some(if is_demand { value.max(0.0) } else { value });
        let explained = |interval: &Interval| Explanation {
            forecast: shown(interval.forecast),
            low: shown(interval.low),
            high: shown(interval.high),
            reasons: Vec::new(),
        };
        intervals.iter().map(explained).collect()
    };
    Ok(instances.iter().enumerate().map(of_items).collect())
}

/// The same with reasons, on the current rayon pool.
pub(crate) fn explain(
    (model, forecaster): (&Model, Option<&Forecaster>),
    schema: &Schema,
    instances: &[&Instance],
) -> Result<Vec<Vec<Explanation>>> {
    let (sources, mut all) = (schema.sources(), forecast((model, forecaster), instances)?);
    // Loading the weights can cost far more than predicting one instance, so each thread does it once.
    let add_reasons =
        |(instances, explanations): (&[&Instance], &mut [Vec<Explanation>])| -> Result<()> {
            let mut predict = model.predictor()?;
            let mut predict = |instance: &Instance| Ok(model.per_item(&predict(instance)?));
            for (instance, explanations) in instances.iter().zip(explanations) {
                let reasons = reasons::of_items(&mut predict, &sources, instance)?;
                explanations
                    .iter_mut()
                    .zip(reasons)
                    .for_each(|(item, reasons)| item.reasons = reasons);
            }
            Ok(())
        };
    let share = instances.len().div_ceil(rayon::current_num_threads()).max(1);
    instances.par_chunks(share).zip(all.par_chunks_mut(share)).try_for_each(add_reasons)?;
    Ok(all)
}
