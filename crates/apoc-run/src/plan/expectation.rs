//! What a plan rests on: the model's predictions, and any targets that are known already.

use datasets::Instance;
use pto_solvers::{Distribution, LEVELS};
use pto_train::ModelFile;

use crate::{Error, Explanation, Result};

/// What is expected of the items of an instance that are not over.
#[derive(Default)]
pub(crate) struct Expectation {
    /// As its problem takes them.
    pub(crate) predicted: Vec<f64>,
    /// One number for each item.
    pub(crate) shown: Vec<f64>,
    /// Each item's targets; none if there are only scores.
    pub(crate) expected: Option<Vec<f64>>,
    /// One for each item, or none.
    pub(crate) explanations: Vec<Explanation>,
}

impl Expectation {
    /// That of targets that are all known.
    pub(crate) fn certain(actual: Vec<f64>, items: usize) -> Self {
        let shown: Vec<f64> = actual.iter().step_by(actual.len() / items).copied().collect();
        let explanations = shown.iter().map(|&value| Explanation::of_known(value)).collect();
        Self { predicted: actual.clone(), shown, expected: Some(actual), explanations }
    }

    /// From what `model` has `predicted` for every item, and the `known` targets, which are NaN or
    /// left out where they are not.
    pub(crate) fn new(
        model: &ModelFile,
        instance: &Instance,
        mut predicted: Vec<f64>,
        mut explanations: Vec<Explanation>,
        known: &[f64],
    ) -> Result<Self> {
        let (size, quantities) = (instance.items().len(), model.model.encoding().quantities());
        let targets = instance.problems().first().map_or(1, |problem| problem.targets());
        let known = || known.iter().copied().enumerate().filter(|cell| !cell.1.is_nan());
        let forecasts: Option<Vec<f64>> = explanations.iter().map(|item| item.forecast).collect();
        let forecasts = forecasts.filter(|all| !all.is_empty());

        let mut expected = if quantities.is_empty() {
            // Scores cannot be weighed against real values.
            if let Some(forecasts) =
                forecasts.as_ref().filter(|_| !model.forecasts && known().next().is_some())
            {
                predicted.clone_from(forecasts);
            }
            known().for_each(|(item, value)| predicted[item] = value);
            forecasts
                .or_else(|| (model.forecasts || known().count() == size).then(|| predicted.clone()))
        } else {
            let distributions = predicted.as_chunks_mut::<{ LEVELS.len() }>().0;
            for (cell, value) in known() {
                if quantities[cell % targets].ahead != [0, 0] {
                    return Err(Error::Input("an order with a lead time rests on later demand than these rows have; leave out --known".into()));
                }
                distributions[cell / targets * quantities.len() + cell % targets].fill(value);
            }
            let plain = model.model.unhedged(&predicted);
            let firsts = plain
                .chunks(quantities.len() * LEVELS.len())
                .flat_map(|item| item.chunks(LEVELS.len()).take(targets));
            Some(firsts.filter_map(Distribution::new).map(Distribution::mean).collect())
        };
        let mut shown = model.model.per_item(&predicted);
        for (cell, value) in known() {
            expected.iter_mut().for_each(|expected| expected[cell] = value);
            if cell % targets == 0 {
                shown[cell / targets] = value;
                explanations
                    .get_mut(cell / targets)
                    .into_iter()
                    .for_each(|item| *item = Explanation::of_known(value));
            }
        }
        for numbers in [&mut predicted, &mut shown].into_iter().chain(&mut expected) {
            numbers.drain(..instance.elapsed() * (numbers.len() / size));
        }
        explanations.drain(..instance.elapsed().min(explanations.len()));
        Ok(Self { predicted, shown, expected, explanations })
    }
}
