//! `evaluate`: a saved model on rows whose targets are now known.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use apoc_search::Estimate;
use datasets::{Labelled, Rules, Scenario, Warning, WarningCode};
use pto_train::ModelFile;
use serde::{Deserialize, Serialize};

use super::drift::{self, Recent};
use crate::evidence::ledger::{Column, Ledger};
use crate::evidence::play::Player;
use crate::folder::{self, Files, Folder};
use crate::prepare::{filled_share, log};
use crate::record::{EvaluationFile, Header, HeldOut};
use crate::report::report_or_warn;
use crate::{Error, Evidence, Output, RegretSummary, Request, Result, Span};

/// The rule is a fair baseline only where nearly all instances have this many before them.
const RULES_PAST: usize = 14;

/// What `evaluate` scores.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Scoring {
    /// A column of forecasts of the target, to score beside the model.
    pub forecast: Option<String>,
    /// Keeps to this many of the newest instances.
    pub last: Option<usize>,
    /// Keeps to the instances that the model did not learn from.
    pub unseen: bool,
    /// The model's run folder, whose test regrets give the range for [`Evaluation::recent`].
    /// Without it, the validation regrets in the model do.
    pub run: Option<PathBuf>,
    /// Gives only the regret, with no baseline to solve for and no check of the model.
    pub regret_only: bool,
    /// Where to save a table of the decisions and a report.
    pub output: Output,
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
    let folder = open_folder(&scoring.output, &request.data)?;
    let (schema, table) = request.open(model)?;
    let Labelled { scenarios: all, warnings, faults, history, .. } = schema.scenarios(&table)?;
    log(&table, &warnings, history);
    let is_learned = |own: &&Scenario| schema.has_learned_from(own) == Some(true);
    let scenarios = &choose(&all, scoring, |own| schema.has_learned_from(own))
        .map_err(|error| error.within(&request.data))?;

    let (player, in_table) =
        (Player { schema: &schema, stop: &AtomicBool::new(false) }, |error: Error| {
            error.within(&request.data)
        });
    let predicted =
        model.model.predict(scenarios.iter().map(|own| &*own.instance)).map_err(Error::from);
    let played = predicted.and_then(|own| player.play(scenarios, &own)).map_err(in_table)?;
    let regret = played.regret.clone();
    let mut evaluation = Evaluation {
        test: (&regret).into(),
        decisions: regret.each.len(),
        filled: filled_share(scenarios),
        forecast: None,
        evidence: None,
        tested_on: Span::of(scenarios),
        learned: None,
        recent: None,
        warnings: warnings.into_iter().map(|own| Warning::new(WarningCode::Table, own)).collect(),
        report: None,
    };
    if scoring.regret_only {
        return Ok(evaluation);
    }
    let mut ledger = Ledger::new(&HeldOut::whole(&schema, scenarios), played);
    let rules = Rules::new(&all, schema.columns.delay());
    let has_past =
        10 * all.len() >= 10 * RULES_PAST + 9 * scenarios.len() && rules.apply_to(scenarios);
    let rule = model.rule.filter(|_| has_past).map(|rule| (&rules, rule));
    ledger.add_baselines(player, scenarios, rule, &model.model).map_err(in_table)?;
    if let Some(column) = &scoring.forecast {
        let played =
            player.play(scenarios, &schema.values(&table, column, scenarios)?).map_err(in_table)?;
        let saving = ledger.saving(&played.regret.each);
        evaluation.forecast =
            Some(Forecast { column: column.clone(), test: (&played.regret).into(), saving });
        let own = Column::of_forecast(column, played);
        ledger.columns.retain(|other| other.name != own.name);
        ledger.columns.push(own);
    }
    if ledger.needs_chance() {
        ledger.chance = Some(player.chance(scenarios, 0).map_err(in_table)?);
    }

    let learned = scenarios.iter().filter(is_learned).count();
    let tasks = scenarios.iter().flat_map(|own| vec![is_learned(&own); own.truth.tasks().len()]);
    let unseen: Vec<f64> =
        regret.each.iter().zip(tasks).filter(|own| !own.1).map(|own| *own.0).collect();
    evaluation.recent = drift::recent(&unseen, scoring, model)?;
    let gaps = ledger.check_forecasts().into_iter();
    let mut found = faults;
    found.extend(gaps.map(|own| Warning::new(WarningCode::MissingValues, own)));
    if !schema.has_profile() && scoring.last.is_none() {
        let message = format!(
            "{}: this model does not record what it learned from, and such rows flatter it; keep to \
             newer ones with --last",
            table.name()
        );
        found.push(Warning::new(WarningCode::LearnedRows, message));
    }
    found.extend(scenarios.iter().rfind(is_learned).map(|newest| {
        let message = format!(
            "{}: the model learned from {learned} of these {} instances, up to `{}`, so the result \
             flatters it; add --unseen to leave them out",
            table.name(),
            scenarios.len(),
            newest.instance.id()
        );
        Warning::new(WarningCode::LearnedRows, message)
    }));
    found.extend(evaluation.recent.as_ref().and_then(Recent::warning));
    found.iter().for_each(|own| tracing::warn!("{}", own.message));
    evaluation.warnings.append(&mut found);
    ledger.is_flattered = learned > 0;
    evaluation.evidence = Some(ledger.evidence());
    evaluation.learned =
        scenarios.first().and_then(|own| schema.has_learned_from(own)).map(|_| learned);

    if let Some(folder) = &folder {
        let header = Header::of_evaluation(
            &schema,
            table.name(),
            model.model.encoding().sense(),
            &evaluation,
        );
        let mut files = Files::default();
        files.add_with(folder::OBJECTIVES, |out| ledger.write_csv(out))?;
        files.add_json(
            folder::EVALUATION,
            &EvaluationFile { header, summary: evaluation.clone(), course: ledger.course() },
        )?;
        folder.save(&files)?;
        evaluation.report = report_or_warn(folder);
    }
    Ok(evaluation)
}

/// Saving in the folder of another job would replace that job's record.
fn open_folder(output: &Output, name: &Path) -> Result<Option<Folder>> {
    let is_taken = |folder: &Folder| {
        [folder::MODEL, folder::JOURNAL, folder::LOSS, folder::COMPARISON]
            .iter()
            .any(|name| folder.has(name))
    };
    match Folder::open(output, name, false)? {
        Some(folder) if is_taken(&folder) => {
            Err(folder.refuse("holds another job's results; choose another folder with --out"))
        }
        Some(folder) => {
            folder.spare(&[folder::EVALUATION, folder::OBJECTIVES]).map(|()| Some(folder))
        }
        None => Ok(None),
    }
}

/// Those of `all` that are to be scored.
fn choose(
    all: &[Scenario],
    scoring: &Scoring,
    is_learned: impl Fn(&Scenario) -> Option<bool>,
) -> Result<Vec<Scenario>> {
    let refuse = |message: &str| Err(Error::Input(message.into()));
    if scoring.unseen && all.iter().any(|own| is_learned(own).is_none()) {
        return refuse(
            "this model does not record what it learned from; use --last in place of --unseen, or train it again",
        );
    }
    let mut chosen: Vec<_> = all
        .iter()
        .filter(|own| !scoring.unseen || is_learned(own) == Some(false))
        .cloned()
        .collect();
    if chosen.is_empty() {
        return refuse(
            "the model learned from every instance here; add newer ones with their targets, or leave out --unseen",
        );
    }
    Ok(chosen.split_off(chosen.len().saturating_sub(scoring.last.unwrap_or(usize::MAX))))
}
