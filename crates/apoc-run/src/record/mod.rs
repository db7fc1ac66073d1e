//! `run.json`, `comparison.json`, `backtest.json` and `evaluation.json`. Their size does not grow with the table.
//!
//! Adding a field that has a default keeps the version; any other change raises it.

mod example;
mod loss;
mod migration;
mod objectives;
mod operations;
mod regrets;
mod timeline;

use std::collections::BTreeMap;
use std::path::Path;

use apoc_search::{Comparison, MethodResult};
use datasets::{Fold, ProblemSpec, Schema};
use pto_sim::{Estimate, Trend};
use pto_solvers::{Regret, Sense};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub(crate) use example::{Bar, ExampleDecision, Pick, Side};
pub(crate) use loss::{LossDescription, TrialLine};
pub(crate) use objectives::write_objectives;
pub(crate) use operations::{BatteryUse, Depth, Operations, Orders};
pub(crate) use regrets::{HeldOut, Regrets};
pub(crate) use timeline::{Slot, Timeline, Trajectory};

use crate::prepare::Prepared;
use crate::stamp::{Command, Stamp};
use crate::{Backtest, CompareSummary, Config, Evaluation, Result, Summary, files};

const VERSION: u64 = 1;

/// `run.json`
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct RunFile {
    #[serde(flatten)]
    pub(crate) header: Header,
    pub(crate) summary: Summary,
    pub(crate) losses: Vec<LossDescription>,
    pub(crate) regrets: Regrets,
    pub(crate) example: Option<ExampleDecision>,
    pub(crate) trials: Vec<TrialLine>,
    #[serde(default, rename = "course")]
    pub(crate) trend: Option<Trend>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) operations: Option<Operations>,
}

/// `backtest.json`
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct BacktestFile {
    #[serde(flatten)]
    pub(crate) header: Header,
    pub(crate) summary: Backtest,
    #[serde(rename = "course")]
    pub(crate) trend: Option<Trend>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) operations: Option<Operations>,
}

/// `evaluation.json`
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct EvaluationFile {
    #[serde(flatten)]
    pub(crate) header: Header,
    pub(crate) summary: Evaluation,
    #[serde(rename = "course")]
    pub(crate) trend: Option<Trend>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) operations: Option<Operations>,
}

/// `comparison.json`
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ComparisonFile {
    #[serde(flatten)]
    pub(crate) header: Header,
    pub(crate) summary: CompareSummary,
    pub(crate) methods: Vec<MethodDetail>,
    /// The leading method beside l2; none if no method gave a result.
    pub(crate) regrets: Option<Regrets>,
}

/// What all these files begin with.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Header {
    version: u64,
    #[serde(flatten)]
    pub(crate) stamp: Stamp,
    pub(crate) subject: Subject,
    /// What reading the data warned of.
    #[serde(default)]
    pub(crate) warnings: Vec<String>,
}

/// What the job was about.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Subject {
    pub(crate) name: String,
    pub(crate) instance: String,
    pub(crate) item: Option<String>,
    pub(crate) target: String,
    pub(crate) sense: Sense,
    /// The decisions in the training, validation and test data.
    pub(crate) decisions: [usize; 3],
    /// Whether its objective is not the target times an amount.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_priced: bool,
}

/// What a comparison's summary leaves out about one method.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct MethodDetail {
    pub(crate) name: String,
    /// Each seed's mean test regret.
    pub(crate) by_seed: Vec<f64>,
    /// Each other method's mean test regret less this one's, paired.
    pub(crate) saving: BTreeMap<String, Estimate>,
    /// The loss that it chose with the first seed.
    pub(crate) loss: Option<LossDescription>,
}

impl Header {
    pub(crate) fn new(config: &Config, data: &Prepared, stamp: &Stamp) -> Self {
        let columns = &data.schema.columns;
        let subject = Subject {
            name: config.file.file_stem().unwrap_or_default().to_string_lossy().into(),
            instance: columns.instance.clone(),
            item: columns.item.clone(),
            target: columns.target.clone(),
            sense: data.splits.train.first().map_or(Sense::Min, |first| first.truth.sense()),
            decisions: [Fold::Train, Fold::Validation, Fold::Test]
                .map(|part| HeldOut::new(data, part).count()),
            is_priced: is_priced(&data.schema),
        };
        Self { version: VERSION, stamp: stamp.clone(), subject, warnings: data.warnings.clone() }
    }

    /// That of the `evaluation` of a `table` that `schema` read. It has no config.
    pub(crate) fn of_evaluation(
        schema: &Schema,
        table: &str,
        sense: Sense,
        evaluation: &Evaluation,
    ) -> Self {
        let datasets::Columns { instance, item, target, .. } = schema.columns.clone();
        let name = Path::new(table).file_name().unwrap_or_default().to_string_lossy().into();
        let (apoc, checksums) = (env!("CARGO_PKG_VERSION").into(), BTreeMap::new());
        Self {
            version: VERSION,
            stamp: Stamp {
                apoc,
                command: Command::Evaluate,
                seed: 0,
                config: serde_json::Value::Null,
                checksums,
            },
            subject: Subject {
                name,
                instance,
                item,
                target,
                sense,
                decisions: [0, 0, evaluation.decisions],
                is_priced: is_priced(schema),
            },
            warnings: evaluation.warnings.iter().map(|warning| warning.message.clone()).collect(),
        }
    }
}

fn is_priced(schema: &Schema) -> bool {
    matches!(schema.problem, ProblemSpec::Order(_) | ProblemSpec::Site(_))
}

impl MethodDetail {
    pub(crate) fn new(method: &MethodResult, comparison: &Comparison) -> Self {
        let saving = |other: &MethodResult| {
            let gap =
                Estimate::difference(&other.by_seed(), &method.by_seed(), comparison.instances);
            (other.name.clone(), gap)
        };
        let others = comparison.methods.iter().filter(|other| other.name != method.name);
        Self {
            name: method.name.clone(),
            by_seed: method.test.iter().map(Regret::mean).collect(),
            saving: others.map(saving).collect(),
            loss: method.losses.first().map(LossDescription::new),
        }
    }
}

/// Reads one of the files, and tells a newer one from a damaged one.
pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let bytes = files::read(path, files::MAX_SAVED_BYTES, "a run's record")?;
    let damaged = |cause| format!("this is not a whole record ({cause}); run the job again");
    files::parse_versioned(&bytes, VERSION, damaged).map_err(|error| error.within(path))
}
