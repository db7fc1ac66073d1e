//! The inputs for a problem that decides from distributions: a row for each quantity of each item,
//! whose outputs count from the item's own level in units of its own spread.

use std::collections::BTreeMap;

use pto_solvers::{LEVELS, Quantity};
use serde::{Deserialize, Serialize};

use super::input::Norm;
use super::{EncodingOptions, HistoryUse};
use crate::features::standardised::WIDTH;
use crate::time::REPEAT;
use crate::{Instance, Scenario};

/// An item's spread is pulled towards that of all items as by this many rows.
const PRIOR_ROWS: f64 = 0.5;

/// What training showed of the targets.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Distributions {
    pub(super) quantities: Vec<Quantity>,
    /// The outputs of each row: one for each level, or a single one.
    pub(super) outputs: usize,
    /// Whether each target's past ends an item's features.
    has_history: bool,
    /// Each target's mean and its mean distance from that,
    overall: Vec<[f64; 2]>,
    /// and without history the same for each item of each series.
    by_item: BTreeMap<String, Vec<[f64; 2]>>,
}

/// The mean of `values`, and their distances from it added up.
fn centre(values: &[f64]) -> [f64; 2] {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    [mean, values.iter().map(|value| (value - mean).abs()).sum()]
}

/// What tells `item` from that of another series.
fn name(instance: &Instance, item: &str) -> String {
    format!("{}\n{}", instance.series().unwrap_or_default(), item.trim_end_matches(REPEAT))
}

impl Distributions {
    /// None unless the problem of `train` has quantities.
    pub(super) fn fit(train: &[Scenario], options: EncodingOptions) -> Option<Self> {
        let Scenario { instance, truth, .. } =
            train.first().filter(|first| !first.truth.quantities().is_empty())?;
        let (targets, has_history) =
            (truth.targets(), instance.has_history() && options.history != HistoryUse::None);
        let (mut all, mut of_items) =
            (vec![Vec::new(); targets], BTreeMap::<String, Vec<Vec<f64>>>::new());
        for Scenario { instance, truth, .. } in train {
            for (item, values) in instance.items().iter().zip(truth.values().chunks(targets)) {
                all.iter_mut().zip(values).for_each(|(all, &value)| all.push(value));
                if instance.is_named && !has_history {
                    let of_item = of_items
                        .entry(name(instance, item))
                        .or_insert_with(|| vec![Vec::new(); targets]);
                    of_item.iter_mut().zip(values).for_each(|(all, &value)| all.push(value));
                }
            }
        }
        let norm = |values: &Vec<f64>| match centre(values) {
            [mean, distances] if distances > 0.0 => [mean, distances / values.len() as f64],
            [mean, _] => [mean, if mean == 0.0 { 1.0 } else { mean.abs() }],
        };
        let overall: Vec<[f64; 2]> = all.iter().map(norm).collect();
        let pulled = |(values, overall): (&Vec<f64>, &[f64; 2])| {
            let [mean, distances] = centre(values);
            [mean, (distances + PRIOR_ROWS * overall[1]) / (values.len() as f64 + PRIOR_ROWS)]
        };
        let by_item = of_items.iter().map(|(item, values)| {
            (item.clone(), values.iter().zip(&overall).map(pulled).collect())
        });
        Some(Self {
            quantities: truth.quantities().into(),
            outputs: if options.single_output { 1 } else { LEVELS.len() },
            by_item: by_item.collect(),
            has_history,
            overall,
        })
    }

    /// The columns that it adds to a row.
    pub(super) fn width(&self) -> usize {
        let marks = if self.quantities.len() > 1 { self.quantities.len() } else { 0 };
        marks + if self.has_history { WIDTH } else { 2 }
    }

    pub(super) fn is_consistent(&self, raw_width: usize) -> bool {
        let targets = self.overall.len();
        self.quantities.iter().all(|quantity| quantity.target < targets)
            && !self.quantities.is_empty()
            && [1, LEVELS.len()].contains(&self.outputs)
            && self.by_item.values().all(|norms| norms.len() == targets)
            && (!self.has_history || raw_width >= targets * WIDTH)
    }

    /// Appends the columns of `item` and the quantity at this `position` to `row`, and gives what its
    /// outputs count from, in multiples of `unit`.
    pub(super) fn append(
        &self,
        instance: &Instance,
        (item, position): (usize, usize),
        unit: f64,
        row: &mut Vec<f32>,
    ) -> Norm {
        let Quantity { target, .. } = self.quantities[position];
        let named = (!self.by_item.is_empty())
            .then(|| self.by_item.get(&name(instance, &instance.items()[item])))
            .flatten();
        let [mut level, mut spread] = named.unwrap_or(&self.overall)[target];
        if self.has_history {
            let end = (item + 1) * instance.width() - (self.overall.len() - 1 - target) * WIDTH;
            let (scores, norm) = instance.features()[end - WIDTH..end].split_at(WIDTH - 2);
            row.extend(scores.iter().map(|&score| libm::asinhf(1.5 * score as f32)));
            if !norm[0].is_nan() {
                (level, spread) = (norm[0], norm[1]);
            }
        }
        let weight = spread / self.overall[target][1];
        row.extend(
            [libm::log(weight).clamp(-8.0, 8.0) / 2.0, libm::asinh(level / spread) - 1.0]
                .map(|number| number as f32),
        );
        let marks = (0..self.quantities.len()).filter(|_| self.quantities.len() > 1);
        row.extend(marks.map(|at| f32::from(at == position)));
        Norm { level: level / unit, spread: spread / unit, weight }
    }
}
