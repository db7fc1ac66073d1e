//! What tuning chose, and whether that beat the defaults on seeds that it did not use.

use std::fmt;

use pto_sim::Estimate;
use pto_solvers::Regret;
use serde::{Deserialize, Serialize};

use crate::ensemble::validate;
use crate::{Candidate, Error, Observer, Result, Study};

/// How a comparison tuned one method.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tuned {
    /// The loss's own parameter and the learning rate, where each was tuned.
    pub choices: Vec<Choice>,
    /// The mean validation regret with the defaults, measured as the method's own is and on the
    /// same seeds. There is none if a search followed the tuning, or if the defaults fail to train.
    pub untuned_validation: Option<f64>,
    /// That regret less the method's own, paired.
    pub saving: Option<Estimate>,
}

/// One setting that was tuned.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Choice {
    /// `learning_rate`, or the name of the loss's parameter.
    pub name: String,
    /// Its value without tuning.
    pub default: f64,
    /// The value that the method was trained with.
    pub chosen: f64,
    /// The grid, after any widening, in rising order.
    pub tried: Vec<f64>,
    /// Whether the chosen value is the least or the greatest of those, so that one beyond might be
    /// better still.
    pub at_edge: bool,
}

impl Tuned {
    pub(super) fn new(choices: Vec<Choice>) -> Self {
        Self { choices, untuned_validation: None, saving: None }
    }

    /// Whether any value was chosen at the edge of its grid.
    pub fn at_edge(&self) -> bool {
        self.choices.iter().any(|choice| choice.at_edge)
    }

    /// Sets the `default` candidate beside the tuned one's `validation` regret on each of `seeds`.
    pub(super) fn against(
        self,
        default: &Candidate,
        validation: &[Regret],
        study: &Study,
        seeds: &[u64],
        observer: &dyn Observer,
    ) -> Result<Self> {
        let untuned = match self.choices.iter().all(|choice| choice.chosen == choice.default) {
            true => validation.to_vec(),
            false => match validate(study, default, seeds, observer) {
                Err(Error::AllFailed(_)) => return Ok(self),
                untuned => untuned?,
            },
        };
        let each =
            |all: &[Regret]| all.iter().map(|regret| regret.each.clone()).collect::<Vec<_>>();
        let saving = Estimate::difference(
            &each(&untuned),
            &each(validation),
            pto_sim::times(study.folds.validation()),
        );
        let mean = untuned.iter().map(Regret::mean).sum::<f64>() / untuned.len() as f64;
        Ok(Self { untuned_validation: Some(mean), saving: Some(saving), ..self })
    }
}

/// `sigma = 0.1, learning_rate = 0.008`
impl fmt::Display for Tuned {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let show = |choice: &Choice| format!("{} = {}", choice.name, choice.chosen);
        f.write_str(&self.choices.iter().map(show).collect::<Vec<_>>().join(", "))
    }
}
