//! A battery beside a load and generation, behind one meter.

mod band;

use crate::error::check_values;
use crate::storage::{Battery, Curve, Moves, higher, lower};
use crate::{
    Decision, Details, Error, Prediction, Problem, Quantity, Result, Sense, State, StorageOptions,
};

/// One of a site's four series.
#[derive(Debug, Clone, PartialEq)]
pub enum Series {
    /// Its value in each slot is known beforehand.
    Known(Vec<f64>),
    /// It is the target at this position.
    Target(usize),
}

/// What a [`Site`] faces in each slot.
#[derive(Debug, Clone, PartialEq)]
pub struct SiteSeries {
    /// The energy that it uses.
    pub load: Series,
    /// The energy that it makes.
    pub generation: Series,
    /// The price of what it imports.
    pub buy_price: Series,
    /// The price of what it exports, which may be the higher one.
    pub sell_price: Series,
}

/// Keep the bill of a site with a battery low. The level carries over.
///
/// A plan is a band: a `floor` and a `ceiling` for the end of each slot. Between them the battery
/// follows the meter. It charges from the grid to reach the floor, and exports to get down to the
/// ceiling, as far as its power allows. The decision's amounts are the expected discharge less charge.
///
/// ```
/// use pto_solvers::{Problem, Series, Site, SiteSeries, StorageOptions};
///
/// // Sun at noon, and a dear evening.
/// let series = SiteSeries {
///     load: Series::Target(0),
///     generation: Series::Known(vec![3.0, 0.0]),
///     buy_price: Series::Known(vec![0.2, 0.5]),
///     sell_price: Series::Known(vec![0.0; 2]),
/// };
/// let home = Site::new(&[1.0; 2], series, &StorageOptions::new(5.0, 5.0))?;
/// let best = home.solve(&[1.0, 3.0])?;
/// assert_eq!((best.objective, best.decision.to_dense(2)), (0.2, vec![-3.0, 3.0]));
/// # Ok::<(), pto_solvers::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Site {
    battery: Battery,
    series: SiteSeries,
    quantities: Vec<Quantity>,
    is_measured: bool,
}

/// One slot as the meter sees it without the battery.
#[derive(Debug, Clone, Copy)]
struct Meter {
    net_load: f64,
    buy_price: f64,
    sell_price: f64,
}

impl Meter {
    /// The bill when the battery has this `intake`.
    fn bill(self, intake: f64) -> f64 {
        let imported = self.net_load + intake;
        imported * if imported > 0.0 { self.buy_price } else { self.sell_price }
    }
}

impl Site {
    /// A site with slots of these lengths, in time order. Its targets are numbered from 0, with no gap.
    pub fn new(hours: &[f64], series: SiteSeries, options: &StorageOptions) -> Result<Self> {
        let (battery, mut quantities) = (Battery::new(hours, options)?, Vec::new());
        let SiteSeries { load, generation, buy_price, sell_price } = &series;
        for (series, caution) in [(load, 1), (generation, -1), (buy_price, 0), (sell_price, 0)] {
            match series {
                Series::Known(values) => check_values(values, hours.len())?,
                &Series::Target(target) => {
                    quantities.push(Quantity { target, ahead: [0, 0], caution })
                }
            }
        }
        quantities.sort_by_key(|quantity| quantity.target);
        quantities.dedup_by_key(|quantity| quantity.target);
        if quantities.last().is_none_or(|last| last.target + 1 != quantities.len()) {
            return Err(Error::Invalid(
                "a site needs targets; number them from 0, with no gap".into(),
            ));
        }
        if battery.most_sold.is_some() {
            return Err(Error::Invalid(
                "a band cannot keep to a cycle limit; give a wear cost".into(),
            ));
        }
        Ok(Self { battery, series, quantities, is_measured: options.is_measured })
    }

    /// The meter in `slot`, given its targets.
    fn meter(&self, slot: usize, target: impl Fn(usize) -> f64) -> Meter {
        let read = |series: &Series| match series {
            Series::Known(values) => values[slot],
            &Series::Target(position) => target(position),
        };
        let SiteSeries { load, generation, buy_price, sell_price } = &self.series;
        Meter {
            net_load: read(load) - read(generation),
            buy_price: read(buy_price),
            sell_price: read(sell_price),
        }
    }

    fn meters(&self, actual: &[f64]) -> Vec<Meter> {
        let slots = actual.chunks_exact(self.targets()).take(self.size()).enumerate();
        slots.map(|(slot, targets)| self.meter(slot, |position| targets[position])).collect()
    }

    fn moves(&self, actual: &[f64]) -> Vec<Moves> {
        let moves = |(slot, meter): (usize, Meter)| {
            self.battery.moves(slot, -meter.net_load, |intake| meter.bill(intake))
        };
        self.meters(actual).into_iter().enumerate().map(moves).collect()
    }

    /// One slot of an inverter that keeps to `band`. Gives the level that it leaves, and what it costs.
    fn follow(
        &self,
        slot: usize,
        level: f64,
        meter: Meter,
        [floor, ceiling]: [f64; 2],
    ) -> (f64, f64) {
        let wanted = lower(higher(level + self.battery.change(-meter.net_load), floor), ceiling);
        let after = self.battery.towards(slot, level, wanted);
        let intake = self.battery.intake(after - level);
        (after, meter.bill(intake) + self.battery.wear_cost * higher(-intake, 0.0))
    }

    /// The level after each slot of `decision`, and what each costs.
    fn settle(&self, decision: &Decision, actual: &[f64], start: f64) -> (Vec<f64>, Vec<f64>) {
        let step = |level: &mut f64, (slot, meter)| {
            let cost;
            (*level, cost) = self.follow(slot, *level, meter, self.band(decision, slot));
            Some((*level, cost))
        };
        self.meters(actual).into_iter().enumerate().scan(start, step).unzip()
    }

    /// The band of `decision` in `slot`. Where it gives none, that is the widest.
    fn band(&self, decision: &Decision, slot: usize) -> [f64; 2] {
        let bands = decision.settings.as_chunks().0;
        bands.get(slot).copied().unwrap_or([self.battery.reserve, self.battery.capacity])
    }

    /// The decision that goes through exactly these `levels` from `start`.
    fn through(&self, start: f64, levels: &[f64]) -> Decision {
        let mut decision = Decision::new();
        self.battery.write(&self.battery.trades(start, levels), &mut decision);
        decision.settings = levels.iter().flat_map(|&level| [level; 2]).collect();
        decision
    }
}

impl Problem for Site {
    fn size(&self) -> usize {
        self.battery.slots.len()
    }

    fn sense(&self) -> Sense {
        Sense::Min
    }

    fn is_linear(&self) -> bool {
        false
    }

    fn targets(&self) -> usize {
        self.quantities.len()
    }

    fn quantities(&self) -> &[Quantity] {
        &self.quantities
    }

    fn start(&self) -> State {
        vec![self.battery.start]
    }

    fn opening(&self, expected: Option<State>) -> Result<State> {
        Ok(expected.filter(|_| !self.is_measured).unwrap_or_else(|| self.start()))
    }

    fn decide(&self, predicted: &[f64], state: &State, decision: &mut Decision) -> Result<bool> {
        *decision = band::plan(self, &Prediction::new(self, predicted)?, self.battery.level(state));
        Ok(true)
    }

    fn realize(&self, decision: &Decision, actual: &[f64], state: &mut State) -> f64 {
        let start = self.battery.level(state);
        let (levels, costs) = self.settle(decision, actual, start);
        *state = vec![levels.last().copied().unwrap_or(start)];
        costs.iter().sum()
    }

    fn foresee(&self, actual: &[f64], later: &[f64]) -> Vec<f64> {
        let levels = self.battery.levels(0.0);
        Curve::from_numbers(later, levels).before_all(&self.moves(actual), levels).into_numbers()
    }

    fn cost_ahead(&self, foreseen: &[f64], state: &State) -> f64 {
        Curve::cost_at(foreseen, self.battery.level(state))
    }

    fn decide_in_hindsight(
        &self,
        actual: &[f64],
        later: Option<&[f64]>,
        state: &State,
        decision: &mut Decision,
    ) -> Result<bool> {
        check_values(actual, self.size() * self.targets())?;
        let start = self.battery.level(state);
        let levels = self.battery.levels(start);
        let later = later.map_or_else(
            || Curve::closing(levels, start, 0.0),
            |later| Curve::from_numbers(later, levels),
        );
        *decision = self.through(start, &later.path(&self.moves(actual), levels, start));
        Ok(true)
    }

    fn adopt(&self, amounts: &[f64], state: &State) -> Result<Decision> {
        let start = self.battery.level(state);
        Ok(self.through(start, &self.battery.follow(start, amounts)))
    }

    fn adopt_settings(&self, decision: &mut Decision, settings: &Details) {
        let [(_, floors), (_, ceilings)] = &settings[..] else { return };
        // These pass over NaN, which so leaves the widest band.
        let band = |(floor, ceiling): (&f64, &f64)| {
            [floor.max(self.battery.reserve), ceiling.min(self.battery.capacity)]
        };
        decision.settings = floors.iter().zip(ceilings).flat_map(band).collect();
    }

    fn fixed_policies(&self, state: &State) -> Vec<(&'static str, Decision)> {
        let start = self.battery.level(state);
        vec![
            ("no battery", self.through(start, &vec![start; self.size()])),
            ("self-consumption", Decision::new()),
        ]
    }

    fn settings(&self, decision: &Decision) -> Details {
        let edge = |at: usize| (0..self.size()).map(|slot| self.band(decision, slot)[at]).collect();
        vec![("floor", edge(0)), ("ceiling", edge(1))]
    }

    fn outcome(&self, decision: &Decision, actual: &[f64], state: &State) -> Details {
        let start = self.battery.level(state);
        let (levels, costs) = self.settle(decision, actual, start);
        let SiteSeries { load, generation, buy_price, sell_price } = &self.series;
        let values = |series: &Series| match series {
            Series::Known(values) => values.clone(),
            &Series::Target(at) => {
                actual.iter().skip(at).step_by(self.targets()).copied().collect()
            }
        };
        let mut details = self.battery.details(decision, start, levels);
        let named = [
            ("load", load),
            ("generation", generation),
            ("buy_price", buy_price),
            ("sell_price", sell_price),
        ];
        details.extend(named.map(|(name, series)| (name, values(series))));
        details.push(("cost", costs));
        details
    }

    fn effort(&self) -> f64 {
        band::EFFORT * self.size() as f64
    }
}
