use pto_losses::{Example, Loss, Output, Result};

/// A weighted sum of losses.
pub(super) struct Sum {
    parts: Vec<(f64, Box<dyn Loss>)>,
    part_gradient: Vec<f64>,
}

impl Sum {
    pub(super) fn new(parts: Vec<(f64, Box<dyn Loss>)>) -> Self {
        Self { parts, part_gradient: Vec::new() }
    }
}

impl Loss for Sum {
    fn accumulate(
        &mut self,
        example: Example,
        predicted: &[f64],
        gradient: &mut [f64],
    ) -> Result<f64> {
        let mut value = 0.0;
        for (weight, loss) in &mut self.parts {
            self.part_gradient.clear();
            self.part_gradient.resize(gradient.len(), 0.0);
            value += *weight * loss.accumulate(example, predicted, &mut self.part_gradient)?;
            gradient.iter_mut().zip(&self.part_gradient).for_each(|(sum, g)| *sum += *weight * g);
        }
        Ok(value)
    }

    /// A part that asks the solver trains the scale and the offset for all. Without one, comparisons
    /// stretch even the outputs that a forecast anchors, and they need calibrating.
    fn output(&self) -> Output {
        [Output::Costs, Output::Scores, Output::Quantiles, Output::Logarithms]
            .into_iter()
            .find(|&output| self.parts.iter().any(|(_, loss)| loss.output() == output))
            .unwrap_or(Output::Forecasts)
    }
}
