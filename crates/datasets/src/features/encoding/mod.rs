//! Scaling and context: fitted on training data alone, and applied to any instance.

mod context;
mod distributions;
mod effects;
mod fit;
mod input;
mod options;

mod ramps;

use std::sync::Arc;

use pto_solvers::{Quantity, Sense};
use serde::{Deserialize, Serialize};

pub use input::{Input, Norm, Values};
pub use options::{EncodingOptions, HistoryUse};

use crate::error::invalid;
use crate::time::REPEAT;
use crate::time::calendar::Calendar;
use crate::{Instance, Result, Scenario};
use context::Context;
use distributions::Distributions;
use effects::{Effects, Tally};

use ramps::Ramps;

/// Scaled features are cut to this many standard deviations, so that one outlier stays finite.
const CLIP: f64 = 1e4;
/// This share of the training instances goes without its drivers, since a history of targets alone has none.
const WITHOUT_DRIVERS: f64 = 1.0 / 6.0;
/// Its multiples fall evenly between whole numbers at any stride, so no series or weekday is singled out.
const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;

/// Turns instances into a predictor's inputs, and says what unit the costs are trained in.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Encoding {
    raw_width: usize,
    columns: Vec<Scaled>,
    context: Context,
    sparse: bool,
    /// The sorted names of the items that have their own output; empty when all share one.
    heads: Vec<String>,
    sense: Sense,
    unit: f64,
    mean_cost: f64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    ramps: Vec<Ramps>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    effects: Vec<Effects>,
    /// Whether scaled numbers pass through asinh.
    #[serde(default)]
    robust: bool,
    #[serde(default)]
    keeps_missing: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    distributions: Option<Distributions>,
}

/// A feature that varies in the training data.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Scaled {
    source: usize,
    /// Stands in for a missing value.
    mean: f64,
    shift: f64,
    scale: f64,
}

impl Encoding {
    /// The length of an input row. Without any feature, it is a single zero.
    ///
    /// A row holds the scaled features, their context, the categories' effects, the ramps, those of
    /// its distribution if it has one, and the columns of the embeddings.
    pub fn width(&self) -> usize {
        (self.dense_width() + self.effects.iter().map(Effects::width).sum::<usize>()).max(1)
    }

    /// The length of a row without the embeddings.
    fn dense_width(&self) -> usize {
        let ramps: usize = self.ramps.iter().map(Ramps::width).sum();
        self.columns.len()
            + self.context.width()
            + self.effects.len()
            + ramps
            + self.distributions.as_ref().map_or(0, Distributions::width)
    }

    /// The number of outputs: one per known item, or one for all.
    pub fn heads(&self) -> usize {
        self.heads.len().max(1)
    }

    /// The outputs of each item: one, or one for each quantile.
    pub fn quantiles(&self) -> usize {
        self.distributions.as_ref().map_or(1, |distributions| distributions.outputs)
    }

    /// What it forecasts as distributions, if anything.
    pub fn quantities(&self) -> &[Quantity] {
        self.distributions.as_ref().map_or(&[], |distributions| &distributions.quantities)
    }

    /// The sense of the problems that it was fitted on.
    pub fn sense(&self) -> Sense {
        self.sense
    }

    /// The standard deviation of the training targets. Costs are trained in multiples of it.
    pub fn unit(&self) -> f64 {
        self.unit
    }

    /// The mean training cost, in that unit.
    pub fn mean_cost(&self) -> f64 {
        self.mean_cost
    }

    /// Whether its parts fit together, which one read from a damaged file may not.
    pub fn is_consistent(&self) -> bool {
        self.columns.iter().all(|column| column.source < self.raw_width && column.scale > 0.0)
            && self.context.columns.iter().all(|&column| column < self.columns.len())
            && self.ramps.iter().all(|ramps| ramps.source < self.raw_width && ramps.is_consistent())
            && self.unit > 0.0
            && self
                .distributions
                .iter()
                .all(|distributions| distributions.is_consistent(self.raw_width))
    }

    /// `instance` as a predictor's input.
    pub fn encode(&self, instance: &Instance) -> Result<Input> {
        self.encode_after(instance, None)
    }

    /// The inputs of the scenarios that it was fitted on, which come oldest first. Each sees the
    /// categories' effects as the targets that are known when it is due show them.
    pub fn encode_training(&self, train: &[Scenario]) -> Result<Vec<Input>> {
        let delay = train.first().map_or(1, |scenario| scenario.instance.delay);
        let whens = train.iter().map(|scenario| &scenario.instance.when);
        let calendar = (delay > 1).then(|| Calendar::new(whens, delay));
        let (mut tallies, mut tallied) = (vec![Tally::default(); self.effects.len()], 0);
        let mut inputs = Vec::with_capacity(train.len());
        // The series of one date are decided together.
        for together in train.chunk_by(|a, b| a.instance.when.name == b.instance.when.name) {
            let due = inputs.len()..inputs.len() + together.len();
            let known = calendar.as_ref().map_or(due.start, |calendar| calendar.known(&due));
            for scenario in train.iter().take(known).skip(tallied) {
                for (effects, tally) in self.effects.iter().zip(&mut tallies) {
                    effects.add(tally, scenario);
                }
                tallied += 1;
            }
            for scenario in together {
                let is_blind = (inputs.len() as f64 * GOLDEN_RATIO).fract() < WITHOUT_DRIVERS;
                let blind = is_blind.then(|| scenario.instance.without_drivers()).flatten();
                inputs.push(
                    self.encode_after(
                        blind.as_ref().unwrap_or(&scenario.instance),
                        Some(&tallies),
                    )?,
                );
            }
        }
        Ok(inputs)
    }

    fn encode_after(&self, instance: &Instance, tallies: Option<&[Tally]>) -> Result<Input> {
        check_width(instance, self.raw_width)?;
        let (each, mut norms) = (self.quantities().len().max(1), Vec::new());
        let (items, width) = (each * instance.items().len(), self.width());
        let (scaled, narrow) = self.scaled(instance);
        let (mut dense, mut sparse, mut row) = (Vec::new(), Vec::new(), Vec::new());
        let mut ones = Vec::new();
        dense.reserve_exact(if self.sparse { 0 } else { items * width });
        for (item, quantity) in (0..items).map(|at| (at / each, at % each)) {
            row.clear();
            ones.clear();
            row.extend_from_slice(&scaled[item * narrow..][..narrow]);
            let mut start = self.dense_width();
            for (at, effects) in self.effects.iter().enumerate() {
                let level = effects.level(instance, item);
                row.push(effects.effect(level, tallies.map(|tallies| &tallies[at])));
                ones.extend(effects.column(level).map(|column| start + column));
                start += effects.width();
            }
            let raw = &instance.features()[item * self.raw_width..];
            self.ramps.iter().for_each(|ramps| ramps.append(raw, &mut row));
            if let Some(distributions) = &self.distributions {
                norms.push(distributions.append(instance, (item, quantity), self.unit, &mut row));
            }
            if self.sparse {
                let non_zero = (0..).zip(row.iter().copied()).filter(|entry| entry.1 != 0.0);
                let entries = non_zero.chain(ones.iter().map(|&column| (column as u32, 1.0)));
                sparse.push(entries.collect::<Box<[_]>>().into_vec());
            } else {
                row.resize(width, 0.0);
                ones.iter().for_each(|&column| row[column] = 1.0);
                dense.extend_from_slice(&row);
            }
        }
        // Items that all have the same features pass through the hidden layers once.
        let are_same = norms.is_empty()
            && dense.chunks(width).all(|row| row == &dense[..width])
            && sparse.iter().all(|row| *row == sparse[0]);
        let rows = if are_same { 1 } else { items };
        let values = match (self.sparse, are_same) {
            (true, true) => Values::Sparse(sparse[..1].to_vec()),
            (true, false) => Values::Sparse(sparse),
            (false, true) => Values::Dense(dense[..width].to_vec()),
            (false, false) => Values::Dense(dense),
        };
        Ok(Input {
            rows,
            width,
            items,
            values,
            heads: self.heads_of(instance)?,
            quantiles: self.quantiles(),
            norms,
        })
    }

    /// Each item's scaled features and their context, and how many numbers that is per item.
    fn scaled(&self, instance: &Instance) -> (Vec<f32>, usize) {
        let width = self.columns.len() + self.context.width();
        let mut rows = vec![0.0; instance.items().len() * width];
        if width == 0 {
            return (rows, width);
        }
        let raw = instance.features().chunks(self.raw_width.max(1));
        for (row, raw) in rows.chunks_mut(width).zip(raw) {
            for (cell, column) in row.iter_mut().zip(&self.columns) {
                let is_filled = raw[column.source].is_nan() && !self.keeps_missing;
                let value = if is_filled { column.mean } else { raw[column.source] };
                let value = ((value - column.shift) / column.scale).clamp(-CLIP, CLIP);
                *cell = if self.robust { libm::asinh(value) } else { value } as f32;
            }
        }
        self.context.fill(&mut rows, width);
        (rows, width)
    }

    fn heads_of(&self, instance: &Instance) -> Result<Vec<u32>> {
        let find = |item: &str| self.heads.binary_search_by(|name| name.as_str().cmp(item));
        // The hour that a clock repeats may first come after training.
        let known = |item: &str| find(item).or_else(|_| find(item.trim_end_matches(REPEAT)));
        // So may the numbers that it adds to a day, which stand for the day's last hour.
        let (items, count) = (instance.items(), self.heads.len());
        let is_long_day =
            instance.when.date.is_some() && count >= 24 && items.len() == count + count / 24;
        let added = |at: usize| {
            (is_long_day && at >= count).then(|| known(&items[at - count / 24]).ok())?
        };
        let head = |(at, item): (usize, &Arc<str>)| match known(item).ok().or_else(|| added(at)) {
            Some(head) => Ok(head as u32),
            None => invalid!(
                "instance `{}`: item `{item}` is not in the training data, and this model has an \
                 output for each item; remove its row, or train with model.per_item = false",
                instance.id()
            ),
        };
        items.iter().enumerate().filter(|_| count > 0).map(head).collect()
    }
}

fn check_width(instance: &Instance, width: usize) -> Result<()> {
    if instance.width() != width {
        invalid!(
            "instance `{}` has {} features per item where training had {width}; give the same features",
            instance.id(),
            instance.width()
        );
    }
    Ok(())
}
