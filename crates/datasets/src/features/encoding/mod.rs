//! Scaling and context: fitted on training data alone, and applied to any instance.

mod context;
mod input;
mod moments;

use std::collections::BTreeSet;

use pto_solvers::Sense;
use serde::{Deserialize, Serialize};

pub use input::{Input, Values};

use crate::error::invalid;
use crate::time::REPEAT;
use crate::{Instance, Result, Scenario};
use context::Context;
use moments::Moments;

/// Scaled features are cut to this many standard deviations, so that one wild cell stays finite.
const CLIP: f64 = 1e4;
/// A value this many standard deviations out is more likely in other units than true.
const FAR: f64 = 20.0;
/// Below this share of non-zero values, a column is left uncentred and a wide matrix is stored sparse.
const SPARSE: f64 = 0.2;

/// Choices for [`Encoding::fit`].
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct EncodingOptions {
    /// Adds features that place each item within its instance.
    pub context: bool,
    /// Whether the items form a sequence, so that context includes position and neighbours.
    pub ordered: bool,
    /// Gives each item its own output. By default, only when nothing else tells the items apart.
    pub per_item: Option<bool>,
}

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

/// What the training data shows of one raw feature.
#[derive(Clone, Default)]
struct Survey {
    moments: Moments,
    non_zero: f64,
    varies_within: bool,
}

impl Encoding {
    /// Fits the scaling of features and costs on `train`.
    pub fn fit(train: &[Scenario], options: EncodingOptions) -> Result<Self> {
        let Some(first) = train.first() else {
            invalid!("there is no training data; add instances")
        };
        let raw_width = first.instance.width();
        let surveys = survey(train, raw_width)?;
        let (mut columns, mut context, mut density) = (Vec::new(), Context::default(), 0.0);
        for (source, survey) in surveys.iter().enumerate() {
            let Some(spread) = survey.moments.spread() else { continue };
            let (mean, share) = (survey.moments.mean, survey.non_zero / survey.moments.count);
            if share < SPARSE {
                // Zeros stay zeros, and the other values come out near 1 however rare they are.
                let scale = (spread.hypot(mean)) / share.sqrt();
                columns.push(Scaled { source, mean, shift: 0.0, scale });
                density += share;
            } else {
                // With one instance, its z-scores are the scaled features themselves.
                if options.context && survey.varies_within && train.len() > 1 {
                    context.columns.push(columns.len());
                }
                columns.push(Scaled { source, mean, shift: mean, scale: spread });
                density += 1.0;
            }
        }
        let alike = !surveys.iter().any(|survey| survey.varies_within);
        let per_item = options.per_item.unwrap_or(alike);
        context.ordered = options.context && options.ordered && !(per_item && alike);
        let named =
            train.iter().filter(|_| per_item).flat_map(|scenario| scenario.instance.items());
        let heads = named.map(|name| &**name).collect::<BTreeSet<_>>();

        let costs = Moments::of(train.iter().flat_map(|scenario| scenario.truth.costs()).copied());
        let unit = costs.spread().unwrap_or(if costs.mean == 0.0 { 1.0 } else { costs.mean.abs() });
        let width = (columns.len() + context.width()) as f64;
        Ok(Self {
            raw_width,
            sparse: width >= 32.0 && density + (context.width() as f64) < SPARSE * width,
            columns,
            context,
            heads: heads.into_iter().map(String::from).collect(),
            sense: first.truth.sense(),
            unit,
            mean_cost: costs.mean / unit,
        })
    }

    /// The length of an input row. Without any feature, it is a single zero.
    pub fn width(&self) -> usize {
        (self.columns.len() + self.context.width()).max(1)
    }

    /// The number of outputs: one per known item, or one for all.
    pub fn heads(&self) -> usize {
        self.heads.len().max(1)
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
    #[doc(hidden)]
    pub fn is_consistent(&self) -> bool {
        self.columns.iter().all(|column| column.source < self.raw_width && column.scale > 0.0)
            && self.context.columns.iter().all(|&column| column < self.columns.len())
            && self.unit > 0.0
    }

    /// `instance` as a predictor's input.
    pub fn encode(&self, instance: &Instance) -> Result<Input> {
        check_width(instance, self.raw_width)?;
        let (items, width) = (instance.items().len(), self.width());
        let mut dense = vec![0.0; items * width];
        for (row, raw) in
            dense.chunks_mut(width).zip(instance.features().chunks(self.raw_width.max(1)))
        {
            for (cell, column) in row.iter_mut().zip(&self.columns) {
                let value =
                    if raw[column.source].is_nan() { column.mean } else { raw[column.source] };
                *cell = ((value - column.shift) / column.scale).clamp(-CLIP, CLIP) as f32;
            }
        }
        self.context.fill(&mut dense, width);
        // Items that all have the same features pass through the hidden layers once.
        if dense.chunks(width).all(|row| row == &dense[..width]) {
            dense = dense[..width].to_vec();
        }
        let rows = dense.len() / width;
        let values = if self.sparse {
            let non_zero =
                |row: &[f32]| (0..).zip(row.iter().copied()).filter(|e| e.1 != 0.0).collect();
            Values::Sparse(dense.chunks(width).map(non_zero).collect())
        } else {
            Values::Dense(dense)
        };
        Ok(Input { rows, width, items, values, heads: self.heads_of(instance)? })
    }

    /// The raw features in which `instance` has a value far from any that training saw.
    pub(crate) fn far_out(&self, instance: &Instance) -> impl Iterator<Item = usize> {
        let is_far = |column: &&Scaled| {
            let mut values = instance.features().iter().skip(column.source).step_by(self.raw_width);
            values.any(|value| (value - column.shift).abs() > FAR * column.scale)
        };
        self.columns.iter().filter(is_far).map(|column| column.source)
    }

    fn heads_of(&self, instance: &Instance) -> Result<Vec<u32>> {
        let find = |item: &str| self.heads.binary_search_by(|name| name.as_str().cmp(item));
        // The hour that a clock repeats may first come after training.
        let head = |item: &str| match find(item).or_else(|_| find(item.trim_end_matches(REPEAT))) {
            Ok(head) => Ok(head as u32),
            Err(_) => invalid!(
                "instance `{}`: item `{item}` is not in the training data, and this model has an \
                 output for each item; remove its row, or train with model.per_item = false",
                instance.id()
            ),
        };
        instance.items().iter().filter(|_| !self.heads.is_empty()).map(|item| head(item)).collect()
    }
}

fn survey(train: &[Scenario], width: usize) -> Result<Vec<Survey>> {
    let mut surveys = vec![Survey::default(); width];
    let mut firsts = vec![f64::NAN; width];
    for Scenario { instance, .. } in train {
        check_width(instance, width)?;
        firsts.fill(f64::NAN);
        for row in instance.features().chunks(width.max(1)) {
            for ((survey, first), &value) in surveys.iter_mut().zip(&mut firsts).zip(row) {
                if value.is_nan() {
                    continue;
                }
                if first.is_nan() {
                    *first = value;
                }
                survey.moments.add(value);
                survey.non_zero += f64::from(value != 0.0);
                survey.varies_within |= value != *first;
            }
        }
    }
    Ok(surveys)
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
