use std::path::PathBuf;

use datasets::{Fold, Warning, WarningCode};
use pto_sim::{Estimate, Evidence, RegretSummary};
use serde::{Deserialize, Serialize};

use super::Span;

/// The result of `evaluate`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The regret of the model's decisions.
    pub test: RegretSummary,
    /// How many decisions that was. With none, the mean is NaN.
    pub decisions: usize,
    /// The share of their targets that was filled from the training data.
    pub filled: f64,
    /// The same decisions, made from a column of forecasts.
    pub forecast: Option<Forecast>,
    /// What they earned or cost, beside each baseline.
    #[serde(default)]
    pub evidence: Option<Evidence>,
    /// The instances that were scored.
    #[serde(default)]
    pub tested_on: Option<Span>,
    /// How many of them the model learned from; none if it is too old a format to know.
    #[serde(default)]
    pub learned: Option<usize>,
    /// The newest of the others beside the range that the model was tested at, if there are enough.
    #[serde(default)]
    pub recent: Option<Recent>,
    /// The reasons to doubt the result or the model. They have been logged.
    #[serde(default)]
    pub warnings: Vec<Warning>,
    /// The report, if one was asked for.
    #[serde(default)]
    pub report: Option<PathBuf>,
}

impl Evaluation {
    /// That of no instance, as when the model learned from all that there are.
    pub(crate) fn of_nothing(warnings: Vec<Warning>) -> Self {
        let mut test = RegretSummary::over(&[]);
        (test.mean, test.normalized) = (f64::NAN, None);
        let (forecast, evidence, tested_on, learned, recent, report) = Default::default();
        Self {
            test,
            decisions: 0,
            filled: 0.0,
            forecast,
            evidence,
            tested_on,
            learned,
            recent,
            warnings,
            report,
        }
    }
}

/// How well a column of forecasts decides.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Forecast {
    /// The column's name.
    pub column: String,
    /// The regret of deciding by it.
    pub test: RegretSummary,
    /// Its mean cost less the model's, paired by decision.
    pub saving: Estimate,
}

/// A model's newest decisions beside those that it was tested on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Recent {
    /// How many. The model learned from none of them.
    pub decisions: usize,
    /// Their mean regret.
    pub regret: f64,
    /// The range of mean regret over so many decisions, going by the tested ones.
    pub range: [f64; 2],
    /// Whether the range comes from the test or from the validation data.
    pub part: Fold,
    /// Whether the regret is above the range.
    pub above: bool,
}

impl Recent {
    pub(crate) fn warning(&self) -> Option<Warning> {
        let message = format!(
            "the regret of the last {} decisions is {:.2} times the most that the model's tests lead \
             one to expect; check the data, and train again",
            self.decisions,
            self.regret / self.range[1]
        );
        let exact = "the last decisions have regret, and the tested ones had none; check the data, and train again";
        let message = if self.range[1] > 0.0 { &message } else { exact };
        self.above.then(|| Warning::new(WarningCode::HighRegret, message))
    }

    /// It as a sentence.
    pub fn sentence(&self, number: fn(f64) -> String) -> String {
        let place = match () {
            _ if self.above => "above",
            _ if self.regret < self.range[0] => "below",
            _ => "within",
        };
        let ([low, high], regret) = (self.range.map(number), number(self.regret));
        let how = if self.part == Fold::Test { "tested" } else { "validated" };
        format!(
            "The mean regret of the last {} decisions is {regret}. That is {place} the range that the model was {how} at, {low} to {high}.",
            self.decisions
        )
    }
}
