use std::io::{self, Write};
use std::path::PathBuf;

use apoc_search::{Comparison, MethodResult, Skipped, Tuned};
use pto_sim::{Estimate, RegretSummary, Support, Verdict};
use serde::{Deserialize, Serialize};

use crate::baselines::L2;
use crate::spreadsheet::io_error;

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
    /// The independent occasions among the test decisions. The series of one time are one.
    #[serde(default)]
    pub samples: usize,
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
    /// What that shows of the best method against this one; none for the best itself.
    #[serde(default)]
    pub verdict: Option<Verdict>,
    /// Regret on the validation data.
    pub validation: RegretSummary,
    /// How it was tuned, unless it had nothing to tune or its own search covers that.
    #[serde(default)]
    pub tuned: Option<Tuned>,
    /// The wall-clock time of its tuning and all its seeds.
    pub seconds: f64,
}

/// Each test decision's regret.
pub(crate) fn mean_over_seeds(method: &MethodResult) -> Vec<f64> {
    let seeds = method.by_seed();
    let mean = |decision| seeds.iter().map(|each| each[decision]).sum::<f64>() / seeds.len() as f64;
    (0..seeds.iter().map(|each| each.len()).min().unwrap_or(0)).map(mean).collect()
}

impl CompareSummary {
    pub(crate) fn new(comparison: &Comparison, samples: usize) -> Self {
        let (best, chance) = (comparison.best(), comparison.regret(&comparison.chance).mean);
        let verdict = |method: &MethodResult| {
            let pairs = mean_over_seeds(method).into_iter().zip(mean_over_seeds(best));
            let differing = pairs.filter(|(a, b)| !pto_sim::is_rounding(a - b, *b)).count();
            let is_baseline_poor = comparison.regret(method).mean > chance;
            Verdict::of(
                &comparison.behind_best(method),
                Support { samples, differing, is_baseline_poor, is_learned: false },
            )
        };
        let summarise = |method: &MethodResult| MethodSummary {
            name: method.name.clone(),
            test: RegretSummary::over(&method.test),
            interval: match comparison.regret(method) {
                // Regret against proven optima is never negative, whatever the normal approximation says.
                Estimate { mean: 0.0.., interval, .. } => interval.map(|end| end.max(0.0)),
                Estimate { interval, .. } => interval,
            },
            verdict: (method.name != best.name).then(|| verdict(method)),
            behind_best: comparison.behind_best(method),
            validation: RegretSummary::over(&method.validation),
            tuned: method.tuned.clone(),
            seconds: method.seconds,
        };
        Self {
            methods: comparison.methods.iter().map(summarise).collect(),
            random: summarise(&comparison.chance),
            skipped: comparison.skipped.clone(),
            best: best.name.clone(),
            samples,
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
