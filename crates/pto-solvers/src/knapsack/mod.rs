//! The 0/1 knapsack.

mod by_class;
mod core;
mod duals;
mod scale;
mod search;
mod states;

use std::cell::RefCell;

use self::by_class::FewWeights;
use self::scale::Scaled;
use self::search::Search;
use crate::error::{check_not_negative, check_per_item, check_values};
use crate::{Decision, Problem, Relaxation, Result, Sense};

/// Objectives closer than this, relatively, are tied: rounding must not choose between them.
const ROUNDING: f64 = 1e-13;

/// Take the items of greatest total value whose weights fit in a capacity.
///
/// Weights are real numbers. A load fits if it exceeds the capacity by less than one part in
/// 10¹², so that 0.1 + 0.2 fits in 0.3. An item whose value is not positive is never taken.
///
/// ```
/// use pto_solvers::{Knapsack, Problem};
///
/// // Spend at most 100 on one share each of three stocks, given their returns.
/// let prices = vec![60.0, 50.0, 45.5];
/// let portfolio = Knapsack::new(prices.clone(), 100.0)?.with_quantities(prices)?;
/// let best = portfolio.solve(&[0.05, 0.04, 0.04])?;
/// assert_eq!(best.decision.entries(), [(1, 50.0), (2, 45.5)]);
/// # Ok::<(), pto_solvers::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Knapsack {
    weights: Vec<f64>,
    capacity: f64,
    quantities: Vec<f64>,
    /// The largest quantity, which is the unit that keeps profits from overflowing.
    largest_quantity: f64,
    scaled: Scaled,
    /// Present when there are so few distinct weights that counting beats searching.
    classes: Option<FewWeights>,
    limits: StopRule,
}

/// When the search may stop.
#[derive(Debug, Clone, Copy, Default)]
struct StopRule {
    tolerance: f64,
    nodes: usize,
}

/// An item worth deciding on, in scaled units: it fits, and its weight and profit are positive.
#[derive(Debug, Clone, Copy)]
struct Item {
    index: usize,
    weight: f64,
    profit: f64,
}

impl Item {
    fn ratio(&self) -> f64 {
        self.profit / self.weight
    }
}

#[derive(Default)]
struct Scratch {
    items: Vec<Item>,
    taken: Vec<bool>,
    by_class: by_class::Scratch,
    search: Search,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

impl Knapsack {
    /// The default of [`Self::with_tolerance`].
    pub const DEFAULT_TOLERANCE: f64 = 1e-9;
    /// The default of [`Self::with_node_cap`], which is a few milliseconds of work.
    pub const DEFAULT_NODE_CAP: usize = 250_000;

    /// A knapsack with one item per weight. Weights and capacity are finite and not negative.
    pub fn new(weights: Vec<f64>, capacity: f64) -> Result<Self> {
        check_not_negative(capacity, || "the capacity".into())?;
        check_per_item(&weights, weights.len(), "weight")?;
        let scaled = Scaled::new(&weights, capacity);
        Ok(Self {
            quantities: vec![1.0; weights.len()],
            largest_quantity: 1.0,
            classes: FewWeights::new(&scaled),
            limits: StopRule { tolerance: Self::DEFAULT_TOLERANCE, nodes: Self::DEFAULT_NODE_CAP },
            weights,
            capacity,
            scaled,
        })
    }

    /// Makes item `i` worth `value[i] × quantities[i]`, and `z[i] = quantities[i]` when it is taken.
    ///
    /// Quantities are finite and not negative. They are 1 by default.
    pub fn with_quantities(mut self, quantities: Vec<f64>) -> Result<Self> {
        check_per_item(&quantities, self.weights.len(), "quantity")?;
        self.largest_quantity = quantities.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        self.quantities = quantities;
        Ok(self)
    }

    /// Counts a decision as optimal once none can beat it by more than this share of its value.
    pub fn with_tolerance(mut self, tolerance: f64) -> Result<Self> {
        check_not_negative(tolerance, || "the tolerance".into())?;
        self.limits.tolerance = tolerance;
        Ok(self)
    }

    /// Stops after visiting about this many partial solutions, with the best decision so far
    /// flagged as unproven. Time and memory grow in proportion to it.
    pub fn with_node_cap(mut self, nodes: usize) -> Self {
        self.limits.nodes = nodes;
        self
    }

    /// Lists the items that need deciding, with profits of at most 1 whatever the costs' units.
    fn gather(&self, costs: &[f64], items: &mut Vec<Item>) {
        items.clear();
        items.extend_from_slice(&self.scaled.items);
        let (mut count, mut largest) = (0, 0.0);
        for &item in &self.scaled.items {
            let profit = self.profit(costs, item.index);
            items[count] = Item { profit, ..item };
            count += usize::from(profit > 0.0);
            largest = if profit > largest { profit } else { largest };
        }
        items.truncate(count);
        for item in items {
            item.profit /= largest;
        }
    }

    fn profit(&self, costs: &[f64], index: usize) -> f64 {
        -costs[index] * (self.quantities[index] / self.largest_quantity)
    }
}

impl Problem for Knapsack {
    fn size(&self) -> usize {
        self.weights.len()
    }

    fn sense(&self) -> Sense {
        Sense::Max
    }

    fn adopt(&self, amounts: &[f64], _: &crate::State) -> Result<Decision> {
        let entries =
            amounts.iter().zip(&self.quantities).map(|(amount, quantity)| amount * quantity);
        Ok(Decision::of_amounts(&entries.collect::<Vec<_>>()))
    }

    fn minimize(&self, costs: &[f64], decision: &mut Decision) -> Result<bool> {
        check_values(costs, self.size())?;
        SCRATCH.with_borrow_mut(|Scratch { items, taken, by_class, search }| {
            taken.clear();
            taken.resize(self.size(), false);
            for &index in &self.scaled.weightless {
                taken[index] = self.profit(costs, index) > 0.0;
            }
            self.gather(costs, items);
            let capacity = self.scaled.capacity;
            let proven = if self.classes.is_some() {
                by_class.solve(items, capacity, taken);
                true
            } else {
                search.solve(items, capacity, self.limits, taken)
            };
            decision.select(self.size(), |index| (taken[index], self.quantities[index]));
            Ok(proven)
        })
    }

    fn amount(&self, _item: usize, _entry: f64) -> f64 {
        1.0
    }

    fn effort(&self) -> f64 {
        let size = self.size() as f64;
        match &self.classes {
            Some(classes) => 50.0 + 30.0 * size + 2.0 * classes.steps,
            None => 100.0 * size,
        }
    }

    fn relaxation(&self) -> Option<Relaxation<'_>> {
        Some(Relaxation::Budget {
            weights: &self.weights,
            capacity: self.capacity,
            quantities: &self.quantities,
        })
    }
}
