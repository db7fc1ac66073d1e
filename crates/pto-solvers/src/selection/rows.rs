//! The limits as the search needs them: scaled, tightened, and without what always holds.

use std::borrow::Cow;

use super::constraints::Constraints;
use super::dominance::Classes;
use super::limit::Limit;

/// A sum may pass a bound by this share of it, so that 0.1 + 0.2 fits in 0.3.
const ROUNDING: f64 = 1e-12;

/// A dense tableau may have this many entries, or this many rows of any length.
const MOST_CELLS: usize = 1 << 23;
const FEW_ROWS: usize = 32;
/// A group has at most one in so many items.
const MANY_GROUPS: usize = 16;

/// `lower ≤ terms · x ≤ upper`, with no weight above 1 in size. A bound that cannot bind is infinite.
#[derive(Debug)]
pub(super) struct Row {
    pub(super) terms: Vec<(usize, f64)>,
    pub(super) lower: f64,
    pub(super) upper: f64,
    /// Every sum is a multiple of this; 0 if there is no such step.
    pub(super) step: f64,
}

#[derive(Debug)]
pub(super) struct Rows {
    /// The most of each item that the limits leave possible.
    pub(super) most: Vec<f64>,
    pub(super) whole: bool,
    /// The most of all items together, or infinity if no count says.
    pub(super) total: f64,
    /// The rows that every solve starts with.
    pub(super) eager: Vec<Row>,
    /// Limits that seldom bind, such as a cap per club. A solve adds those that it breaks.
    pub(super) lazy: Vec<Row>,
    /// Caps on groups whose items differ only in cost. They need no row: see [`Self::best_of_groups`].
    ranked: Vec<Row>,
    /// How far an amount or a row may be out of bounds.
    pub(super) tolerance: f64,
}

impl Rows {
    /// `None` if a limit cannot hold.
    pub(super) fn new(constraints: &Constraints) -> Option<Self> {
        let round = |amount: f64| if constraints.whole { (amount + 1e-9).floor() } else { amount };
        let mut most: Vec<f64> = constraints.most.iter().map(|&most| round(most)).collect();
        for limit in &constraints.limits {
            for (sign, bound) in [(1.0, limit.upper), (-1.0, -limit.lower)] {
                let lowest = |&(item, weight): &(usize, f64)| (sign * weight * most[item]).min(0.0);
                let room = bound - limit.terms.iter().map(lowest).sum::<f64>();
                for &(item, weight) in limit.terms.iter().filter(|term| sign * term.1 > 0.0) {
                    most[item] = most[item].min(round(room.max(0.0) / weight.abs()));
                }
            }
        }
        let rows = constraints.limits.iter().map(|limit| Row::new(limit, &most, constraints.whole));
        let mut rows: Vec<Row> = rows.collect::<Option<_>>()?;
        rows.retain(|row| row.lower.is_finite() || row.upper.is_finite());

        let live = most.iter().filter(|&&most| most > 0.0).count();
        let totals = rows.iter().filter(|row| row.is_count() && row.terms.len() == live);
        let total = totals.fold(f64::INFINITY, |total, row| total.min(row.upper));
        let budgets = rows.iter().filter(|row| row.is_cap() && row.terms.len() == live);
        let taken = match total {
            f64::INFINITY => budgets.fold(total, |taken, row| taken.min(row.most_that_fit(&most))),
            _ => total,
        };
        // A group with its fair share of what is taken would be far from full.
        let is_lazy = |row: &Row| {
            let weight: f64 = row.terms.iter().map(|term| term.1).sum();
            row.is_cap()
                && (row.is_count() || MANY_GROUPS * row.terms.len() <= live)
                && taken * weight <= 0.6 * row.upper * live as f64
        };
        let largest = |numbers: &mut dyn Iterator<Item = f64>| {
            numbers
                .filter(|number| number.is_finite())
                .fold(0.0, |largest, number| number.abs().max(largest))
        };
        let sides = largest(&mut rows.iter().flat_map(|row| [row.lower, row.upper]));
        let amounts = largest(&mut most.iter().copied());
        let size = if sides > 0.0 { sides.min(amounts) } else { amounts };
        let tolerance =
            if constraints.whole { (1e-13 * size).clamp(1e-9, 1e-3) } else { 1e-10 * size };
        let ranked = take_ranked(&mut rows, most.len());
        let (lazy, eager) = rows.into_iter().partition(is_lazy);
        Some(Self { most, whole: constraints.whole, total, eager, lazy, ranked, tolerance })
    }

    /// The most of each item, once each ranked cap has gone to its cheapest items. Any other
    /// decision could swap an item for a cheaper one of its group.
    pub(super) fn best_of_groups(&self, costs: &[f64]) -> Cow<'_, [f64]> {
        let (mut most, mut members) = (Cow::from(&self.most), Vec::new());
        for row in &self.ranked {
            members.clear();
            members.extend(row.terms.iter().map(|term| term.0));
            members.sort_by(|&one, &other| costs[one].total_cmp(&costs[other]));
            let (most, mut room) = (most.to_mut(), row.upper);
            for &item in &members {
                most[item] = most[item].min(room);
                room -= most[item];
            }
        }
        most
    }

    /// Whether a dense tableau may have `count` rows. With more, a sparse solver takes over.
    pub(super) fn has_room_for(&self, count: usize) -> bool {
        count <= FEW_ROWS || self.most.len().saturating_mul(count) <= MOST_CELLS
    }
}

/// Takes out the caps on counts whose items are alike in every row, if there are many rows.
fn take_ranked(rows: &mut Vec<Row>, size: usize) -> Vec<Row> {
    if rows.len() <= FEW_ROWS {
        return Vec::new();
    }
    let mut classes = Classes::new(size);
    rows.iter().for_each(|row| classes.refine(row));
    rows.extract_if(.., |row| row.is_cap() && row.is_count() && classes.are_alike(row)).collect()
}

impl Row {
    fn new(limit: &Limit, most: &[f64], whole: bool) -> Option<Self> {
        let live = limit.terms.iter().filter(|&&(item, weight)| weight != 0.0 && most[item] > 0.0);
        let (lower, upper) = (limit.lower, limit.upper);
        let mut row = Self { terms: live.copied().collect(), lower, upper, step: 0.0 };
        if whole && let Some(step) = common_step(&row.terms) {
            row.terms.iter_mut().for_each(|term| term.1 = (term.1 / step).round());
            let down = |steps: f64| (steps * (1.0 + ROUNDING.copysign(steps))).floor();
            (row.lower, row.upper, row.step) = (-down(-lower / step), down(upper / step), 1.0);
        }
        // A power of two rounds nothing.
        let largest = row.terms.iter().fold(0.0, |largest, term| term.1.abs().max(largest));
        let unit = if largest > 0.0 { largest.log2().ceil().min(1023.0).exp2() } else { 1.0 };
        row.terms.iter_mut().for_each(|term| term.1 /= unit);
        (row.lower, row.upper, row.step) = (row.lower / unit, row.upper / unit, row.step / unit);

        let ends = row.terms.iter().map(|&(item, weight)| weight * most[item]);
        let least: f64 = ends.clone().map(|end| end.min(0.0)).sum();
        let greatest: f64 = ends.map(|end| end.max(0.0)).sum();
        if row.lower > row.upper
            || row.lower > greatest * (1.0 + ROUNDING)
            || row.upper < least * (1.0 + ROUNDING)
        {
            return None;
        }
        row.lower = if row.lower <= least { f64::NEG_INFINITY } else { row.lower };
        row.upper = if row.upper >= greatest { f64::INFINITY } else { row.upper };
        Some(row)
    }

    pub(super) fn is_count(&self) -> bool {
        self.terms.iter().all(|term| term.1 == 1.0)
    }

    /// Whether taking less of any item never breaks it.
    pub(super) fn is_cap(&self) -> bool {
        self.lower.is_infinite() && self.terms.iter().all(|term| term.1 > 0.0)
    }

    /// The greatest total amount within a cap, which is that of the lightest items.
    fn most_that_fit(&self, most: &[f64]) -> f64 {
        let mut terms = self.terms.clone();
        terms.sort_by(|one, other| one.1.total_cmp(&other.1));
        let (mut room, mut total) = (self.upper, 0.0);
        for (item, weight) in terms {
            let amount = most[item].min(room.max(0.0) / weight);
            (room, total) = (room - amount * weight, total + amount);
        }
        total
    }

    pub(super) fn holds(&self, amounts: &[f64], tolerance: f64) -> bool {
        let terms = self.terms.iter().map(|&(item, weight)| weight * amounts[item]);
        let (sum, size) =
            terms.fold((0.0, 0.0), |(sum, size), term| (sum + term, size + term.abs()));
        let slack = 4.0 * tolerance + ROUNDING * size;
        self.lower - slack <= sum && sum <= self.upper + slack
    }
}

/// The greatest number of up to four decimals that divides every weight, such as 100 for salaries.
fn common_step(terms: &[(usize, f64)]) -> Option<f64> {
    [1.0, 1e1, 1e2, 1e4].into_iter().find_map(|shift| {
        let mut divisor = 0_u64;
        for weight in terms.iter().map(|term| term.1.abs() * shift) {
            if weight > 1e12 || (weight - weight.round()).abs() > 1e-14 * weight {
                return None;
            }
            let mut other = weight.round() as u64;
            while other != 0 && divisor != 1 {
                (divisor, other) = (other, divisor % other);
            }
        }
        (divisor > 0).then(|| divisor as f64 / shift)
    })
}
