//! The best order under any limits, by Kelley's cutting planes.
//!
//! Each item's convex cost is replaced by the highest of a few lines that touch it from below. That
//! is a selection of segments. Where its optimum lies on the true cost it is the true optimum, and
//! elsewhere another line is added.

use std::ops::Range;

use super::item::Prospect;
use crate::{Decision, Error, Limit, Problem, Result, Selection, Sense};

/// A round about halves the distance to the optimum.
const MAX_ROUNDS: usize = 60;

/// A line that touches an item's cost.
#[derive(Clone, Copy)]
struct Cut {
    at: f64,
    cost: f64,
    slope: f64,
}

/// One item's lines, from left to right.
struct Model<'a> {
    prospect: &'a Prospect<'a>,
    /// The most steps that it can need.
    most: f64,
    /// The distance between the two points that each line goes through.
    width: f64,
    cuts: Vec<Cut>,
}

impl Model<'_> {
    fn cut_around(&mut self, steps: f64) {
        for at in [steps - self.width, steps].into_iter().filter(|&at| at >= 0.0) {
            let cost = self.prospect.cost(at);
            let slope = (self.prospect.cost(at + self.width) - cost) / self.width;
            let position = self.cuts.partition_point(|cut| cut.at < at);
            self.cuts.insert(position, Cut { at, cost, slope });
        }
    }

    /// Whether the lines leave out any of the cost of this many `steps`.
    fn is_short(&self, steps: f64) -> bool {
        let lines = self.cuts.iter().map(|cut| cut.cost + cut.slope * (steps - cut.at));
        let item = self.prospect.item;
        let scale = item.stake().cost * item.step() * steps.max(self.prospect.covering(1.0));
        self.prospect.cost(steps) - lines.fold(f64::MIN, f64::max) > 1e-10 * scale
    }

    /// Appends the `(length, slope)` of each segment. Whole steps get whole lengths.
    fn segments(&self, out: &mut Vec<(f64, f64)>) {
        let (item, mut end) = (self.prospect.item, 0.0);
        let mut reach = |to: f64, slope: f64| {
            let to = to.min(self.most);
            out.extend((to > end).then_some((to - end, slope)));
            end = end.max(to);
        };
        let mut left = self.cuts[0];
        for &right in &self.cuts[1..] {
            let bend = right.slope - left.slope;
            if bend <= 1e-9 * item.stake().cost * item.step() {
                continue;
            }
            let above = right.cost - left.cost - left.slope * (right.at - left.at);
            let crossing = (right.at - above / bend).clamp(left.at, right.at);
            match item.pack.map(|_| (crossing + 1e-9).floor()) {
                Some(whole) => {
                    reach(whole, left.slope);
                    let share = crossing - whole;
                    reach(whole + f64::from(share > 1e-9), right.slope - share * bend);
                }
                None => reach(crossing, left.slope),
            }
            left = right;
        }
        reach(f64::INFINITY, left.slope);
    }
}

/// For each item, more steps than `rows` can force on it, when others would `want` this many.
pub(super) fn most(rows: &[Limit], want: &[f64]) -> Vec<f64> {
    let mut most: Vec<f64> = want.iter().map(|want| want.ceil() + 1.0).collect();
    // One limit may force an amount that another then needs balanced.
    for _ in 0..2 {
        let before = most.clone();
        for row in rows {
            for (sign, bound) in [(1.0, row.lower), (-1.0, -row.upper)] {
                let against =
                    row.terms.iter().map(|term| (-sign * term.1).max(0.0) * before[term.0]);
                let needed = bound + against.sum::<f64>();
                for &(item, weight) in row.terms.iter().filter(|term| sign * term.1 > 0.0) {
                    most[item] = most[item].max((needed / weight.abs()).ceil());
                }
            }
        }
    }
    most
}

/// The choice among segments of these `lengths`, of which each item has a `range`, within `rows`.
pub(super) fn selection(
    rows: &[Limit],
    lengths: Vec<f64>,
    range: impl Fn(usize) -> Range<usize>,
    is_whole: bool,
) -> Result<Selection> {
    let mut builder = Selection::builder(lengths.len(), Sense::Min).most(lengths);
    for row in rows {
        let terms =
            row.terms.iter().flat_map(|&(item, weight)| range(item).map(move |at| (at, weight)));
        builder = builder.limit(Limit { terms: terms.collect(), ..row.clone() });
    }
    if is_whole { builder } else { builder.continuous() }.build().map_err(|error| match error {
        Error::Infeasible(conflict) => Error::Invalid(format!("{conflict}; loosen a limit")),
        other => other,
    })
}

/// Overwrites a guess of the `steps` with the best, and returns whether they are proven so.
pub(super) fn improve(rows: &[Limit], prospects: &[Prospect], steps: &mut [f64]) -> Result<bool> {
    let is_whole = prospects[0].item.pack.is_some();
    let want: Vec<f64> = prospects.iter().map(|prospect| prospect.covering(1.0)).collect();
    let mut models = Vec::new();
    for ((prospect, most), &guess) in prospects.iter().zip(most(rows, &want)).zip(&*steps) {
        let width = if is_whole { 1.0 } else { 1e-6 * prospect.covering(1.0).max(1e-3 * most) };
        let mut model = Model { prospect, most, width, cuts: Vec::new() };
        for at in [(guess - width).max(0.0), guess + width] {
            model.cut_around(at);
        }
        models.push(model);
    }
    for _ in 0..MAX_ROUNDS {
        let (mut segments, mut starts) = (Vec::new(), vec![0]);
        for model in &models {
            model.segments(&mut segments);
            starts.push(segments.len());
        }
        let (lengths, slopes): (Vec<f64>, Vec<f64>) = segments.into_iter().unzip();
        let (range, mut chosen) = (|item: usize| starts[item]..starts[item + 1], Decision::new());
        let proven = selection(rows, lengths, range, is_whole)?.minimize(&slopes, &mut chosen)?;
        let (chosen, mut is_exact) = (chosen.to_dense(slopes.len()), true);
        for (item, model) in models.iter_mut().enumerate() {
            steps[item] = chosen[range(item)].iter().sum();
            if model.is_short(steps[item]) {
                model.cut_around(steps[item]);
                is_exact = false;
            }
        }
        if is_exact || !proven {
            return Ok(proven);
        }
    }
    Ok(false)
}
