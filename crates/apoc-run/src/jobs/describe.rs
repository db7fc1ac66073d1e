//! Testing the model that `search` or `train` ends in, and the records of the run.

use datasets::{Fold, Rules};
use pto_sim::Ledger;
use pto_solvers::Regret;
use pto_train::ModelFile;

use super::fit::{FitJob, Fitted};
use crate::baselines::{Baselines, L2, by_rule, l2_method};
use crate::explain::importance::Shuffles;
use crate::folder::{self, Files};
use crate::record::{
    ExampleDecision, Header, HeldOut, LossDescription, Operations, RunFile, TrialLine,
    write_objectives,
};
use crate::{Baseline, Chance, Result, Span, Summary};

/// The saved model's column in `regret.csv`.
const OURS: &str = "model";

/// What the test data showed.
#[derive(Default)]
struct Tested {
    /// None without test data.
    ledger: Option<Ledger>,
    operations: Option<Operations>,
    shuffles: Shuffles,
    warnings: Vec<String>,
}

impl FitJob<'_> {
    /// Plays the model and its baselines on the test data, which no choice has rested on.
    fn test(&self, fitted: &Fitted, file: &ModelFile) -> Result<Tested> {
        let Self { config, data, active, .. } = self;
        let (schema, scenarios, seed) = (&data.schema, &data.splits.test, active.stamp.seed);
        if scenarios.is_empty() {
            return Ok(Tested::default());
        }
        let simulator = &active.study.simulator();
        let model = &file.model.predict(scenarios.iter().map(|scenario| &*scenario.instance))?;
        let mut ledger = HeldOut::new(data, Fold::Test).ledger(simulator.play(scenarios, model)?);
        if let Some(l2) = &fitted.baseline {
            let account = match &l2.test {
                Some(account) => account.clone(),
                None if l2.trained.model == file.model => ledger.model().clone(),
                None => active.study.play(&l2.trained.model, scenarios)?,
            };
            ledger.push(l2_method(account, l2.trained.hardly_trained.is_some()));
        }
        let rules = || Rules::new(data.splits.all(), schema.columns.delay());
        let rule = file.rule.map(|rule| (rule.to_string(), by_rule(&rules(), rule, scenarios)));
        let warnings =
            Baselines { schema, scenarios, model, rule, seed }.play(simulator, &mut ledger)?;
        warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        let is_wanted = config.explain.importance && active.folder.is_some() && !fitted.timed_out;
        let share = f64::from(u8::from(is_wanted));
        let shuffles =
            Shuffles::new(simulator, schema, (&file.model, model), scenarios, share, seed)?;
        Ok(Tested {
            operations: Operations::of(&ledger, scenarios, model),
            ledger: Some(ledger),
            shuffles,
            warnings,
        })
    }

    /// Tests the model, and gives the run's records.
    pub(super) fn describe(&self, fitted: Fitted, file: &ModelFile) -> Result<(Summary, Files)> {
        let Self { config, data, active, .. } = self;
        let Tested { ledger, operations, shuffles, warnings } = self.test(&fitted, file)?;
        let Fitted { trained, losses, records, timed_out, baseline } = fitted;
        let (ledger, baseline) = (ledger.as_ref(), baseline.map(|l2| l2.trained));
        let evidence = ledger.map(Ledger::evidence);
        let outcome = |name: &str| {
            evidence.iter().flat_map(|all| &all.methods).find(|method| method.name == name)
        };
        let beside = |l2: &apoc_search::Trained| Baseline {
            predictor: l2.parts.first().map(|part| part.predictor.clone()),
            validation: (&l2.validation).into(),
            test: outcome(L2).map(|l2| l2.test),
            saving: outcome(L2).map(|l2| l2.saving),
            hardly_trained: l2.hardly_trained,
        };
        let chance = |ledger: &Ledger| {
            let chance = ledger.chance.as_ref()?;
            Some(Chance { saving: ledger.saving(chance), test: (&chance.regret()).into() })
        };
        let summary = Summary {
            validation: (&trained.validation).into(),
            test: outcome(pto_sim::MODEL).map(|model| model.test),
            tested_on: Span::of(&data.splits.test),
            filled: data.filled(),
            baseline: baseline.as_ref().map(beside),
            parts: trained.parts.clone(),
            loss: losses[0].recipe.to_string().lines().map(String::from).collect(),
            learning_rate: losses[0].learning_rate,
            losses: losses.len().min(file.model.members().len()),
            models: file.model.members().len(),
            trials: records.len(),
            timed_out,
            hardly_trained: trained.hardly_trained,
            chance: ledger.and_then(chance),
            evidence,
            importance: shuffles.ranked(),
            model: None,
            report: None,
        };
        if let Some(note) = summary.shortfall() {
            tracing::warn!("{note}");
        }
        let mut files = Files::default();
        if active.folder.is_none() {
            return Ok((summary, files));
        }

        let (part, ours, l2): (_, Regret, _) = match ledger {
            Some(ledger) => {
                let l2 = ledger.methods().iter().find(|method| method.name == L2);
                (Fold::Test, ledger.model().regret(), l2.map(|l2| l2.account.regret()))
            }
            None => (Fold::Validation, trained.validation, baseline.map(|l2| l2.validation)),
        };
        let (part, l2) = (HeldOut::new(data, part), l2.as_ref().map(|l2| l2.each.as_slice()));
        let columns: Vec<_> =
            [(OURS, ours.each.as_slice())].into_iter().chain(l2.map(|l2| (L2, l2))).collect();
        let kept = &losses[..summary.losses];
        let mut header = Header::new(config, data, &active.stamp);
        header.warnings.extend(warnings);
        let run = RunFile {
            header,
            trend: ledger.and_then(Ledger::trend),
            operations,
            // Without its paths, since a folder may be moved.
            summary: summary.clone(),
            losses: kept.iter().map(LossDescription::new).collect(),
            regrets: part.condense(columns[0], l2),
            example: ExampleDecision::typical(&part, &ours.each, file).unwrap_or_else(|error| {
                tracing::warn!("the report shows no example of a decision: {error}");
                None
            }),
            trials: records.iter().map(|record| TrialLine::new(record, kept)).collect(),
        };
        files.add_json(folder::RUN, &run)?;
        if let Some(ledger) = ledger {
            files.add_with(folder::OBJECTIVES, |out| write_objectives(out, ledger))?;
        }
        files.add_with(folder::REGRETS, |out| part.write_csv(out, &columns))?;
        Ok((summary, files))
    }
}
