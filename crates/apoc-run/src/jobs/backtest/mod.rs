//! `backtest`: the job as it would have run, deciding each instance from what was known by then.

mod tally;
mod windows;

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Instant;

use apoc_search::{Part, Silent, Study, Trained};
use datasets::{Rule, Rules};
use pto_train::Model;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use windows::Windows;

use super::active_run::ActiveRun;
use super::fit::Fitted;
use crate::evidence::play::Player;
use crate::folder::{self, Files};
use crate::loss_file::LossFile;
use crate::prepare::Prepared;
use crate::record::{BacktestFile, Header};
use crate::report::report_or_warn;
use crate::stamp::Command;
use crate::{Config, Error, Evidence, Importance, Job, Result, Span};
use tally::{Deciders, Tally};

/// At most this many windows are in memory at once.
const IN_MEMORY: usize = 8;
/// A full refit is about this share of a search's work, and shortened ones together that second share.
const REFIT_WORK: (f64, f64) = (0.4, 1.5);

/// The result of `backtest`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Backtest {
    /// What the decisions earned or cost, beside each baseline.
    #[serde(flatten)]
    pub evidence: Evidence,
    /// How many times the model was fitted, the first included.
    pub refits: usize,
    /// How many of those were searches.
    pub searches: usize,
    /// The share of a full training that each refit after the last search had.
    pub refit_share: f64,
    /// The instances that were decided.
    pub tested_on: Span,
    /// The share of their targets that was filled from the training data.
    pub filled: f64,
    /// With `backtest.explain`, the share of the targets that lay in their 80% interval.
    pub coverage: Option<f64>,
    /// The columns that the decisions depend on, the weightiest first.
    pub importance: Vec<Importance>,
    /// What the last search's model blends.
    pub parts: Vec<Part>,
    /// Where the results were saved.
    pub folder: Option<PathBuf>,
    /// The report, unless there is no folder or it could not be written.
    pub report: Option<PathBuf>,
}

impl Backtest {
    /// The sentence that says that the refits were shortened, if they were.
    pub fn shortening(&self) -> Option<String> {
        (self.refit_share < 1.0).then(|| {
            format!(
                "To save time, each refit had {:.0}% of a full training; backtest.full_refits = true gives it all.",
                100.0 * self.refit_share
            )
        })
    }
}

/// What a search chose, which holds until the next.
struct Choice {
    fitted: Fitted,
    rule: Option<Rule>,
    /// The share of their steps that its refits get.
    share: f64,
}

impl Choice {
    /// The model, then its l2 baseline if it has one.
    fn trained(&self) -> Vec<&Trained> {
        [&self.fitted.trained]
            .into_iter()
            .chain(self.fitted.baseline.iter().map(|l2| &l2.trained))
            .collect()
    }
}

/// A back-test under way.
struct Walker<'a> {
    job: &'a Job<'a>,
    config: &'a Config,
    windows: &'a Windows,
    rules: Rules<'a>,
    active: &'a ActiveRun,
}

impl Job<'_> {
    /// Walks through the table as `[backtest]` says. The first window searches, and the others refit
    /// what it found.
    pub fn backtest(&self, config: &Config) -> Result<Backtest> {
        let windows = self.windows(config)?;
        let first = windows.prepare(0, true)?;
        let active =
            ActiveRun::open(self, Command::Backtest, config, &first, windows.study_of(&first)?)?;
        let folder = active.folder.as_ref().map(|folder| folder.path.clone());
        if let Some((summary, saved)) = active.finished()? {
            return Ok(Backtest { folder, report: report_or_warn(saved), ..summary });
        }
        let mut header = Header::new(config, &first, &active.stamp);
        let walker = Walker {
            job: self,
            config,
            windows: &windows,
            rules: windows.walk.rules(),
            active: &active,
        };
        let (mut tally, choice) =
            self.on_threads(|| walker.walk(first))?.map_err(|error| match error {
                Error::Interrupted { .. } => active.interrupted(None),
                error => error.within(&config.file),
            })?;
        // Warnings about one place and column differ only in their counts.
        let subject = |own: &String| own.split('`').take(2).collect::<String>();
        let mut told: HashSet<String> = header.warnings.iter().map(subject).collect();
        tally.warnings.retain(|own| told.insert(subject(own)));
        for warning in tally.ledger.check_forecasts().into_iter().chain(tally.warnings.drain(..)) {
            tracing::warn!("{warning}");
            header.warnings.push(warning);
        }

        let mut files = Files::default();
        tally.add_files(&mut files, config.backtest.explain)?;
        files.add_json(folder::LOSS, &LossFile::new(&choice.fitted.losses))?;
        let summary = Backtest {
            evidence: tally.ledger.evidence(),
            refits: windows.count(),
            searches: windows.count().div_ceil(windows.search_every),
            refit_share: choice.share,
            filled: tally.filled as f64 / tally.actual.len() as f64,
            coverage: tally.coverage(),
            tested_on: tally.span,
            importance: tally.shuffles.ranked(),
            parts: choice.fitted.trained.parts,
            folder: None,
            report: None,
        };
        let record =
            BacktestFile { header, summary: summary.clone(), course: tally.ledger.course() };
        files.add_json(folder::BACKTEST, &record)?;
        Ok(Backtest { folder, report: active.finish(config, files)?, ..summary })
    }
}

impl Walker<'_> {
    fn walk(&self, first: Prepared) -> Result<(Tally, Choice)> {
        let (count, every) = (self.windows.count(), self.windows.search_every);
        let mut outlook = self.job.search_outlook(self.config, &first, &self.active.study)?;
        let searches = count.div_ceil(every) as f64;
        let most =
            if self.config.backtest.full_refits { f64::INFINITY } else { REFIT_WORK.1 * searches };
        let times = searches + most.min(REFIT_WORK.0 * (count as f64 - searches));
        (outlook.solves, outlook.seconds) = (times * outlook.solves, times * outlook.seconds);
        self.job.observer.expect(&outlook);

        let (mut tally, mut choice) = self.search(0, &first, self.active.study.clone())?;
        drop(first);
        for start in (0..count).step_by(every) {
            if start > 0 {
                let data = self.windows.prepare(start, false)?;
                let more;
                (more, choice) = self.search(start, &data, self.windows.study_of(&data)?)?;
                tally.append(more);
            }
            let refits: Vec<usize> = (start + 1..count.min(start + every)).collect();
            self.job.observer.begin("refitting", refits.len());
            for some in refits.chunks(rayon::current_num_threads().min(IN_MEMORY)) {
                let parts: Result<Vec<Tally>> =
                    some.par_iter().map(|&number| self.refit(number, &choice)).collect();
                parts?.into_iter().for_each(|more| tally.append(more));
            }
        }
        Ok((tally, choice))
    }

    fn search(&self, number: usize, data: &Prepared, study: Study) -> Result<(Tally, Choice)> {
        let (started, study) = (Instant::now(), self.active.in_window(study, number));
        let rule =
            self.player(data).choose_rule(&data.splits, self.config.search.time_limit.is_some())?;
        let mut choice = Choice {
            fitted: self.job.find_beside_l2(self.config, data, &study, started)?,
            rule,
            share: 1.0,
        };
        let refits = self.windows.search_every.min(self.windows.count() - number) - 1;
        if refits > 0 && !self.config.backtest.full_refits {
            choice.share =
                apoc_search::refit_share(&choice.trained(), choice.fitted.records.len(), refits);
        }
        let models: Vec<Model> =
            choice.trained().into_iter().map(|own| own.model.clone()).collect();
        Ok((self.decide(number, data, &study, &models, &choice)?, choice))
    }

    fn refit(&self, number: usize, choice: &Choice) -> Result<Tally> {
        let data = self.windows.prepare(number, false)?;
        let study = self.active.in_window(self.windows.study_of(&data)?, number);
        let seed = self.job.seed.wrapping_add((number as u64) << 32);
        let models = apoc_search::refit(&study, &choice.trained(), choice.share, seed, &Silent)?;
        self.job.observer.advance(1);
        self.decide(number, &data, &study, &models, choice)
    }

    fn player<'a>(&'a self, data: &'a Prepared) -> Player<'a> {
        Player { schema: &data.schema, stop: &self.job.stop }
    }

    /// Decides the window's instances by `models`, which are as [`Choice::trained`] lists them.
    fn decide(
        &self,
        number: usize,
        data: &Prepared,
        study: &Study,
        models: &[Model],
        choice: &Choice,
    ) -> Result<Tally> {
        let (config, seed, count) =
            (self.config, self.job.seed.wrapping_add(number as u64), self.windows.count());
        let explains = config.backtest.explain;
        let forecaster = (explains && config.explain.forecast).then(|| {
            let found = apoc_search::forecaster(study, &data.known(), self.job.seed);
            found
                .inspect_err(|error| tracing::warn!("fit {} has no forecasts: {error}", number + 1))
        });
        let forecaster = forecaster.and_then(|own| own.ok().flatten());
        let is_untrained = |own: &&Trained| own.hardly_trained.is_some();
        let deciders = Deciders {
            model: &models[0],
            l2: models.get(1).zip(choice.trained().get(1).map(is_untrained)),
            rule: choice.rule.map(|rule| (&self.rules, rule)),
            explainer: explains.then_some(forecaster.as_ref()),
            importance_share: if config.explain.importance {
                2.0 / (count + 1) as f64
            } else {
                0.0
            },
        };
        let mut tally =
            Tally::new(self.player(data), data, &deciders, self.windows.unavailable(number), seed)?;
        // The last window has met all that the others would warn of, unless it forgets.
        if number + 1 == count || config.backtest.window.is_some() {
            tally.warnings.clone_from(&data.warnings);
        }
        // A stop may have cut the forecaster short.
        if study.is_stopped() { Err(Error::interrupted()) } else { Ok(tally) }
    }
}
