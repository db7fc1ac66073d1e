//! A config's table as the windows of a back-test.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use apoc_search::Study;
use datasets::{Loaded, Split, Unavailable, Walk, Window};

use crate::prepare::{Prepared, loader};
use crate::stamp::Checksums;
use crate::{Config, Error, Job, Result};

/// The share of a window that is for validation, unless `data.split` gives shares.
const VALIDATION: f64 = 0.125;

/// The windows of a back-test, for an [`apoc_search::Executor`] in another process.
pub struct Windows {
    pub(super) walk: Walk,
    pub(super) search_every: usize,
    list: Vec<Window>,
    config: Config,
    checksums: Checksums,
    stop: Arc<AtomicBool>,
}

impl Job<'_> {
    /// The windows that [`Self::backtest`] walks through.
    pub fn windows(&self, config: &Config) -> Result<Windows> {
        let plan = &config.backtest;
        if plan.search_every == Some(0) {
            let message =
                "backtest.search_every is 0; give 1 or more, or leave it out to search once";
            return Err(Error::Input(message.into()).within(&config.file));
        }
        let (table, checksums) = self.table(config)?;
        let walk =
            loader(config, self.solver.as_ref())?.with_items(self.items.clone()).walk(&table)?;
        let start = plan.start.as_ref().map(|name| name.0.as_str());
        let list = walk.windows(start, plan.every.as_ref(), plan.window)?;
        let search_every = plan.search_every.unwrap_or(usize::MAX).min(list.len());
        Ok(Windows {
            walk,
            search_every,
            list,
            config: config.clone(),
            checksums,
            stop: self.stop.clone(),
        })
    }
}

impl Windows {
    /// The study of the window that [`apoc_search::Trial::window`] names.
    pub fn study(&self, number: usize) -> Result<Study> {
        if number >= self.count() {
            return Err(Error::Input(format!("the back-test has no window {number}")));
        }
        Ok(self.study_of(&self.prepare(number, false)?)?.with_stop_flag(self.stop.clone()))
    }

    pub(super) fn count(&self) -> usize {
        self.list.len()
    }

    /// If it `is_first`, it also has and logs the warnings about the table as a whole.
    pub(super) fn prepare(&self, number: usize, is_first: bool) -> Result<Prepared> {
        let share = match self.config.data.split {
            Split::Shares([train, validation, _]) if train > 0.0 && validation > 0.0 => {
                validation / (train + validation)
            }
            _ => VALIDATION,
        };
        let Loaded { schema, splits, mut warnings, .. } =
            self.walk.load(&self.list[number], share, is_first)?;
        if is_first {
            warnings.splice(..0, self.walk.warnings().iter().cloned());
            warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        }
        Ok(Prepared { schema, splits, checksums: self.checksums.clone(), warnings })
    }

    pub(super) fn study_of(&self, data: &Prepared) -> Result<Study> {
        data.search_study(&self.config)
    }

    pub(super) fn unavailable(&self, number: usize) -> Vec<Unavailable> {
        self.walk.unavailable(&self.list[number])
    }
}
