//! Fitting an encoding to the training data.

use std::collections::BTreeSet;

use super::context::Context;
use super::distributions::Distributions;
use super::effects::Effects;
use super::ramps::Ramps;
use super::{Encoding, EncodingOptions, HistoryUse, Scaled, check_width};
use crate::error::invalid;
use crate::features::moments::Moments;
use crate::{Result, Scenario};

/// Below this share of non-zero values, a column is left uncentred and a wide matrix is stored sparse.
const SPARSE: f64 = 0.2;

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
        // The targets' own past is standardised already.
        let distributions = Distributions::fit(train, options);
        let history = match options.history {
            HistoryUse::All if distributions.is_some() => HistoryUse::Relative,
            history => history,
        };
        let (read, plain) =
            (history.sources(&first.instance), HistoryUse::None.sources(&first.instance));
        let widths = first.instance.history_widths;
        let scores = plain.end + widths.relative..raw_width - widths.levels;
        for (source, survey) in
            surveys.iter().enumerate().filter(|surveyed| read.contains(&surveyed.0))
        {
            let Some(spread) = survey.moments.spread() else { continue };
            let (mean, share) = (survey.moments.mean, survey.non_zero / survey.moments.count);
            if share < SPARSE {
                // Zeros stay zeros, and the other values come out near 1 however rare they are.
                let scale = (spread.hypot(mean)) / share.sqrt();
                columns.push(Scaled { source, mean, shift: 0.0, scale });
                density += share;
            } else {
                // With one instance, its z-scores are the scaled features themselves.
                if options.context
                    && survey.varies_within
                    && train.len() > 1
                    && !scores.contains(&source)
                {
                    context.columns.push(columns.len());
                    context.own_only += usize::from(!plain.contains(&source));
                }
                columns.push(Scaled { source, mean, shift: mean, scale: spread });
                density += 1.0;
            }
        }
        let numbers =
            columns.iter().filter(|column| options.ramps && plain.contains(&column.source));
        let ramps = Ramps::fit(
            train,
            &numbers.map(|column| (column.source, column.mean)).collect::<Vec<_>>(),
        );
        let effects = match options.history {
            HistoryUse::MeansAlone if first.instance.has_history() => Vec::new(),
            _ => Effects::fit(train, options.items, options.embeddings),
        };
        let differ = |Scenario { instance, .. }: &Scenario| {
            let differ = |category: &Effects| {
                (1..instance.items().len())
                    .any(|at| category.level(instance, at) != category.level(instance, 0))
            };
            effects.iter().any(differ)
        };
        let alike =
            !surveys[read].iter().any(|survey| survey.varies_within) && !train.iter().any(differ);
        let per_item = options.per_item.unwrap_or(alike) && distributions.is_none();
        context.ordered = options.context && options.ordered && !(per_item && alike);
        let named =
            train.iter().filter(|_| per_item).flat_map(|scenario| scenario.instance.items());
        let heads = named.map(|name| &**name).collect::<BTreeSet<_>>();

        let costs = Moments::of(train.iter().flat_map(|scenario| scenario.truth.costs()).copied());
        let unit = costs.spread().unwrap_or(if costs.mean == 0.0 { 1.0 } else { costs.mean.abs() });
        let mut encoding = Self {
            raw_width,
            sparse: false,
            columns,
            context,
            heads: heads.into_iter().map(String::from).collect(),
            sense: first.truth.sense(),
            unit,
            mean_cost: if distributions.is_some() { 0.0 } else { costs.mean / unit },
            distributions,
            ramps,
            effects,
            robust: options.ramps,
            keeps_missing: options.keeps_missing,
        };
        let dense = encoding.dense_width() - encoding.columns.len() + encoding.effects.len();
        let width = encoding.width() as f64;
        encoding.sparse = width >= 32.0 && density + (dense as f64) < SPARSE * width;
        Ok(encoding)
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
