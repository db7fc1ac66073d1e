//! Reading a run's record, with what an earlier release left out filled in.

use std::path::Path;

use pto_sim::{Evidence, Support};

use super::{ComparisonFile, RunFile, read};
use crate::Result;

impl RunFile {
    /// Release 0.1.0 recorded regrets alone, which become the evidence.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let mut file: Self = read(path)?;
        let (summary, decisions) = (&mut file.summary, file.header.subject.decisions[2]);
        if let (None, Some(test)) = (&summary.evidence, summary.test) {
            let chance = summary.chance.as_ref().map(|chance| chance.test);
            let l2 = summary.baseline.as_ref().and_then(|l2| {
                let (test, saving) = l2.test.zip(l2.saving)?;
                let is_baseline_poor = l2.hardly_trained.is_some()
                    || chance.is_some_and(|chance| test.mean > chance.mean);
                let differing = file.regrets.differing();
                Some((
                    test,
                    saving,
                    Support { samples: decisions, differing, is_baseline_poor, is_learned: false },
                ))
            });
            summary.evidence = Some(Evidence::of_regrets(decisions, test, l2, chance));
        }
        Ok(file)
    }
}

impl ComparisonFile {
    /// Up to release 0.2.0, every decision counted as a sample.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let mut file: Self = read(path)?;
        if file.summary.samples == 0 {
            file.summary.samples = file.header.subject.decisions[2];
        }
        Ok(file)
    }
}
