//! Gradient-boosted trees, grown leaf by leaf on histograms as in LightGBM (Ke et al. 2017).

mod bag;
mod bins;
mod boost;
mod columns;
mod forest;
mod grow;
mod histogram;
mod quantiles;
mod split;
mod targets;
#[cfg(test)]
mod tests;

use std::ops::ControlFlow;

use datasets::{Encoding, Input};
use pto_losses::Loss;
use serde::Deserialize;

use crate::{Error, Fit, Predict, Predictor, PredictorSpec, Result, Sample, Settings, Validator};
use bins::Binned;
use forest::{Forest, MAX_LEAVES};
use split::Restraint;
use targets::Targets;

pub(crate) const TREES: &str = "trees";
/// A training ends when its trees have this many weights: 6,500 trees of the default size.
const MAX_WEIGHTS: usize = 1_000_000;
/// A row's weight in a histogram is a whole number, and all rows' must fit in 28 bits.
const MAX_ITEMS: usize = 40_000_000;
const ROUNDS: usize = 400;
/// The trees of a quantile forest.
const BAGGED: usize = 40;
const CHECK_EVERY: usize = 10;
const PATIENCE: usize = 8;

/// A round's nanoseconds for each item, each of its features, and each bin of each leaf.
const EFFORT_PER_ITEM: f64 = 45.0;
const EFFORT_PER_CELL: f64 = 2.0;
const EFFORT_PER_BIN: f64 = 5.0;

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Shape {
    /// The most leaves in a tree.
    leaves: usize,
    /// The fewest items in a leaf. By default it follows from their number.
    leaf_items: Option<usize>,
    /// The share of the features that each tree may split on.
    feature_share: f64,
    /// The share of the instances that it learns from.
    instance_share: f64,
    /// A leaf's value is that of its items and this many more whose target is 0.
    ridge: f64,
    /// The most bins for one column's values.
    bins: usize,
    /// Whether they are a quantile forest, and not boosted.
    bagged: bool,
    /// The most trees.
    rounds: usize,
    /// Whether forecasts stop on their held-out loss, which is smoother than their regret.
    stops_on_loss: bool,
}

impl Default for Shape {
    fn default() -> Self {
        Self {
            leaves: 31,
            leaf_items: None,
            feature_share: 0.6,
            instance_share: 0.5,
            ridge: 1.0,
            bins: 127,
            bagged: false,
            rounds: ROUNDS,
            stops_on_loss: false,
        }
    }
}

impl Shape {
    fn restraint(&self, targets: &Targets) -> Restraint {
        let least = self.leaf_items.unwrap_or((targets.rows.len() / 50).clamp(2, 30));
        Restraint {
            least: least as f64 * targets.row_weight,
            ridge: self.ridge * targets.row_weight,
        }
    }

    fn check(&self) -> Result<()> {
        let rules = [
            ((2..=MAX_LEAVES).contains(&self.leaves), "leaves", "from 2 to 256"),
            (self.leaf_items != Some(0), "leaf_items", "1 or more"),
            (
                self.feature_share > 0.0 && self.feature_share <= 1.0,
                "feature_share",
                "above 0, at most 1",
            ),
            (
                self.instance_share > 0.0 && self.instance_share <= 1.0,
                "instance_share",
                "above 0, at most 1",
            ),
            ((0.0..=1e9).contains(&self.ridge), "ridge", "from 0 to 1e9"),
            ((2..=255).contains(&self.bins), "bins", "from 2 to 255"),
            ((1..=100_000).contains(&self.rounds), "rounds", "from 1 to 100000"),
        ];
        match rules.iter().find(|rule| !rule.0) {
            Some((_, key, range)) => {
                Err(Error::Invalid(format!("the trees' `{key}` must be {range}")))
            }
            None => Ok(()),
        }
    }
}

#[derive(Debug)]
struct Trees {
    shape: Shape,
    width: usize,
    heads: usize,
    quantiles: usize,
    /// The samples that [`Predictor::prepare`] was given.
    binned: Option<Binned>,
}

pub(crate) fn trees(spec: &PredictorSpec, encoding: &Encoding) -> Result<Box<dyn Predictor>> {
    let shape: Shape = spec.parse_shape()?;
    shape.check()?;
    if shape.bagged && encoding.quantiles() == 1 {
        return Err(Error::Invalid(
            "`bagged` trees give distributions, which this problem does not take".into(),
        ));
    }
    Ok(Box::new(Trees {
        shape,
        width: encoding.width(),
        heads: encoding.heads(),
        quantiles: encoding.quantiles(),
        binned: None,
    }))
}

impl Trees {
    fn bin(&self, train: &[Sample], held_out: &[Sample]) -> Result<Binned> {
        let inputs = || train.iter().chain(held_out).map(|sample| &*sample.input);
        inputs().try_for_each(|input| check_input(input, self.width, self.heads))?;
        let items: usize = inputs().map(Input::items).sum();
        if items > MAX_ITEMS {
            return Err(Error::Invalid(format!(
                "there are {items} items and trees take at most {MAX_ITEMS}; use fewer instances"
            )));
        }
        Ok(Binned::new(train, held_out, columns::count(self.width, self.heads), self.shape.bins))
    }
}

fn check_input(input: &Input, width: usize, heads: usize) -> Result<()> {
    if input.width() != width || input.heads() > heads {
        return Err(Error::Invalid(
            "the input does not fit the trees; make both from the same encoding".into(),
        ));
    }
    Ok(())
}

impl Predictor for Trees {
    fn prepare(&mut self, train: &[Sample], validation: &[Sample]) -> Result<()> {
        self.binned = Some(self.bin(train, validation)?);
        Ok(())
    }

    fn settings(&self, train: &[Sample]) -> Option<Settings> {
        let mut settings = Settings::new(self.shape.rounds);
        settings.batch_size = (self.shape.instance_share * train.len() as f64).ceil() as usize;
        settings.learning_rate = self.learning_rate();
        (settings.check_every, settings.patience, settings.smoothing) =
            (CHECK_EVERY, PATIENCE, true);
        if self.shape.bagged {
            (settings.steps, settings.patience) = (BAGGED, 0);
        }
        Some(settings)
    }

    fn fit(
        &self,
        loss: &mut dyn Loss,
        validator: &Validator,
        settings: &Settings,
        progress: &mut dyn FnMut(usize) -> ControlFlow<()>,
    ) -> Result<Fit> {
        let (train, held_out) = (validator.train(), validator.held_out());
        crate::train::check(settings, train)?;
        let has_all = |binned: &&Binned| {
            train.iter().chain(held_out).all(|sample| binned.rows_of(&sample.input).is_some())
        };
        let binned = match self.binned.as_ref().filter(has_all) {
            Some(binned) => binned,
            None => &self.bin(train, held_out)?,
        };
        match self.shape.bagged {
            true => bag::bag(&self.shape, binned, validator, settings, progress),
            false => boost::boost(&self.shape, binned, loss, validator, settings, progress),
        }
    }

    fn load(&self, weights: &[f32]) -> Result<Box<Predict<'static>>> {
        let (width, heads) = (self.width, self.heads);
        let forest = Forest::read(weights, columns::count(width, heads), self.quantiles)?;
        Ok(Box::new(move |inputs, outputs| {
            inputs.iter().try_for_each(|input| check_input(input, width, heads))?;
            forest.predict(inputs, outputs);
            Ok(())
        }))
    }

    fn effort(&self, samples: &[Sample]) -> f64 {
        let (features, bins) = match &self.binned {
            Some(Binned { features, .. }) => {
                (features.len(), features.iter().map(|feature| feature.bins()).sum())
            }
            None => (self.width, self.width * self.shape.bins),
        };
        let items: usize = samples.iter().map(|sample| sample.input.items()).sum();
        let Shape { feature_share, leaves, .. } = self.shape;
        let summing = items as f64
            * (EFFORT_PER_ITEM * self.quantiles.isqrt() as f64
                + EFFORT_PER_CELL * feature_share * features as f64);
        let searching =
            EFFORT_PER_BIN * feature_share * (bins * leaves) as f64 / self.shape.instance_share;
        (summing + searching) / samples.len() as f64
    }

    fn weight_count(&self) -> usize {
        MAX_WEIGHTS
    }

    fn learning_rate(&self) -> f64 {
        0.08
    }
}
