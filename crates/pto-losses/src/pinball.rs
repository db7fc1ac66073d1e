use pto_solvers::LEVELS;

use crate::{Error, Example, Kind, Loss, Output, Result};

pub(crate) const KIND: Kind = Kind::new("pinball", |focus, _| Box::new(Pinball::new(focus)))
    .with_parameter("focus", 1.0, &[0.5, 1.0, 4.0])
    .for_any_objective()
    .only_where(|problem| match problem.quantities() {
        [] => Err(Error::NotApplicable(
            "`pinball` trains distributions, and this problem decides from one value for each item; use `l2`".into(),
        )),
        _ => Ok(()),
    });

/// The least weight of a level, beside the greatest.
const LEAST_WEIGHT: f64 = 0.02;

/// The quantile loss of Koenker and Bassett (1978), `Σₖ wₖ max(τₖ e, (τₖ − 1) e)`, where `e` is the
/// outcome less its predicted quantile at the level `τₖ`. At an order's own level it is that order's cost.
///
/// The weights are a bell curve around that level, `focus` standard deviations wide. A single output
/// learns that level alone.
#[derive(Debug, Clone)]
pub struct Pinball {
    focus: f64,
    /// The last item's own level, and the weights around it.
    weights: Option<(Option<f32>, [f64; LEVELS.len()])>,
}

impl Pinball {
    /// The loss with this `focus`.
    pub fn new(focus: f64) -> Self {
        Self { focus, weights: None }
    }

    fn weights(&mut self, own: Option<f32>) -> [f64; LEVELS.len()] {
        if let Some((_, weights)) = self.weights.filter(|last| last.0 == own) {
            return weights;
        }
        // Tukey's lambda is close to the normal quantile.
        let score = |level: f64| 4.91 * (libm::pow(level, 0.14) - libm::pow(1.0 - level, 0.14));
        let distance = |level| {
            own.map_or(0.0, |own| {
                (score(level) - score(f64::from(own).clamp(0.01, 0.99))) / self.focus
            })
        };
        let weights =
            LEVELS.map(|level| libm::exp(-0.5 * distance(level).powi(2)).max(LEAST_WEIGHT));
        let total: f64 = weights.iter().sum();
        self.weights.insert((own, weights.map(|weight| weight / total))).1
    }
}

impl Loss for Pinball {
    fn accumulate(
        &mut self,
        example: Example,
        predicted: &[f64],
        gradient: &mut [f64],
    ) -> Result<f64> {
        if example.observed.is_empty() {
            return Err(Error::NotApplicable("`pinball` needs what was observed; use `l2`".into()));
        }
        let (count, mut sum) = (example.observed.len(), 0.0);
        let outputs = predicted
            .chunks(predicted.len() / count)
            .zip(gradient.chunks_mut(predicted.len() / count));
        for (observed, (quantiles, slopes)) in example.observed.iter().zip(outputs) {
            let (levels, weights) = match quantiles.len() {
                1 => (&[observed.level.map_or(0.5, f64::from)][..], &[1.0][..]),
                _ => (&LEVELS[..], &self.weights(observed.level)[..]),
            };
            let share = f64::from(observed.weight) / count as f64;
            for (((quantile, slope), level), weight) in
                quantiles.iter().zip(slopes).zip(levels).zip(weights)
            {
                let error = quantile - f64::from(observed.value);
                let pull = share * weight * (f64::from(error > 0.0) - level);
                sum += pull * error;
                *slope += pull;
            }
        }
        Ok(sum)
    }

    fn output(&self) -> Output {
        Output::Quantiles
    }
}
