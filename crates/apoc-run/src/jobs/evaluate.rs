use apoc_search::Estimate;
use datasets::Labelled;
use pto_solvers::Regret;
use pto_train::ModelFile;
use serde::{Deserialize, Serialize};

use crate::prepare::{filled_share, log};
use crate::{Error, RegretSummary, Request, Result};

/// What `evaluate` scores.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Scoring {
    /// A column of forecasts of the target, to score beside the model.
    pub forecast: Option<String>,
    /// Keeps to this many of the newest instances.
    pub last: Option<usize>,
}

/// The result of `evaluate`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The regret of the model's decisions.
    pub test: RegretSummary,
    /// How many decisions that was.
    pub decisions: usize,
    /// The share of their targets that was filled from the training data.
    pub filled: f64,
    /// The same decisions, made from a column of forecasts.
    pub forecast: Option<Forecast>,
}

/// How well a column of forecasts decides.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Forecast {
    /// The column's name.
    pub column: String,
    /// The regret of deciding by it.
    pub test: RegretSummary,
    /// Its mean regret less the model's, paired by decision.
    pub saving: Estimate,
}

/// The regret of `model` on labelled rows.
pub fn evaluate(model: &ModelFile, request: &Request, scoring: &Scoring) -> Result<Evaluation> {
    let (schema, table) = request.open(model)?;
    let Labelled { scenarios: all, warnings, history, .. } = schema.scenarios(&table)?;
    log(&table, &warnings, history);
    let scenarios = &all[all.len().saturating_sub(scoring.last.unwrap_or(usize::MAX))..];
    let regret = model.model.regret(scenarios);
    let regret = regret.map_err(|error| Error::from(error).within(&request.data))?;
    let score = |column: &String| -> Result<Forecast> {
        let mut own = Regret::default();
        for (scenario, values) in scenarios.iter().zip(schema.values(&table, column, scenarios)?) {
            let failed = |cause| {
                let id = scenario.instance.id();
                Error::Failed(format!("instance `{id}`: {cause}")).within(&request.data)
            };
            let mut costs = scenario.truth.sense().costs(&values);
            scenario.instance.tie_break().apply(&mut costs);
            scenario.truth.add_regret(&costs, &mut own).map_err(failed)?;
        }
        let saving = Estimate::difference(&[&own.each], &[&regret.each], scenarios.len());
        Ok(Forecast { column: column.clone(), test: (&own).into(), saving })
    };
    Ok(Evaluation {
        test: (&regret).into(),
        decisions: regret.each.len(),
        filled: filled_share(scenarios),
        forecast: scoring.forecast.as_ref().map(score).transpose()?,
    })
}
