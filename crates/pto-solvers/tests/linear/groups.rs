//! Selections with a limit for each of many groups.

use pto_solvers::{Limit, Problem, Selection, Sense};
use rand::RngExt;

use crate::families::rng;

const BUDGET: usize = 40;

/// Items in groups of five, each with its price and its value.
struct Market {
    prices: Vec<usize>,
    values: Vec<f64>,
}

impl Market {
    fn new(seed: u64, groups: usize) -> Self {
        let mut rng = rng(seed);
        let prices: Vec<usize> = (0..5 * groups).map(|_| rng.random_range(4..13)).collect();
        // A few groups are far better than the rest, so that their limits bind.
        let value = |(item, &price): (usize, &usize)| {
            price as f64 / 3.0 + rng.random_range(0.0..2.0) + 3.0 * f64::from(item < 15)
        };
        Self { values: prices.iter().enumerate().map(value).collect(), prices }
    }

    /// At most two of each group, or with `by_price` a sum of 15, within the budget.
    fn selection(&self, count: Option<usize>, by_price: bool) -> Selection {
        let size = self.prices.len();
        let priced = |items: std::ops::Range<usize>| {
            Limit::sum("price", items.map(|item| (item, self.prices[item] as f64)))
        };
        let caps = (0..size).step_by(5).map(|first| match by_price {
            true => priced(first..first + 5).at_most(15.0),
            false => Limit::count("group", first..first + 5).at_most(2.0),
        });
        let count = count.map(|count| Limit::count("all", 0..size).exactly(count as f64));
        let limits = caps.chain(count).chain([priced(0..size).at_most(BUDGET as f64)]);
        limits
            .fold(Selection::builder(size, Sense::Max), |all, limit| all.limit(limit))
            .build()
            .unwrap()
    }

    /// The optimum, from a table of the best value for each count and price, group by group.
    fn optimum(&self, count: Option<usize>, by_price: bool) -> f64 {
        let mut best = [[f64::NEG_INFINITY; BUDGET + 1]; 11];
        best[0][0] = 0.0;
        for (prices, values) in self.prices.chunks(5).zip(self.values.chunks(5)) {
            let before = best;
            for set in 1..32_usize {
                let members = || (0..5).filter(|item| set >> item & 1 == 1);
                let (taken, price) =
                    (members().count(), members().map(|at| prices[at]).sum::<usize>());
                if if by_price { price > 15 } else { taken > 2 } {
                    continue;
                }
                let value: f64 = members().map(|at| values[at]).sum();
                for (from, to) in before.iter().zip(&mut best[taken..]) {
                    from.iter()
                        .zip(&mut to[price..])
                        .for_each(|(from, to)| *to = to.max(from + value));
                }
            }
        }
        let rows = count.map_or(&best[..], |count| &best[count..=count]);
        rows.iter().flatten().fold(f64::NEG_INFINITY, |best, &value| best.max(value))
    }
}

#[test]
fn thousands_of_groups_are_solved_exactly_and_cheaply() {
    for (seed, groups) in (0..20).map(|seed| (seed, 40)).chain([(20, 3000)]) {
        let market = Market::new(seed, groups);
        for (count, by_price) in [(Some(6), false), (None, false), (Some(6), true), (None, true)] {
            let selection = market.selection(count, by_price);
            let found = selection.solve(&market.values).unwrap();
            let gap = (found.objective - market.optimum(count, by_price)).abs();
            assert!(found.proven && gap < 1e-7, "seed {seed}, {count:?}, {by_price}: {gap}");
            // Counted operations, of which a row for each group would need one for each cell.
            assert!(groups < 1000 || selection.effort() < (5 * groups * groups) as f64);
        }
    }
}

#[test]
fn thousands_of_caps_may_bind_where_only_values_differ() {
    for (seed, groups, taken) in [(0, 50, 60), (1, 50, 100), (2, 4000, 5000)] {
        let values = Market::new(seed, groups).values;
        let caps = (0..groups).map(|at| Limit::count("group", 5 * at..5 * at + 5).at_most(2.0));
        let limits = caps.chain([Limit::count("all", 0..5 * groups).exactly(taken as f64)]);
        let builder = Selection::builder(5 * groups, Sense::Max);
        let selection = limits.fold(builder, |all, limit| all.limit(limit)).build().unwrap();

        // The greedy choice is the best, since these limits make a matroid.
        let mut order: Vec<usize> = (0..5 * groups).collect();
        order.sort_by(|&one, &other| values[other].total_cmp(&values[one]));
        let mut counts = vec![0; groups];
        order.retain(|item| {
            counts[item / 5] += 1;
            counts[item / 5] <= 2
        });
        let optimum: f64 = order[..taken].iter().map(|&item| values[item]).sum();
        let found = selection.solve(&values).unwrap();
        assert!(found.proven && (found.objective - optimum).abs() < 1e-6, "seed {seed}");
        assert!(selection.effort() < 1000.0 * values.len() as f64);
    }
}
