//! What `search` and `train` do with the model that they end in: test it, describe it and save it.

use apoc_search::{Candidate, Estimate, Record, Study, Trained};
use datasets::{Fold, Scenario};
use pto_solvers::Regret;
use pto_train::{Model, ModelFile};

use super::active_run::ActiveRun;
use crate::folder::{self, Files};
use crate::loss_file::LossFile;
use crate::prepare::Prepared;
use crate::record::{ExampleDecision, Header, HeldOut, L2, LossDescription, RunFile, TrialLine};
use crate::report::report_or_warn;
use crate::{Baseline, Chance, Config, Error, Job, RegretSummary, Result, Span, Summary};

/// The saved model's column in `regret.csv`.
const OURS: &str = "model";

/// What a job trained.
pub(super) struct Fitted {
    pub(super) trained: Trained,
    pub(super) losses: Vec<Candidate>,
    pub(super) records: Vec<Record>,
    pub(super) timed_out: bool,
    pub(super) baseline: Option<Rival>,
}

/// The l2 baseline, and its test regret if that is known yet.
pub(super) struct Rival {
    pub(super) trained: Trained,
    pub(super) test: Option<Regret>,
}

/// A job's inputs, and its place.
pub(super) struct FitJob<'a> {
    pub(super) config: &'a Config,
    pub(super) data: &'a Prepared,
    pub(super) active: ActiveRun,
}

impl Fitted {
    pub(super) fn new(trained: Trained, losses: Vec<Candidate>) -> Self {
        Self { trained, losses, records: Vec::new(), timed_out: false, baseline: None }
    }

    /// The result of a search that had time only for its `baseline`.
    pub(super) fn of_baseline(baseline: Rival, losses: Vec<Candidate>) -> Self {
        let trained = baseline.trained.clone();
        Self { timed_out: true, baseline: Some(baseline), ..Self::new(trained, losses) }
    }
}

impl Rival {
    pub(super) fn untested(trained: Trained) -> Self {
        Self { trained, test: None }
    }
}

pub(super) fn decisions(scenarios: &[Scenario]) -> usize {
    scenarios.iter().map(|scenario| scenario.truth.tasks().len()).sum()
}

impl Job<'_> {
    /// Does `work`, and saves what it gives, or as much of it as there is.
    pub(super) fn fit(
        &self,
        fit_job: &FitJob,
        work: impl FnOnce(&Study) -> apoc_search::Result<Fitted> + Send,
    ) -> Result<Summary> {
        let FitJob { config, active, .. } = fit_job;
        let model = active.folder.as_ref().map(|folder| folder.path.join(folder::MODEL));
        if let Some((summary, folder)) = active.finished()? {
            return Ok(Summary { model, report: report_or_warn(folder), ..summary });
        }
        let save = |files: &Files| active.folder.iter().try_for_each(|folder| folder.save(files));
        let fitted = match self.on_threads(|| work(&active.study))? {
            Ok(fitted) => fitted,
            Err(apoc_search::Error::Interrupted(None)) => return Err(active.interrupted(None)),
            Err(apoc_search::Error::Interrupted(Some(best))) => {
                let (file, files) =
                    fit_job.model_files(&best.model, best.forecasts, &[best.loss])?;
                return Err(active.interrupted(Some((&file, &files))));
            }
            Err(error) => return Err(Error::from(error).within(&config.file)),
        };
        let Trained { model: trained, forecasts, .. } = &fitted.trained;
        let (file, mut files) = fit_job.model_files(trained, *forecasts, &fitted.losses)?;
        let described = self.on_threads(|| fit_job.describe(fitted, &file))?;
        if active.study.is_stopped() {
            return Err(active.interrupted(Some((&file, &files))));
        }
        // A fault in the test data must not cost the user the model.
        let (summary, records) = described.or_else(|error| save(&files).and(Err(error)))?;
        files.append(records);
        Ok(Summary { model, report: active.finish(config, files)?, ..summary })
    }
}

impl FitJob<'_> {
    fn model_files(
        &self,
        model: &Model,
        forecasts: bool,
        losses: &[Candidate],
    ) -> Result<(ModelFile, Files)> {
        let mut file = ModelFile::new(model.clone(), self.data.schema.clone().without_folders());
        (file.format, file.forecasts) = (self.config.data.format.clone(), forecasts);
        let mut files = Files::default();
        files.add(folder::MODEL, file.to_bytes()?);
        files.add_json(folder::LOSS, &LossFile::new(losses))?;
        Ok((file, files))
    }

    /// Scores on the test data, which no choice has rested on, and gives the run's records.
    fn describe(&self, fitted: Fitted, file: &ModelFile) -> Result<(Summary, Files)> {
        let Self { config, data, active } = self;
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
        let saving_on = |other: &Regret| {
            Some(Estimate::difference(&[&other.each], &[&test.as_ref()?.each], held_out.len()))
        };
        let saving = l2_test.as_ref().and_then(saving_on);
        let chance = match saving.is_some_and(|saving| saving.interval[0] > 0.0) {
            true => Some(study.regret_by_chance(held_out, active.stamp.seed)?),
            false => None,
        };
        let beside = |l2: &Trained| Baseline {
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
        let run = RunFile {
            header: Header::new(config, data, &active.stamp),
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
        files.add_with(folder::REGRETS, |out| part.write_csv(out, &columns))?;
        Ok((summary, files))
    }
}
