//! Most losses leave the scale of their predictions arbitrary, and some the offset too.

use datasets::Input;
use pto_losses::{LogScale, Output};
use pto_solvers::{LEVELS, Sense};
use serde::{Deserialize, Serialize};

use crate::{Predict, Result, Sample};

/// Two numbers need no more items than this to be fitted well.
const ITEMS: usize = 8192;
/// Scores that barely correlate with the costs still keep their order, at this much spread.
const LEAST_CORRELATION: f64 = 0.05;

/// `cost = scale × output + offset`, in the encoding's unit.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Calibration {
    pub(crate) scale: f64,
    pub(crate) offset: f64,
    /// What undoes a logarithmic scale first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    logarithms: Option<Logarithms>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Logarithms {
    mean_cost: f64,
    /// The size of the largest training cost, which no forecast passes.
    largest: f64,
}

impl Logarithms {
    fn of(train: &[Sample]) -> Self {
        let costs = train.iter().flat_map(|sample| sample.truth.costs());
        Self {
            mean_cost: train[0].mean_cost,
            largest: costs.fold(0.0, |largest, cost| cost.abs().max(largest)),
        }
    }

    fn undo(self, output: f64) -> f64 {
        LogScale::around(self.mean_cost).cost(output).max(-self.largest).min(self.largest)
    }
}

impl Calibration {
    /// The costs that the loss saw.
    pub(crate) fn none(train: &[Sample]) -> Self {
        Self {
            scale: 1.0,
            offset: train.first().map_or(0.0, |sample| sample.mean_cost),
            logarithms: None,
        }
    }

    /// Whether outputs of this kind lead to wrong decisions until they are calibrated.
    pub(crate) fn is_needed(output: Output, train: &[Sample]) -> bool {
        matches!(output, Output::Scores | Output::Logarithms)
            && !(ignore_offset(train) && ignore_scale(train))
    }

    /// The least-squares line from outputs to training costs, with a positive slope.
    ///
    /// Where the loss trained the offset and the solver depends on it, only the scale changes, so
    /// that the decisions do not. Where the solver depends on the scale, the loss trained that too.
    /// Where decisions turn on differences within an instance, the slope is fitted to those alone,
    /// since scores leave each instance's level arbitrary.
    pub(crate) fn fit(predict: &mut Predict, output: Output, train: &[Sample]) -> Result<Self> {
        let none = Self::none(train);
        if matches!(output, Output::Forecasts | Output::Quantiles)
            || (output == Output::Costs && !ignore_scale(train))
        {
            return Ok(none);
        }
        let items: usize = train.iter().map(|sample| sample.input.items()).sum();
        let chosen = train.iter().step_by(items.div_ceil(ITEMS).max(1));
        let inputs: Vec<&Input> = chosen.clone().map(|sample| &*sample.input).collect();
        let mut costs: Vec<f64> = chosen.flat_map(|sample| sample.truth.costs()).copied().collect();
        let mut outputs = Vec::new();
        predict(&inputs, &mut outputs)?;
        let logarithms = (output == Output::Logarithms).then(|| Logarithms::of(train));
        if let Some(logarithms) = logarithms {
            outputs.iter_mut().for_each(|output| *output = logarithms.undo(*output));
        }

        let (mean_output, mean_cost) = (mean(&outputs), mean(&costs));
        if output == Output::Scores && weigh_differences(train) {
            level(&mut outputs, &inputs, mean_output);
            level(&mut costs, &inputs, mean_cost);
        }
        let (mut output_square, mut cost_square, mut cross) = (0.0, 0.0, 0.0);
        for (output, cost) in outputs.iter().zip(&costs) {
            let (x, y) = (output - mean_output, cost - mean_cost);
            (output_square, cost_square, cross) =
                (output_square + x * x, cost_square + y * y, cross + x * y);
        }
        let scale =
            (cross / output_square).max(LEAST_CORRELATION * (cost_square / output_square).sqrt());
        let scale = if scale.is_finite() && scale > 0.0 { scale } else { 1.0 };
        let free = output != Output::Costs || ignore_offset(train);
        let offset = if free { mean_cost - scale * mean_output } else { scale * none.offset };
        Ok(Self { scale, offset, logarithms })
    }

    /// Appends the costs that the `outputs` for `input` stand for, in a problem of this `sense`.
    pub(crate) fn append(self, input: &Input, sense: Sense, outputs: &[f64], costs: &mut Vec<f64>) {
        if input.norms().is_empty() {
            return costs.extend(outputs.iter().map(|&output| self.apply(output)));
        }
        for (norm, outputs) in input.norms().iter().zip(outputs.chunks(input.quantiles())) {
            // A single output is a certain value. Quantiles that cross are sorted.
            let mut quantiles: [f64; LEVELS.len()] =
                std::array::from_fn(|at| outputs[at % outputs.len()]);
            quantiles.sort_unstable_by(f64::total_cmp);
            costs
                .extend(quantiles.map(|output| sense.sign() * (norm.level + norm.spread * output)));
        }
    }

    pub(crate) fn apply(self, output: f64) -> f64 {
        self.scale * self.logarithms.map_or(output, |logarithms| logarithms.undo(output))
            + self.offset
    }
}

pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// Shifts the `values` of each of `inputs` so that they have the mean `to`.
fn level(mut values: &mut [f64], inputs: &[&Input], to: f64) {
    for input in inputs {
        let instance = values.split_off_mut(..input.items()).unwrap_or_default();
        let shift = to - mean(instance);
        instance.iter_mut().for_each(|value| *value += shift);
    }
}

/// Whether the size of the differences within an instance decides, and its level hardly does: they
/// are weighed against fixed costs, or the decisions sell about as much as they buy.
fn weigh_differences(samples: &[Sample]) -> bool {
    if ignore_offset(samples) {
        return !ignore_scale(samples);
    }
    let (mut net, mut gross) = (0.0, 0.0);
    for task in samples.iter().flat_map(|sample| sample.truth.tasks()) {
        let amounts = || task.optimum().entries().iter().map(|entry| entry.1);
        net += amounts().sum::<f64>().abs();
        gross += amounts().map(f64::abs).sum::<f64>();
    }
    2.0 * net < gross
}

pub(crate) fn ignore_offset(samples: &[Sample]) -> bool {
    let mut tasks = samples.iter().flat_map(|sample| sample.truth.tasks());
    tasks.all(|task| task.problem().ignores_offset())
}

fn ignore_scale(samples: &[Sample]) -> bool {
    let mut tasks = samples.iter().flat_map(|sample| sample.truth.tasks());
    tasks.all(|task| task.problem().ignores_scale())
}
