//! The best order under limits. The cost is convex and a sum over items, so a limit that binds acts
//! as one toll on each unit that it counts.

use super::cuts;
use super::item::{OrderItem, Prospect};
use crate::{Error, Limit, Result};

/// A toll is halved down to about the last bit.
const BISECTIONS: usize = 60;

#[derive(Debug, Clone)]
pub(super) struct Limits {
    /// With weights per step, and those on the fewest items first.
    rows: Vec<Limit>,
    are_tolls_exact: bool,
}

impl Limits {
    pub(super) fn new(items: &[OrderItem], limits: &[Limit]) -> Result<Self> {
        limits.iter().try_for_each(|limit| limit.check(items.len()))?;
        let is_whole = items.iter().all(|item| item.pack.is_some());
        if !limits.is_empty() && !is_whole && items.iter().any(|item| item.pack.is_some()) {
            return Err(Error::Invalid(
                "under limits, items must all be whole or all be continuous; make them alike"
                    .into(),
            ));
        }
        let mut rows = limits.to_vec();
        for row in &mut rows {
            row.terms.retain(|term| term.1 != 0.0);
            row.terms.iter_mut().for_each(|(item, weight)| *weight *= items[*item].step());
        }
        let nothing = vec![0.0; items.len()];
        if !rows.iter().all(|row| holds(row, &nothing)) {
            cuts::selection(&rows, cuts::most(&rows, &nothing), |item| item..item + 1, is_whole)?;
        }
        rows.sort_by_key(|row| row.terms.len());
        Ok(Self { are_tolls_exact: are_tolls_exact(&rows, items.len(), is_whole), rows })
    }

    pub(super) fn effort_per_item(&self) -> f64 {
        match (self.rows.is_empty(), self.are_tolls_exact) {
            (true, _) => 150.0,
            (_, true) => 2_000.0,
            _ => 100_000.0,
        }
    }

    /// Each item's amount, and whether they are proven best.
    pub(super) fn best(&self, prospects: &[Prospect]) -> Result<(Vec<f64>, bool)> {
        let mut steps: Vec<f64> = prospects.iter().map(|prospect| prospect.best(0.0)).collect();
        let mut proven = true;
        if !self.rows.iter().all(|row| holds(row, &steps)) {
            for row in self.rows.iter().filter(|row| is_cap(row)) {
                cap(row, prospects, &mut steps);
            }
            if !self.are_tolls_exact {
                proven = cuts::improve(&self.rows, prospects, &mut steps)?;
            }
        }
        let amount = |(steps, prospect): (f64, &Prospect)| match prospect.item.step() {
            pack if pack.fract() == 0.0 => steps * pack,
            pack => crate::linear::tidy(steps * pack),
        };
        Ok((steps.into_iter().zip(prospects).map(amount).collect(), proven))
    }
}

fn total(row: &Limit, steps: impl Iterator<Item = f64>) -> f64 {
    row.terms.iter().zip(steps).map(|(term, steps)| term.1 * steps).sum()
}

fn holds(row: &Limit, steps: &[f64]) -> bool {
    let total = total(row, row.terms.iter().map(|term| steps[term.0]));
    let rounding = 1e-12 * total.abs();
    row.lower - rounding <= total && total <= row.upper + rounding
}

/// Whether ordering less can only help to meet it.
fn is_cap(row: &Limit) -> bool {
    row.lower <= 0.0 && row.upper >= 0.0 && row.terms.iter().all(|term| term.1 > 0.0)
}

/// Whether capping one row after another is optimal. It is for counts that are nested or apart,
/// which form a polymatroid, and for continuous amounts under budgets that are apart.
fn are_tolls_exact(rows: &[Limit], size: usize, is_whole: bool) -> bool {
    let mut widest: Vec<Option<usize>> = vec![None; size];
    let is_count = |row: &Limit| row.terms.iter().all(|term| term.1 == row.terms[0].1);
    rows.iter().enumerate().all(|(at, row)| {
        let mut inner: Vec<usize> =
            row.terms.iter().filter_map(|term| widest[term.0].replace(at)).collect();
        let shared = inner.len();
        inner.sort_unstable();
        inner.dedup();
        let is_nested = inner.iter().map(|&other| rows[other].terms.len()).sum::<usize>() == shared;
        let are_counts = is_count(row) && inner.iter().all(|&other| is_count(&rows[other]));
        is_cap(row) && is_nested && (are_counts || !is_whole && inner.is_empty())
    })
}

/// Lowers `steps` until they meet `row`, by the least toll that does.
fn cap(row: &Limit, prospects: &[Prospect], steps: &mut [f64]) {
    if holds(row, steps) {
        return;
    }
    let under = |toll: f64| -> Vec<f64> {
        let best =
            |&(item, weight): &(usize, f64)| prospects[item].best(toll * weight).min(steps[item]);
        row.terms.iter().map(best).collect()
    };
    let prohibitive = |&(item, weight): &(usize, f64)| {
        prospects[item].item.shortage_cost * prospects[item].item.step() / weight
    };
    let room = |steps: &[f64]| row.upper * (1.0 + 1e-13) - total(row, steps.iter().copied());
    let lightest = row.terms.iter().map(|term| term.1).fold(f64::INFINITY, f64::min);
    let is_whole = prospects[0].item.pack.is_some();
    let mut tolls = [0.0, 2.0 * row.terms.iter().map(prohibitive).fold(0.0, f64::max)];
    let (mut many, mut few) = (under(0.0), vec![0.0; row.terms.len()]);
    for _ in 0..BISECTIONS {
        if is_whole && room(&few) < lightest {
            break;
        }
        let toll = tolls[0].midpoint(tolls[1]);
        match under(toll) {
            tried if room(&tried) < 0.0 => (tolls[0], many) = (toll, tried),
            tried => (tolls[1], few) = (toll, tried),
        }
    }
    // What lies between the two is all worth the same, so the earlier items get the room that is left.
    let mut left = if is_whole { room(&few) } else { row.upper - total(row, few.iter().copied()) };
    for ((&(item, weight), few), many) in row.terms.iter().zip(few).zip(many) {
        let more = (left / weight).min(many - few).max(if is_whole { 0.0 } else { -few });
        let more = if is_whole { more.floor() } else { more };
        (steps[item], left) = (few + more, left - more * weight);
    }
}
