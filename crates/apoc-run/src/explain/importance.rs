//! Which columns the decisions depend on: the held-out regret that shuffling each one adds.

use datasets::{Instance, Scenario, Schema};
use pto_sim::{Estimate, Simulator, effort};
use pto_train::Model;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Result;

/// Over all the columns, about this many items are predicted, with this many features between them.
const PREDICTED: (f64, f64) = (60_000.0, 1e7);
/// They take about this many nanoseconds of solving, or else this many instances.
const SOLVED: (f64, f64) = (3e8, 200.0);
/// Fewer instances than this say nothing.
const FEWEST: usize = 4;

/// How much the decisions depend on one column.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Importance {
    /// Its name, or `past NAME` for its earlier values.
    pub column: String,
    /// The regret per decision that is added when it is shuffled.
    pub added: Estimate,
}

/// For each column, the regret that shuffling it added to each decision that was tried.
#[derive(Default)]
pub(crate) struct Shuffles(Vec<(String, Vec<f64>)>);

impl Shuffles {
    /// Tries as many of `scenarios` as this `share` of the budget allows. The model comes with
    /// its predictions for them all.
    pub(crate) fn new(
        simulator: &Simulator,
        schema: &Schema,
        (model, predictions): (&Model, &[Vec<f64>]),
        scenarios: &[Scenario],
        share: f64,
        seed: u64,
    ) -> Result<Self> {
        let (sources, Some(last)) = (schema.sources(), scenarios.last()) else {
            return Ok(Self::default());
        };
        let predicted = f64::min(
            PREDICTED.0 / last.instance.items().len() as f64,
            PREDICTED.1 / last.instance.features().len() as f64,
        );
        let solved =
            f64::max(SOLVED.0 / effort(scenarios), SOLVED.1 / last.truth.tasks().len() as f64);
        let affordable = share * predicted.min(solved) / sources.len() as f64;
        let count = scenarios.len().min(affordable.round() as usize);
        // State passes only between instances in a row.
        let position = |step| {
            if last.truth.carries() {
                scenarios.len() - count + step
            } else {
                step * scenarios.len() / count
            }
        };
        let positions: Vec<usize> = (0..count).map(position).collect();
        let tried: Vec<Scenario> = positions.iter().map(|&at| scenarios[at].clone()).collect();
        let plain: Vec<Vec<f64>> = positions.iter().map(|&at| predictions[at].clone()).collect();
        let before = simulator.play(&tried, &plain)?.costs();

        let shuffle = |source: &datasets::Source| {
            let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
            let vary = |scenario: &Scenario| {
                let donor = &*scenarios[random.random_range(0..scenarios.len())].instance;
                let mut order: Vec<usize> = (0..donor.items().len()).collect();
                order.shuffle(&mut random);
                let shift = random.random_range(0..scenario.instance.items().len());
                (
                    source.vary(
                        &scenario.instance,
                        |item| (donor, order[item % order.len()]),
                        shift,
                    ),
                    shift,
                )
            };
            let (varied, shifts): (Vec<Instance>, Vec<usize>) = tried.iter().map(vary).unzip();
            let mut predicted = model.predict(&varied)?;
            for ((row, shift), instance) in predicted.iter_mut().zip(shifts).zip(&varied) {
                source.restore(row, instance.items().len(), shift);
            }

            let after = simulator.play(&tried, &predicted)?.costs();
            Ok((
                source.name().into(),
                after.iter().zip(&before).map(|(after, before)| after - before).collect(),
            ))
        };
        let sources = if count == 0 { &[][..] } else { &sources };
        Ok(Self(sources.par_iter().map(shuffle).collect::<Result<_>>()?))
    }

    pub(crate) fn append(&mut self, later: Self) {
        for (name, added) in later.0 {
            match self.0.iter_mut().find(|(known, _)| *known == name) {
                Some((_, earlier)) => earlier.extend(added),
                None => self.0.push((name, added)),
            }
        }
    }

    /// The columns that made any difference, the weightiest first.
    pub(crate) fn ranked(self) -> Vec<Importance> {
        let is_used = |(_, added): &(String, Vec<f64>)| {
            added.len() >= FEWEST && added.iter().any(|&regret| regret != 0.0)
        };
        let estimate = |(column, added): (String, Vec<f64>)| Importance {
            column,
            added: Estimate::new(&[&added], added.len()),
        };
        let mut all: Vec<_> = self.0.into_iter().filter(is_used).map(estimate).collect();
        all.sort_by(|a, b| b.added.mean.total_cmp(&a.added.mean));
        all
    }
}
