use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use pto_solvers::{Problem, Quantity, Truth};

use crate::error::invalid;
use crate::features::history::HistoryWidths;
use crate::time::datetime;
use crate::time::when::{When, each_series};
use crate::{Result, TieBreak};

/// What is known when a decision is due: the items, their features and the constraints.
#[derive(Debug, Clone)]
pub struct Instance {
    pub(crate) id: String,
    pub(crate) when: When,
    /// How many instances old the newest known target is when it is due.
    pub(crate) delay: usize,
    pub(crate) items: Vec<Arc<str>>,
    /// Whether an item's name means the same thing in every instance.
    pub(crate) is_named: bool,
    pub(crate) is_list: bool,
    /// How many of its first items are over.
    pub(crate) elapsed: usize,
    pub(crate) features: Vec<f64>,
    /// How many of an item's last features come from its history.
    pub(crate) history_widths: HistoryWidths,
    /// The levels of its wide categories, item after item. `u32::MAX` is none.
    pub(crate) codes: Vec<u32>,
    /// Each of the user's forecasts, for each item.
    pub(crate) forecasts: Vec<Vec<f64>>,
    /// Likewise the user's decisions.
    pub(crate) decisions: Vec<Vec<f64>>,
    pub(crate) problems: Vec<Arc<dyn Problem>>,
    pub(crate) rows: Vec<usize>,
    pub(crate) trips: Vec<usize>,
    pub(crate) positions: Vec<usize>,
}

impl Instance {
    /// An instance from memory. `features` holds one equally long row per item, with NaN for a
    /// missing value. Items are named by their position, from 0.
    pub fn new(
        id: impl Into<String>,
        features: Vec<f64>,
        problem: Arc<dyn Problem>,
    ) -> Result<Self> {
        let (id, size) = (id.into(), problem.size());
        if size == 0 || !features.len().is_multiple_of(size) {
            invalid!(
                "instance `{id}` has {} feature values for {size} items; give each item a full row",
                features.len()
            );
        }
        let items = (0..size).map(|item| item.to_string().into()).collect();
        let rows = (0..size).collect();
        let when = When { name: id.as_str().into(), ..When::default() };
        Ok(Self {
            id,
            when,
            delay: 1,
            items,
            is_named: false,
            is_list: false,
            elapsed: 0,
            features,
            history_widths: HistoryWidths::default(),
            codes: Vec::new(),
            forecasts: Vec::new(),
            decisions: Vec::new(),
            problems: vec![problem],
            rows,
            trips: Vec::new(),
            positions: Vec::new(),
        })
    }

    /// The value of the instance column or the name of its period, then that of its series.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The value of the series column, if there is one.
    pub fn series(&self) -> Option<&str> {
        self.when.series.as_deref()
    }

    /// The value of the instance column or the name of its period, which all series share.
    pub fn time(&self) -> &str {
        if self.when.name.is_empty() { &self.id } else { &self.when.name }
    }

    /// The year and the month in which it starts, if it has a date.
    pub fn month(&self) -> Option<(i16, i8)> {
        self.when.date.map(datetime).map(|time| (time.year(), time.month()))
    }

    /// Each item's value in each of [`crate::Columns::forecasts`], with NaN for a missing one.
    pub fn forecasts(&self) -> &[Vec<f64>] {
        &self.forecasts
    }

    /// The same for [`crate::Columns::decisions`].
    pub fn decisions(&self) -> &[Vec<f64>] {
        &self.decisions
    }

    /// Whether it is a [list](crate::Schema::is_list), or was dealt from one.
    pub fn is_list(&self) -> bool {
        self.is_list
    }

    /// How many of its first items are over by [`crate::Today::from`]. Its problems have only the rest.
    pub fn elapsed(&self) -> usize {
        self.elapsed
    }

    /// The lot that settles ties between its predictions.
    pub fn tie_break(&self) -> TieBreak {
        TieBreak::new(&self.id)
    }

    /// The items' names, in the order of the cost vector.
    pub fn items(&self) -> &[Arc<str>] {
        &self.items
    }

    /// Whether its items have names of their own, and not just positions.
    pub fn is_named(&self) -> bool {
        self.is_named
    }

    /// The position of each of `items` among its own.
    fn places_of(&self, items: &[Arc<str>]) -> Vec<Option<usize>> {
        if self.items == items {
            return (0..items.len()).map(Some).collect();
        }
        let places: HashMap<&str, usize> = self.items.iter().map(|item| &**item).zip(0..).collect();
        items.iter().map(|item| places.get(&**item).copied()).collect()
    }

    /// The number of features per item.
    pub fn width(&self) -> usize {
        self.features.len() / self.items.len().max(1)
    }

    /// The unscaled features, item after item.
    pub fn features(&self) -> &[f64] {
        &self.features
    }

    /// Whether some of those come from each item's past, by way of [`crate::History`].
    pub fn has_history(&self) -> bool {
        self.history_widths.total() > 0
    }

    /// The same instance if its history had only the targets, where that is another.
    pub(crate) fn without_drivers(&self) -> Option<Self> {
        let (HistoryWidths { drivers, levels, .. }, width) = (self.history_widths, self.width());
        let mut blind = (drivers > 0).then(|| self.clone())?;
        blind
            .features
            .chunks_mut(width)
            .for_each(|row| row[width - levels - drivers..width - levels].fill(0.0));
        Some(blind)
    }

    /// The number of codes per item.
    pub(crate) fn code_count(&self) -> usize {
        self.codes.len() / self.items.len().max(1)
    }

    pub(crate) fn code(&self, item: usize, column: usize) -> Option<usize> {
        let stored = self.codes[item * self.code_count()..][..self.code_count()].get(column);
        stored.filter(|&&code| code != u32::MAX).map(|&code| code as usize)
    }

    /// The problems to solve on its costs: one, or one per trip.
    pub fn problems(&self) -> &[Arc<dyn Problem>] {
        &self.problems
    }

    /// Each item's row in the table that it came from, counting a wide row as one row per item.
    /// Rows are counted once they have been filtered, merged and brought to one step.
    pub fn rows(&self) -> &[usize] {
        &self.rows
    }

    /// Each item's slot, from 0, where the items are ordered or are times; otherwise empty. A gap is
    /// a slot that is missing or unavailable.
    pub fn positions(&self) -> &[usize] {
        &self.positions
    }

    /// Each problem's position in [`crate::Schema::trips`]; empty without a trips table.
    pub fn trips(&self) -> &[usize] {
        &self.trips
    }
}

/// An instance and what came true for it. Clones share their data.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Scenario {
    /// What was known beforehand.
    pub instance: Arc<Instance>,
    /// The true costs and the best decisions. After a split by trip, only its own part's trips.
    pub truth: Truth,
    /// How many of its targets were missing, and filled from the training data.
    pub filled: usize,
}

impl Scenario {
    /// Solves the instance's problems under the true `values`.
    pub fn new(instance: Instance, values: &[f64]) -> pto_solvers::Result<Self> {
        let truth = Truth::new(values, instance.problems.iter().cloned())?;
        Ok(Self { instance: Arc::new(instance), truth, filled: 0 })
    }

    /// Each item's first target, as a cost.
    pub(crate) fn first_costs(&self) -> impl Iterator<Item = f64> {
        self.truth.costs().iter().step_by(self.truth.targets()).copied()
    }

    /// Has the regret of `scenarios`, oldest first, count from the best decisions over them all.
    pub fn in_sequence(scenarios: &mut [Self]) -> pto_solvers::Result<()> {
        let mut series = BTreeMap::<_, Vec<&mut Truth>>::new();
        for Self { instance, truth, .. } in
            scenarios.iter_mut().filter(|scenario| scenario.truth.carries())
        {
            series.entry(instance.series()).or_default().push(truth);
        }
        series.values_mut().try_for_each(|truths| Truth::in_sequence(truths))
    }

    /// What each [quantity](Truth::quantities) of each item of `scenarios` came to. It is NaN where
    /// they end too soon to tell, or lack the item.
    pub fn quantities(scenarios: &[Self]) -> Vec<Vec<f64>> {
        let mut all = vec![Vec::new(); scenarios.len()];
        for series in each_series(scenarios.iter().map(|scenario| &scenario.instance.when)) {
            for (position, &at) in series.iter().enumerate() {
                let Self { instance, truth, .. } = &scenarios[at];
                let (quantities, targets) = (truth.quantities(), truth.targets());
                all[at] = vec![0.0; instance.items.len() * quantities.len()];
                for (column, &Quantity { target, ahead: [first, last], .. }) in
                    quantities.iter().enumerate()
                {
                    for step in first..=last {
                        let later = series.get(position + step).map(|&at| &scenarios[at]);
                        let places = later.map(|later| later.instance.places_of(&instance.items));
                        for (item, mean) in
                            all[at].iter_mut().skip(column).step_by(quantities.len()).enumerate()
                        {
                            let value = later.zip(places.as_ref()).and_then(|(later, places)| {
                                Some(
                                    truth.sense().sign()
                                        * later.truth.costs()[places[item]? * targets + target],
                                )
                            });
                            *mean += value.unwrap_or(f64::NAN) / (last - first + 1) as f64;
                        }
                    }
                }
            }
        }
        all
    }
}
