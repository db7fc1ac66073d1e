//! Inputs as one byte per item and feature, which is all that growing a tree reads.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use datasets::Input;
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::columns;
use crate::Sample;

/// Quantiles need no more values than this.
const QUANTILE_VALUES: usize = 50_000;

/// What a feature's codes stand for.
pub(super) enum Coding {
    /// Code 0 is a missing value. Any other is 1 more than the count of edges below the value.
    Number { column: usize, edges: Vec<f32> },
    /// Two-valued columns, with their edges, of which no row has two high: a one-hot category. The
    /// code is the high one's place, counted from 1. They cost a histogram no more than one column.
    Flags(Vec<(usize, f32)>),
}

pub(super) struct Feature {
    pub(super) coding: Coding,
    /// One for each row.
    pub(super) codes: Vec<u8>,
}

impl Feature {
    /// The number of different codes.
    pub(super) fn bins(&self) -> usize {
        match &self.coding {
            Coding::Number { edges, .. } => edges.len() + 2,
            Coding::Flags(flags) => flags.len() + 1,
        }
    }

    /// Takes in a two-valued column, if it is high only where none of its own is.
    fn absorb(&mut self, column: usize, edge: f32, values: &[f32]) -> bool {
        let Coding::Flags(flags) = &mut self.coding else { return false };
        let Ok(flag_code) = u8::try_from(flags.len() + 1) else { return false };
        if self.codes.iter().zip(values).any(|(&code, &value)| code > 0 && value > edge) {
            return false;
        }
        flags.push((column, edge));
        let high = self.codes.iter_mut().zip(values).filter(|(_, value)| **value > edge);
        high.for_each(|(code, _)| *code = flag_code);
        true
    }
}

/// Some samples' items, one to a row.
pub(super) struct Binned {
    pub(super) features: Vec<Feature>,
    pub(super) rows: usize,
    /// Each input's first row, by its address. Holding the input keeps that address its own.
    starts: HashMap<usize, (usize, Arc<Input>)>,
}

impl Binned {
    /// Cuts each of the first `columns` into at most `bins` at the quantiles of `train`.
    pub(super) fn new(train: &[Sample], held_out: &[Sample], columns: usize, bins: usize) -> Self {
        let mut binned = Self { features: Vec::new(), rows: 0, starts: HashMap::new() };
        for sample in train.iter().chain(held_out) {
            binned.starts.insert(address(&sample.input), (binned.rows, sample.input.clone()));
            binned.rows += sample.input.items();
        }
        let train_rows = train.iter().map(|sample| sample.input.items()).sum();
        let mut values = Vec::with_capacity(binned.rows);
        for column in 0..columns {
            values.clear();
            for sample in train.iter().chain(held_out) {
                columns::append(&sample.input, column, &mut values);
            }
            binned.add(column, &values, train_rows, bins);
        }
        binned
    }

    /// Adds a column, unless its first `train_rows` values are all the same.
    pub(super) fn add(&mut self, column: usize, values: &[f32], train_rows: usize, bins: usize) {
        let train = &values[..train_rows];
        let (edges, has_gaps) = (edges(train, bins), train.iter().any(|value| value.is_nan()));
        match edges[..] {
            [] if !has_gaps => {}
            [edge] if !has_gaps => {
                if !self.features.last_mut().is_some_and(|last| last.absorb(column, edge, values)) {
                    let codes = values.iter().map(|&value| u8::from(value > edge)).collect();
                    self.features
                        .push(Feature { coding: Coding::Flags(vec![(column, edge)]), codes });
                }
            }
            _ => {
                let code = |&value: &f32| match value.is_nan() {
                    true => 0,
                    false => 1 + edges.partition_point(|&edge| edge < value) as u8,
                };
                let codes = values.iter().map(code).collect();
                self.features.push(Feature { coding: Coding::Number { column, edges }, codes });
            }
        }
    }

    /// The rows of `input`'s items, if it is one of those that were binned.
    pub(super) fn rows_of(&self, input: &Input) -> Option<Range<usize>> {
        self.starts.get(&address(input)).map(|&(start, _)| start..start + input.items())
    }
}

impl fmt::Debug for Binned {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} rows of {} binned features", self.rows, self.features.len())
    }
}

fn address(input: &Input) -> usize {
    std::ptr::from_ref(input).addr()
}

/// Rising cuts between `values` that leave at most `bins` bins, about equally full.
fn edges(values: &[f32], bins: usize) -> Vec<f32> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut sorted: Vec<f32> = match values.len() > QUANTILE_VALUES {
        true => values
            .choose_iter(&mut random)
            .into_iter()
            .flatten()
            .take(QUANTILE_VALUES)
            .copied()
            .collect(),
        false => values.to_vec(),
    };
    sorted.retain(|value| value.is_finite());
    sorted.sort_unstable_by(f32::total_cmp);
    let runs: Vec<&[f32]> = sorted.chunk_by(|a, b| a == b).collect();
    let (mut edges, mut filled, mut unplaced) = (Vec::new(), 0, sorted.len());
    for (position, pair) in runs.windows(2).enumerate() {
        filled += pair[0].len();
        let free = bins - edges.len();
        let is_full = (filled + pair[1].len() / 2) * free >= unplaced;
        if free > 1 && (is_full || runs.len() - position <= free) {
            let (low, high) = (pair[0][0], pair[1][0]);
            edges.push(Some(low.midpoint(high)).filter(|&middle| middle < high).unwrap_or(low));
            (unplaced, filled) = (unplaced - filled, 0);
        }
    }
    edges
}
