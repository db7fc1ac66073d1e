use crate::{Example, Kind, Loss, Observed, Output, Result};

pub(crate) const KIND: Kind = Kind::new("l2", |_, _| Box::new(L2)).for_any_objective();

/// Mean squared error, `‖ĉ − c‖² / d`: the two-stage method, which ignores the decision.
#[derive(Debug, Clone, Copy, Default)]
pub struct L2;

impl Loss for L2 {
    fn accumulate(
        &mut self,
        example: Example,
        predicted: &[f64],
        gradient: &mut [f64],
    ) -> Result<f64> {
        let share = 1.0 / predicted.len().max(1) as f64;
        let mut sum = 0.0;
        if let Some(each) = predicted.len().checked_div(example.observed.len()) {
            for (at, (slope, predicted)) in gradient.iter_mut().zip(predicted).enumerate() {
                let Observed { value, weight, .. } = example.observed[at / each];
                let error = predicted - f64::from(value);
                sum += f64::from(weight) * error * error;
                *slope += 2.0 * share * f64::from(weight) * error;
            }
            return Ok(share * sum);
        }
        for ((slope, predicted), cost) in
            gradient.iter_mut().zip(predicted).zip(example.truth.costs())
        {
            let error = predicted - cost;
            sum += error * error;
            *slope += 2.0 * share * error;
        }
        Ok(share * sum)
    }

    fn output(&self) -> Output {
        Output::Forecasts
    }
}
