//! Testing the model that `search` or `train` ends in, and the records of the run.

use datasets::{Fold, Rules};
use pto_solvers::Regret;
use pto_train::{Model, ModelFile};

use super::fit::{FitJob, Fitted, Rival};
use crate::evidence::ledger::{Column, Ledger};
use crate::evidence::play::{Played, Player};
use crate::explain::importance::Shuffles;
use crate::folder::{self, Files};
use crate::record::{ExampleDecision, Header, HeldOut, L2, LossDescription, RunFile, TrialLine};
use crate::{Baseline, Chance, MethodKind, RegretSummary, Result, Span, Summary};

/// The saved model's column in `regret.csv`.
const OURS: &str = "model";

impl FitJob<'_> {
    /// The model beside its baselines on the test data, where it has this `regret`. `l2` comes with
    /// whether it hardly trained.
    fn ledger(
        &self,
        player: Player,
        file: &ModelFile,
        regret: &Regret,
        l2: Option<(&Regret, bool)>,
    ) -> Result<Ledger> {
        let (data, played) =
            (self.data, |regret: &Regret| Played { regret: regret.clone(), amounts: Vec::new() });
        let (test, mut ledger) =
            (&data.splits.test, Ledger::new(&HeldOut::new(data, Fold::Test), played(regret)));
        ledger.columns.extend(l2.map(|(l2, hardly_trained)| Column {
            hardly_trained,
            ..Column::new(L2, MethodKind::L2, played(l2))
        }));
        let rules = file.rule.map(|_| Rules::new(data.splits.all(), data.schema.columns.delay()));
        ledger.add_baselines(player, test, rules.as_ref().zip(file.rule), &file.model)?;
        if ledger.needs_chance() {
            ledger.chance = Some(player.chance(test, self.active.stamp.seed)?);
        }
        Ok(ledger)
    }

    /// Scores on the test data, which no choice has rested on, and gives the run's records.
    pub(super) fn describe(
        &self,
        player: Player,
        fitted: Fitted,
        file: &ModelFile,
    ) -> Result<(Summary, Files)> {
        let Self { config, data, active, .. } = self;
        let Fitted { trained, losses, records, timed_out, baseline } = fitted;
        let (study, held_out) = (&active.study, &data.splits.test);
        let score = |model: &Model| {
            (!held_out.is_empty()).then(|| study.regret(model, held_out)).transpose()
        };
        let test = score(&file.model)?;
        let l2_test = match &baseline {
            Some(Rival { test: Some(known), .. }) => Some(known.clone()),
            Some(l2) if l2.trained.model == file.model => test.clone(),
            Some(l2) => score(&l2.trained.model)?,
            None => None,
        };
        let baseline = baseline.map(|l2| l2.trained);
        let l2 = l2_test.as_ref().zip(baseline.as_ref().map(|l2| l2.hardly_trained.is_some()));
        let mut ledger =
            test.as_ref().map(|regret| self.ledger(player, file, regret, l2)).transpose()?;
        let gaps = ledger.as_mut().map_or(Vec::new(), Ledger::check_forecasts);
        gaps.iter().for_each(|warning| tracing::warn!("{warning}"));
        let saving_on = |other: &Regret| Some(ledger.as_ref()?.saving(&other.each));
        let saving = l2_test.as_ref().and_then(saving_on);
        let chance = ledger.as_ref().and_then(|own| own.chance.clone());
        let shuffles = match test
            .as_ref()
            .filter(|_| config.explain.importance && active.folder.is_some() && !timed_out)
        {
            Some(regret) => {
                Shuffles::new(player, &file.model, (held_out, regret), 1.0, active.stamp.seed)?
            }
            None => Shuffles::default(),
        };
        let beside = |l2: &apoc_search::Trained| Baseline {
            predictor: l2.parts.first().map(|part| part.predictor.clone()),
            validation: (&l2.validation).into(),
            test: l2_test.as_ref().map(RegretSummary::from),
            saving,
            hardly_trained: l2.hardly_trained,
        };
        let summary = Summary {
            validation: (&trained.validation).into(),
            test: test.as_ref().map(RegretSummary::from),
            tested_on: Span::of(held_out),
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
            chance: chance
                .and_then(|own| Some(Chance { saving: saving_on(&own)?, test: (&own).into() })),
            evidence: ledger.as_ref().map(Ledger::evidence),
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

        let (part, ours, l2) = match test {
            Some(test) => (Fold::Test, test, l2_test),
            None => (Fold::Validation, trained.validation, baseline.map(|l2| l2.validation)),
        };
        let (part, l2) = (HeldOut::new(data, part), l2.as_ref().map(|l2| l2.each.as_slice()));
        let columns: Vec<_> =
            [(OURS, ours.each.as_slice())].into_iter().chain(l2.map(|l2| (L2, l2))).collect();
        let kept = &losses[..summary.losses];
        let mut header = Header::new(config, data, &active.stamp);
        header.warnings.extend(gaps);
        let run = RunFile {
            header,
            course: ledger.as_ref().and_then(Ledger::course),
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
        if let Some(ledger) = &ledger {
            files.add_with(folder::OBJECTIVES, |out| ledger.write_csv(out))?;
        }
        files.add_with(folder::REGRETS, |out| part.write_csv(out, &columns))?;
        Ok((summary, files))
    }
}
