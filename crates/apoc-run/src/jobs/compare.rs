use std::io::{self, Write};
use std::path::PathBuf;

use apoc_search::{Comparison, Estimate, Method, MethodResult, Skipped, Tuned};
use datasets::Fold;
use serde::{Deserialize, Serialize};

use super::active_run::ActiveRun;
use crate::folder::{self, Files};
use crate::record::{ComparisonFile, Header, HeldOut, L2, MethodDetail};
use crate::report::report_or_warn;
use crate::spreadsheet::io_error;
use crate::stamp::Command;
use crate::{Config, Error, Job, RegretSummary, Result};

const METHODS: [&str; 4] = ["l2", "spo-plus", "pfy", "apoc"];
const SEEDS: usize = 5;
const MOST_SEEDS: usize = 1000;

/// The result of `compare`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CompareSummary {
    /// In the order asked for.
    pub methods: Vec<MethodSummary>,
    /// Deciding at random, for scale.
    pub random: MethodSummary,
    /// The methods that gave no result, and why.
    pub skipped: Vec<Skipped>,
    /// The name of the method with the least test regret.
    pub best: String,
    /// The number of seeds.
    pub seeds: usize,
    /// The share of targets that were filled, if any was.
    #[serde(default)]
    pub filled: Option<crate::Filled>,
    /// Where the results were saved.
    pub folder: Option<PathBuf>,
    /// The report, unless there is no folder or it could not be written.
    pub report: Option<PathBuf>,
}

/// One method's means over the seeds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MethodSummary {
    /// The method's name.
    pub name: String,
    /// Regret on the test data.
    pub test: RegretSummary,
    /// The 95% interval of `test.mean`.
    pub interval: [f64; 2],
    /// Its mean test regret less the best method's, paired.
    pub behind_best: Estimate,
    /// Regret on the validation data.
    pub validation: RegretSummary,
    /// How it was tuned, unless it had nothing to tune or its own search covers that.
    #[serde(default)]
    pub tuned: Option<Tuned>,
    /// The wall-clock time of its tuning and all its seeds.
    pub seconds: f64,
}

impl Job<'_> {
    /// Compares the methods of `[compare]`, with seeds that count up from the job's.
    pub fn compare(&self, config: &Config) -> Result<CompareSummary> {
        let in_config = |error: Error| error.within(&config.file);
        let names = config.compare.methods.clone().unwrap_or(METHODS.map(String::from).to_vec());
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

        let summary = CompareSummary { filled: data.filled(), ..CompareSummary::new(&comparison) };
        let header = Header::new(config, &data, &active.stamp);
        let files = records(header, &summary, &comparison, &HeldOut::new(&data, Fold::Test))?;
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

/// Each test decision's regret.
fn mean_over_seeds(method: &MethodResult) -> Vec<f64> {
    let seeds = method.by_seed();
    let mean = |decision| seeds.iter().map(|each| each[decision]).sum::<f64>() / seeds.len() as f64;
    (0..seeds.iter().map(|each| each.len()).min().unwrap_or(0)).map(mean).collect()
}

impl CompareSummary {
    fn new(comparison: &Comparison) -> Self {
        let summarise = |method: &MethodResult| MethodSummary {
            name: method.name.clone(),
            test: RegretSummary::over(&method.test),
            // Regret is never negative, whatever the normal approximation says.
            interval: comparison.regret(method).interval.map(|end| end.max(0.0)),
            behind_best: comparison.behind_best(method),
            validation: RegretSummary::over(&method.validation),
            tuned: method.tuned.clone(),
            seconds: method.seconds,
        };
        Self {
            methods: comparison.methods.iter().map(summarise).collect(),
            random: summarise(&comparison.chance),
            skipped: comparison.skipped.clone(),
            best: comparison.best().name.clone(),
            seeds: comparison.chance.test.len(),
            filled: None,
            folder: None,
            report: None,
        }
    }

    /// The method to set beside l2: the best of the others, or l2 if it stands alone.
    pub(crate) fn challenger(&self) -> Option<&MethodSummary> {
        let others = self.methods.iter().filter(|method| method.name != L2);
        others.min_by(|a, b| a.test.mean.total_cmp(&b.test.mean)).or(self.methods.first())
    }

    /// A line per method, and one for deciding at random.
    pub fn write_csv(&self, out: impl Write) -> io::Result<()> {
        let mut csv = csv::Writer::from_writer(out);
        let header = "method,mean,low,high,total,normalized,behind_best,behind_low,behind_high,validation,seconds,unproven,\
                      chosen,at_edge,untuned_validation";
        csv.write_record(header.split(',')).map_err(io_error)?;
        for method in self.methods.iter().chain([&self.random]) {
            let MethodSummary {
                name,
                test,
                interval,
                behind_best: behind,
                validation,
                seconds,
                ..
            } = method;
            let tuned = method.tuned.as_ref();
            let row = (
                name,
                test.mean,
                interval,
                test.total,
                test.normalized,
                behind.mean,
                behind.interval,
                validation.mean,
                seconds,
                test.unproven,
                tuned.map(Tuned::to_string),
                tuned.map(Tuned::at_edge),
                tuned.and_then(|tuned| tuned.untuned_validation),
            );
            csv.serialize(row).map_err(io_error)?;
        }
        csv.flush()
    }
}
