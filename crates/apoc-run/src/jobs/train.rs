//! `train`: one final model from a given loss.

use std::path::Path;

use apoc_search::Outlook;

use super::active_run::ActiveRun;
use super::fit::{FitJob, Fitted, decisions};
use crate::loss_file::loss_path;
use crate::prepare::{Prepared, loader};
use crate::stamp::{Command, Stamp};
use crate::{Config, Error, Job, Result, Summary, folder, record};

impl Job<'_> {
    /// Trains with the loss that `[loss]` gives.
    pub fn train(&self, config: &Config) -> Result<Summary> {
        self.train_in(Command::Train, config, &self.prepare(config)?)
    }

    /// [`Self::train`] on every row, for the model that goes into use. There is no test regret.
    pub fn train_on_all(&self, config: &Config) -> Result<Summary> {
        let loader = loader(config, self.solver.as_ref())?.with_all_rows(true);
        let data = self.prepare_by(config, loader)?;
        let mut config = config.clone();
        config.train.refit = Some(true);
        self.train_in(Command::TrainAll, &config, &data)
    }

    fn train_in(&self, command: Command, config: &Config, data: &Prepared) -> Result<Summary> {
        config.loss.from.iter().try_for_each(|run| check_source(run, config))?;
        // A searched loss is trained as the search would train it.
        let study = data.study(config, config.loss.from.is_some())?;
        let losses = config
            .loss
            .for_problem(&config.problem)
            .candidates(config.train.learning_rate, study.learning_rate())?;

        let active = ActiveRun::open(self, command, config, data, study)?;
        self.fit(&FitJob { config, data, active, limit: None }, |study| {
            let testing = Outlook::of_solves(study, decisions(&data.splits.test));
            self.observer.expect(&(Outlook::of_training(study, &losses) + testing));
            Ok(Fitted::new(apoc_search::train(study, &losses, self.seed, self.observer)?, losses))
        })
    }
}

/// Refuses the losses of `run` unless it finished, on the data keys and the problem of `config`.
/// A `loss.json` outside a run folder has no record to check.
fn check_source(run: &Path, config: &Config) -> Result<()> {
    let path = loss_path(run);
    let saved = path.with_file_name(folder::RUN);
    let refuse = |message: String| Err(Error::Input(message).within(run));
    if !saved.exists() && path.with_file_name(folder::JOURNAL).exists() {
        return refuse("the search of loss.from did not finish; repeat it with --resume".into());
    }
    if !saved.exists() || !path.ends_with(folder::LOSS) {
        return Ok(());
    }
    let changes = record::read::<Stamp>(&saved)?.changes_of_task(config);
    if changes.is_empty() {
        return Ok(());
    }
    refuse(format!(
        "the search of loss.from was for another task: {}; give the keys that it had, search \
         again, or to try its losses untested, copy its {} to another folder and give that file",
        changes.join(", "),
        folder::LOSS
    ))
}
