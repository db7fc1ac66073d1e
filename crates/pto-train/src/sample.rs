use std::sync::Arc;

use datasets::{Encoding, Input, Scenario, TieBreak};
use pto_solvers::Truth;

use crate::{Error, Result};

/// A trained predictor: it overwrites the vector with one output per item of each input, one input
/// after another.
pub type Predict<'a> = dyn FnMut(&[&Input], &mut Vec<f64>) -> Result<()> + 'a;

/// A scenario made ready for training: features scaled, and costs in the encoding's unit.
///
/// Clones share their data, so any number of trials use one copy.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Sample {
    /// The predictor's input.
    pub input: Arc<Input>,
    /// The true costs, with a standard deviation of 1 over the training data.
    pub truth: Truth,
    /// The mean training cost. A predictor's output is a cost's distance from it.
    pub mean_cost: f64,
    pub(crate) ties: TieBreak,
    pub(crate) series: Option<Arc<str>>,
}

impl Sample {
    /// Encodes each of `scenarios`.
    pub fn encode(encoding: &Encoding, scenarios: &[Scenario]) -> Result<Vec<Self>> {
        let encode = |scenario: &Scenario| {
            Self::new(encoding, scenario, encoding.encode(&scenario.instance)?)
        };
        scenarios.iter().map(encode).collect()
    }

    /// Encodes the scenarios that `encoding` was fitted on, as [`Encoding::encode_training`] does.
    pub fn encode_training(encoding: &Encoding, train: &[Scenario]) -> Result<Vec<Self>> {
        let inputs = train.iter().zip(encoding.encode_training(train)?);
        inputs.map(|(scenario, input)| Self::new(encoding, scenario, input)).collect()
    }

    fn new(encoding: &Encoding, scenario: &Scenario, input: Input) -> Result<Self> {
        if scenario.truth.costs().len() != input.items() {
            return Err(Error::Invalid(format!(
                "instance `{}` has several targets for each item, and a predictor learns one; give each target an item of its own",
                scenario.instance.id()
            )));
        }
        Ok(Self {
            input: Arc::new(input),
            truth: scenario.truth.in_units_of(encoding.unit()),
            mean_cost: encoding.mean_cost(),
            ties: scenario.instance.tie_break(),
            series: scenario.instance.series().map(Into::into),
        })
    }
}
