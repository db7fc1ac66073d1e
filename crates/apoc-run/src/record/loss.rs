//! Losses and trials in words. A dense matrix would otherwise be saved again with every trial.

use apoc_search::{Candidate, Record};
use atgp_loss::{Component, Recipe, Term};
use serde::{Deserialize, Serialize};

const MOST_FILTERS: usize = 6;
const MOST_TAPS: usize = 100;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct LossDescription {
    pub(crate) learning_rate: f64,
    pub(crate) terms: Vec<TermDescription>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct TermDescription {
    /// Its part of the loss's weight, from 0 to 1.
    pub(crate) share: f64,
    pub(crate) words: String,
    /// The weights of its first few filters, if it has filters that are short enough to draw.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) filters: Vec<Vec<f64>>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct TrialLine {
    pub(crate) stage: String,
    pub(crate) fold: Option<usize>,
    pub(crate) seed: u64,
    pub(crate) steps: usize,
    /// In words, where it is not the one that the config gives.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) predictor: Option<String>,
    pub(crate) loss: Vec<String>,
    pub(crate) learning_rate: f64,
    /// Whether the saved model was trained with this very loss.
    pub(crate) kept: bool,
    pub(crate) regret: Option<f64>,
    /// Whether that is the regret of a pool's best decision, in place of the solver's.
    #[serde(default)]
    pub(crate) screened: bool,
    pub(crate) failure: Option<String>,
}

impl LossDescription {
    pub(crate) fn new(loss: &Candidate) -> Self {
        let total: f64 = loss.recipe.terms.iter().map(|term| term.weight).sum();
        let describe = |term: &Term| TermDescription {
            share: term.weight / total,
            words: Recipe::new([term.clone()]).to_string(),
            filters: match &term.component {
                Component::Filters { filters, field, .. } if *field <= MOST_TAPS => {
                    filters.iter().take(MOST_FILTERS).map(|filter| filter.taps(*field)).collect()
                }
                _ => Vec::new(),
            },
        };
        let terms = loss.recipe.terms.iter().map(describe).collect();
        Self { learning_rate: loss.learning_rate, terms }
    }
}

impl TrialLine {
    pub(crate) fn new(record: &Record, kept: &[Candidate]) -> Self {
        let trial = &record.trial;
        Self {
            stage: record.stage.clone(),
            fold: trial.fold,
            seed: trial.seed,
            steps: trial.steps,
            predictor: trial.candidate.predictor.as_ref().map(|spec| spec.in_words()),
            loss: trial
                .candidate
                .recipe
                .to_string()
                .lines()
                .map(|line| line.trim().into())
                .collect(),
            learning_rate: trial.candidate.learning_rate,
            kept: kept.iter().any(|loss| {
                let other = &trial.candidate;
                (&loss.recipe, loss.learning_rate, &loss.predictor)
                    == (&other.recipe, other.learning_rate, &other.predictor)
            }),
            regret: record.regret,
            screened: trial.is_screened(),
            failure: record.failure.clone(),
        }
    }
}
