//! A trained model: a weighted blend of calibrated predictors.

mod file;
mod forecaster;
mod hedge;
mod migration;

use std::sync::Arc;

use datasets::{Encoding, Input, Instance, Scenario};
use pto_sim::Episode;
use pto_solvers::{Distribution, LEVELS, Regret};

pub use file::{FORMAT_VERSION, ModelFile};
pub use forecaster::{Forecaster, Interval};

pub use hedge::Hedge;

use crate::{Error, Member, Predict, PredictorSpec, Result, network};

/// Predicts the target from an instance's features, in the target's encoding sense and units.
#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    /// The members' distinct encodings, in the order of their first use.
    encodings: Vec<Arc<Encoding>>,
    members: Vec<Member>,
    parts: Vec<Placement>,
    hedge: Hedge,
}

/// One member's place in a blend.
#[derive(Debug, Clone, PartialEq)]
struct Placement {
    predictor: PredictorSpec,
    /// A position in [`Model::encodings`].
    encoding: usize,
    weight: f64,
}

impl Model {
    /// The mean of `members`, each a network with these `hidden` layers on `encoding`'s inputs.
    pub fn new(encoding: Encoding, hidden: &[usize], members: Vec<Member>) -> Result<Self> {
        let (spec, encoding) = (network::spec(hidden), Arc::new(encoding));
        let equal = |member: Member| (1.0, member.trained_as(spec.clone(), encoding.clone()));
        Self::blend(members.into_iter().map(equal))
    }

    /// The weighted mean of members of any kinds, shapes and inputs. Only the weights' ratios count.
    pub fn blend(weighted: impl IntoIterator<Item = (f64, Member)>) -> Result<Self> {
        let invalid = |message: &str| Err(Error::Invalid(message.into()));
        let mut model = Self {
            encodings: Vec::new(),
            members: Vec::new(),
            parts: Vec::new(),
            hedge: Hedge::default(),
        };
        for (weight, member) in weighted {
            let Some(design) = &member.design else {
                return invalid("a member's predictor is unknown; give it with `trained_as`");
            };
            if !(weight > 0.0 && weight < 1e100) {
                return invalid("a member's weight in a blend must be above 0 and below 1e100");
            }
            let is_same = |encoding: &Arc<_>| {
                Arc::ptr_eq(encoding, &design.encoding) || *encoding == design.encoding
            };
            let encoding = model.encodings.iter().position(is_same).unwrap_or_else(|| {
                model.encodings.push(design.encoding.clone());
                model.encodings.len() - 1
            });
            model.parts.push(Placement { predictor: design.predictor.clone(), encoding, weight });
            model.members.push(member);
        }
        if model.members.is_empty() {
            return invalid("a model needs at least one trained predictor");
        }
        if !model.encodings.iter().all(|encoding| encoding.is_consistent()) {
            return invalid("a member's scaling is inconsistent");
        }
        if model.encodings.iter().any(|encoding| encoding.sense() != model.encoding().sense()) {
            return invalid(
                "some members minimise and others maximise; blend those of one problem",
            );
        }
        if model
            .encodings
            .iter()
            .any(|encoding| encoding.quantities() != model.encoding().quantities())
        {
            return invalid(
                "its members forecast different quantities; blend those of one problem",
            );
        }
        model.load().try_for_each(|predictor| predictor.map(drop))?;
        Ok(model)
    }

    /// The same model with this `hedge` on its predictions.
    pub fn with_hedge(self, hedge: Hedge) -> Self {
        Self { hedge, ..self }
    }

    /// How it bends its predictions.
    pub fn hedge(&self) -> Hedge {
        self.hedge
    }

    /// What it `predicted`, without its hedge.
    pub fn unhedged(&self, predicted: &[f64]) -> Vec<f64> {
        let mut plain = predicted.to_vec();
        self.hedge.inverse().apply(self.encoding().quantities(), &mut plain);
        plain
    }

    /// One number for each item from what it `predicted`. Of distributions, it is the first one's mean.
    pub fn per_item(&self, predicted: &[f64]) -> Vec<f64> {
        self.intervals(predicted).map_or_else(
            || predicted.into(),
            |all| all.iter().map(|interval| interval.forecast).collect(),
        )
    }

    /// The mean and the 80% interval of each item's first distribution in what it `predicted`. A model of
    /// single values has none.
    pub fn intervals(&self, predicted: &[f64]) -> Option<Vec<Interval>> {
        let each = self.encoding().quantities().len() * LEVELS.len();
        let interval = |item: &[f64]| {
            let first = Distribution::new(item.get(..LEVELS.len())?)?;
            Some(Interval {
                forecast: first.mean(),
                low: first.quantile(0.1),
                high: first.quantile(0.9),
            })
        };
        (each > 0).then(|| self.unhedged(predicted).chunks(each).filter_map(interval).collect())
    }

    /// The scaling of the costs, and of the first member's features.
    pub fn encoding(&self) -> &Encoding {
        &self.encodings[0]
    }

    /// Each distinct scaling of its members' features.
    pub fn encodings(&self) -> impl Iterator<Item = &Encoding> {
        self.encodings.iter().map(|encoding| &**encoding)
    }

    /// The predictors that it blends.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// Each member's share of a prediction. They sum to 1.
    pub fn shares(&self) -> Vec<f64> {
        let total: f64 = self.parts.iter().map(|part| part.weight).sum();
        self.parts.iter().map(|part| part.weight / total).collect()
    }

    fn load(&self) -> impl Iterator<Item = Result<Box<Predict<'static>>>> {
        self.parts.iter().zip(&self.members).map(|(part, member)| {
            part.predictor.build(&self.encodings[part.encoding])?.load(&member.weights)
        })
    }

    /// One prediction per item of each instance, or the quantiles that its problem asks for.
    ///
    /// Each instance passes through a predictor alone, so that its predictions are the same to the
    /// last bit whatever it is given with. Equal ones are nudged apart by a [`datasets::TieBreak`].
    pub fn predict<'a>(
        &self,
        instances: impl IntoIterator<Item = &'a Instance>,
    ) -> Result<Vec<Vec<f64>>> {
        instances.into_iter().map(self.predictor()?).collect()
    }

    /// What predicts one instance after another as [`Self::predict`] does, with the weights loaded once.
    pub fn predictor(&self) -> Result<impl FnMut(&Instance) -> Result<Vec<f64>>> {
        let mut predictors: Vec<_> = self.load().collect::<Result<_>>()?;
        let (sign, unit) = (self.encoding().sense().sign(), self.encoding().unit());
        // Members that learned from different data count their costs in different units.
        let in_one_unit = |(share, part): (f64, &Placement)| {
            (part.encoding, share * (self.encodings[part.encoding].unit() / unit))
        };
        let parts: Vec<_> = self.shares().into_iter().zip(&self.parts).map(in_one_unit).collect();
        let (mut outputs, mut costs) = (Vec::new(), Vec::new());
        Ok(move |instance: &Instance| {
            let inputs = self.encodings.iter().map(|encoding| encoding.encode(instance));
            let inputs: Vec<Input> = inputs.collect::<datasets::Result<_>>()?;
            let mut values = Vec::new();
            for ((predict, member), &(encoding, share)) in
                predictors.iter_mut().zip(&self.members).zip(&parts)
            {
                predict(&[&inputs[encoding]], &mut outputs)?;
                costs.clear();
                member.calibration.append(
                    &inputs[encoding],
                    self.encoding().sense(),
                    &outputs,
                    &mut costs,
                );
                values.resize(costs.len(), 0.0);
                values.iter_mut().zip(&costs).for_each(|(sum, cost)| *sum += share * cost);
            }
            if instance.problems().iter().all(|problem| problem.is_linear()) {
                instance.tie_break().apply(&mut values);
            }
            values.iter_mut().for_each(|cost| *cost *= sign * unit);
            self.hedge.apply(self.encoding().quantities(), &mut values);
            Ok(values)
        })
    }

    /// The regret of its decisions on `scenarios`, oldest first, in the target's units.
    pub fn regret(&self, scenarios: &[Scenario]) -> Result<Regret> {
        let predictions = self.predict(scenarios.iter().map(|scenario| &*scenario.instance))?;
        let (mut scenarios, mut regret) = (scenarios.to_vec(), Regret::default());
        Scenario::in_sequence(&mut scenarios)?;
        let mut episode = Episode::default();
        for (Scenario { instance, truth, .. }, predicted) in scenarios.iter().zip(predictions) {
            let costs = truth.sense().costs(&predicted);
            episode.add_regret(truth, instance.series(), &costs, &mut regret)?;
        }
        Ok(regret)
    }
}
