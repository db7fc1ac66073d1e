//! Poisson's deviance, for counts and other skewed targets. Its predictor works on a logarithmic scale.

use crate::{Example, Kind, Loss, Output, Result};

pub(crate) const KIND: Kind =
    Kind::new("poisson", |_, setup| Box::new(Poisson { mean_cost: setup.mean_cost }));

/// Beyond this, a prediction grows no more.
const LARGEST: f64 = 12.0;

/// The scale of [`Output::Logarithms`]: `asinh(cost / knee)`, less that of the mean cost. It is linear up to a
/// quarter of that mean and logarithmic beyond, so it takes zeros and either sign.
#[derive(Debug, Clone, Copy)]
pub struct LogScale {
    knee: f64,
    centre: f64,
}

impl LogScale {
    /// The scale for costs with this mean and a standard deviation of 1.
    pub fn around(mean_cost: f64) -> Self {
        let knee = 0.25 * mean_cost.abs().max(0.2);
        Self { knee, centre: libm::asinh(mean_cost / knee) }
    }

    /// The cost that a predictor's `output` stands for.
    pub fn cost(self, output: f64) -> f64 {
        self.knee * libm::sinh((output + self.centre).clamp(-LARGEST, LARGEST))
    }
}

/// `cosh(x) − x × cost / knee`, less its minimum. As with Poisson's `exp(x)`, that lies at the mean cost.
struct Poisson {
    mean_cost: f64,
}

impl Loss for Poisson {
    fn accumulate(
        &mut self,
        example: Example,
        predicted: &[f64],
        gradient: &mut [f64],
    ) -> Result<f64> {
        let LogScale { knee, centre } = LogScale::around(self.mean_cost);
        let (share, mut sum) = (knee / predicted.len().max(1) as f64, 0.0);
        for ((slope, predicted), cost) in
            gradient.iter_mut().zip(predicted).zip(example.truth.costs())
        {
            let (log, ratio) = (predicted - self.mean_cost + centre, cost / knee);
            let growth = libm::exp(log.clamp(-LARGEST, LARGEST));
            sum += (growth + 1.0 / growth) / 2.0
                - (1.0 + ratio * ratio).sqrt()
                - (log - libm::asinh(ratio)) * ratio;
            *slope += share * ((growth - 1.0 / growth) / 2.0 - ratio);
        }
        Ok(share * sum)
    }

    fn output(&self) -> Output {
        Output::Logarithms
    }
}
