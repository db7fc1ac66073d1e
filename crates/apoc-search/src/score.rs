//! Regret by the real solver, on every core, and ending promptly when the job is stopped.

use datasets::Scenario;
use pto_solvers::Regret;
use pto_train::Model;
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use crate::clock::cores;
use crate::trial::Stream;
use crate::{Error, Result, Study};

impl Study {
    /// [`Model::regret`], on the current rayon pool. The stop flag ends it, and a deadline does not.
    pub fn regret(&self, model: &Model, scenarios: &[Scenario]) -> Result<Regret> {
        let predicted = model.predict(scenarios.iter().map(|scenario| &*scenario.instance))?;
        let sense = model.encoding().sense();
        self.regret_of(predicted.iter().map(|values| sense.costs(values)).collect(), scenarios)
    }

    /// The regret of deciding by costs that are drawn at random from the study's own.
    pub fn regret_by_chance(&self, scenarios: &[Scenario], seed: u64) -> Result<Regret> {
        let costs: Vec<f64> = self.costs().map(|cost| cost * self.encoding().unit()).collect();
        let mut random = Xoshiro256PlusPlus::seed_from_u64(Stream::Chance.seed(seed, 0));
        let draw = |Scenario { truth, .. }: &Scenario| {
            truth.costs().iter().filter_map(|_| costs.choose(&mut random)).copied().collect()
        };
        self.regret_of(scenarios.iter().map(draw).collect(), scenarios)
    }

    fn regret_of(&self, costs: Vec<Vec<f64>>, scenarios: &[Scenario]) -> Result<Regret> {
        let one = |(scenario, costs): (&Scenario, Vec<f64>)| {
            if self.is_stopped() {
                return Err(Error::Interrupted(None));
            }
            let mut regret = Regret::default();
            scenario.truth.add_regret(&costs, &mut regret).map_err(pto_train::Error::from)?;
            Ok(regret)
        };
        // Each thread may start a copy of the user's solver, so idle ones must not all join in.
        let least = scenarios.len() / (4 * cores());
        let each = scenarios.par_iter().zip(costs).with_min_len(least).map(one);
        let mut regret = Regret::default();
        each.collect::<Result<Vec<_>>>()?.iter().for_each(|own| regret.merge(own));
        Ok(regret)
    }
}
