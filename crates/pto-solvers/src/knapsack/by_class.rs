//! The route for few distinct weights.
//!
//! Among items of one weight the more profitable go in first, so a solution is just a count per
//! weight, and the counts can be enumerated.

use std::ops::Range;

use super::duals::rank;
use super::scale::Scaled;
use super::{Item, ROUNDING};

/// Evidence that enumeration is cheap.
#[derive(Debug, Clone)]
pub(super) struct FewWeights {
    /// A bound on the number of counts to try.
    pub steps: f64,
}

impl FewWeights {
    /// `None` when the general search is likely to be quicker.
    pub fn new(scaled: &Scaled) -> Option<Self> {
        let classes = scaled.items.chunk_by(|a, b| a.weight == b.weight);
        let choices = |class: &[Item]| {
            1.0 + (scaled.capacity / class[0].weight).floor().min(class.len() as f64)
        };
        // The lightest class just fills what room is left.
        let steps: f64 = classes.rev().skip(1).map(choices).product();
        (steps <= 32.0 * (scaled.items.len() + 1) as f64).then_some(Self { steps })
    }
}

#[derive(Debug)]
struct WeightClass {
    weight: f64,
    items: Range<usize>,
    count: usize,
    best_count: usize,
}

#[derive(Debug, Default)]
pub(super) struct Scratch {
    classes: Vec<WeightClass>,
    /// For each item, the profit of its class up to and including it.
    totals: Vec<f64>,
    to_beat: f64,
}

impl Scratch {
    /// Marks the best of `items`, in which equal weights are adjacent, as `taken`.
    pub fn solve(&mut self, items: &mut [Item], capacity: f64, taken: &mut [bool]) {
        self.classes.clear();
        self.totals.clear();
        for class in items.chunk_by_mut(|a, b| a.weight == b.weight) {
            class.sort_unstable_by_key(|item| rank(item.profit, item.index));
            let start = self.totals.len();
            let mut total = 0.0;
            self.totals.extend(class.iter().map(|item| {
                total += item.profit;
                total
            }));
            let items = start..self.totals.len();
            self.classes.push(WeightClass {
                weight: class[0].weight,
                items,
                count: 0,
                best_count: 0,
            });
        }
        self.to_beat = 0.0;
        self.enumerate(0, capacity, 0.0);
        for class in &self.classes {
            for item in &items[class.items.start..][..class.best_count] {
                taken[item.index] = true;
            }
        }
    }

    /// Tries every count of the classes from `depth` on.
    fn enumerate(&mut self, depth: usize, room: f64, profit: f64) {
        let Some(class) = self.classes.get(depth) else { return };
        let (weight, start, most) = (class.weight, class.items.start, class.fitting(room));
        let last = self.classes.len() - 1;
        if depth == last {
            return self.fill(room, profit);
        }
        for count in 0..=most {
            self.classes[depth].count = count;
            let room = room - count as f64 * weight;
            let profit = profit + self.total(start, count);
            if depth + 1 == last {
                self.fill(room, profit);
            } else {
                self.enumerate(depth + 1, room, profit);
            }
        }
    }

    /// Completes the counts with as much of the last class as fits, and keeps them if they lead.
    #[inline]
    fn fill(&mut self, room: f64, profit: f64) {
        let Some(class) = self.classes.last_mut() else { return };
        class.count = class.fitting(room);
        let (start, count) = (class.items.start, class.count);
        let profit = profit + self.total(start, count);
        if profit > self.to_beat {
            self.to_beat = profit * (1.0 + ROUNDING);
            self.classes.iter_mut().for_each(|class| class.best_count = class.count);
        }
    }

    fn total(&self, start: usize, count: usize) -> f64 {
        if count == 0 { 0.0 } else { self.totals[start + count - 1] }
    }
}

impl WeightClass {
    fn fitting(&self, room: f64) -> usize {
        ((room / self.weight) as u32 as usize).min(self.items.len())
    }
}
