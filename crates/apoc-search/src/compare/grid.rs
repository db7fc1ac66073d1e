//! The values that a comparison may give a method's learning rate and its own parameter.

use std::ops::RangeInclusive;

use atgp_loss::Recipe;

use super::Choice;
use crate::tune::RATES;
use crate::{Candidate, Study};

/// How many values can be added beyond each end of a grid.
const WIDENINGS: i32 = 3;
/// The ratio between one added value and the next.
const RATIO: f64 = 4.0;

/// A position on the parameter's axis, and one on the learning rate's.
pub(super) type Point = [usize; 2];

/// One setting's values.
pub(super) struct Axis {
    name: &'static str,
    /// In rising order, with those that widening may add.
    values: Vec<f64>,
    default: usize,
    /// The positions that are in the grid so far.
    open: RangeInclusive<usize>,
}

impl Axis {
    /// `grid`, which has `default`, with a value on either side of that if it lacks one.
    pub(super) fn new(name: &'static str, default: f64, grid: &[f64]) -> Self {
        let mut values = grid.to_vec();
        values.sort_by(f64::total_cmp);
        let (low, high) = (values[0], values[values.len() - 1]);
        values.splice(0..0, (-WIDENINGS..0).map(|power| low * RATIO.powi(power)));
        values.extend((1..=WIDENINGS).map(|power| high * RATIO.powi(power)));
        let default = values.partition_point(|&value| value < default);
        let (first, last) = (WIDENINGS as usize, WIDENINGS as usize + grid.len() - 1);
        Self { name, values, default, open: first.min(default - 1)..=last.max(default + 1) }
    }

    /// A setting that is not tuned.
    pub(super) fn fixed(value: f64) -> Self {
        Self { name: "", values: vec![value], default: 0, open: 0..=0 }
    }

    pub(super) fn open(&self) -> RangeInclusive<usize> {
        self.open.clone()
    }

    /// Adds the value beyond `position`, if that is at an edge and there is one, and gives it.
    pub(super) fn widen(&mut self, position: usize) -> Option<usize> {
        let (first, last) = self.open().into_inner();
        let added = match position {
            _ if position == first => first.checked_sub(1)?,
            _ if position == last && last + 1 < self.values.len() => last + 1,
            _ => return None,
        };
        self.open = first.min(added)..=last.max(added);
        Some(added)
    }

    fn choice(&self, position: usize) -> Option<Choice> {
        (self.values.len() > 1).then(|| Choice {
            name: self.name.into(),
            default: self.values[self.default],
            chosen: self.values[position],
            tried: self.values[self.open()].to_vec(),
            at_edge: position == *self.open.start() || position == *self.open.end(),
        })
    }
}

/// A loss at each value of its parameter and each learning rate.
pub(super) struct Grid {
    pub(super) axes: [Axis; 2],
    /// One for each of the parameter's values.
    recipes: Vec<Recipe>,
}

impl Grid {
    pub(super) fn new(study: &Study, parameter: Axis, recipe: impl Fn(f64) -> Recipe) -> Self {
        let default = study.learning_rate();
        let rate = match study.options().fixed_rate {
            true => Axis::fixed(default),
            false => Axis::new("learning_rate", default, &RATES.map(|times| times * default)),
        };
        let recipes = parameter.values.iter().copied().map(recipe).collect();
        Self { axes: [parameter, rate], recipes }
    }

    /// The grid of a loss that has no parameter.
    pub(super) fn of_rates(study: &Study, recipe: Recipe) -> Self {
        Self::new(study, Axis::fixed(0.0), |_| recipe.clone())
    }

    pub(super) fn default(&self) -> Point {
        self.axes.each_ref().map(|axis| axis.default)
    }

    pub(super) fn candidate(&self, [parameter, rate]: Point) -> Candidate {
        Candidate::new(self.recipes[parameter].clone(), self.axes[1].values[rate])
    }

    /// What `point` chooses for each setting that is tuned.
    pub(super) fn choices(&self, point: Point) -> Vec<Choice> {
        self.axes.iter().zip(point).filter_map(|(axis, position)| axis.choice(position)).collect()
    }
}
