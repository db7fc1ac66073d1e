//! Which columns the decisions depend on: the held-out regret that shuffling each one adds.

use apoc_search::Estimate;
use datasets::{Instance, Scenario};
use pto_solvers::Regret;
use pto_train::Model;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::evidence::play::{Player, effort};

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
    /// Tries as many of `scenarios` as this `share` of the budget allows. `regret` is the model's on them all.
    pub(crate) fn new(
        player: Player,
        model: &Model,
        (scenarios, regret): (&[Scenario], &Regret),
        share: f64,
        seed: u64,
    ) -> Result<Self> {
        let (sources, Some(last)) = (player.schema.sources(), scenarios.last()) else {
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
        let positions: Vec<usize> = (0..count).map(|step| step * scenarios.len() / count).collect();
        let tried: Vec<Scenario> = positions.iter().map(|&at| scenarios[at].clone()).collect();
        let mut rest = regret.each.as_slice();
        let each: Vec<&[f64]> =
            scenarios.iter().filter_map(|own| rest.split_off(..own.truth.tasks().len())).collect();

        let shuffle = |source: &datasets::Source| {
            let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
            let vary = |own: &Scenario| {
                let donor = &*scenarios[random.random_range(0..scenarios.len())].instance;
                let mut order: Vec<usize> = (0..donor.items().len()).collect();
                order.shuffle(&mut random);
                let shift = random.random_range(0..own.instance.items().len());
                (
                    source.vary(&own.instance, |item| (donor, order[item % order.len()]), shift),
                    shift,
                )
            };
            let (varied, shifts): (Vec<Instance>, Vec<usize>) = tried.iter().map(vary).unzip();
            let mut predicted = model.predict(&varied)?;
            predicted.iter_mut().zip(shifts).for_each(|(own, shift)| source.restore(own, shift));
            let before = positions.iter().flat_map(|&at| each[at]);
            let after = player.play(&tried, &predicted)?.regret.each;
            Ok((
                source.name().into(),
                after.iter().zip(before).map(|(after, before)| after - before).collect(),
            ))
        };
        let sources = if count == 0 { &[][..] } else { &sources };
        Ok(Self(sources.par_iter().map(shuffle).collect::<Result<_>>()?))
    }

    pub(crate) fn append(&mut self, later: Self) {
        for (name, added) in later.0 {
            match self.0.iter_mut().find(|own| own.0 == name) {
                Some(own) => own.1.extend(added),
                None => self.0.push((name, added)),
            }
        }
    }

    /// The columns that made any difference, the weightiest first.
    pub(crate) fn ranked(self) -> Vec<Importance> {
        let is_used = |(_, added): &(String, Vec<f64>)| {
            added.len() >= FEWEST && added.iter().any(|&own| own != 0.0)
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
