//! `report.html`: one page that needs no network and no script.
//!
//! A job saves a [record](crate::record), and the page is always drawn from the saved file, so that
//! `apoc report` gives the same page as the job did.

mod page;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::folder::{self, Folder};
use crate::record::{self, ComparisonFile, RunFile};
use crate::{Error, Result};

/// The result of `report`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reported {
    /// The page that was written.
    pub report: PathBuf,
}

/// Writes `report.html` in the folder of a job that saved its results, from that folder alone.
/// `run` is the folder or any file in it.
pub fn report(run: &Path) -> Result<Reported> {
    let found = run.metadata().map_err(|cause| Error::unreadable(run, &cause))?;
    let path = if found.is_dir() { run } else { run.parent().unwrap_or(run) };
    let [fitted, compared] = [folder::RUN, folder::COMPARISON].map(|name| path.join(name));
    let page = if fitted.exists() {
        page::run(&RunFile::open(&fitted)?)
    } else if compared.exists() {
        page::comparison(&ComparisonFile::open(&compared)?)
    } else if folder::has_own(path, folder::BACKTEST) {
        page::backtest(&record::read(&path.join(folder::BACKTEST))?)
    } else if folder::has_own(path, folder::EVALUATION) {
        page::evaluation(&record::read(&path.join(folder::EVALUATION))?)
    } else if path.join(folder::JOURNAL).exists() {
        let message = "this run is unfinished; repeat its command with --resume";
        return Err(Error::Input(message.into()).within(run));
    } else {
        let message = format!(
            "there is no {} or {} here; give a folder that `apoc search`, `train`, `compare`, `backtest` or `evaluate` wrote",
            folder::RUN,
            folder::COMPARISON
        );
        return Err(Error::Input(message).within(run));
    };
    let report = path.join(folder::REPORT);
    crate::files::write_whole(path, folder::REPORT, page.into_string().as_bytes()).map_err(
        |cause| {
            Error::Failed(format!("cannot be written ({cause}); fix that, then run `apoc report`"))
                .within(&report)
        },
    )?;
    Ok(Reported { report })
}

/// [`report`] at the end of a job, whose results stand without it.
pub(crate) fn report_or_warn(folder: &Folder) -> Option<PathBuf> {
    let warn = |error: &Error| tracing::warn!("the results are saved, but not the report: {error}");
    report(&folder.path).inspect_err(warn).ok().map(|written| written.report)
}

/// The page of a plan.
pub(crate) fn plan_page(plan: &crate::plan::Plan) -> String {
    page::plan(plan).into_string()
}
