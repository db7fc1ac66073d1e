//! Whether a model's recent regret has left the range that it was tested at.

use datasets::Fold;
use pto_train::ModelFile;
use serde::Deserialize;

use crate::record::{self, Regrets};
use crate::{Recent, Result, Scoring, folder};

/// Without `--last`, this many of the newest decisions are recent.
const RECENT: usize = 30;
/// The fewest recent decisions, and the fewest tested ones, that can be compared.
const FEWEST: usize = 5;
/// The range reaches at least this many standard errors from the tested mean.
const REACH: f64 = 3.0;

/// From the regrets of the `unseen` decisions, oldest first.
pub(super) fn recent(
    unseen: &[f64],
    scoring: &Scoring,
    model: &ModelFile,
) -> Result<Option<Recent>> {
    #[derive(Deserialize)]
    struct Saved {
        regrets: Regrets,
    }
    let record = scoring.run.as_ref().map(|run| run.join(folder::RUN)).filter(|path| path.exists());
    let (tested, span, part) = match record.map(|path| record::read::<Saved>(&path)).transpose()? {
        Some(Saved { regrets }) => (regrets.points, regrets.span.max(1), regrets.part),
        None => (model.validation_regrets.clone(), 1, Fold::Validation),
    };
    let count = if scoring.last.is_some() { unseen.len() } else { unseen.len().min(RECENT) };
    let regret = mean(&unseen[unseen.len() - count..]);
    Ok((count >= FEWEST && tested.len() >= FEWEST).then(|| {
        let range = range(&tested, count as f64 / span as f64);
        Recent { decisions: count, regret, range, part, above: regret > range[1] * (1.0 + 1e-9) }
    }))
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

/// Where the mean of `count` more values like the `tested` ones should lie. Bad days come in runs,
/// so it holds every run of that length too.
fn range(tested: &[f64], count: f64) -> [f64; 2] {
    let (centre, all) = (mean(tested), tested.len() as f64);
    let variance = tested.iter().map(|regret| (regret - centre).powi(2)).sum::<f64>() / (all - 1.0);
    let margin = REACH * (variance * (1.0 / count + 1.0 / all)).sqrt();
    let runs = tested.windows((count as usize).max(1)).map(mean);
    runs.fold([(centre - margin).max(0.0), centre + margin], |[low, high], run| {
        [low.min(run), high.max(run)]
    })
}
