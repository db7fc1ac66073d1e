//! Calibration and validation regret, for anything that predicts.

use datasets::Input;
use pto_losses::{L2, Loss, Output, Pinball};
use pto_sim::Episode;
use pto_solvers::Regret;
use serde::{Deserialize, Serialize};

use crate::calibration::{Calibration, ignore_offset, mean};
use crate::error::unless_interrupted;
use crate::order::misorder;
use crate::{Error, Member, Predict, Result, Sample};

/// What training produced.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fit {
    /// The weights and their calibration.
    pub member: Member,
    /// Their regret on the validation samples, in the samples' unit. It is empty if the solver
    /// was interrupted.
    pub validation: Regret,
    /// Their mean [`misorder`] there, if the validator was [watching the order](Validator::watching_order).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub misorder: Option<f64>,
    /// [`Validator::check`] at each check; empty without early stopping.
    pub curve: Vec<f64>,
    /// The step that the weights come from.
    pub best_step: usize,
    /// The steps taken.
    pub steps: usize,
}

/// What a training stops on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Criterion {
    /// The mean validation regret.
    Regret,
    /// The squared error of forecasts, or the pinball loss of distributions.
    Loss,
    /// The [`misorder`] of the items.
    Order,
}

/// One training's data. It calibrates and scores a predictor from its predictions alone.
#[derive(Debug, Clone, Copy)]
pub struct Validator<'a> {
    train: &'a [Sample],
    validation: &'a [Sample],
    output: Output,
    criterion: Criterion,
    is_watching_order: bool,
}

impl<'a> Validator<'a> {
    /// For a predictor that learns from `train`, with a loss that teaches it to give this `output`.
    pub fn new(train: &'a [Sample], validation: &'a [Sample], output: Output) -> Self {
        let is_smooth = |first: &Sample| {
            !first.observed.is_empty() || first.is_list && output == Output::Forecasts
        };
        let criterion =
            if train.first().is_some_and(is_smooth) { Criterion::Loss } else { Criterion::Regret };
        Self { train, validation, output, criterion, is_watching_order: false }
    }

    /// The same, but where the decision is the best k items, stopping on the order of them all.
    pub fn watching_order(self) -> Self {
        let is_ranking = self.criterion == Criterion::Regret
            && self.train.first().is_some_and(Sample::is_ranking);
        if is_ranking {
            Self { criterion: Criterion::Order, is_watching_order: true, ..self }
        } else {
            self
        }
    }

    /// The same, but stopping forecasts on their error.
    pub(crate) fn watching_error(self) -> Self {
        Self {
            criterion: if self.output == Output::Forecasts {
                Criterion::Loss
            } else {
                self.criterion
            },
            ..self
        }
    }

    /// The samples to learn from.
    pub fn train(&self) -> &'a [Sample] {
        self.train
    }

    /// The samples to stop on and to score.
    pub(crate) fn held_out(&self) -> &'a [Sample] {
        self.validation
    }

    /// Whether there are validation samples to stop early on.
    pub fn can_check(&self) -> bool {
        !self.validation.is_empty()
    }

    /// Whether the predictor learns distributions.
    pub(crate) fn has_distributions(&self) -> bool {
        self.train.first().is_some_and(|sample| !sample.observed.is_empty())
    }

    /// What [`Self::check`] measures. Distributions and a list's forecasts stop on their loss, which is smoother than regret.
    pub fn criterion(&self) -> Criterion {
        self.criterion
    }

    /// The score to stop early on. For regret, there is a calibration only where that changes the decisions.
    pub fn check(&self, predict: &mut Predict) -> Result<f64> {
        if self.criterion == Criterion::Regret {
            let calibration = if Calibration::is_needed(self.output, self.train) {
                Calibration::fit(predict, self.output, self.train)?
            } else {
                Calibration::none(self.train)
            };
            return Ok(
                regret(self.validation, &costs(predict, calibration, self.validation)?)?.mean()
            );
        }
        let (is_centred, mut sum) = (ignore_offset(self.validation), 0.0);
        each_output(predict, self.validation, |sample, outputs| {
            sum += match self.criterion {
                Criterion::Order => misorder(outputs, sample.truth.costs()),
                _ => self.loss(sample, outputs, is_centred)?,
            };
            Ok(())
        })?;
        sum.is_finite().then_some(sum / self.validation.len() as f64).ok_or(Error::Diverged)
    }

    /// Where it `is_centred`, an error that all the items share does not count.
    fn loss(&self, sample: &Sample, outputs: &[f64], is_centred: bool) -> Result<f64> {
        let loss: &mut dyn Loss =
            if self.output == Output::Forecasts { &mut L2 } else { &mut Pinball::new(1.0) };
        let offset = match () {
            _ if self.has_distributions() => 0.0,
            _ if is_centred => mean(sample.truth.costs()) - mean(outputs),
            _ => sample.mean_cost,
        };
        let outputs: Vec<f64> = outputs.iter().map(|output| output + offset).collect();
        Ok(loss.accumulate(sample.example(), &outputs, &mut vec![0.0; outputs.len()])?)
    }

    /// Calibrates and scores the finished predictor that has these `weights`. The caller fills in
    /// the fit's curve and steps.
    pub fn finish(&self, predict: &mut Predict, weights: Vec<f32>) -> Result<Fit> {
        if !weights.iter().all(|weight| weight.is_finite()) {
            return Err(Error::Diverged);
        }
        let calibration = Calibration::fit(predict, self.output, self.train)?;
        let member = Member { weights, calibration, design: None };
        let costs = costs(predict, calibration, self.validation)?;
        let validation = unless_interrupted(regret(self.validation, &costs))?.unwrap_or_default();
        let misorder = (self.is_watching_order && self.can_check()).then(|| {
            let each = by_sample(self.validation, &costs)
                .map(|(sample, costs)| misorder(costs, sample.truth.costs()));
            each.sum::<f64>() / self.validation.len() as f64
        });
        Ok(Fit { member, validation, misorder, curve: Vec::new(), best_step: 0, steps: 0 })
    }
}

impl Member {
    /// Its regret on `samples`, given what [`crate::Predictor::load`] made of its weights. It is
    /// empty if the solver was interrupted.
    pub fn regret(&self, predict: &mut Predict, samples: &[Sample]) -> Result<Regret> {
        let costs = costs(predict, self.calibration, samples)?;
        Ok(unless_interrupted(regret(samples, &costs))?.unwrap_or_default())
    }
}

/// The calibrated costs of each sample's items, one sample after another.
pub(crate) fn costs(
    predict: &mut Predict,
    calibration: Calibration,
    samples: &[Sample],
) -> Result<Vec<f64>> {
    let mut costs = Vec::new();
    each_output(predict, samples, |sample, outputs| {
        calibration.append(&sample.input, sample.truth.sense(), outputs, &mut costs);
        Ok(())
    })?;
    if !costs.iter().all(|cost| cost.is_finite()) || !calibration.offset.is_finite() {
        return Err(Error::Diverged);
    }
    Ok(costs)
}

/// Gives `read` each of `samples` with its outputs.
fn each_output(
    predict: &mut Predict,
    samples: &[Sample],
    mut read: impl FnMut(&Sample, &[f64]) -> Result<()>,
) -> Result<()> {
    let inputs: Vec<&Input> = samples.iter().map(|sample| &*sample.input).collect();
    let mut outputs = Vec::new();
    predict(&inputs, &mut outputs)?;
    let mut rest = &outputs[..];
    samples.iter().try_for_each(|sample| {
        read(sample, rest.split_off(..sample.input.outputs()).unwrap_or_default())
    })
}

/// Each of `samples` with its part of `costs`, which has one sample's after another.
pub fn by_sample<'a>(
    samples: impl IntoIterator<Item = &'a Sample>,
    mut costs: &'a [f64],
) -> impl Iterator<Item = (&'a Sample, &'a [f64])> {
    samples
        .into_iter()
        .map(move |sample| (sample, costs.split_off(..sample.predictions()).unwrap_or_default()))
}

/// The regret of deciding `samples` in order by these `costs`, one sample after another.
pub fn regret(samples: &[Sample], costs: &[f64]) -> Result<Regret> {
    let (mut episode, mut regret) = (Episode::default(), Regret::default());
    for (sample, costs) in by_sample(samples, costs) {
        let mut predicted = costs.to_vec();
        if sample.truth.is_linear() {
            sample.ties.apply(&mut predicted);
        }
        episode.add_regret(&sample.truth, sample.series.as_deref(), &predicted, &mut regret)?;
    }
    Ok(regret)
}
