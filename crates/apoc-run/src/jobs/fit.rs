//! `search` and `train`: the jobs that end in a model.

use apoc_search::{Candidate, Estimate, Record, SpaceKind, Study, Trained};
use atgp_loss::Recipe;
use datasets::Fold;
use pto_solvers::Regret;
use pto_train::ModelFile;

use crate::folder::{self, Folder};
use crate::loss_file::{self, LossFile};
use crate::prepare::Prepared;
use crate::report::record::{Example, Header, HeldOut, L2, LossWords, RunFile, TrialLine};
use crate::report::report_or_warn;
use crate::{Baseline, Config, Job, RegretSummary, Result, Summary};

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

impl Job<'_> {
    /// Finds a loss, trains with it, and sets an l2 baseline beside it.
    pub fn search(&self, config: &Config) -> Result<Summary> {
        self.search_in(config, &Prepared::read(config)?)
    }

    pub(super) fn search_in(&self, config: &Config, data: &Prepared) -> Result<Summary> {
        let space = config.search.space;
        if space == SpaceKind::Dog && !config.data.ordered {
            tracing::warn!(
                "the `dog` space compares neighbouring items, but data.ordered is false"
            );
        }
        // The paper trains one final model, so its spaces do too unless the config says otherwise.
        let options = if space == SpaceKind::Mixed {
            config.train.clone().averaged()
        } else {
            config.train.clone()
        };
        let study = data.study(config, &options)?;
        let folder = Folder::open(&self.output, &config.file)?;
        let fitted = self.on_threads(|| {
            let found = apoc_search::search(&study, &config.search, self.seed, self.observer)?;
            // A time limit that ran out leaves none for the baseline.
            let baseline = (!found.timed_out).then(|| self.baseline(&study)).flatten();
            Ok(Fitted {
                trained: found.trained,
                losses: found.losses,
                records: found.records,
                timed_out: found.timed_out,
                baseline,
            })
        });
        self.conclude(config, data, fitted.map_err(|error| error.within(&config.file))?, folder)
    }

    /// l2's model. Its failure must not cost the user the search's result.
    fn baseline(&self, study: &Study) -> Option<Trained> {
        let observer = Prefixed("l2 baseline", self.observer);
        let tuned = apoc_search::tune(study, &[Recipe::baseline(L2, None)], self.seed, &observer);
        let trained =
            tuned.and_then(|tuned| apoc_search::train(study, &[tuned], self.seed, &observer));
        trained.inspect_err(|error| tracing::warn!("there is no l2 baseline: {error}")).ok()
    }

    /// Trains with the loss that `[loss]` gives.
    pub fn train(&self, config: &Config) -> Result<Summary> {
        self.train_in(config, &Prepared::read(config)?)
    }

    /// [`Self::train`] on every row, for the model that goes into use. There is no test regret.
    pub fn train_on_all(&self, config: &Config) -> Result<Summary> {
        let mut data = Prepared::read(config)?;
        data.splits.train.append(&mut data.splits.test);
        let mut config = config.clone();
        config.train.refit = Some(true);
        self.train_in(&config, &data)
    }

    fn train_in(&self, config: &Config, data: &Prepared) -> Result<Summary> {
        // A searched loss is trained as the search would train it.
        let options = if config.loss.from.is_some() {
            config.train.clone().averaged()
        } else {
            config.train.clone()
        };
        let study = data.study(config, &options)?;
        let losses = config.loss.candidates(&study, config.train.learning_rate)?;
        let folder = Folder::open(&self.output, &config.file)?;
        let trained =
            self.on_threads(|| apoc_search::train(&study, &losses, self.seed, self.observer));
        let trained = trained.map_err(|error| error.within(&config.file))?;
        self.conclude(
            config,
            data,
            Fitted { trained, losses, records: Vec::new(), timed_out: false, baseline: None },
            folder,
        )
    }

    /// Scores on the test data, which nothing before this has seen, and saves the run.
    fn conclude(
        &self,
        config: &Config,
        data: &Prepared,
        fitted: Fitted,
        folder: Option<Folder>,
    ) -> Result<Summary> {
        let Fitted { trained, losses, records, timed_out, baseline } = fitted;
        let mut file = ModelFile::new(trained.model, data.schema.clone());
        (file.format, file.forecasts) = (config.data.format.clone(), trained.forecasts);
        if let Some(folder) = &folder {
            folder.forget_earlier_run();
            folder.write(folder::MODEL, &file.to_bytes()?)?;
            folder.write_json(loss_file::NAME, &LossFile::new(&losses))?;
        }

        let held_out = &data.splits.test;
        let score = |model: &pto_train::Model| {
            (!held_out.is_empty()).then(|| model.regret(held_out)).transpose()
        };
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
        let mut summary = Summary {
            validation: (&trained.validation).into(),
            test: test.as_ref().map(RegretSummary::from),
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
        let Some(folder) = folder else { return Ok(summary) };

        let (part, ours, l2) = match test {
            Some(test) => (Fold::Test, test, l2_test),
            None => (Fold::Validation, trained.validation, baseline.map(|l2| l2.validation)),
        };
        let (part, l2) = (HeldOut::new(data, part), l2.as_ref().map(|l2| l2.each.as_slice()));
        let columns: Vec<_> =
            [(OURS, ours.each.as_slice())].into_iter().chain(l2.map(|l2| (L2, l2))).collect();
        let kept = &losses[..summary.losses];
        let run = RunFile {
            header: Header::new(config, data, self.seed),
            // Without its paths, since a folder may be moved.
            summary: summary.clone(),
            losses: kept.iter().map(LossWords::new).collect(),
            regrets: part.condense(columns[0], l2),
            example: Example::typical(&part, &ours.each, &file).unwrap_or_else(|error| {
                tracing::warn!("the report shows no example of a decision: {error}");
                None
            }),
            trials: records.iter().map(|record| TrialLine::new(record, kept)).collect(),
        };
        folder.write_json(folder::RUN, &run)?;
        folder.write_with(folder::REGRETS, |out| part.write_csv(out, &columns))?;
        summary.model = Some(folder.path.join(folder::MODEL));
        summary.report = report_or_warn(&folder);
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
