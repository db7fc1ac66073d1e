use std::sync::Arc;

use datasets::{Encoding, Input, Norm, Scenario, TieBreak};
use pto_losses::{Example, Observed};
use pto_solvers::{LEVELS, Relaxation, Truth};

use crate::{Error, Result};

/// A trained predictor: it overwrites the vector with each input's outputs, one input after
/// another.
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
    /// What its distributions came to, if its problem decides from such.
    pub observed: Arc<[Observed]>,
    pub(crate) ties: TieBreak,
    pub(crate) is_list: bool,
    pub(crate) series: Option<Arc<str>>,
}

impl Sample {
    /// Encodes each of `scenarios`.
    pub fn encode(encoding: &Encoding, scenarios: &[Scenario]) -> Result<Vec<Self>> {
        let inputs = scenarios.iter().map(|scenario| encoding.encode(&scenario.instance));
        Self::all(encoding, scenarios, inputs.collect::<datasets::Result<_>>()?)
    }

    /// Encodes the scenarios that `encoding` was fitted on, as [`Encoding::encode_training`] does.
    pub fn encode_training(encoding: &Encoding, train: &[Scenario]) -> Result<Vec<Self>> {
        Self::all(encoding, train, encoding.encode_training(train)?)
    }

    /// It as a loss sees it.
    pub fn example(&self) -> Example<'_> {
        Example::new(&self.truth).with_observed(&self.observed)
    }

    /// Whether its decision is to take the best k items.
    pub fn is_ranking(&self) -> bool {
        self.truth
            .tasks()
            .iter()
            .all(|task| matches!(task.problem().relaxation(), Some(Relaxation::Cardinality { .. })))
    }

    /// How many costs its problem is given: one for each item, or each distribution's quantiles.
    pub fn predictions(&self) -> usize {
        self.input.items() * if self.observed.is_empty() { 1 } else { LEVELS.len() }
    }

    fn all(encoding: &Encoding, scenarios: &[Scenario], inputs: Vec<Input>) -> Result<Vec<Self>> {
        let all = scenarios.iter().zip(inputs).zip(Scenario::quantities(scenarios));
        all.map(|((scenario, input), quantities)| Self::new(encoding, scenario, input, &quantities))
            .collect()
    }

    fn new(
        encoding: &Encoding,
        scenario: &Scenario,
        input: Input,
        quantities: &[f64],
    ) -> Result<Self> {
        if input.norms().is_empty() && scenario.truth.costs().len() != input.items() {
            return Err(Error::Invalid(format!(
                "instance `{}` has several targets for each item, and a predictor learns one; give each target an item of its own, or give the problem quantities",
                scenario.instance.id()
            )));
        }
        let (problem, each) = (scenario.truth.tasks()[0].problem(), encoding.quantities().len());
        let observe = |(at, (norm, quantity)): (usize, (&Norm, &f64))| {
            let (value, stake) =
                ((quantity / encoding.unit() - norm.level) / norm.spread, problem.stake(at / each));
            let weight = norm.weight * stake.map_or(1.0, |stake| stake.cost);
            let [value, weight] =
                if value.is_nan() { [0.0; 2] } else { [value.clamp(-1e6, 1e6), weight] };
            Observed {
                value: value as f32,
                weight: weight as f32,
                level: stake.map(|stake| stake.level as f32),
            }
        };
        Ok(Self {
            observed: input.norms().iter().zip(quantities).enumerate().map(observe).collect(),
            input: Arc::new(input),
            truth: scenario.truth.in_units_of(encoding.unit()),
            mean_cost: encoding.mean_cost(),
            ties: scenario.instance.tie_break(),
            is_list: scenario.instance.is_list(),
            series: scenario.instance.series().map(Into::into),
        })
    }
}
