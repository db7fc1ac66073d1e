//! What `search` and `train` do with the model that they end in: test it, describe it and save it.

use std::time::{Duration, Instant};

use apoc_search::{Candidate, Record, Study, Trained};
use datasets::{Rule, Scenario};
use pto_sim::Account;
use pto_train::{Forecaster, Model, ModelFile};

use super::active_run::ActiveRun;
use crate::baselines::choose_rule;
use crate::folder::{self, Files};
use crate::loss_file::LossFile;
use crate::prepare::Prepared;
use crate::report::report_or_warn;
use crate::{Config, Error, Job, Result, Summary};

/// With a time limit, the forecaster gets this share of it.
const FORECASTER_SHARE: f64 = 0.15;
/// The most validation regrets that a model file keeps.
const KEPT_REGRETS: usize = 500;

/// What a job trained.
pub(super) struct Fitted {
    pub(super) trained: Trained,
    pub(super) losses: Vec<Candidate>,
    pub(super) records: Vec<Record>,
    pub(super) timed_out: bool,
    pub(super) baseline: Option<Rival>,
}

/// The l2 baseline, and its account on the test data if that is known yet.
pub(super) struct Rival {
    pub(super) trained: Trained,
    pub(super) test: Option<Account>,
}

/// A job's inputs, and its place.
pub(super) struct FitJob<'a> {
    pub(super) config: &'a Config,
    pub(super) data: &'a Prepared,
    pub(super) active: ActiveRun,
    /// A search's time limit.
    pub(super) limit: Option<Duration>,
}

/// What a model file holds beside the model.
struct Companions {
    rule: Option<Rule>,
    forecaster: Option<Forecaster>,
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
        let FitJob { config, data, active, limit } = fit_job;
        let model = active.folder.as_ref().map(|folder| folder.path.join(folder::MODEL));
        if let Some((summary, folder)) = active.finished()? {
            return Ok(Summary { model, report: report_or_warn(folder), ..summary });
        }
        let save = |files: &Files| active.folder.iter().try_for_each(|folder| folder.save(files));
        let choose =
            || choose_rule(&active.study.simulator(), &data.schema, &data.splits, limit.is_some());
        let rule = match self.on_threads(choose)? {
            Err(Error::Interrupted { .. }) => return Err(active.interrupted(None)),
            rule => rule.map_err(|error| error.within(&config.file))?,
        };
        let (forecaster, fitted) =
            self.on_threads(|| rayon::join(|| fit_job.forecaster(), || work(&active.study)))?;
        let companions = Companions { rule, forecaster };
        let fitted = match fitted {
            Ok(fitted) => fitted,
            Err(apoc_search::Error::Interrupted(None)) => return Err(active.interrupted(None)),
            Err(apoc_search::Error::Interrupted(Some(best))) => {
                let mut file = fit_job.model_file((&best.model, best.forecasts), &[], companions);
                file.interrupted = true;
                let files = model_files(&file, &[best.loss])?;
                return Err(active.interrupted(Some((&file, &files))));
            }
            Err(error) => return Err(Error::from(error).within(&config.file)),
        };
        let Trained { model: trained, forecasts, validation, .. } = &fitted.trained;
        let file = fit_job.model_file((trained, *forecasts), &validation.each, companions);
        let mut files = model_files(&file, &fitted.losses)?;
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
    /// None if no model is saved, or if it cannot be trained, which costs only the forecasts.
    fn forecaster(&self) -> Option<Forecaster> {
        let Self { config, data, active, limit } = self;
        active.folder.as_ref().filter(|_| config.explain.forecast)?;
        let timed =
            limit.and_then(|limit| Instant::now().checked_add(limit.mul_f64(FORECASTER_SHARE)));
        let timed = timed.map(|deadline| active.study.with_deadline(deadline));
        let found = apoc_search::forecaster(
            timed.as_ref().unwrap_or(&active.study),
            &data.known(),
            active.stamp.seed,
        );
        found
            .inspect_err(|error| {
                tracing::warn!("`decide --explain` will have no forecasts: {error}")
            })
            .ok()?
    }

    fn model_file(
        &self,
        (model, forecasts): (&Model, bool),
        validation: &[f64],
        Companions { rule, forecaster }: Companions,
    ) -> ModelFile {
        let mut file = ModelFile::new(model.clone(), self.data.schema.clone().without_folders());
        (file.format, file.forecasts) = (self.config.data.format.clone(), forecasts);
        (file.rule, file.forecaster) = (rule, forecaster);
        file.validation_regrets =
            validation[validation.len().saturating_sub(KEPT_REGRETS)..].into();
        file
    }
}

fn model_files(file: &ModelFile, losses: &[Candidate]) -> Result<Files> {
    let mut files = Files::default();
    files.add(folder::MODEL, file.to_bytes()?);
    files.add_json(folder::LOSS, &LossFile::new(losses))?;
    Ok(files)
}
