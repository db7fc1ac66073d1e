//! A trained model: an encoding and one or more calibrated predictors to average.

mod file;
mod weights;

use datasets::{Encoding, Instance, Scenario};
use pto_solvers::Regret;
use serde::{Deserialize, Serialize};

pub use file::{FORMAT_VERSION, ModelFile};

use crate::architecture::check_weight_count;
use crate::calibration::Calibration;
use crate::{Architecture, Backend, Error, Fused, Result};

/// One trained predictor.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Member {
    #[serde(with = "weights")]
    pub(crate) weights: Vec<f32>,
    pub(crate) calibration: Calibration,
}

impl Member {
    /// Its weights, in the back end's order.
    pub fn weights(&self) -> &[f32] {
        &self.weights
    }

    /// The cost, in the encoding's unit, that one of its outputs stands for.
    pub fn cost(&self, output: f64) -> f64 {
        self.calibration.apply(output)
    }
}

/// Predicts the target from an instance's features, in the target's own sense and units.
#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    encoding: Encoding,
    architecture: Architecture,
    members: Vec<Member>,
}

impl Model {
    /// The mean of `members`, each a network with these `hidden` layers on `encoding`'s inputs.
    pub fn new(encoding: Encoding, hidden: &[usize], members: Vec<Member>) -> Result<Self> {
        let architecture = Architecture::new(&encoding, hidden)?;
        if members.is_empty() {
            return Err(Error::Invalid("a model needs at least one trained predictor".into()));
        }
        for member in &members {
            check_weight_count(architecture.weight_count(), &member.weights)?;
        }
        Ok(Self { encoding, architecture, members })
    }

    /// The scaling of its features and costs.
    pub fn encoding(&self) -> &Encoding {
        &self.encoding
    }

    /// The predictors that it averages.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// One prediction per item of each instance.
    ///
    /// Each instance passes through the network alone, so that its predictions are the same to the
    /// last bit whatever it is given with. Equal ones are nudged apart by a [`datasets::TieBreak`].
    pub fn predict<'a>(
        &self,
        instances: impl IntoIterator<Item = &'a Instance>,
    ) -> Result<Vec<Vec<f64>>> {
        let network = |member: &Member| Fused::new(&self.architecture, member.weights.clone());
        let mut networks: Vec<Fused> = self.members.iter().map(network).collect::<Result<_>>()?;
        let share = 1.0 / self.members.len() as f64;
        let unit = self.encoding.sense().sign() * self.encoding.unit();
        let mut outputs = Vec::new();
        let predict = |instance: &Instance| {
            let input = self.encoding.encode(instance)?;
            let mut values = vec![0.0; input.items()];
            for (network, member) in networks.iter_mut().zip(&self.members) {
                network.predict(&[&input], &mut outputs)?;
                values
                    .iter_mut()
                    .zip(&outputs)
                    .for_each(|(sum, &output)| *sum += share * member.cost(output));
            }
            instance.tie_break().apply(&mut values);
            values.iter_mut().for_each(|cost| *cost *= unit);
            Ok(values)
        };
        instances.into_iter().map(predict).collect()
    }

    /// The regret of its decisions, in the target's units.
    pub fn regret(&self, scenarios: &[Scenario]) -> Result<Regret> {
        let predictions = self.predict(scenarios.iter().map(|scenario| &*scenario.instance))?;
        let mut regret = Regret::default();
        for (scenario, predicted) in scenarios.iter().zip(predictions) {
            regret.merge(&scenario.truth.regret(&predicted)?);
        }
        Ok(regret)
    }
}
