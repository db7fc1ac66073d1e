//! `search`: the search and its l2 baseline, within the time limit if there is one.

use std::time::{Duration, Instant};

use apoc_search::{Candidate, Observer, Outlook, Result, SpaceKind, Study, Trained};
use atgp_loss::Recipe;
use datasets::Scenario;

use super::active_run::ActiveRun;
use super::fit::{FitJob, Fitted, Rival, decisions};
use crate::baselines::L2;
use crate::prepare::Prepared;

use crate::stamp::Command;
use crate::{Config, Job, Summary};

/// With a time limit, tuning and then training the baseline get these shares of the time left.
const BASELINE_SHARES: [f64; 2] = [0.1, 0.18];
/// There is no search unless the validation data can be scored this many times.
const FEWEST_SCORES: f64 = 8.0;
/// Training gets this share of the limit even if reading the data has used it all.
const LEAST_SHARE: f64 = 0.1;

impl Job<'_> {
    /// Finds a loss, trains with it, and sets an l2 baseline beside it.
    pub fn search(&self, config: &Config) -> crate::Result<Summary> {
        let started = Instant::now();
        self.search_in(config, &self.prepare(config)?, started)
    }

    /// A time limit counts from when the job `started`.
    pub(super) fn search_in(
        &self,
        config: &Config,
        data: &Prepared,
        started: Instant,
    ) -> crate::Result<Summary> {
        let space = config.search.space;
        if space == SpaceKind::Dog && !(config.data.ordered || config.problem.is_in_time()) {
            tracing::warn!(
                "the `dog` space compares neighbouring items, but data.ordered is false"
            );
        }
        let active =
            ActiveRun::open(self, Command::Search, config, data, data.search_study(config)?)?;
        let limit =
            config.search.time_limit.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        self.fit(&FitJob { config, data, active, limit }, |study| {
            self.observer.expect(&self.search_outlook(config, data, study)?);
            self.find_beside_l2(config, data, study, started)
        })
    }

    pub(super) fn search_outlook(
        &self,
        config: &Config,
        data: &Prepared,
        study: &Study,
    ) -> Result<Outlook> {
        let baseline = match config.search.space {
            // The race has its baseline among its candidates.
            SpaceKind::Mixed => Outlook::default(),
            _ => Outlook::of_baseline(study, &l2()),
        };
        let testing =
            Outlook::of_solves(study, scorings(config) as usize * decisions(&data.splits.test));
        Ok((Outlook::of_search(study, &config.search)? + baseline + testing)
            .within(config.search.time_limit))
    }

    /// The search's model and its l2 baseline.
    pub(super) fn find_beside_l2(
        &self,
        config: &Config,
        data: &Prepared,
        study: &Study,
        started: Instant,
    ) -> Result<Fitted> {
        if let Some(limit) = config.search.time_limit.map(Duration::from_secs_f64) {
            return self.search_within(config, data, study, Clock { started, limit });
        }
        let fitted = self.find(config, study)?;
        if fitted.baseline.is_some() {
            return Ok(fitted);
        }
        // The search's model is worth saving even if the job is stopped from here on.
        let baseline = match self.baseline(study, study) {
            Err(apoc_search::Error::Interrupted(_)) => None,
            baseline => baseline?,
        };
        Ok(Fitted { baseline: baseline.map(Rival::untested), ..fitted })
    }

    fn find(&self, config: &Config, study: &Study) -> Result<Fitted> {
        let found = apoc_search::search(study, &config.search, self.seed, self.observer)?;
        let fitted = Fitted::new(found.trained, found.losses);
        let baseline = found.baseline.map(Rival::untested);
        Ok(Fitted { baseline, records: found.records, timed_out: found.timed_out, ..fitted })
    }

    /// The baseline goes first, so that there is one, and so that testing it shows how much time to
    /// keep for testing the model.
    fn search_within(
        &self,
        config: &Config,
        data: &Prepared,
        study: &Study,
        clock: Clock,
    ) -> Result<Fitted> {
        let scoring = |part: &[Scenario]| {
            Duration::from_secs_f64(Outlook::of_solves(study, decisions(part)).seconds)
        };
        let (test, needed) = (&data.splits.test, scoring(&data.splits.validation));
        let testing = scoring(test);
        if clock.left((scorings(config) + 1) * testing)
            < needed.mul_f64(FEWEST_SCORES).max(clock.least())
        {
            tracing::warn!(
                "search.time_limit leaves no time to search, so the model is an l2 baseline: \
                 reading the data and solving its optima took {:.1?}, and testing takes {testing:.1?}",
                clock.started.elapsed()
            );
            let left = clock.left(testing).max(clock.least());
            let losses = vec![Candidate::new(l2(), study.learning_rate())];
            let study = study.with_deadline(Instant::now() + left);
            let trained = apoc_search::train(&study, &losses, self.seed, self.observer)?;
            return Ok(Fitted::of_baseline(Rival::untested(trained), losses));
        }
        // l2 is tested at once, and chance after the others if the model shows a gain.
        let until = |study: &Study, testing| {
            study.with_deadline(Instant::now() + clock.left(scorings(config) * testing))
        };
        let study = until(study, testing).with_pool_grown(self.observer)?;
        let [tuning, training] = BASELINE_SHARES;
        let [tuning, training] =
            [tuning, tuning + training].map(|share| study.with_time_share(share));
        let mut baseline = self.baseline(&tuning, &training)?.map(Rival::untested);
        let was_cut = training.time_left() == Some(Duration::ZERO);
        let started = Instant::now();
        if let Some(l2) = baseline.as_mut().filter(|_| !test.is_empty()) {
            // If this fails it is tried again, once the model is safe.
            l2.test = study.play(&l2.trained.model, test).ok();
        }
        let testing = started.elapsed();
        let mut fitted = self.find(config, &until(&study, testing))?;
        // The race's own l2 had the same inputs and folds as the model, and replaces
        // that one if testing is quick.
        let is_quick = testing < clock.limit / 20;
        let baseline = fitted.baseline.take().filter(|_| is_quick).or(baseline);
        Ok(Fitted { baseline, timed_out: fitted.timed_out || was_cut, ..fitted })
    }

    /// l2's model, from one study under two deadlines. A failure of its own only costs the baseline.
    fn baseline(&self, tuning: &Study, training: &Study) -> Result<Option<Trained>> {
        let observer = Prefixed("l2 baseline", self.observer);
        let tuned = apoc_search::tune(tuning, &[l2()], self.seed, &observer);
        match tuned.and_then(|tuned| apoc_search::train(training, &[tuned], self.seed, &observer)) {
            Err(error) if !error.is_fatal() && !training.is_stopped() => {
                tracing::warn!("there is no l2 baseline: {error}");
                Ok(None)
            }
            trained => trained.map(Some),
        }
    }
}

/// How often the test data is decided: by the model, l2, the rule and each forecast.
fn scorings(config: &Config) -> u32 {
    3 + config.data.forecasts.len() as u32
}

fn l2() -> Recipe {
    Recipe::baseline(L2, None)
}

#[derive(Clone, Copy)]
struct Clock {
    started: Instant,
    limit: Duration,
}

impl Clock {
    /// The time left, if this much is `kept` back.
    fn left(self, kept: Duration) -> Duration {
        self.limit.saturating_sub(self.started.elapsed() + kept)
    }

    fn least(self) -> Duration {
        self.limit.mul_f64(LEAST_SHARE)
    }
}

/// Puts a name in front of each stage.
struct Prefixed<'a>(&'a str, &'a dyn Observer);

impl Observer for Prefixed<'_> {
    fn begin(&self, stage: &str, steps: usize) {
        self.1.begin(&format!("{}: {stage}", self.0), steps);
    }

    fn advance(&self, steps: usize) {
        self.1.advance(steps);
    }
}
