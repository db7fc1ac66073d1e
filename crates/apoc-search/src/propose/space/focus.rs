//! The space for distributions: how closely the quantile loss keeps to the levels that decide, and
//! its learning rate.

use atgp_loss::Recipe;
use pto_train::PredictorSpec;

use super::{Open, Space};
use crate::policy::Axis;
use crate::{Candidate, SearchOptions, Study};

/// A point is the logarithms of the focus and of the factor on the rate.
pub(crate) struct Focus {
    axes: Vec<Axis>,
    learning_rate: f64,
    searches_rate: bool,
    predictor: Option<PredictorSpec>,
}

impl Focus {
    pub(crate) fn new(study: &Study, options: &SearchOptions) -> Self {
        Self {
            axes: vec![Axis::normal(0.0, 2.5 * options.sigma.unwrap_or(0.2)); 2],
            learning_rate: study.learning_rate(),
            searches_rate: !study.options().fixed_rate,
            predictor: None,
        }
    }
}

impl Space for Focus {
    fn axes(&self) -> Vec<Axis> {
        self.axes.clone()
    }

    fn candidate(&self, point: &[f64]) -> Candidate {
        let [focus, rate] = [0, 1].map(|axis| point[axis].clamp(-3.0, 3.0).exp());
        let rate = self.learning_rate * if self.searches_rate { rate } else { 1.0 };
        Candidate {
            predictor: self.predictor.clone(),
            ..Candidate::new(Recipe::baseline("pinball", Some(focus)), rate)
        }
    }
}

impl Open for Focus {
    fn starts(&self) -> Vec<Vec<f64>> {
        let starts = [[0.0, 0.0], [-0.7, 0.0], [0.0, 1.1]];
        starts[..2 + usize::from(self.searches_rate)].iter().map(|start| start.to_vec()).collect()
    }

    fn centre_on(&mut self, point: &[f64]) {
        self.axes.iter_mut().zip(point).for_each(|(axis, &theta)| *axis = axis.at(theta));
    }

    fn follow(&mut self, leader: &Candidate) {
        (self.predictor, self.learning_rate) = (leader.predictor.clone(), leader.learning_rate);
    }
}
