//! `backtest`: the job as it would have run, deciding each instance from what was known by then.

mod tally;
mod windows;

use std::collections::HashSet;

use std::time::Instant;

use apoc_search::{Silent, Study, Trained};
use datasets::{Instance, Rule, Rules};
use pto_train::Model;
use rayon::prelude::*;

pub use windows::Windows;

use super::active_run::ActiveRun;
use super::fit::Fitted;
use crate::baselines::{by_rule, choose_rule};
use crate::explain::explain;
use crate::explain::importance::Shuffles;
use crate::folder::{self, Files};
use crate::loss_file::LossFile;
use crate::prepare::{Prepared, filled_share};
use crate::record::{BacktestFile, Header, Operations};
use crate::report::report_or_warn;
use crate::stamp::Command;
use crate::{Backtest, Config, Error, Job, Result, Span};
use tally::Tally;

/// At most this many windows are in memory at once.
const IN_MEMORY: usize = 8;
/// A full refit is about this share of a search's work, and shortened ones together that second share.
const REFIT_WORK: (f64, f64) = (0.4, 1.5);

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
        let schema = first.schema.clone();
        let walk = || -> Result<_> {
            let (mut tally, choice) = walker.walk(first)?;
            Ok((tally.play(&active.study.simulator(), &schema, self.seed)?, tally, choice))
        };
        let (ledger, mut tally, choice) = self.on_threads(walk)?.map_err(|error| match error {
            Error::Interrupted { .. } => active.interrupted(None),
            error => error.within(&config.file),
        })?;
        // Warnings about one place and column differ only in their counts.
        let subject = |warning: &String| warning.split('`').take(2).collect::<String>();
        let mut told: HashSet<String> = header.warnings.iter().map(subject).collect();
        tally.warnings.retain(|warning| told.insert(subject(warning)));
        for warning in tally.warnings.drain(..) {
            tracing::warn!("{warning}");
            header.warnings.push(warning);
        }

        let mut files = Files::default();
        tally.add_files(&mut files, &schema, &ledger)?;
        files.add_json(folder::LOSS, &LossFile::new(&choice.fitted.losses))?;
        let summary = Backtest {
            evidence: ledger.evidence(),
            refits: windows.count(),
            searches: windows.count().div_ceil(windows.search_every),
            refit_share: choice.share,
            filled: filled_share(&tally.scenarios),
            coverage: tally.coverage(),
            tested_on: Span::of(&tally.scenarios).ok_or_else(nothing_to_decide)?,
            importance: tally.shuffles.ranked(),
            parts: choice.fitted.trained.parts,
            folder: None,
            report: None,
        };
        let record = BacktestFile {
            header,
            summary: summary.clone(),
            trend: ledger.trend(),
            operations: Operations::of(&ledger, &tally.scenarios, &tally.model),
        };
        files.add_json(folder::BACKTEST, &record)?;
        Ok(Backtest { folder, report: active.finish(config, files)?, ..summary })
    }
}

fn nothing_to_decide() -> Error {
    Error::Input("a window has no instance that can be decided; raise backtest.every".into())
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
        let rule = choose_rule(
            &study.simulator(),
            &data.schema,
            &data.splits,
            self.config.search.time_limit.is_some(),
        )?;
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
            choice.trained().into_iter().map(|trained| trained.model.clone()).collect();
        Ok((self.predict(number, data, &study, &models, &choice)?, choice))
    }

    fn refit(&self, number: usize, choice: &Choice) -> Result<Tally> {
        let data = self.windows.prepare(number, false)?;
        let study = self.active.in_window(self.windows.study_of(&data)?, number);
        let seed = self.job.seed.wrapping_add((number as u64) << 32);
        let models = apoc_search::refit(&study, &choice.trained(), choice.share, seed, &Silent)?;
        self.job.observer.advance(1);
        self.predict(number, &data, &study, &models, choice)
    }

    /// Predicts the window's instances by `models`, which are as [`Choice::trained`] lists them.
    fn predict(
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
        let forecaster = forecaster.and_then(|found| found.ok().flatten());
        let (due, schema, model) = (&data.splits.test, &data.schema, &models[0]);
        let instances: Vec<&Instance> = due.iter().map(|scenario| &*scenario.instance).collect();
        let predict = |model: &Model| model.predict(instances.iter().copied());
        let mut tally = Tally {
            scenarios: due.clone(),
            model: predict(model)?,
            l2: models.get(1).map(predict).transpose()?.unwrap_or_default(),
            is_l2_untrained: choice.trained().get(1).is_some_and(|l2| l2.hardly_trained.is_some()),
            rule: choice.rule.map(|rule| by_rule(&self.rules, rule, due)).unwrap_or_default(),
            rules: choice.rule.iter().map(Rule::to_string).collect(),
            unavailable: self.windows.unavailable(number),
            ..Tally::default()
        };
        tally.shown = tally.model.iter().map(|predicted| model.per_item(predicted)).collect();
        if explains {
            tally.explanations =
                explain((model, forecaster.as_ref()), schema, &instances)?.concat();
        }
        if config.explain.importance {
            let (model, share) = ((model, &tally.model[..]), 2.0 / (count + 1) as f64);
            tally.shuffles = Shuffles::new(&study.simulator(), schema, model, due, share, seed)?;
        }
        // The last window has met all that the others would warn of, unless it forgets.
        if number + 1 == count || config.backtest.window.is_some() {
            tally.warnings.clone_from(&data.warnings);
        }
        // A stop may have cut the forecaster short.
        if study.is_stopped() { Err(Error::interrupted()) } else { Ok(tally) }
    }
}
