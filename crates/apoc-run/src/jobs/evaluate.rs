//! `evaluate`: a saved model on rows whose targets are now known.

use std::path::{Path, PathBuf};

use datasets::{Labelled, Rules, Scenario, Warning, WarningCode};
use pto_sim::{MethodKind, Simulator};
use pto_train::ModelFile;

use super::drift;
use crate::baselines::{Baselines, by_rule, column_method};
use crate::folder::{self, Files, Folder};
use crate::plan::Issued;
use crate::prepare::{filled_share, log};
use crate::record::{EvaluationFile, Header, HeldOut, Operations, write_objectives};
use crate::report::report_or_warn;
use crate::{Error, Evaluation, Forecast, Output, Recent, Request, Result, Span};

/// The rule is a fair baseline only where nearly all instances have this many before them.
const RULES_PAST: usize = 14;

/// What `evaluate` scores.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Scoring {
    /// A column of forecasts of the target, to score beside the model.
    pub forecast: Option<String>,
    /// A plan that was issued, or a pattern of several, to score in place of deciding again.
    pub plans: Option<PathBuf>,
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

/// The regret of `model` on labelled rows.
pub fn evaluate(model: &ModelFile, request: &Request, scoring: &Scoring) -> Result<Evaluation> {
    let folder = open_folder(&scoring.output, &request.data)?;
    let (schema, table) = request.open(model)?;
    let Labelled { scenarios: all, warnings, faults, history, .. } = schema.scenarios(&table)?;
    log(&table, &warnings, history);

    let mut scenarios = choose(&all, scoring, |scenario| schema.has_learned_from(scenario))
        .map_err(|error| error.within(&request.data))?;

    let mut warnings: Vec<_> =
        warnings.into_iter().map(|text| Warning::new(WarningCode::Table, text)).collect();
    if scenarios.is_empty() {
        faults.iter().for_each(|fault| tracing::warn!("{}", fault.message));
        warnings.extend(faults);
        return Ok(Evaluation::of_nothing(warnings));
    }

    let (simulator, in_table) = (&Simulator::default(), |error: Error| error.within(&request.data));
    let issued =
        scoring.plans.as_ref().map(|path| Issued::read(path, &schema.problem)).transpose()?;
    if let Some(gap) = issued
        .as_ref()
        .map(|issued| issued.keep_to(&mut scenarios))
        .transpose()
        .map_err(in_table)?
        .flatten()
    {
        tracing::warn!("{gap}");
        warnings.push(Warning::new(WarningCode::MissingValues, gap));
    }
    let scenarios = &scenarios;
    let play = |predicted: &[Vec<f64>]| {
        simulator.play(scenarios, predicted).map_err(|error| in_table(error.into()))
    };
    let predicted = model.model.predict(scenarios.iter().map(|scenario| &*scenario.instance));
    let predicted = &predicted.map_err(|error| in_table(error.into()))?;
    let account = match &issued {
        Some(issued) => {
            issued.play(simulator, scenarios).map_err(|error| in_table(error.into()))?
        }
        None => play(predicted)?,
    };
    let mut ledger = HeldOut::whole(&schema, scenarios).ledger(account);
    let regret = ledger.model().regret();
    let mut evaluation = Evaluation {
        test: (&regret).into(),
        decisions: regret.each.len(),
        filled: filled_share(scenarios),
        tested_on: Span::of(scenarios),
        ..Evaluation::of_nothing(warnings)
    };
    if scoring.regret_only {
        return Ok(evaluation);
    }

    let rules = Rules::new(&all, schema.columns.delay());
    let has_past =
        10 * all.len() >= 10 * RULES_PAST + 9 * scenarios.len() && rules.apply_to(scenarios);
    let rule = model
        .rule
        .filter(|_| has_past)
        .map(|rule| (rule.to_string(), by_rule(&rules, rule, scenarios)));
    let baselines = Baselines { schema: &schema, scenarios, model: predicted, rule, seed: 0 };
    let gaps = baselines.play(simulator, &mut ledger).map_err(in_table)?;
    if let Some(column) = &scoring.forecast {
        if !schema.columns.more_targets.is_empty() {
            return Err(in_table(Error::Input(
                "the model has several targets, and --forecast stands for one; leave it out".into(),
            )));
        }
        let account = play(&schema.values(&table, column, scenarios)?)?;
        let (test, saving) = ((&account.regret()).into(), ledger.saving(&account));
        evaluation.forecast = Some(Forecast { column: column.clone(), test, saving });
        ledger.push(column_method(column, MethodKind::Forecast, account));
    }
    ledger.add_chance_if_needed(simulator, scenarios, 0).map_err(|error| in_table(error.into()))?;

    // A plan was made before its targets were known, whatever this model has learned since.
    let is_learned =
        |scenario: &&Scenario| issued.is_none() && schema.has_learned_from(scenario) == Some(true);
    let learned = scenarios.iter().filter(is_learned).count();
    let tasks = scenarios
        .iter()
        .flat_map(|scenario| vec![is_learned(&scenario); scenario.truth.tasks().len()]);
    let unseen: Vec<f64> = regret
        .each
        .iter()
        .zip(tasks)
        .filter_map(|(&regret, is_learned)| (!is_learned).then_some(regret))
        .collect();
    evaluation.recent = drift::recent(&unseen, scoring, model)?;

    let mut found = faults;
    found.extend(gaps.into_iter().map(|gap| Warning::new(WarningCode::MissingValues, gap)));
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
    found.iter().for_each(|warning| tracing::warn!("{}", warning.message));
    evaluation.warnings.append(&mut found);
    ledger.is_learned = learned > 0;
    evaluation.evidence = Some(ledger.evidence());
    evaluation.learned =
        scenarios.first().and_then(|scenario| schema.has_learned_from(scenario)).map(|_| learned);

    if let Some(folder) = &folder {
        let header = Header::of_evaluation(
            &schema,
            table.name(),
            model.model.encoding().sense(),
            &evaluation,
        );
        let mut files = Files::default();
        files.add_with(folder::OBJECTIVES, |out| write_objectives(out, &ledger))?;
        files.add_json(
            folder::EVALUATION,
            &EvaluationFile {
                header,
                summary: evaluation.clone(),
                trend: ledger.trend(),
                operations: Operations::of(&ledger, scenarios, predicted),
            },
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
    if scoring.unseen && all.iter().any(|scenario| is_learned(scenario).is_none()) {
        return Err(Error::Input(
            "this model does not record what it learned from; use --last in place of --unseen, or train it again".into(),
        ));
    }
    let mut chosen: Vec<_> = all
        .iter()
        .filter(|scenario| !scoring.unseen || is_learned(scenario) == Some(false))
        .cloned()
        .collect();
    Ok(chosen.split_off(chosen.len().saturating_sub(scoring.last.unwrap_or(usize::MAX))))
}
