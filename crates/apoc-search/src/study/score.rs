//! Regret by the real solver, on every core, and ending promptly when the job is stopped.

use datasets::Scenario;
use pto_sim::{Account, Simulator};
use pto_solvers::Regret;
use pto_train::Model;

use crate::{Result, Study};

impl Study {
    /// A simulator that the study's stop flag ends, and its deadline does not.
    pub fn simulator(&self) -> Simulator {
        Simulator::with_stop_flag(self.halt.stop.clone())
    }

    /// What `model` decides on `scenarios` and what that costs, by [`Self::simulator`].
    pub fn play(&self, model: &Model, scenarios: &[Scenario]) -> Result<Account> {
        let predicted = model.predict(scenarios.iter().map(|scenario| &*scenario.instance))?;
        Ok(self.simulator().play(scenarios, &predicted)?)
    }

    /// The regret of `model` on the validation data.
    pub(crate) fn validate(&self, model: &Model) -> Result<Regret> {
        Ok(self.play(model, self.folds.validation())?.regret())
    }
}
