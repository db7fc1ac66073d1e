//! `search` and `train`: the jobs that end in a model.

use apoc_search::{Candidate, Estimate, Record, SpaceKind, Study, Trained};
use atgp_loss::Recipe;
use datasets::Fold;
use pto_solvers::Regret;
use pto_train::{Model, ModelFile};

use super::active_run::ActiveRun;
use crate::folder::{self, Files};
use crate::loss_file::LossFile;
use crate::prepare::{Prepared, loader};
use crate::record::{ExampleDecision, Header, HeldOut, L2, LossDescription, RunFile, TrialLine};
use crate::report::report_or_warn;
use crate::stamp::Command;
use crate::{Baseline, Config, Error, Job, RegretSummary, Result, Span, Summary};

/// The saved model's column in `regret.csv`.
const OURS: &str = "model";

/// What a job trained.
struct Fitted {
    trained: Trained,
    losses: Vec<Candidate>,
    records: Vec<Record>,
    timed_out: bool,
    baseline: Option<Trained>,
}

/// A job's inputs, and its place.
struct FitJob<'a> {
    config: &'a Config,
    data: &'a Prepared,
    active: ActiveRun,
}

impl Job<'_> {
    /// Finds a loss, trains with it, and sets an l2 baseline beside it.
    pub fn search(&self, config: &Config) -> Result<Summary> {
        self.search_in(config, &self.prepare(config)?)
    }

    pub(super) fn search_in(&self, config: &Config, data: &Prepared) -> Result<Summary> {
        let space = config.search.space;
        if space == SpaceKind::Dog && !(config.data.ordered || config.problem.is_in_time()) {
            tracing::warn!(
                "the `dog` space compares neighbouring items, but data.ordered is false"
            );
        }
        // The paper trains one final model, so its spaces do too unless the config says otherwise.
        let study = data.study(config, space == SpaceKind::Mixed)?;
        let active = ActiveRun::open(self, Command::Search, config, data, study)?;
        self.fit(&FitJob { config, data, active }, |study| {
            let found = apoc_search::search(study, &config.search, self.seed, self.observer)?;
            // A time limit that ran out leaves none for the baseline.
            let baseline = (!found.timed_out).then(|| self.baseline(study)).flatten();
            Ok(Fitted {
                trained: found.trained,
                losses: found.losses,
                records: found.records,
                timed_out: found.timed_out,
                baseline,
            })
        })
    }

    /// l2's model. Its failure must not cost the user the search's result.
    fn baseline(&self, study: &Study) -> Option<Trained> {
        let observer = Prefixed("l2 baseline", self.observer);
        let tuned = apoc_search::tune(study, &[Recipe::baseline(L2, None)], self.seed, &observer);
        let trained =
            tuned.and_then(|tuned| apoc_search::train(study, &[tuned], self.seed, &observer));
        if let Some(error) = trained.as_ref().err().filter(|_| !study.is_stopped()) {
            tracing::warn!("there is no l2 baseline: {error}");
        }
        trained.ok()
    }

    /// Trains with the loss that `[loss]` gives.
    pub fn train(&self, config: &Config) -> Result<Summary> {
        self.train_in(Command::Train, config, &self.prepare(config)?)
    }

    /// [`Self::train`] on every row, for the model that goes into use. There is no test regret.
    pub fn train_on_all(&self, config: &Config) -> Result<Summary> {
        let loader = loader(config, self.solver.as_ref())?.with_all_rows(true);
        let mut data = Prepared::read(config, &loader)?;
        data.splits.train.append(&mut data.splits.test);
        let mut config = config.clone();
        config.train.refit = Some(true);
        self.train_in(Command::TrainAll, &config, &data)
    }

    fn train_in(&self, command: Command, config: &Config, data: &Prepared) -> Result<Summary> {
        // A searched loss is trained as the search would train it.
        let study = data.study(config, config.loss.from.is_some())?;
        let losses = config.loss.candidates(config.train.learning_rate, study.learning_rate())?;
        let active = ActiveRun::open(self, command, config, data, study)?;
        self.fit(&FitJob { config, data, active }, |study| {
            let trained = apoc_search::train(study, &losses, self.seed, self.observer)?;
            Ok(Fitted { trained, losses, records: Vec::new(), timed_out: false, baseline: None })
        })
    }

    /// Does `work`, and saves what it gives, or as much of it as there is.
    fn fit(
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
        if active.study.is_stopped() {
            return Err(active.interrupted(Some((&file, &files))));
        }
        let described = fit_job.describe(fitted, &file, &mut files);
        // A fault in the test data must not cost the user the model.
        let summary = described.or_else(|error| save(&files).and(Err(error)))?;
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

    /// Scores on the test data, which nothing before this has seen, and adds the run's records.
    fn describe(&self, fitted: Fitted, file: &ModelFile, files: &mut Files) -> Result<Summary> {
        let Self { config, data, active } = self;
        let Fitted { trained, losses, records, timed_out, baseline } = fitted;
        let held_out = &data.splits.test;
        let score =
            |model: &Model| (!held_out.is_empty()).then(|| model.regret(held_out)).transpose();
        let test = score(&file.model)?;
        let l2_test = baseline.as_ref().map(|l2| score(&l2.model)).transpose()?.flatten();
        let saving = |(l2, ours): (&Regret, &Regret)| {
            Estimate::difference(&[&l2.each], &[&ours.each], held_out.len())
        };
        let beside = |l2: &Trained| Baseline {
            validation: (&l2.validation).into(),
            test: l2_test.as_ref().map(RegretSummary::from),
            saving: l2_test.as_ref().zip(test.as_ref()).map(saving),
        };
        let summary = Summary {
            validation: (&trained.validation).into(),
            test: test.as_ref().map(RegretSummary::from),
            tested_on: Span::of(held_out),
            filled: data.filled(),
            baseline: baseline.as_ref().map(beside),
            loss: losses[0].recipe.to_string().lines().map(String::from).collect(),
            learning_rate: losses[0].learning_rate,
            losses: losses.len().min(file.model.members().len()),
            models: file.model.members().len(),
            trials: records.len(),
            timed_out,
            model: None,
            report: None,
        };
        if active.folder.is_none() {
            return Ok(summary);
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
        Ok(summary)
    }
}

/// Puts a name in front of each stage.
struct Prefixed<'a>(&'a str, &'a dyn apoc_search::Observer);

impl apoc_search::Observer for Prefixed<'_> {
    fn begin(&self, stage: &str, steps: usize) {
        self.1.begin(&format!("{}: {stage}", self.0), steps);
    }

    fn advance(&self, steps: usize) {
        self.1.advance(steps);
    }
}
