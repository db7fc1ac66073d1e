//! A study's training and validation data, and the blocks of it that can be held out.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use datasets::Scenario;

use crate::{Error, Result};

/// The skewness from which a logarithmic scale is tried.
const SKEWED: f64 = 1.5;

#[derive(Debug)]
pub(crate) struct Folds {
    /// The training data, then the validation data, in the target's units.
    pub(crate) scenarios: Vec<Scenario>,
    /// How many of them are for training.
    pub(crate) train: usize,
    /// Whether the items form a sequence.
    pub(crate) ordered: bool,
    /// Whether both parts have the same instances, with different trips.
    pub(crate) by_trip: bool,
}

impl Folds {
    pub(super) fn new(train: &[Scenario], validation: &[Scenario], ordered: bool) -> Result<Self> {
        let Some(first) = validation.first() else {
            return Err(Error::Invalid("there is no validation data; change data.split".into()));
        };
        let by_trip = train.iter().any(|scenario| Arc::ptr_eq(&scenario.instance, &first.instance));
        let mut scenarios = [train, validation].concat();
        Scenario::in_sequence(&mut scenarios).map_err(pto_train::Error::from)?;
        Ok(Self { scenarios, train: train.len(), ordered, by_trip })
    }

    pub(crate) fn validation(&self) -> &[Scenario] {
        &self.scenarios[self.train..]
    }

    /// How many different blocks can be held out.
    pub(crate) fn count(&self) -> usize {
        // After a split by trip, holding out a block of samples would not hold out its trips.
        if self.by_trip { 1 } else { self.scenarios.len() / self.validation().len() }
    }

    /// The positions that `fold` holds out.
    pub(crate) fn block(&self, fold: usize) -> Range<usize> {
        let size = self.validation().len();
        let end = self.scenarios.len() - fold % self.count() * size;
        end - size..end
    }

    /// The tasks in all the data.
    pub(crate) fn tasks(&self) -> usize {
        tasks(&self.scenarios)
    }

    pub(crate) fn validation_tasks(&self) -> usize {
        tasks(self.validation())
    }

    pub(crate) fn validation_items(&self) -> usize {
        self.validation().iter().map(|scenario| scenario.instance.items().len()).sum()
    }

    /// How much longer an epoch is once the validation data joins the training data.
    pub(crate) fn refit_growth(&self) -> f64 {
        if self.by_trip { 1.0 } else { self.scenarios.len() as f64 / self.train as f64 }
    }

    pub(crate) fn has_history(&self) -> bool {
        self.scenarios[0].instance.has_history()
    }

    /// Whether most of the validation data's items are named in the training data too.
    pub(crate) fn has_recurring_items(&self) -> bool {
        let names = |part: &'_ [Scenario]| -> Vec<Arc<str>> {
            part.iter()
                .filter(|scenario| scenario.instance.is_named())
                .flat_map(|scenario| scenario.instance.items().to_vec())
                .collect()
        };
        let (known, later): (HashSet<_>, _) =
            (names(&self.scenarios[..self.train]).into_iter().collect(), names(self.validation()));
        2 * later.iter().filter(|name| known.contains(*name)).count() > later.len()
    }

    /// Whether the problem decides from distributions.
    pub(crate) fn has_distributions(&self) -> bool {
        !self.scenarios[0].truth.quantities().is_empty()
    }

    /// Whether the instances were dealt from one list, so that their items have nothing in common.
    pub(crate) fn is_list(&self) -> bool {
        self.scenarios[0].instance.is_list()
    }

    /// Whether the training targets have a long tail that leads away from 0.
    pub(crate) fn is_skewed(&self) -> bool {
        let costs =
            || self.scenarios[..self.train].iter().flat_map(|scenario| scenario.truth.costs());
        let count = costs().count() as f64;
        let mean = costs().sum::<f64>() / count;
        let [square, cube] =
            [2, 3].map(|power| costs().map(|cost| (cost - mean).powi(power)).sum::<f64>() / count);
        cube * mean.signum() > SKEWED * square * square.sqrt()
    }

    /// Whether no decision changes when all of an instance's values are stretched or shifted alike.
    pub(crate) fn only_order_decides(&self) -> bool {
        let mut tasks = self.scenarios.iter().flat_map(|scenario| scenario.truth.tasks());
        !self.has_distributions()
            && tasks.all(|task| task.problem().ignores_scale() && task.problem().ignores_offset())
    }

    pub(crate) fn is_linear(&self) -> bool {
        self.scenarios[0].truth.is_linear()
    }
}

fn tasks(scenarios: &[Scenario]) -> usize {
    scenarios.iter().map(|scenario| scenario.truth.tasks().len()).sum()
}
