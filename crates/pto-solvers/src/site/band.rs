//! A site's band, by dynamic programming over a grid of levels and equally likely net loads.
//!
//! The next instance is taken to be like this one, which gives the closing level its worth. With
//! losses, one floor cannot be right both for buying and for holding back, so each is then chosen for
//! the levels that the battery is likely to have by that time.

use super::{Meter, Series, Site};
use crate::storage::{higher, lower};
use crate::{Decision, Prediction};

const GRID: usize = 41;
const SCENARIOS: usize = 11;
/// How often the band is fitted to the levels that it leads to.
const PASSES: usize = 2;
/// A level that is less likely than this does not count in that.
const UNLIKELY: f64 = 0.004;
/// About the nanoseconds for each slot.
pub(super) const EFFORT: f64 = 40_000.0;

/// A number for each level of the grid.
type Table = [f64; GRID];

struct BandSearch<'a> {
    site: &'a Site,
    levels: Table,
    /// Grid points per unit of level.
    density: f64,
    /// Each slot's equally likely meters.
    scenarios: Vec<Vec<Meter>>,
}

/// The band from the level `start`, with the expected discharge less charge as its amounts.
pub(super) fn plan(site: &Site, predicted: &Prediction, start: f64) -> Decision {
    let (reserve, capacity, size) =
        (site.battery.reserve, site.battery.capacity, site.battery.slots.len());
    let level = |at: usize| capacity - (capacity - reserve) * (1.0 - at as f64 / (GRID - 1) as f64);
    let search = BandSearch {
        site,
        levels: std::array::from_fn(|at| if at == 0 { reserve } else { level(at) }),
        density: (GRID - 1) as f64 / (capacity - reserve).max(f64::MIN_POSITIVE.sqrt()),
        scenarios: (0..size).map(|slot| scenarios(site, predicted, slot)).collect(),
    };
    let cheapest =
        search.scenarios.iter().map(|meters| meters[0].buy_price).fold(f64::MAX, f64::min);
    let after_next =
        search.levels.map(|level| -cheapest.max(0.0) * site.battery.one_way * level / 2.0);
    let closing = search.backward(after_next, None).1;
    let mut bands = search.backward(closing, None).0;
    for _ in 0..PASSES {
        bands = search.backward(closing, Some(&search.forward(start, &bands).0)).0;
    }
    let mut decision = Decision::of_amounts(&search.forward(start, &bands).1);
    decision.settings = bands.into_flattened().into_iter().map(crate::linear::tidy).collect();
    decision
}

/// Equally likely meters for `slot`, at the expected prices. Load and generation are independent.
fn scenarios(site: &Site, predicted: &Prediction, slot: usize) -> Vec<Meter> {
    let draws = |series: &Series| -> [f64; SCENARIOS] {
        std::array::from_fn(|at| match series {
            Series::Known(values) => values[slot],
            &Series::Target(target) => {
                predicted.of(slot, target).quantile((at as f64 + 0.5) / SCENARIOS as f64)
            }
        })
    };
    let made = draws(&site.series.generation).map(|made| made.max(0.0));
    let mut sums = draws(&site.series.load).map(|load| made.map(|made| load - made));
    let sums = sums.as_flattened_mut();
    sums.sort_unstable_by(f64::total_cmp);
    let expected = site.meter(slot, |target| predicted.of(slot, target).mean());
    let meter =
        |run: &[f64]| Meter { net_load: run.iter().sum::<f64>() / run.len() as f64, ..expected };
    let is_certain = sums[0] == sums[sums.len() - 1];
    sums.chunks(SCENARIOS).take(if is_certain { 1 } else { SCENARIOS }).map(meter).collect()
}

impl BandSearch<'_> {
    /// The grid point below `level`, and how far it is on the way to the next.
    fn place(&self, level: f64) -> (usize, f64) {
        let position = higher((level - self.levels[0]) * self.density, 0.0);
        let below = lower(position, (GRID - 2) as f64) as u8;
        (below.into(), position - f64::from(below))
    }

    /// The expected cost from `level` on, when `slot` keeps to `band` and `later` follows it.
    fn cost(&self, slot: usize, level: f64, band: [f64; 2], later: &Table) -> f64 {
        let cost = |&meter: &Meter| {
            let (after, cost) = self.site.follow(slot, level, meter, band);
            let (below, share) = self.place(after);
            cost + later[below] + share * (later[below + 1] - later[below])
        };
        self.scenarios[slot].iter().map(cost).sum::<f64>() / self.scenarios[slot].len() as f64
    }

    /// Each slot's band, and the cost from each level before them all. With the `chances` of each
    /// level before each slot, the bands are fitted to those.
    fn backward(&self, mut later: Table, chances: Option<&[Table]>) -> (Vec<[f64; 2]>, Table) {
        let mut bands = vec![[0.0; 2]; self.scenarios.len()];
        for (slot, band) in bands.iter_mut().enumerate().rev() {
            let edges = match chances {
                Some(chances) => self.fitted(slot, &later, &chances[slot]),
                None => {
                    let (Meter { buy_price, sell_price, .. }, wear) =
                        (self.scenarios[slot][0], self.site.battery.wear_cost / 2.0);
                    let floor = self.worth_holding(&later, buy_price - wear)[0];
                    [floor, self.worth_holding(&later, sell_price - wear)[1].max(floor)]
                }
            };
            *band = edges.map(|at| self.levels[at]);
            later = self.levels.map(|level| self.cost(slot, level, *band, &later));
        }
        (bands, later)
    }

    /// The lowest and the highest grid point that are best to hold if a unit of level has this `price`.
    fn worth_holding(&self, later: &Table, price: f64) -> [usize; 2] {
        let costs: Table = std::array::from_fn(|at| price * self.levels[at] + later[at]);
        let least = costs.into_iter().fold(f64::INFINITY, f64::min);
        let is_best = |&cost: &f64| cost <= least + 1e-9 * least.abs();
        [costs.iter().position(is_best).unwrap_or(0), costs.iter().rposition(is_best).unwrap_or(0)]
    }

    /// The band with the least expected cost, given the `chances` of each level. It is the widest of equals.
    fn fitted(&self, slot: usize, later: &Table, chances: &Table) -> [usize; 2] {
        let (battery, meter) = (&self.site.battery, self.scenarios[slot][0]);
        // An edge lies between the best levels to charge to and to discharge to, at its price.
        let [mut floors, mut ceilings] = [meter.buy_price, meter.sell_price].map(|price| {
            let prices = [price / battery.one_way, (price - battery.wear_cost) * battery.one_way];
            let [charging, discharging] = prices.map(|price| self.worth_holding(later, price));
            [charging[0].min(discharging[0]), charging[1].max(discharging[1])]
        });
        if floors[1] > ceilings[0] {
            floors = [floors[0].min(ceilings[0]), floors[1].max(ceilings[1])];
            ceilings = floors;
        }
        let likely = || self.levels.iter().zip(chances).filter(|pair| *pair.1 >= UNLIKELY);
        let cost = |band| {
            likely()
                .map(|(&level, chance)| chance * self.cost(slot, level, band, later))
                .sum::<f64>()
        };
        // A floor and a ceiling act in different scenarios, so their costs add up.
        let of_edges =
            |[first, last]: [usize; 2], band: fn(f64) -> [f64; 2]| -> Vec<(usize, f64)> {
                (first..=last)
                    .map(|at| (at, if first == last { 0.0 } else { cost(band(self.levels[at])) }))
                    .collect()
            };
        let floors = of_edges(floors, |floor| [floor, f64::INFINITY]);
        let ceilings = of_edges(ceilings, |ceiling| [f64::NEG_INFINITY, ceiling]);
        let mut best = ([0, GRID - 1], f64::MAX);
        for &(floor, raising) in &floors {
            for &(ceiling, lowering) in ceilings.iter().rev().take_while(|pair| pair.0 >= floor) {
                if raising + lowering < best.1 - 1e-10 * best.1.abs() {
                    best = ([floor, ceiling], raising + lowering);
                }
            }
        }
        best.0
    }

    /// The chances of each level before each slot, and each slot's expected discharge less charge.
    fn forward(&self, start: f64, bands: &[[f64; 2]]) -> (Vec<Table>, Vec<f64>) {
        let spread = |chances: &mut Table, level: f64, chance: f64| {
            let (below, share) = self.place(level);
            chances[below] += chance * (1.0 - share);
            chances[below + 1] += chance * share;
        };
        let (mut all, mut amounts, mut chances) = (Vec::new(), Vec::new(), [0.0; GRID]);
        spread(&mut chances, start, 1.0);
        for (slot, (&band, meters)) in bands.iter().zip(&self.scenarios).enumerate() {
            let (mut next, mut amount) = ([0.0; GRID], 0.0);
            for (&level, chance) in self.levels.iter().zip(chances).filter(|pair| pair.1 > 0.0) {
                for &meter in meters {
                    let (after, chance) = (
                        self.site.follow(slot, level, meter, band).0,
                        chance / meters.len() as f64,
                    );
                    spread(&mut next, after, chance);
                    amount -= chance * self.site.battery.intake(after - level);
                }
            }
            all.push(std::mem::replace(&mut chances, next));
            amounts.push(if amount.abs() * self.density < 1e-9 { 0.0 } else { amount });
        }
        (all, amounts)
    }
}
