use apoc_search::{Comparison, Method};
use datasets::Fold;

use super::active_run::ActiveRun;
use crate::baselines::L2;
use crate::folder::{self, Files};
use crate::record::{ComparisonFile, Header, HeldOut, MethodDetail};
use crate::report::report_or_warn;
use crate::results::mean_over_seeds;
use crate::stamp::Command;
use crate::{CompareSummary, Config, Error, Job, MethodSummary, Result};

const METHODS: [&str; 4] = ["l2", "spo-plus", "pfy", "apoc"];
/// The others need a linear objective.
const FOR_DISTRIBUTIONS: [&str; 3] = ["l2", "pinball", "apoc"];
const SEEDS: usize = 5;
const MOST_SEEDS: usize = 1000;

impl Job<'_> {
    /// Compares the methods of `[compare]`, with seeds that count up from the job's.
    pub fn compare(&self, config: &Config) -> Result<CompareSummary> {
        let in_config = |error: Error| error.within(&config.file);
        let usual =
            if config.problem.needs_distributions() { &FOR_DISTRIBUTIONS[..] } else { &METHODS };
        let names = config
            .compare
            .methods
            .clone()
            .unwrap_or_else(|| usual.iter().map(|&name| name.into()).collect());
        let methods: Vec<Method> = names
            .iter()
            .map(|name| name.parse())
            .collect::<apoc_search::Result<_>>()
            .map_err(|e| in_config(e.into()))?;
        let count = config.compare.seeds.unwrap_or(SEEDS);
        if methods.is_empty() || !(1..=MOST_SEEDS).contains(&count) {
            let message =
                format!("[compare] needs at least one method, and from 1 to {MOST_SEEDS} seeds");
            return Err(in_config(Error::Input(message)));
        }
        let seeds: Vec<u64> =
            (0..count as u64).map(|offset| self.seed.wrapping_add(offset)).collect();
        let data = self.prepare(config)?;
        let active =
            ActiveRun::open(self, Command::Compare, config, &data, data.study(config, true)?)?;
        let folder = active.folder.as_ref().map(|folder| folder.path.clone());
        if let Some((summary, saved)) = active.finished()? {
            return Ok(CompareSummary { folder, report: report_or_warn(saved), ..summary });
        }
        let (study, test) = (&active.study, &data.splits.test);
        let run =
            || apoc_search::compare(study, test, &methods, &config.search, &seeds, self.observer);
        let comparison = self.on_threads(run)?.map_err(|error| match error {
            apoc_search::Error::Interrupted(_) => active.interrupted(None),
            error => in_config(error.into()),
        })?;

        let test = HeldOut::new(&data, Fold::Test);
        let summary = CompareSummary {
            filled: data.filled(),
            ..CompareSummary::new(&comparison, test.samples())
        };
        let header = Header::new(config, &data, &active.stamp);
        let files = records(header, &summary, &comparison, &test)?;
        Ok(CompareSummary { folder, report: active.finish(config, files)?, ..summary })
    }
}

fn records(
    header: Header,
    summary: &CompareSummary,
    comparison: &Comparison,
    test: &HeldOut,
) -> Result<Files> {
    let means: Vec<_> = comparison.methods.iter().map(mean_over_seeds).collect();
    let names = comparison.methods.iter().map(|method| method.name.as_str());
    let columns: Vec<_> = names.zip(means.iter().map(Vec::as_slice)).collect();
    let column = |name: &str| columns.iter().copied().find(|column| column.0 == name);
    let regrets = |leader: &MethodSummary| {
        let l2 = column(L2).filter(|_| leader.name != L2).map(|(_, each)| each);
        Some(test.condense(column(&leader.name)?, l2))
    };
    let detail = |method| MethodDetail::new(method, comparison);
    let file = ComparisonFile {
        header,
        summary: summary.clone(),
        methods: comparison.methods.iter().map(detail).collect(),
        regrets: summary.challenger().and_then(regrets),
    };
    let mut files = Files::default();
    files.add_json(folder::COMPARISON, &file)?;
    files
        .add_json(folder::SEEDS, &serde_json::json!({ "version": 1, "comparison": comparison }))?;
    files.add_with(folder::COMPARISON_TABLE, |out| summary.write_csv(out))?;
    files.add_with(folder::REGRETS, |out| test.write_csv(out, &columns))?;
    Ok(files)
}
