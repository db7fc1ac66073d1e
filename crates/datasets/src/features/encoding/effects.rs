//! Categories that travel as codes, and recurring items: each level's mean effect on the cost, and
//! a column of its own if it is common.
//!
//! A network's first layer turns that column into the level's embedding. Rare levels share one with
//! the unseen, so that it is trained too.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::time::REPEAT;
use crate::{Instance, Scenario};

/// An effect is pulled towards 0 as by this many rows.
const PRIOR_ROWS: f64 = 5.0;
/// A level needs this many rows for an embedding, and only the commonest get one.
const EMBEDDED_ROWS: f64 = 8.0;
const MOST_EMBEDDED: usize = 1024;
/// Where history tells items apart, more than this get effects alone, since a network would learn
/// them by heart.
const MOST_EMBEDDED_ITEMS: usize = 200;

/// Where an item's level comes from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Source {
    /// One of its codes.
    Code(usize),
    /// Its name's position among these, which are sorted.
    Item(Vec<String>),
}

/// What training showed of one category.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Effects {
    source: Source,
    /// Each level's mean distance from its instance's mean cost, times `scale`.
    effects: Vec<f32>,
    scale: f64,
    /// The sorted levels that have an embedding.
    embedded: Vec<u32>,
}

/// Each level's sum of distances, and its rows.
#[derive(Clone, Default)]
pub(super) struct Tally(Vec<(f64, f64)>);

impl Tally {
    fn effect(&self, level: Option<usize>) -> f64 {
        level.and_then(|level| self.0.get(level)).map_or(0.0, |sums| sums.0 / (sums.1 + PRIOR_ROWS))
    }
}

impl Effects {
    /// Those of each column of codes, and with `items` those of the items' names if they recur.
    pub(super) fn fit(train: &[Scenario], items: bool, embeds: bool) -> Vec<Self> {
        let mut sources: Vec<_> = (0..train[0].instance.code_count()).map(Source::Code).collect();
        let mut names = BTreeMap::<&str, usize>::new();
        let named = train
            .iter()
            .map(|scenario| &scenario.instance)
            .filter(|instance| items && instance.is_named);
        named
            .flat_map(|instance| instance.items())
            .for_each(|name| *names.entry(name).or_default() += 1);
        if 3 * names.len() <= names.values().sum() && !names.is_empty() {
            sources.push(Source::Item(names.into_keys().map(String::from).collect()));
        }
        let fit = |source: Source| {
            let mut fitted = Self { source, effects: Vec::new(), scale: 1.0, embedded: Vec::new() };
            let mut tally = Tally::default();
            train.iter().for_each(|scenario| fitted.add(&mut tally, scenario));
            let levels =
                || (0..tally.0.len()).map(|level| (tally.effect(Some(level)), tally.0[level].1));
            let square = levels().map(|(effect, rows)| rows * effect * effect).sum::<f64>();
            let spread = (square / levels().map(|level| level.1).sum::<f64>()).sqrt();
            // A category that is the same for all items of an instance has no effect but rounding.
            let size =
                train[0].truth.costs().iter().fold(0.0, |size: f64, cost| size.max(cost.abs()));
            fitted.scale = if spread > 1e-9 * size { 1.0 / spread } else { 0.0 };
            fitted.effects = levels().map(|(effect, _)| (effect * fitted.scale) as f32).collect();
            let has_past =
                matches!(fitted.source, Source::Item(_)) && train[0].instance.has_history();
            if embeds && (tally.0.len() <= MOST_EMBEDDED_ITEMS || !has_past) {
                let rows = |level: &u32| tally.0[*level as usize].1;
                fitted.embedded = (0..tally.0.len() as u32)
                    .filter(|level| rows(level) >= EMBEDDED_ROWS)
                    .collect();
                fitted.embedded.sort_by(|a, b| rows(b).total_cmp(&rows(a)));
                fitted.embedded.truncate(MOST_EMBEDDED);
                fitted.embedded.sort_unstable();
            }
            fitted
        };
        sources.into_iter().map(fit).collect()
    }

    pub(super) fn level(&self, instance: &Instance, item: usize) -> Option<usize> {
        match &self.source {
            &Source::Code(column) => instance.code(item, column),
            Source::Item(names) => {
                let wanted = instance.items()[item].trim_end_matches(REPEAT);
                names.binary_search_by(|name| name.as_str().cmp(wanted)).ok()
            }
        }
    }

    pub(super) fn add(&self, tally: &mut Tally, scenario: &Scenario) {
        let instance = &scenario.instance;
        let mean = scenario.first_costs().sum::<f64>() / instance.items().len() as f64;
        for (item, cost) in scenario.first_costs().enumerate() {
            let Some(level) = self.level(instance, item) else { continue };
            tally.0.resize(tally.0.len().max(level + 1), (0.0, 0.0));
            tally.0[level] = (tally.0[level].0 + cost - mean, tally.0[level].1 + 1.0);
        }
    }

    /// The effect of `level`, as all the training data shows it or as `so_far` does.
    pub(super) fn effect(&self, level: Option<usize>, so_far: Option<&Tally>) -> f32 {
        match so_far {
            Some(tally) => (tally.effect(level) * self.scale) as f32,
            None => level.and_then(|level| self.effects.get(level)).copied().unwrap_or(0.0),
        }
    }

    /// The columns of its embedding.
    pub(super) fn width(&self) -> usize {
        self.embedded.len() + usize::from(!self.embedded.is_empty())
    }

    /// The one of those columns that `level` sets, if there are any.
    pub(super) fn column(&self, level: Option<usize>) -> Option<usize> {
        let position = level.and_then(|level| self.embedded.binary_search(&(level as u32)).ok());
        (!self.embedded.is_empty()).then(|| position.unwrap_or(self.embedded.len()))
    }
}
