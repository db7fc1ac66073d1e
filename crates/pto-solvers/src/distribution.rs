//! Forecasts that say how unsure they are, for the problems whose cost is not linear in the target.

use crate::error::check_values;
use crate::{Problem, Result};

/// The probabilities at which a distribution is stated.
pub const LEVELS: [f64; 13] = [0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99];

/// Something about each item whose distribution a problem decides from: the mean of one target
/// over some instances.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Quantity {
    /// Its position among an item's targets.
    pub target: usize,
    /// The first and the last of those instances, counted from the one being decided, which is 0.
    pub ahead: [usize; 2],
    /// The way in which caution moves it: 1 for a demand, −1 for a supply, and 0 for neither.
    pub caution: i8,
}

/// What a wrong forecast of one item costs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stake {
    /// The quantile that its decision turns on.
    pub level: f64,
    /// The cost of a unit too few and that of a unit too many, added up.
    pub cost: f64,
}

/// A distribution, linear between its quantiles at [`LEVELS`]. A single value is a certain one.
#[derive(Debug, Clone, Copy)]
pub struct Distribution<'a>(&'a [f64]);

impl<'a> Distribution<'a> {
    /// One value, or one for each of [`LEVELS`], in rising order.
    pub fn new(quantiles: &'a [f64]) -> Option<Self> {
        [1, LEVELS.len()].contains(&quantiles.len()).then_some(Self(quantiles))
    }

    /// Each straight piece, as its two ends of `[level, value]`. A tail reaches as far again as the
    /// piece beside it, as a normal distribution's about does.
    fn pieces(self) -> impl Iterator<Item = [[f64; 2]; 2]> {
        let (values, last) = (self.0, self.0.len() - 1);
        let knot = move |at: usize| match at {
            0 => [0.0, 2.0 * values[0] - values[last.min(1)]],
            _ if last > 0 && at <= last + 1 => [LEVELS[at - 1], values[at - 1]],
            _ => [1.0, 2.0 * values[last] - values[last.saturating_sub(1)]],
        };
        (0..if last == 0 { 1 } else { last + 2 }).map(move |at| [knot(at), knot(at + 1)])
    }

    /// The value that it stays below with the probability `level`.
    pub fn quantile(self, level: f64) -> f64 {
        let level = level.clamp(0.0, 1.0);
        self.pieces().find(|piece| level <= piece[1][0]).map_or(self.0[0], |[from, to]| {
            from[1] + (to[1] - from[1]) * (level - from[0]) / (to[0] - from[0])
        })
    }

    /// Its expected value.
    pub fn mean(self) -> f64 {
        self.pieces().map(|[from, to]| (to[0] - from[0]) * from[1].midpoint(to[1])).sum()
    }

    /// `E[max(amount − X, 0)]`: how much of `amount` is left over on average.
    pub fn surplus(self, amount: f64) -> f64 {
        let of_piece = |[from, to]: [[f64; 2]; 2]| match amount >= to[1] {
            true => (to[0] - from[0]) * (amount - from[1].midpoint(to[1])),
            false => (to[0] - from[0]) * (amount - from[1]).powi(2) / (2.0 * (to[1] - from[1])),
        };
        self.pieces().take_while(|piece| piece[0][1] < amount).map(of_piece).sum()
    }
}

/// A prediction for one instance, in either of the layouts that [`Problem::decide`] takes.
#[derive(Debug, Clone, Copy)]
pub struct Prediction<'a> {
    values: &'a [f64],
    quantities: &'a [Quantity],
    items: usize,
    targets: usize,
}

impl<'a> Prediction<'a> {
    /// Fails unless `values` are finite, and as many as one of the layouts of `problem` has.
    pub fn new(problem: &'a (impl Problem + ?Sized), values: &'a [f64]) -> Result<Self> {
        let (items, targets, quantities) =
            (problem.size(), problem.targets(), problem.quantities());
        let is_certain = values.len() != items * quantities.len() * LEVELS.len();
        check_values(values, if is_certain { items * targets } else { values.len() })?;
        Ok(Self { values, quantities: if is_certain { &[] } else { quantities }, items, targets })
    }

    /// That of `item` and the quantity at this position. With one value for each target, every
    /// instance ahead is taken to be like this one.
    pub(crate) fn of(&self, item: usize, position: usize) -> Distribution<'a> {
        let (count, size) = match self.quantities.len() {
            0 => (self.targets, 1),
            count => (count, LEVELS.len()),
        };
        Distribution(&self.values[(item * count + position % count) * size..][..size])
    }

    /// What `statistic` makes of each target of each item.
    pub fn each(&self, statistic: impl Fn(Distribution) -> f64) -> Vec<f64> {
        let cells = 0..self.items * self.targets;
        cells.map(|cell| statistic(self.of(cell / self.targets, cell % self.targets))).collect()
    }

    /// The expected value of each target of each item.
    pub fn means(&self) -> Vec<f64> {
        match self.quantities {
            [] => self.values.into(),
            _ => self.each(|distribution| distribution.mean()),
        }
    }
}
